"""Hot and dead photosites. A lens spreads even a star over its neighbours; a defect stands alone."""

import numpy as np

from photosite import cores
from photosite.raw.mosaic import Mosaic

THRESHOLD_SIGMAS = 7
# A defect is at least this many times brighter or darker than all around it, which fine texture seldom is.
LEAST_RATIO = 2
MOST_SPILL = 0.08
REACH = 2
_DOWN, _ACROSS = (axis.ravel() for axis in np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1])
_CENTRE = len(_DOWN) // 2
_ADJACENT = np.flatnonzero(abs(_DOWN) + abs(_ACROSS) == 1)


def repair_defects(mosaic: Mosaic, gain: float, read_variance: float) -> int:
    """Replaces them, in place, with the median of their colour nearby. Returns how many there were."""
    pattern, samples, period = mosaic.pattern, mosaic.samples, mosaic.period
    if pattern is None:
        return 0

    def margin(level: np.ndarray) -> np.ndarray:
        # The term in gain alone allows for Poisson's long tail when there are few photons.
        return THRESHOLD_SIGMAS * np.sqrt(gain * np.maximum(level, 0) + (read_variance + gain**2))

    def suspects(rows: slice) -> np.ndarray:
        """A quick sieve against the samples one period to the left and right."""
        band = samples[rows]
        own, left, right = band[:, period:-period], band[:, : -2 * period], band[:, 2 * period :]
        floor = np.float32(THRESHOLD_SIGMAS * read_variance**0.5 / 2)
        hot = own > np.maximum(left, right) * LEAST_RATIO + floor
        dead = own * LEAST_RATIO + floor < np.minimum(left, right)
        y, x = np.divmod(np.flatnonzero(hot | dead), max(1, own.shape[1]))
        value, low, high = own[y, x], np.minimum(left[y, x], right[y, x]), np.maximum(left[y, x], right[y, x])
        far = (value - high > margin(high)) | (low - value > margin(low))
        return np.stack([y[far] + rows.start, x[far] + period])

    def examine(rows: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        y, x = suspects(rows)
        ys, xs = (y[:, None] + _DOWN).clip(0, len(samples) - 1), x[:, None] + _ACROSS
        around, colours = samples[ys, xs], pattern[ys % period, xs % period].astype(int)
        colours[(ys == y[:, None]) & (xs == x[:, None])] -= 3  # A sample is not its own neighbour.
        value, own_colour = around[:, _CENTRE], pattern[y % period, x % period]
        alike = colours == own_colour[:, None]
        high, low = np.where(alike, around, -np.inf).max(1), np.where(alike, around, np.inf).min(1)
        hot = (value > LEAST_RATIO * high) & (value - high > margin(high))
        dead = (value * LEAST_RATIO**2 < low) & (low - value > margin(low))
        odd = hot | dead
        around, colours, value, own_colour = around[odd], colours[odd], value[odd], own_colour[odd]

        usual = np.stack([_median_where(around, colours == colour) for colour in range(3)], 1)
        repaired = usual[np.arange(len(usual)), own_colour]
        deviation, excess = around - np.take_along_axis(usual, colours % 3, 1), value - repaired
        deviation[:, _CENTRE] = 0
        spill = deviation[:, _ADJACENT].mean(1) / excess
        texture = abs(deviation).max(1) - margin(usual.max(1)) / 2
        alone = (spill < MOST_SPILL) & (texture < MOST_SPILL * abs(excess))
        return y[odd][alone], x[odd][alone], repaired[alone]

    y, x, values = map(np.concatenate, zip(*cores.over_bands(len(samples), examine), strict=True))
    samples[y, x] = values
    return len(values)


def _median_where(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    ordered, count, rows = np.sort(np.where(wanted, values, np.inf)), wanted.sum(1), np.arange(len(values))
    return (ordered[rows, (count - 1) // 2] + ordered[rows, count // 2]) / 2
