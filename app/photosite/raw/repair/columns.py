"""Columns of photosites that are hot or dead, over all of the frame or a good part of it."""

import numpy as np

from photosite.raw.mosaic import Mosaic
from photosite.raw.repair.defects import MOST_SPILL
from photosite.raw.repair.neighbours import fill

PARTS, ROWS_PER_PART = 4, 15
LEAST_SIGMAS = 2.5


def repair_columns(mosaic: Mosaic, gain: float, read_variance: float) -> int:
    """Returns how many photosites were replaced."""
    (height, width), period = mosaic.samples.shape, mosaic.period
    if height < 3 * PARTS * ROWS_PER_PART or width < 8 * period:
        return 0
    rows = mosaic.samples[np.linspace(0, height - 1, PARTS * ROWS_PER_PART).astype(int)]
    left, own, right = rows[:, : -2 * period], rows[:, period:-period], rows[:, 2 * period :]
    usual = (left + right) / 2
    # Beside an edge the two sides differ, and then nothing can be said.
    spread = np.sqrt(gain * usual.clip(0) + read_variance) + abs(left - right) / 4
    ordered = np.sort(((own - usual) / spread).reshape(PARTS, ROWS_PER_PART, -1), 1)
    # A pole or a wire leans, and so does not hold one column in four rows out of five.
    low, high = ordered[:, ROWS_PER_PART // 5], ordered[:, -1 - ROWS_PER_PART // 5]
    apart = np.maximum(low, -high) > LEAST_SIGMAS
    # A fault in a column's wiring runs on to the frame's edge.
    to_top, to_bottom = apart[0] & apart[1], apart[-1] & apart[-2]
    count = 0
    for index in np.flatnonzero(to_top | to_bottom).tolist():
        column, half = index + period, slice(height // 2) if to_top[index] else slice(height // 2, None)
        if _is_defective(Mosaic(mosaic.samples[half], mosaic.pattern), column):
            fill(mosaic, np.arange(height) * width + column)
            count += height
    return count


def _is_defective(mosaic: Mosaic, column: int) -> bool:
    """Whether it stands alone, and in a way that does not depend on the filters over it."""
    rows, period = mosaic.samples, mosaic.period
    if not 2 * period < column < mosaic.frame.width - 2 * period - 1:
        return False
    left, middle, right = (rows[:, column + shift - 1 : column + shift + 2] for shift in (-period, 0, period))
    excess = middle - (left + right) / 2
    before, own, after = np.median(excess, 0)
    alone = abs(np.median(left - right, 0)[1]) < abs(own) / 2 and (before + after) / 2 / own < MOST_SPILL
    offsets, levels = ([np.median(each[row::period, 1]) for row in range(period)] for each in (excess, middle))
    return bool(alone and min(np.ptp(offsets) / 4, np.ptp(levels)) < 0.05 * abs(own))
