"""Leaves out masks that do not reach a zoomed view or a part of an export, which spares it their cost."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from photosite.edit.edit import Edit
from photosite.edit.masks import ADD, INTERSECT, MOST_STROKES, Brush, Linear, Mask, Radial, Shape, Stroke
from photosite.edit.paths import with_values
from photosite.photo.painting import PAINTING_SIDE
from photosite.photo.strokes import points_of
from photosite.rect import Rect


def with_masks_near(edit: Edit, area: Rect, sensor: Rect) -> Edit:
    """All masks go or none, and likewise their Strength, since each other mixture would need shaders of its own."""
    near = [mask for mask in edit.masks if mask.offsets and _may_reach(mask, area, sensor)]
    if any(mask.strength for mask in near):
        return edit
    return replace(edit, masks=tuple(with_values(mask, {"strength": 0}) for mask in edit.masks) if near else ())


def _may_reach(mask: Mask, area: Rect, sensor: Rect) -> bool:
    reaches = mask.parts[0].mode != ADD
    for part in mask.parts:
        if part.mode == ADD:
            reaches = reaches or _may_cover(part, area, sensor)
        elif part.mode == INTERSECT:
            reaches = reaches and _may_cover(part, area, sensor)
    return reaches


def _may_cover(part: Shape, area: Rect, sensor: Rect) -> bool:
    size = np.array(sensor[2:])
    if part.inverted:
        return True
    if isinstance(part, Linear):
        corners = np.array([(x, y) for x in (area.left, area.right) for y in (area.top, area.bottom)])
        return bool(((corners - part.end * size) @ (np.subtract(part.end, part.start) * size)).min() <= 0)
    if isinstance(part, Radial):
        radii = np.hypot(*np.subtract([part.first_axis, part.second_axis], part.centre)) * size
        return bool(Rect.enclosing(part.centre * size - radii - 1, part.centre * size + radii + 1) & area)
    if isinstance(part, Brush):
        return any(_bounds(stroke, sensor) & area for stroke in part.strokes if not stroke.erase)
    return True


@lru_cache(MOST_STROKES)
def _bounds(stroke: Stroke, sensor: Rect) -> Rect:
    places = points_of(stroke.points)[:, :2] * sensor[2:]
    reach = (stroke.size / 200 + 3 / PAINTING_SIDE) * max(sensor[2:]) + 3
    return Rect.enclosing(places.min(0) - reach, places.max(0) + reach)
