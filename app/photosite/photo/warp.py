"""The way from a picture's pixels to the sensor's, and back: crop, turn, perspective and the lens.

Points are rows of (x, y), and a pixel's centre is at its index + 0.5. gpu_shaders/warp.wgsl does the same for shaders.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from photosite.edit.controls import Point
from photosite.edit.edit import Edit
from photosite.photo.grids import on_grid
from photosite.photo.straightening import Frame, Straightening, projected, rotation
from photosite.rect import Rect

if TYPE_CHECKING:
    from photosite.photo.lens import Lens

# EXIF's orientations as (quarter turns clockwise, then mirrored left to right).
ORIENTATIONS = {
    1: (0, False), 2: (0, True), 3: (2, False), 4: (2, True), 5: (1, True), 6: (1, False), 7: (3, True), 8: (3, False),
}  # fmt: skip
_STEPS = np.linspace(0, 1, 9)
_OUTLINE = np.array([(x, y) for x in _STEPS for y in _STEPS if x in (0, 1) or y in (0, 1)])


def translation(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def scaling(x: float, y: float) -> np.ndarray:
    return np.diag([x, y, 1.0])


def _rows(matrix: np.ndarray) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, matrix.tolist()))


@dataclass(frozen=True)
class Warp:
    width: int
    height: int
    rows: tuple[tuple[float, ...], ...]
    """Of `matrix`, in a form that can be compared."""
    sensor: Rect
    lens: Lens | None
    """Only if it moves pixels."""
    straightening: Straightening
    cut: Frame
    """Which part of the straightened picture it is."""

    @staticmethod
    def of(sensor: Rect, sensor_crop: Rect, orientation: int, edit: Edit, lens: Lens | None = None) -> Warp:
        width, height = sensor_crop.width, sensor_crop.height
        matrix = translation(sensor_crop.left + width / 2, sensor_crop.top + height / 2)
        for turns, mirrored in (ORIENTATIONS[orientation], (edit.quarter_turns, edit.flipped)):
            matrix = matrix @ rotation(-90 * turns) @ scaling(-1 if mirrored else 1, 1)
            width, height = (height, width) if turns % 2 else (width, height)

        straightening = Straightening.of(width, height, edit)
        cut = straightening.frame(edit)
        matrix = matrix @ straightening.matrix @ translation(*cut.corners[0])
        moving = lens if lens and lens.optics.displacement is not None else None
        return Warp(int(cut.width), int(cut.height), _rows(matrix), sensor, moving, straightening, cut)

    @staticmethod
    def identity(sensor: Rect) -> Warp:
        return Warp.of(sensor, sensor, 1, Edit())

    def uncropped(self) -> Warp:
        """All of the straightened picture. Where its corners are empty, the pixels mean nothing."""
        cut = self.straightening.bounds(self.cut)
        rows = _rows(self.matrix @ translation(*cut.corners[0] - self.cut.corners[0]))
        return replace(self, width=int(cut.width), height=int(cut.height), rows=rows, cut=cut)

    @cached_property
    def matrix(self) -> np.ndarray:
        """From the picture to where a perfect lens would have put it on the sensor."""
        return np.array(self.rows)

    @cached_property
    def keeps_pixels(self) -> bool:
        """Whether each pixel of the picture is one of the sensor's."""
        return not self.lens and np.array_equal(self.matrix, self.matrix.round())

    @cached_property
    def shift(self) -> tuple[int, int] | None:
        """Where the picture's corner is on the sensor, if it is a plain cut from it."""
        plain = self.keeps_pixels and np.array_equal(self.matrix[:2, :2], np.eye(2))
        return (int(self.matrix[0, 2]), int(self.matrix[1, 2])) if plain else None

    def frame(self, scale: float = 1) -> Rect:
        return Rect(0, 0, max(1, round(self.width * scale)), max(1, round(self.height * scale)))

    def to_sensor(self, points: np.ndarray) -> np.ndarray:
        ideal = projected(self.matrix, points)
        return ideal + self._displacement(ideal)

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        ideal = points
        for _ in range(8 if self.lens else 0):  # The displacement changes slowly, so this converges quickly.
            ideal = points - self._displacement(ideal)
        return projected(np.linalg.inv(self.matrix), ideal)

    def sensor_shares(self, picture_shares: Sequence[Point]) -> list[Point]:
        points = self.to_sensor(np.multiply(picture_shares, (self.width, self.height))) / self.sensor[2:]
        return [(x, y) for x, y in points.round(6).tolist()]

    def picture_shares(self, sensor_shares: Sequence[Point]) -> list[Point]:
        points = self.to_picture(np.multiply(sensor_shares, self.sensor[2:])) / (self.width, self.height)
        return [(x, y) for x, y in points.tolist()]

    def sensor_bounds(self, region: Rect, scale: float = 1) -> Rect:
        """Of a region of the picture, which is given in pixels of that scale."""
        points = self.to_sensor((_OUTLINE * region[2:] + region[:2]) / scale)
        bounds = Rect.enclosing(points.min(0), points.max(0))
        return bounds.grown(self.lens.spread) if self.lens else bounds

    def _displacement(self, ideal: np.ndarray) -> np.ndarray | float:
        if self.lens is None or self.lens.optics.displacement is None:
            return 0
        return on_grid(self.lens.optics.displacement[:, :, 1], ideal / self.sensor[2:])


@dataclass(frozen=True)
class View:
    """A region of the picture at a scale of at most 1, in scaled pixels."""

    warp: Warp
    scale: float
    region: Rect

    @property
    def level(self) -> int:
        """How often the sensor's size can be halved and still have enough pixels."""
        return int(math.log2(1 / self.scale))

    @staticmethod
    def whole(warp: Warp, long_edge: int | None = None) -> View:
        scale = min(1, long_edge / max(warp.width, warp.height)) if long_edge else 1
        return View(warp, scale, warp.frame(scale))
