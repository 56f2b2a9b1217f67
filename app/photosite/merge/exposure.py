"""How much more light one frame took than another. It is measured, since shutters and apertures are not exact."""

import numpy as np

from photosite.merge.flow import Flow
from photosite.merge.guides import GuidePair

# A grey mean above this may hide a saturated channel.
BRIGHTEST_TRUSTED = 0.5
DARKEST_TRUSTED = 2e-4


def rough_ratio(first_grey: np.ndarray, other_grey: np.ndarray) -> float:
    """From the two histograms, before the frames are aligned."""
    first, other = (np.percentile(grey[::2, ::2], np.arange(2, 100, 2)) for grey in (first_grey, other_grey))
    usable = (np.maximum(first, other) < BRIGHTEST_TRUSTED) & (np.minimum(first, other) > DARKEST_TRUSTED)
    if not usable.any():
        return float(max(other.mean(), DARKEST_TRUSTED) / max(first.mean(), DARKEST_TRUSTED))
    return _median(other[usable] / first[usable], np.sqrt(first[usable]))


def remaining_ratio(pair: GuidePair, cells: Flow, ceiling: float) -> float:
    """Of a pair that has been brought to about one exposure, and saturates at `ceiling`."""
    (first, other), match = pair.lights(cells), pair.match(cells)
    usable = match.inside & (match.misfit < 2 + 0.2 * pair.energy)
    usable &= (np.maximum(first, other) < BRIGHTEST_TRUSTED * ceiling) & (first + other > 2 * DARKEST_TRUSTED * ceiling)
    usable &= np.minimum(first, other) > 0
    return _median(other[usable] / first[usable], (first + other)[usable]) if usable.any() else 1


def _median(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
