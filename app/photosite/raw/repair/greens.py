"""The two greens of a Bayer sensor, which differ where light leaks in from their unlike neighbours."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, phase_of
from photosite.raw.repair.blocks import BLOCK, apply_field

CELL_BLOCKS = 4
# The network copes with less than this, and more is the scene's.
LEAST_IMBALANCE, MOST_IMBALANCE = 0.0025, 0.06
LEAST_SHARE_OF_FRAME = 0.1


def match_greens(mosaic: Mosaic, means: np.ndarray, gain: float, read_variance: float) -> None:
    """The imbalance is measured from place to place, since it depends on the light's angle and colour."""
    assert mosaic.pattern is not None
    rows, columns = (side // CELL_BLOCKS for side in means.shape[:2])
    if not phase_of(BAYER, mosaic.pattern) or min(rows, columns) < 3:  # With fewer, one edge fills the median.
        return
    first, second = np.moveaxis(means[: rows * CELL_BLOCKS, : columns * CELL_BLOCKS, mosaic.pattern == 1], 2, 0)
    level = np.maximum((first + second) / 2, 1e-6)
    sigma = np.sqrt((gain * level + read_variance) / (BLOCK**2 / 2)) / level
    # The two lie a pixel apart on a diagonal, so a slope in the light parts them too.
    down, across = np.gradient(np.log(level), BLOCK)
    slope = -down + (across if mosaic.pattern[0, 1] == 1 else -across)
    ratio = ((first - second) / (2 * level) - slope / 2).clip(-2 * MOST_IMBALANCE, 2 * MOST_IMBALANCE)

    def by_cell(blocks: np.ndarray) -> np.ndarray:
        return np.sort(blocks.reshape(rows, CELL_BLOCKS, columns, -1).swapaxes(1, 2).reshape(rows, columns, -1))

    ordered, count = by_cell(ratio), CELL_BLOCKS**2
    spread = np.maximum(ordered[..., -1 - count // 6] - ordered[..., count // 6], 2 * by_cell(sigma)[..., count // 2])
    # An edge or a weave disturbs single cells, so each takes the median of those around it.
    imbalance, spread = (_local_median(each) for each in (ordered[..., count // 4 : -count // 4].mean(2), spread))
    clear = (abs(imbalance) > np.maximum(LEAST_IMBALANCE, spread / 4)) & (abs(imbalance) < MOST_IMBALANCE)
    if clear.mean() < LEAST_SHARE_OF_FRAME:
        return
    # Where texture or noise hides it, the frame's usual imbalance is the best guess.
    usual = np.median(imbalance[clear]) * (clear.mean() > 0.5)
    imbalance = np.where(clear | (spread < 4 * LEAST_IMBALANCE), imbalance.clip(-MOST_IMBALANCE, MOST_IMBALANCE), usual)
    field = np.ones((rows, columns, 2, 2), np.float32)
    field[..., mosaic.pattern == 1] = 1 / (1 + imbalance[..., None] * (1, -1))
    apply_field(mosaic, field, BLOCK * CELL_BLOCKS, np.multiply, 1)


def _local_median(grid: np.ndarray) -> np.ndarray:
    windows = sliding_window_view(np.pad(grid, 1, "symmetric"), (3, 3)).reshape(*grid.shape, 9)
    return np.sort(windows)[..., 4]
