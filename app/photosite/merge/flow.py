"""Where each place of one frame lies in another."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from photosite.rect import Rect


@dataclass(frozen=True, eq=False)
class Flow:
    """Shifts (x, y) at the points of a square grid, and linear between them. A pixel's place is its index."""

    shifts: np.ndarray
    origin: float
    """Of the first point, in both directions."""
    spacing: float

    def scaled(self, factor: float) -> Flow:
        return Flow(self.shifts * np.float32(factor), self.origin * factor, self.spacing * factor)

    @cached_property
    def points(self) -> np.ndarray:
        rows, columns = np.indices(self.shifts.shape[:2], np.float32) * np.float32(self.spacing) + self.origin
        return np.dstack([columns, rows])

    def at(self, points: np.ndarray) -> np.ndarray:
        on_grid = ((points - self.origin) / self.spacing + 1).astype(np.float32)
        return np.dstack(
            [cv2.remap(plane, on_grid, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE) for plane in self._planes]
        )

    @property
    def turn_degrees(self) -> float:
        """Of the middle row, in either direction."""
        across, down = np.diff((self.points + self.shifts)[len(self.shifts) // 2, [0, -1]], axis=0)[0]
        return abs(float(np.degrees(np.arctan2(down, across))))

    @cached_property
    def inverse(self) -> Flow:
        shifts = -self.shifts
        for _ in range(6):  # A shift changes slowly with the place, so this converges quickly.
            shifts = -self.at(self.points + shifts)
        return Flow(shifts, self.origin, self.spacing)

    def places(self, rect: Rect) -> tuple[np.ndarray, np.ndarray]:
        """The x and y to which each pixel of `rect` leads."""
        xs, ys = (self._enlarged(plane, rect, 1) for plane in self._planes)
        xs += np.arange(rect.left, rect.right, dtype=np.float32)
        ys += np.arange(rect.top, rect.bottom, dtype=np.float32)[:, None]
        return xs, ys

    def between(self, values: np.ndarray, rect: Rect) -> np.ndarray:
        """Values that are given at the grid's points, for each pixel of `rect`."""
        return self._enlarged(values, rect, 0)

    def _enlarged(self, plane: np.ndarray, rect: Rect, rim: int) -> np.ndarray:
        left, top = ((side - self.origin) / self.spacing + rim for side in rect[:2])
        matrix = np.array([[1 / self.spacing, 0, left], [0, 1 / self.spacing, top]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(plane, matrix, rect[2:], None, flags, cv2.BORDER_REPLICATE)

    @cached_property
    def _planes(self) -> list[np.ndarray]:
        """Continued by one point all round, to reach the frame's edge."""
        return [np.pad(self.shifts[..., axis], 1, "reflect", reflect_type="odd") for axis in range(2)]


def bounds(xs: np.ndarray, ys: np.ndarray, margin: int) -> Rect:
    return Rect.enclosing((xs.min(), ys.min()), (xs.max() + 1, ys.max() + 1)).grown(margin)


class SmoothModel:
    """The shifts that a turning camera, its lens and its rolling shutter cause all over a frame: a polynomial."""

    # The powers of x and y. A rolling shutter reads row by row, so it needs more of y.
    POWERS = (*((x, y) for x in range(5) for y in range(5 - x)), (0, 5))
    # How large a term is expected to be, by its degree, as a share of the frame. It decides where nothing else can.
    USUAL = (0.05, 0.02, 1e-3, 3e-4, 1e-4, 1e-4)

    def __init__(self, width: int, height: int) -> None:
        self._half = np.array([width, height]) / 2
        usual = np.array([self.USUAL[x + y] for x, y in self.POWERS]) * self._half.max()
        self._stiffness = np.diag(np.tile(1 / usual**2, 2))

    def terms(self, points: np.ndarray) -> np.ndarray:
        """A row for each point."""
        xs, ys = (np.vander(axis, 6, True) for axis in (points.reshape(-1, 2) / self._half - 1).T)
        return np.stack([xs[:, x] * ys[:, y] for x, y in self.POWERS], 1)

    def fit(self, terms: np.ndarray, certainty: np.ndarray, pull: np.ndarray) -> np.ndarray:
        """The coefficients for x and y, as two columns.

        Each point has the xx, xy and yy of its shift's inverse covariance, and that matrix times its shift.
        """
        xx, xy, yy = ((terms.T * each) @ terms for each in certainty.T)
        normal = np.block([[xx, xy], [xy, yy]]) + self._stiffness
        return np.linalg.solve(normal, (pull.T @ terms).ravel()).reshape(2, -1).T
