"""The parts of a frame that have no fine detail above the noise: sky, blur and deep shadow.

There a small network at half size does as well as a large one at full size, for a sixth of the time, and it leaves
fewer blotches because it sees twice as far. The choice is made for square cells, from the mosaic and its noise alone.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from photosite.learned.survey import CELL, Survey
from photosite.noise.model import NoiseModel
from photosite.rect import Rect

# As multiples of the variance that noise alone gives: for texture in 3×3 cells, an edge in one, and a faint star.
# PSNR would allow more texture, but a beard then looks softer.
MOST_TEXTURE, MOST_EDGE, MOST_POINT = 1.45, 3.2, 25
# Coarse detail is no trouble at half size. An edge or a point must stand out from what is around it, by these factors.
EDGE_OVER_COARSE, POINT_OVER_COARSE = 2, 60
# Where there is little else, a faint edge shows. It need only stand out from the quietest cell beside it.
MOST_IN_QUIET, EDGE_OVER_QUIETEST = 2.8, 3
# Within a square of this many cells around a point in even sky, a fainter one is likely to be a star too.
STARRY_SIDE, MOST_AMONG_STARS = 25, 14
# In cells. A smaller smooth part would cost more than it saves.
LEAST_SIDE = 5
_RISING = ((np.arange(CELL) + 0.5) / CELL).astype(np.float32)
_FROM_ENDS = np.stack([1 - _RISING, _RISING])


@dataclass(frozen=True)
class SmoothParts:
    cover: Rect
    """Whole cells."""
    corners: np.ndarray
    """For each corner of a cell, whether it touches detail. The two results are blended from corner to corner."""

    @staticmethod
    def find(survey: Survey, noise: NoiseModel) -> SmoothParts:
        greens, fine, coarse, peak = survey.over_noise(noise)
        greens, fine, around = (_nearby(each, 3, np.add) / 9 for each in (greens, fine, coarse))
        textured = np.maximum(greens, fine) > MOST_TEXTURE
        detailed = textured | (coarse > MOST_EDGE + EDGE_OVER_COARSE * around)
        detailed |= (around < MOST_IN_QUIET) & (coarse > 1 + EDGE_OVER_QUIETEST * _nearby(coarse, 3, np.minimum))
        points = peak > MOST_POINT + POINT_OVER_COARSE * (around - 1).clip(0)
        stars = points & ~_nearby(textured, STARRY_SIDE, np.logical_or)
        detailed |= points | (peak > MOST_AMONG_STARS) & _nearby(stars, STARRY_SIDE, np.logical_or)
        detailed = _nearby(_nearby(detailed, LEAST_SIDE, np.logical_or), LEAST_SIDE, np.logical_and)
        return SmoothParts(survey.cover, _nearby(detailed, 2, np.logical_or))

    def corners_of(self, area: Rect) -> np.ndarray:
        """Rows × columns × 2 × 2, for the whole cells of `area`."""
        cells = Rect(*(side // CELL for side in area.moved(-self.cover.left, -self.cover.top)))
        return np.lib.stride_tricks.sliding_window_view(self.corners, (2, 2))[cells.slices]


def blend(detailed: np.ndarray, smooth: np.ndarray, corners: np.ndarray) -> None:
    """Mixes `smooth` into `detailed`. Each need only be filled in the cells where it has a share."""
    rows, columns = corners.shape[:2]
    into, other = (each.reshape(rows, CELL, columns, CELL, 4).swapaxes(1, 2) for each in (detailed, smooth))
    some = corners.any((2, 3))
    mixed = some & ~corners.all((2, 3))
    into[~some] = other[~some]
    share, base = (_FROM_ENDS.T @ corners[mixed] @ _FROM_ENDS)[..., None], other[mixed].astype(np.float32)
    into[mixed] = base + share * (into[mixed] - base)


def _nearby(cells: np.ndarray, side: int, join: np.ufunc) -> np.ndarray:
    """Over each square of that side. An even side gives a value for each corner."""
    for _ in range(2):
        padded = np.pad(cells, ((side // 2, side // 2), (0, 0)), "edge")
        cells = reduce(join, (padded[start : len(padded) - side + 1 + start] for start in range(side))).T
    return cells
