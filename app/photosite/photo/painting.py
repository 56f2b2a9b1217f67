"""Paints a brush's strokes into a picture of the whole sensor."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from photosite.edit.curves import eased
from photosite.edit.masks import Stroke
from photosite.photo.ranges import COLOUR_FLOOR
from photosite.photo.strokes import points_of, radius_of
from photosite.rect import Rect

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

PAINTING_SIDE = 2048
CELLS_PER_RADIUS = 6
# In the roots of the channels: a colour this far from the one where a stroke began is beyond an edge.
EDGE_DISTANCE = 0.08
SNAPSHOT_STROKES, SNAPSHOTS = 25, 4


def painting_size(sensor: Rect) -> tuple[int, int]:
    scale = min(1, PAINTING_SIDE / max(sensor[2:]))
    return max(1, round(sensor.width * scale)), max(1, round(sensor.height * scale))


def edge_guide(photo: Photo, width: int, height: int) -> np.ndarray:
    """The roots of the balanced colours. They come from the mosaic, so that they do not depend on the edit."""
    channels = np.moveaxis(photo.mosaic.binned(photo.mosaic.frame, 1) * photo.profile.balance, 2, 0)
    images = (Image.fromarray(np.ascontiguousarray(each, np.float32)) for each in channels)
    resized = [np.asarray(image.resize((width, height), Image.Resampling.BILINEAR)) for image in images]
    return np.sqrt(np.stack(resized, -1).clip(0) + COLOUR_FLOOR)


class Painting:
    """Remembers a few earlier states, so that a new stroke or an undo paints little again."""

    def __init__(self, sensor: Rect, guide: Callable[[int, int], np.ndarray]) -> None:
        """`guide` is the photo's `edge_guide`."""
        self._frame, self._guide = Rect(0, 0, *painting_size(sensor)), guide
        self._states: list[tuple[tuple[Stroke, ...], np.ndarray]] = []

    def of(self, strokes: tuple[Stroke, ...]) -> np.ndarray:
        """From 0 to 255."""
        self._states = [state for state in self._states if strokes[: len(state[0])] == state[0]]
        done, weights = self._states[-1] if self._states else ((), np.zeros(self._frame[:1:-1], np.uint8))
        weights = weights.copy()
        for index in range(len(done), len(strokes)):
            if index > len(done) and (index == len(strokes) - 1 or index % SNAPSHOT_STROKES == 0):
                regular = [state for state in self._states if len(state[0]) % SNAPSHOT_STROKES == 0]
                self._states = [*regular[1 - SNAPSHOTS :], (strokes[:index], weights.copy())]
            self._paint(weights, strokes[index])
        return weights

    def _paint(self, weights: np.ndarray, stroke: Stroke) -> None:
        points = points_of(stroke.points)
        radius = max(1, radius_of(stroke.size, self._frame))
        places, radii = points[:, :2] * self._frame[2:], radius * points[:, 2].clip(0.1, 1)
        area = Rect.enclosing(places.min(0) - radius, places.max(0) + radius) & self._frame
        if not area.area:
            return
        cover = eased((1 - distances(area, places, radii, area[2:])) / max(stroke.feather / 100, 1 / radius))
        if stroke.stop_at_edges:
            guide, (x, y) = (
                self._guide(*self._frame[2:]),
                places[0].clip(0, np.subtract(self._frame[2:], 1)).astype(int),
            )
            start = guide[max(0, y - 1) : y + 2, max(0, x - 1) : x + 2].mean((0, 1))
            cover *= eased(2 - 2 * np.linalg.norm(guide[area.slices] - start, axis=2) / EDGE_DISTANCE)
        before = weights[area.slices].astype(np.float32)
        weights[area.slices] = before + (255 * (not stroke.erase) - before) * cover * (stroke.flow / 100) + 0.5


def distances(area: Rect, places: np.ndarray, radii: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """From the line, in radii. They change evenly, so a coarse grid is enough even for a hard edge."""
    reach = float(radii.max())
    columns, rows = (math.ceil(side / max(1, reach / CELLS_PER_RADIUS)) for side in area[2:])
    xs = area.left + (np.arange(columns, dtype=np.float32) + 0.5) * (area.width / columns)
    ys = area.top + (np.arange(rows, dtype=np.float32) + 0.5) * (area.height / rows)
    nearest = np.full((rows, columns), 1.5, np.float32)
    lows, highs = np.minimum(places[:-1], places[1:]) - 1.5 * reach, np.maximum(places[:-1], places[1:]) + 1.5 * reach
    bounds = np.stack([axis.searchsorted(each[:, n]) for n, axis in enumerate((xs, ys)) for each in (lows, highs)], 1)
    lines = np.c_[places[:-1], np.diff(places, axis=0), radii[:-1], np.diff(radii)]
    for (left, right, top, bottom), (x, y, across, down, radius, growth) in zip(
        bounds.tolist(), lines.tolist(), strict=True
    ):
        dx, dy, part = xs[left:right] - x, ys[top:bottom, None] - y, nearest[top:bottom, left:right]
        along = ((dx * across + dy * down) / max(across**2 + down**2, 1e-9)).clip(0, 1)
        np.minimum(part, np.hypot(dx - along * across, dy - along * down) / (radius + along * growth), out=part)
    return np.asarray(Image.fromarray(nearest).resize((size[0], size[1]), Image.Resampling.BILINEAR))
