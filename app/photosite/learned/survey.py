"""How much detail each cell of a Bayer frame has, at three scales."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from photosite import cores
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.rect import Rect

CELL = 16
RIM = 6
CELL_ROWS_AT_ONCE = 4
# What the two filters for detail leave of white noise's variance.
FINE_VARIANCE, COARSE_VARIANCE = 0.641, 0.131


@dataclass(frozen=True)
class Survey:
    cover: Rect
    """Whole cells, from a red photosite on."""
    levels: np.ndarray
    """The mean green sample, and the mean of all."""
    squares: np.ndarray
    """The mean squares of the greens' difference, of fine detail and of coarse detail; and the last one's peak."""

    @staticmethod
    def of(mosaic: Mosaic, cover: Rect) -> Survey:
        def measure(rows: slice) -> np.ndarray:
            band = Rect(cover.left, cover.top + rows.start * CELL, cover.width, (rows.stop - rows.start) * CELL)
            return _measures(mosaic.window(band.grown(RIM)))

        measures = np.concatenate(cores.over_bands(cover.height // CELL, measure, CELL_ROWS_AT_ONCE), 1)
        return Survey(cover, measures[:2], measures[2:])

    def over_noise(self, noise: NoiseModel) -> np.ndarray:
        """The squares, as multiples of what noise alone gives."""
        green, light = noise.variance_at(self.levels.clip(0)) + 1e-20
        return self.squares / [2 * green, 4 * FINE_VARIANCE * light, *[4 * COARSE_VARIANCE * light] * 2]


def _measures(window: np.ndarray) -> np.ndarray:
    """The levels and the squares, for each cell inside the rim."""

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

    levels = mean(inner(greens)) / 2, mean(inner(light)) / 4
    squares = (mean(detail * detail) for detail in (inner(first) - inner(second), fine, coarse))
    return np.stack([*levels, *squares, _in_cells(coarse, np.maximum).clip(0) ** 2])


def _in_cells(blocks: np.ndarray, join: np.ufunc) -> np.ndarray:
    lines = join.reduce(blocks.reshape(-1, CELL // 2, blocks.shape[1]), 1)
    return reduce(join, (lines[:, start :: CELL // 2] for start in range(CELL // 2)))
