"""The parts of a frame that have no fine detail above the noise: sky, blur and deep shadow.

There a small network at half size does as well as a large one at full size, for a sixth of the time, and it leaves
fewer blotches because it sees twice as far. The choice is made for square cells, from the mosaic and its noise alone.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from photosite import cores
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.rect import Rect

CELL = 16
RIM = 6
# As multiples of the variance that noise alone gives: for texture in 3×3 cells, an edge in one, and a faint star.
# PSNR would allow more texture, but a beard then looks softer.
MOST_TEXTURE, MOST_EDGE, MOST_POINT = 1.45, 3.2, 25
# Coarse detail is no trouble at half size. An edge or a point must stand out from what is around it, by these factors.
EDGE_OVER_COARSE, POINT_OVER_COARSE = 2, 60
# Where there is little else, a faint edge shows. It need only stand out from the quietest cell beside it.
MOST_IN_QUIET, EDGE_OVER_QUIETEST = 2.8, 3
# Within a square of this many cells around a point in even sky, a fainter one is likely to be a star too.
STARRY_SIDE, MOST_AMONG_STARS = 25, 14
# What the two filters for detail leave of white noise's variance.
FINE_VARIANCE, COARSE_VARIANCE = 0.641, 0.131
# In cells. A smaller smooth part would cost more than it saves.
LEAST_SIDE = 5
CELL_ROWS_AT_ONCE = 4
_RISING = ((np.arange(CELL) + 0.5) / CELL).astype(np.float32)
_FROM_ENDS = np.stack([1 - _RISING, _RISING])


@dataclass(frozen=True)
class SmoothParts:
    cover: Rect
    """Whole cells."""
    corners: np.ndarray
    """For each corner of a cell, whether it touches detail. The two results are blended from corner to corner."""

    @staticmethod
    def find(mosaic: Mosaic, noise: NoiseModel, cover: Rect) -> SmoothParts:
        def measure(rows: slice) -> np.ndarray:
            band = Rect(cover.left, cover.top + rows.start * CELL, cover.width, (rows.stop - rows.start) * CELL)
            return _variations(mosaic.window(band.grown(RIM)), noise)

        bands = cores.over_bands(cover.height // CELL, measure, CELL_ROWS_AT_ONCE)
        greens, fine, coarse, peak = np.concatenate(bands, 1)
        greens, fine, around = (_nearby(each, 3, np.add) / 9 for each in (greens, fine, coarse))
        textured = np.maximum(greens, fine) > MOST_TEXTURE
        detailed = textured | (coarse > MOST_EDGE + EDGE_OVER_COARSE * around)
        detailed |= (around < MOST_IN_QUIET) & (coarse > 1 + EDGE_OVER_QUIETEST * _nearby(coarse, 3, np.minimum))
        points = peak > MOST_POINT + POINT_OVER_COARSE * (around - 1).clip(0)
        stars = points & ~_nearby(textured, STARRY_SIDE, np.logical_or)
        detailed |= points | (peak > MOST_AMONG_STARS) & _nearby(stars, STARRY_SIDE, np.logical_or)
        detailed = _nearby(_nearby(detailed, LEAST_SIDE, np.logical_or), LEAST_SIDE, np.logical_and)
        return SmoothParts(cover, _nearby(detailed, 2, np.logical_or))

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


def _variations(window: np.ndarray, noise: NoiseModel) -> np.ndarray:
    """For each cell inside the rim, as multiples of what noise alone gives: the mean squares of the greens' difference,
    of fine detail and of coarse detail, and the square of the last one's peak. The window starts at a red photosite."""

    def inner(blocks: np.ndarray, down: int = 0, across: int = 0) -> np.ndarray:
        height, width = (side // 2 - RIM for side in window.shape)
        rim = (len(blocks) - height) // 2
        return blocks[Rect(rim + across, rim + down, width, height).slices]

    first, second = window[::2, 1::2], window[1::2, ::2]
    greens = first + second
    light = greens + window[::2, ::2] + window[1::2, 1::2]
    blurred = light[:-2] + light[2:] + 2 * light[1:-1]
    blurred = (blurred[:, :-2] + blurred[:, 2:] + 2 * blurred[:, 1:-1]) / 16
    around = inner(blurred, 2) + inner(blurred, -2) + inner(blurred, 0, 2) + inner(blurred, 0, -2)
    fine, coarse = (inner(blurred) - other for other in (inner(light), around / 4))

    def mean(blocks: np.ndarray) -> np.ndarray:
        return _in_cells(blocks, np.add) / (CELL // 2) ** 2

    of_greens, of_light = (
        count * noise.variance_at(mean(inner(sums)).clip(0) / count) + 1e-20
        for sums, count in ((greens, 2), (light, 4))
    )
    return np.stack(
        [
            mean(np.square(inner(first) - inner(second))) / of_greens,
            mean(fine * fine) / (FINE_VARIANCE * of_light),
            mean(coarse * coarse) / (COARSE_VARIANCE * of_light),
            _in_cells(coarse, np.maximum).clip(0) ** 2 / (COARSE_VARIANCE * of_light),
        ]
    )


def _in_cells(blocks: np.ndarray, join: np.ufunc) -> np.ndarray:
    lines = join.reduce(blocks.reshape(-1, CELL // 2, blocks.shape[1]), 1)
    return reduce(join, (lines[:, start :: CELL // 2] for start in range(CELL // 2)))


def _nearby(cells: np.ndarray, side: int, join: np.ufunc) -> np.ndarray:
    """Over each square of that side. An even side gives a value for each corner."""
    for _ in range(2):
        padded = np.pad(cells, ((side // 2, side // 2), (0, 0)), "edge")
        cells = reduce(join, (padded[start : len(padded) - side + 1 + start] for start in range(side))).T
    return cells
