"""The picture after straightening and perspective, and where a crop lies on it.

Points are in pixels from the picture's middle. A crop is stored as it would lie on the picture without straightening:
its middle stays on its subject, and it keeps its size unless a corner would be empty.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from photosite.edit.controls import Point
from photosite.edit.edit import Edit

TILTS = ("angle", "vertical", "horizontal", "skew", "stretch")
# At 100, a perspective slider enlarges one end of the picture and reduces the other by this share.
STRONGEST_PERSPECTIVE = 0.35
# At 100, Stretch changes the proportions by this factor.
STRONGEST_STRETCH = 1.5
# Strong perspective draws a corner far out, and showing all of it would leave the rest tiny.
WIDEST_BOUNDS = 1.3
CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


class Frame(NamedTuple):
    """An upright rectangle, by its middle."""

    x: float
    y: float
    width: float
    height: float

    @staticmethod
    def about(middle: ArrayLike, size: ArrayLike) -> Frame:
        return Frame(*np.r_[middle, size].tolist())

    @property
    def corners(self) -> np.ndarray:
        return self[:2] + CORNERS * self[2:] / 2

    def scaled(self, factor: float) -> Frame:
        """Rounded down to whole pixels."""
        return Frame.about(self[:2], [max(1, int(side * factor + 1e-6)) for side in self[2:]])


def rotation(degrees: float) -> np.ndarray:
    cos, sin = round(math.cos(math.radians(degrees)), 15), round(math.sin(math.radians(degrees)), 15)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def projected(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    homogeneous = points @ matrix[:, :2].T + matrix[:, 2]
    return homogeneous[:, :2] / homogeneous[:, 2:].clip(1e-3)


@dataclass(frozen=True)
class Straightening:
    width: int
    height: int
    angle: float = 0
    vertical: float = 0
    horizontal: float = 0
    skew: float = 0
    stretch: float = 0

    @staticmethod
    def of(width: int, height: int, edit: Edit) -> Straightening:
        return Straightening(width, height, *(getattr(edit, name) for name in TILTS))

    @cached_property
    def matrix(self) -> np.ndarray:
        """From the straightened picture to the picture as it was taken."""
        lean, taller = math.tan(math.radians(self.skew) / 2), STRONGEST_STRETCH ** (self.stretch / 200)
        matrix = rotation(-self.angle) @ np.array([[1, lean, 0], [lean, 1, 0], [0, 0, 1]])
        matrix[2, :2] = np.array([self.horizontal, self.vertical]) * (-STRONGEST_PERSPECTIVE / 100) / self._half
        return matrix @ np.diag([taller, 1 / taller, 1])

    def straightened(self, points: np.ndarray) -> np.ndarray:
        return projected(np.linalg.inv(self.matrix), points)

    def as_taken(self, points: np.ndarray) -> np.ndarray:
        return projected(self.matrix, points)

    @property
    def outline(self) -> np.ndarray:
        return self.straightened(CORNERS * self._half)

    def bounds(self, frame: Frame) -> Frame:
        """What to show while `frame` is being moved."""
        reach = WIDEST_BOUNDS * math.hypot(*self._half)
        points = np.r_[self.outline.clip(-reach, reach), frame.corners]
        low, high = points.min(0), points.max(0)
        return Frame.about((low + high) / 2, np.ceil(high - low - 1e-6))

    def frame(self, edit: Edit) -> Frame:
        """The edit's crop. Its sides are whole numbers."""
        whole = self._fitted(Frame(0, 0, self.width, self.height))[2:] if edit.crop_inscribed else 2 * self._half
        first, last = np.round(np.multiply(edit.crop, whole))
        first = np.minimum(first, np.subtract(whole, 1))
        size = np.maximum(1, last - first)
        middle = first + (size - whole) / 2
        if not edit.crop_inscribed:
            middle = self.straightened(middle[None])[0]
            size = np.round(size * self._enlargement(middle))
        frame = Frame.about(middle, size)
        return frame if edit.crop_inscribed else self._fitted(frame)

    def crop(self, frame: Frame) -> tuple[Point, Point]:
        """What to store for a frame."""
        (left, top), (right, bottom) = (self._stored(frame) / (2 * self._half)).clip(0, 1).round(6).tolist()
        return (left, top), (right, bottom)

    def holds(self, frame: Frame) -> bool:
        """Whether it has no empty corner, and can be stored."""
        stored = self._stored(frame)
        return self.room(frame) >= 1 - 1e-9 and bool((stored >= 0).all() and (stored <= 2 * self._half).all())

    def room(self, frame: Frame) -> float:
        """How many times larger it could be about its middle."""
        return float(((1 - self._edges @ frame[:2]) / (abs(self._edges) @ frame[2:] / 2).clip(1e-12)).min())

    def moved_inside(self, frame: Frame, axes: tuple[int, int] = (1, 1)) -> Frame:
        """Slides it along these axes to a place nearby where it has room, if there is one."""
        middle, limits = np.array(frame[:2], float), 1 - abs(self._edges) @ frame[2:] / 2
        for _ in range(40):
            excess = self._edges @ middle - limits
            way = self._edges[excess.argmax()] * axes
            if excess.max() < 1e-12 or not way.any():
                break
            middle -= way * excess.max() / (way @ way)
        return Frame.about(middle, frame[2:])

    @cached_property
    def _half(self) -> np.ndarray:
        return np.array([self.width, self.height]) / 2

    @cached_property
    def _edges(self) -> np.ndarray:
        """A point is on the picture if its product with each of these rows is at most 1."""
        sides = self.matrix[:2, :2] / self._half[:, None]
        return np.r_[sides, -sides] - self.matrix[2, :2]

    def _enlargement(self, point: np.ndarray) -> float:
        """Where perspective enlarges the subject, its crop grows along. Otherwise that end could not be stored."""
        return max(1.0, float(self.matrix[2, :2] @ point + 1) ** -2) * STRONGEST_STRETCH ** (abs(self.stretch) / 200)

    def _fitted(self, frame: Frame) -> Frame:
        return frame.scaled(min(1.0, self.room(frame)))

    def _stored(self, frame: Frame) -> np.ndarray:
        """Two corners in whole pixels of the picture as it was taken, so that moving a frame keeps its size."""
        middle = np.array(frame[:2])
        size = np.maximum(1, np.round(np.divide(frame[2:], self._enlargement(middle))))
        first = np.round(self.as_taken(middle[None])[0] + self._half - size / 2)
        return np.array([first, first + size])
