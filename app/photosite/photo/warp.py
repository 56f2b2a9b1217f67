"""Where the picture's pixels lie on the sensor. Matrices are 3×3 affine; a pixel's centre is at its index + 0.5."""

import math
from dataclasses import dataclass

import numpy as np

from photosite.edit.edit import Edit, Point
from photosite.rect import Rect

# EXIF's orientations as (quarter turns clockwise, then mirrored left to right).
ORIENTATIONS = {
    1: (0, False), 2: (0, True), 3: (2, False), 4: (2, True), 5: (1, True), 6: (1, False), 7: (3, True), 8: (3, False),
}  # fmt: skip


def translation(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def scaling(x: float, y: float) -> np.ndarray:
    return np.diag([x, y, 1.0])


def _rotation(degrees: float) -> np.ndarray:
    cos, sin = round(math.cos(math.radians(degrees)), 15), round(math.sin(math.radians(degrees)), 15)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


@dataclass(frozen=True)
class Warp:
    width: int
    height: int
    sensor_from_picture: tuple[tuple[float, ...], ...]

    @staticmethod
    def of(sensor_crop: Rect, orientation: int, edit: Edit) -> "Warp":
        width, height = sensor_crop.width, sensor_crop.height
        matrix = translation(sensor_crop.left + width / 2, sensor_crop.top + height / 2)
        for turns, mirrored in (ORIENTATIONS[orientation], (edit.quarter_turns, edit.flipped)):
            matrix = matrix @ _rotation(-90 * turns) @ scaling(-1 if mirrored else 1, 1)
            width, height = (height, width) if turns % 2 else (width, height)

        # Straightening keeps the largest frame of the same shape that has no empty corner.
        tilt = math.radians(abs(edit.angle))
        shrink = math.cos(tilt) + math.sin(tilt) * max(width / height, height / width)
        width, height = max(1, int(width / shrink)), max(1, int(height / shrink))
        (left, top), (right, bottom) = ((round(x * width), round(y * height)) for x, y in edit.crop)
        left, top = min(left, width - 1), min(top, height - 1)
        matrix = matrix @ _rotation(-edit.angle) @ translation(left - width / 2, top - height / 2)
        return Warp(max(1, right - left), max(1, bottom - top), tuple(map(tuple, matrix.tolist())))

    def frame(self, scale: float = 1) -> Rect:
        return Rect(0, 0, max(1, round(self.width * scale)), max(1, round(self.height * scale)))

    def sensor_from_view(self, scale: float, region: Rect) -> np.ndarray:
        picture_from_view = scaling(1 / scale, 1 / scale) @ translation(region.left, region.top)
        return np.array(self.sensor_from_picture) @ picture_from_view

    def sensor_bounds(self, scale: float, region: Rect) -> Rect:
        corners = [(x, y, 1) for x in (0, region.width) for y in (0, region.height)]
        xs, ys, _ = self.sensor_from_view(scale, region) @ np.transpose(corners)
        return Rect.between(math.floor(xs.min()), math.floor(ys.min()), math.ceil(xs.max()), math.ceil(ys.max()))


@dataclass(frozen=True)
class View:
    """A region of the picture at a scale of at most 1, in scaled pixels."""

    geometry: Warp
    scale: float
    region: Rect

    @property
    def level(self) -> int:
        """How often the sensor's size can be halved and still have enough pixels."""
        return int(math.log2(1 / self.scale))

    def draft(self) -> "View":
        """The same at half the scale."""
        return View(self.geometry, self.scale / 2, self.region.halved(1))

    @staticmethod
    def whole(geometry: Warp, long_edge: int | None = None) -> "View":
        scale = min(1, long_edge / max(geometry.width, geometry.height)) if long_edge else 1
        return View(geometry, scale, geometry.frame(scale))


def turned(edit: Edit, clockwise: bool) -> Edit:
    """A quarter turn of the picture as it is seen, its crop included."""
    (left, top), (right, bottom) = edit.crop
    crop: tuple[Point, Point] = ((1 - bottom, left), (1 - top, right))
    if not clockwise:
        crop = ((top, 1 - right), (bottom, 1 - left))
    return edit.changed(quarter_turns=(edit.quarter_turns + (1 if clockwise != edit.flipped else -1)) % 4, crop=crop)


def mirrored(edit: Edit) -> Edit:
    (left, top), (right, bottom) = edit.crop
    return edit.changed(flipped=not edit.flipped, angle=0 - edit.angle, crop=((1 - right, top), (1 - left, bottom)))
