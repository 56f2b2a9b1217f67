"""Where a Bayer frame has detail that stands out from its noise. Elsewhere a far smaller network does as well.

The map follows from the photo alone, so a pixel's result is the same whichever rectangle it is computed in.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from photosite import cores
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.rect import Rect

CELL, STEP = 32, 8
"""Detail is looked for in cells, and the map has a value for each step, which is the models' stride."""
# Of the Laplacian, against what noise alone gives: its mean square on sums of 2×2, and its peak on sums of 4×4.
MOST_ENERGY, MOST_PEAK = 3.0, 10.0
LAPLACIAN_GAIN = 20
# One network fades into the other over this many steps, all of them on smooth ground.
FADE_STEPS = 3
# A run costs as much as if it were this much larger on each side, and the small network this share of the large.
RIM, SMALL_COST = 24, 0.3
CELLS_AT_ONCE = 2


@dataclass(frozen=True)
class DetailMap:
    cover: Rect
    shares: np.ndarray
    """For each step of `cover`, the large network's share of the result."""

    @staticmethod
    def of(mosaic: Mosaic, noise: NoiseModel, tiles: list[Rect]) -> "DetailMap":
        cover = Rect.around(tiles)
        cells = _with_neighbours(_detailed_cells(mosaic, noise, cover), np.logical_or)
        large = cells.repeat(CELL // STEP, 0).repeat(CELL // STEP, 1)[: cover.height // STEP, : cover.width // STEP]
        # A network runs on rectangles, so each tile gets one around all its detail.
        for tile in tiles:
            own = large[_steps(tile, cover).slices]
            box = _around(own)
            rim = RIM // STEP
            saved = (1 - SMALL_COST) * Rect(0, 0, *own.shape).grown(rim).area - box.grown(rim).area
            saved += SMALL_COST * box.grown(-rim - FADE_STEPS).area
            own[box.slices if saved > 0 or not box else ...] = True
        shares = large.astype(np.float32)
        for _ in range(FADE_STEPS):
            shares += (large := _with_neighbours(large, np.logical_and))
        return DetailMap(cover, shares / (FADE_STEPS + 1))

    def split(self, rect: Rect) -> tuple[Rect, list[Rect]]:
        """What the large network must compute of `rect`, and what the small one must."""
        shares = self.shares[_steps(rect, self.cover).slices]
        large = _around(shares > 0)
        left, top, right, bottom = large.left, large.top, large.right, large.bottom
        fading = shares < 1
        # Along a side, the corners belong to the other sides.
        rows = slice(top + FADE_STEPS, max(0, bottom - FADE_STEPS))
        left += FADE_STEPS * bool(fading[rows, left : left + FADE_STEPS].any())
        right -= FADE_STEPS * bool(fading[rows, right - FADE_STEPS : right].any())
        top += FADE_STEPS * bool(fading[top : top + FADE_STEPS, left:right].any())
        bottom -= FADE_STEPS * bool(fading[max(0, bottom - FADE_STEPS) : bottom, left:right].any())
        alone = Rect.between(left, top, right, bottom)
        if fading[alone.slices].any():
            alone = Rect(0, 0, 0, 0)
        large, alone = (Rect(*(STEP * side for side in each)).moved(rect.left, rect.top) for each in (large, alone))
        return large, rect.without(alone)

    def share_in(self, rect: Rect) -> np.ndarray:
        return self.shares[_steps(rect, self.cover).slices].repeat(STEP, 0).repeat(STEP, 1)[..., None]


def _steps(rect: Rect, cover: Rect) -> Rect:
    return Rect(*(side // STEP for side in rect.moved(-cover.left, -cover.top)))


def _around(marked: np.ndarray) -> Rect:
    rows, columns = (np.flatnonzero(marked.any(axis)).tolist() for axis in (1, 0))
    return Rect.between(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1) if rows else Rect(0, 0, 0, 0)


def _with_neighbours(marked: np.ndarray, combine: np.ufunc) -> np.ndarray:
    padded = np.pad(marked, 1, "edge")
    rows = reduce(combine, (padded[:-2], padded[1:-1], padded[2:]))
    return reduce(combine, (rows[:, :-2], rows[:, 1:-1], rows[:, 2:]))


def _detailed_cells(mosaic: Mosaic, noise: NoiseModel, cover: Rect) -> np.ndarray:
    rows, columns = -(-cover.height // CELL), -(-cover.width // CELL)
    samples = mosaic.samples[: mosaic.frame.height // 2 * 2, : mosaic.frame.width // 2 * 2]

    def by_cell(values: np.ndarray, combine: np.ufunc) -> np.ndarray:
        side = values.shape[1] // -(-samples.shape[1] // CELL)
        lines = combine.reduce(values.reshape(-1, side, values.shape[1]), 1)
        return combine.reduce(lines.reshape(len(lines), -1, side), 2)

    def of_band(band: slice) -> np.ndarray:
        twos = sums_of_four(samples[band.start * CELL : band.stop * CELL])
        twos = np.pad(twos, [(0, -side % (CELL // 2)) for side in twos.shape], "symmetric")
        fours, fine = sums_of_four(twos), laplacian(twos)
        variance = noise.variance_at(by_cell(fours, np.add).clip(0) / CELL**2) * LAPLACIAN_GAIN
        energy, peak = by_cell(fine * fine, np.add) / CELL**2, by_cell(abs(laplacian(fours)), np.maximum) / 4
        return (energy > MOST_ENERGY * variance) | (peak * peak > MOST_PEAK**2 * variance)

    cells = np.concatenate(cores.over_bands(-(-len(samples) // CELL), of_band, CELLS_AT_ONCE))
    return np.pad(cells, ((0, rows - len(cells)), (0, columns - cells.shape[1])), "edge")


def sums_of_four(samples: np.ndarray) -> np.ndarray:
    pairs = samples[::2] + samples[1::2]
    return pairs[:, ::2] + pairs[:, 1::2]


def laplacian(plane: np.ndarray) -> np.ndarray:
    result = np.zeros_like(plane)
    for axis_first, sums in ((plane, result), (plane.T, result.T)):
        steps = axis_first[1:] - axis_first[:-1]
        sums[1:] += steps
        sums[:-1] -= steps
    return result
