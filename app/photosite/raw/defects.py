"""Hot and dead photosites. A lens spreads even a star over its neighbours; a defect stands alone."""

from collections.abc import Callable
from functools import partial

import numpy as np

from photosite import cores
from photosite.raw.mosaic import Mosaic

Margin = Callable[[np.ndarray], np.ndarray]

THRESHOLD_SIGMAS = 7
# A defect is at least this many times brighter or darker than all around it, which fine texture seldom is.
LEAST_RATIO = 2
MOST_SPILL = 0.08
SUSPECTS_AT_ONCE = 3000
_DOWN, _ACROSS = (axis.ravel() for axis in np.mgrid[-2:3, -2:3])
_CENTRE = len(_DOWN) // 2
_ADJACENT = np.flatnonzero(abs(_DOWN) + abs(_ACROSS) == 1)


def repair_defects(mosaic: Mosaic, gain: float, read_variance: float) -> int:
    """Replaces them, in place, with the median of their colour nearby. Returns how many there were."""
    if mosaic.pattern is None:
        return 0

    def margin(level: np.ndarray) -> np.ndarray:
        # The term in gain alone allows for Poisson's long tail when there are few photons.
        return THRESHOLD_SIGMAS * np.sqrt(gain * np.maximum(level, 0) + (read_variance + gain**2))

    suspects = np.concatenate(cores.over_bands(len(mosaic.samples), partial(_suspects, mosaic, margin), 48))
    repairs = cores.over_bands(
        len(suspects), lambda some: _repairs(mosaic, margin, *suspects[some].T), SUSPECTS_AT_ONCE
    )
    for y, x, values in repairs:
        mosaic.samples[y, x] = values
    return sum(len(values) for _, _, values in repairs)


def _suspects(mosaic: Mosaic, margin: Margin, rows: slice) -> np.ndarray:
    """A quick sieve against the samples one period away on each side. Returns rows of (y, x)."""
    band, period, width = mosaic.samples[rows].ravel(), mosaic.period, mosaic.frame.width
    limit = band * LEAST_RATIO
    limit += margin(band[:1] * 0) / 2
    rises, falls = band[period:] > limit[:-period], band[:-period] > limit[period:]
    found = np.flatnonzero(rises[:-period] & falls[period:] | falls[:-period] & rises[period:])
    found += period + rows.start * width

    samples, steps = mosaic.samples.ravel(), period * np.array([[-width], [-1], [1], [width]])
    around = samples.take(found + steps, mode="wrap")
    found = found[_stands_out(samples[found], around.min(0), around.max(0), margin)]
    return np.stack(np.divmod(found, width), 1)


def _stands_out(value: np.ndarray, low: np.ndarray, high: np.ndarray, margin: Margin) -> np.ndarray:
    hot = (value > LEAST_RATIO * high) & (value - high > margin(high))
    dead = (value * LEAST_RATIO**2 < low) & (low - value > margin(low))
    return hot | dead


def _repairs(mosaic: Mosaic, margin: Margin, y: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    assert mosaic.pattern is not None
    height, width = mosaic.samples.shape
    ys, xs = (y[:, None] + _DOWN).clip(0, height - 1), (x[:, None] + _ACROSS).clip(0, width - 1)
    around, colours = mosaic.samples[ys, xs], mosaic.pattern[ys % mosaic.period, xs % mosaic.period]
    others = (ys != y[:, None]) | (xs != x[:, None])
    alike, value = others & (colours == colours[:, _CENTRE, None]), around[:, _CENTRE]
    high, low = np.where(alike, around, -np.inf).max(1), np.where(alike, around, np.inf).min(1)
    odd = _stands_out(value, low, high, margin) & alike.any(1)
    y, x, around, colours, others, value = (each[odd] for each in (y, x, around, colours, others, value))

    medians = np.stack([_median_where(around, others & (colours == colour)) for colour in range(3)], 1)
    usual = np.take_along_axis(medians, colours, 1)
    deviation, excess = (around - usual) * others, value - usual[:, _CENTRE]
    spill = deviation[:, _ADJACENT].mean(1) / excess
    texture = abs(deviation).max(1, initial=0) - margin(usual.max(1, initial=0)) / 2
    alone = (spill < MOST_SPILL) & (texture < MOST_SPILL * abs(excess))
    return y[alone], x[alone], usual[alone, _CENTRE]


def _median_where(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    ordered, count, rows = np.sort(np.where(wanted, values, np.inf)), wanted.sum(1), np.arange(len(values))
    return (ordered[rows, (count - 1) // 2] + ordered[rows, count // 2]) / 2
