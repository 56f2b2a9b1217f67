"""Covers spots with other parts of the picture, grain and all."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from photosite.edit.edit import Edit
from photosite.edit.spots import MOST_SPOTS, Spot
from photosite.errors import PhotositeError
from photosite.photo.healing import LIGHT_FLOOR, PATCH_SIDE, area_of
from photosite.photo.warp import View, Warp
from photosite.rect import Rect
from photosite.render.gpu import Shader
from photosite.render.stages.stage import Output, Stage, Work

PATCHES_IN_A_ROW = 8
CELL_SIDE = 8


class _Placed(NamedTuple):
    spot: Spot
    area: Rect
    """On the sensor. The rest is in the view's pixels."""
    bounds: Rect
    step: tuple[int, int]
    """To its source. It is whole, so that the grain stays sharp."""


class Heal(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return bool(edit.spots) and output.space is not None

    def needs(self, edit: Edit, view: View, rect: Rect) -> Rect:
        sources = [(each.bounds & rect).moved(*each.step) for each in _within(edit, view, rect)]
        return Rect.around([rect, *sources])

    def run(self, work: Work, rect: Rect) -> None:
        rect &= work.camera.rect  # which may end with the sensor
        if not (placed := _within(work.edit, work.view, rect)):
            return
        sources, (inputs, values) = work.sources, work.warp_inputs(rect)
        spots, lens = tuple(each.spot for each in placed), sources.photo.lens(work.edit)
        inputs = {
            **inputs,
            "camera": work.camera,
            "patches": work.passes.table(
                "patches", (spots, lens), lambda: _atlas([sources.patch(each, lens) for each in spots])
            ),
            "spots": work.passes.table(
                "spots", placed, lambda: np.array([(*each.area, *each.step) for each in placed], float)
            ),
            "cells": work.passes.table("cells", (placed, rect), lambda: _cells(placed, rect)),
        }
        sides = {"patch_side": float(PATCH_SIDE), "cell_side": float(CELL_SIDE), "patches_in_a_row": PATCHES_IN_A_ROW}
        values, parts = {**values, **sides, "light_floor": LIGHT_FLOOR}, [each.bounds & rect for each in placed]
        work.camera = work.passes.run("heal", Shader("heal"), rect, inputs, values, only=parts)


def _cells(placed: list[_Placed], rect: Rect) -> np.ndarray:
    """For each cell, the first spot that reaches into it and the one after the last, so that a pixel tries few."""
    cells = np.zeros((rect.height // CELL_SIDE + 1, rect.width // CELL_SIDE + 1, 2), np.float32)
    for index, each in enumerate(placed):
        left, top, width, height = (each.bounds & rect).moved(-rect.left, -rect.top)
        part = cells[
            top // CELL_SIDE : (top + height) // CELL_SIDE + 1, left // CELL_SIDE : (left + width) // CELL_SIDE + 1
        ]
        part[part[..., 1] == 0] = index
        part[..., 1] = index + 1
    return cells


def _within(edit: Edit, view: View, rect: Rect) -> list[_Placed]:
    if len(edit.spots) > MOST_SPOTS:
        raise PhotositeError(f"its edit has more than the limit of {MOST_SPOTS} spots")
    return [each for spot in edit.spots if ((each := _placed(spot, view.warp, view.scale)).bounds & rect).area]


@lru_cache(4 * MOST_SPOTS)
def _placed(spot: Spot, warp: Warp, scale: float) -> _Placed:
    area = area_of(spot, warp.sensor)
    places = np.array([(0, 0), (0, 1), (1, 0), (1, 1), (0.5, 0.5)]) * area[2:] + area[:2]
    *corners, middle, source = (
        warp.to_picture(np.r_[places, places[-1:] + np.multiply(spot.offset, warp.sensor[2:])]) * scale
    )
    bounds = Rect.enclosing(np.min(corners, 0), np.max(corners, 0))
    across, down = (
        (source - middle).clip(-scale * max(warp.sensor[2:]), scale * max(warp.sensor[2:])).round().astype(int).tolist()
    )
    return _Placed(spot, area, bounds, (across, down))


def _atlas(patches: list[np.ndarray]) -> np.ndarray:
    patches = patches + patches[:1] * (-len(patches) % PATCHES_IN_A_ROW)
    rows = np.reshape(patches, (-1, PATCHES_IN_A_ROW, PATCH_SIDE, PATCH_SIDE, 4)).swapaxes(1, 2)
    return rows.reshape(-1, PATCHES_IN_A_ROW * PATCH_SIDE, 4)
