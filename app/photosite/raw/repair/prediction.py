"""Predicts a photosite from the 48 around it, by weights that are fitted to the frame itself.

How detail runs on from one photosite to the next depends on the lens and the subject. On sharp texture, weights that
have learnt it leave a third as many visible errors as a rule that follows edges.
"""

import numpy as np

from photosite.raw.mosaic import Mosaic
from photosite.raw.repair.neighbours import Sites

REACH = 3
_DOWN, _ACROSS = (axis.ravel() for axis in np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1])
_CENTRE = len(_DOWN) // 2
_NEARNESS = (np.exp(-(_DOWN**2 + _ACROSS**2) / 8) * (np.arange(len(_DOWN)) != _CENTRE)).astype(np.float32)
EXAMPLES = 3000
"""For each place in the pattern."""
LEAST_SIDE = 64


class Predictor:
    """It works on the square roots of the samples, over `floor`, and on their departures from each colour's mean."""

    def __init__(self, mosaic: Mosaic, floor: float) -> None:
        self._mosaic, self._floor = mosaic, floor
        self._fitted: dict[int, tuple[np.ndarray, np.ndarray, float]] = {}

    def predict(self, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        """The samples to expect, and their usual error. At the frame's edge, the samples themselves and infinity."""
        (height, width), period = self._mosaic.samples.shape, self._mosaic.period
        values, errors = self._mosaic.samples.ravel()[sites], np.full(len(sites), np.inf, np.float32)
        y, x = np.divmod(sites, width)
        inside = (np.minimum(y, x) >= REACH) & (y < height - REACH) & (x < width - REACH)
        phases = np.where(inside & (min(height, width) >= LEAST_SIDE), y % period * period + x % period, -1)
        for phase in np.unique(phases[phases >= 0]).tolist():
            averaging, weights, error_share = self._fitted.get(phase) or self._fit(phase)
            chosen = phases == phase
            detail, usual, roughness = _detail(self._roots(sites[chosen]), averaging)
            root = (usual + detail @ weights).clip(self._floor**0.5 / 2)
            values[chosen], errors[chosen] = np.minimum(root**2 - self._floor, 1), 2 * root * error_share * roughness
        return values, errors

    def _roots(self, sites: Sites) -> np.ndarray:
        around = self._mosaic.samples.ravel()[sites[:, None] + (_DOWN * self._mosaic.frame.width + _ACROSS)]
        return np.sqrt((around + self._floor).clip(0))

    def _fit(self, phase: int) -> tuple[np.ndarray, np.ndarray, float]:
        pattern, period, (height, width) = self._mosaic.pattern, self._mosaic.period, self._mosaic.samples.shape
        assert pattern is not None
        top, left = divmod(phase, period)
        colours = pattern[(top + _DOWN) % period, (left + _ACROSS) % period]
        averaging = _NEARNESS[:, None] * (colours[:, None] == colours)
        averaging /= averaging.sum(0) + 1e-9

        rng, rim = np.random.default_rng(phase), -(-REACH // period) + 1
        y, x = (rng.integers(rim, side // period - rim, EXAMPLES) * period for side in (height, width))
        roots = self._roots((y + top) * width + x + left)
        detail, usual, roughness = _detail(roots, averaging)
        wanted = roots[:, _CENTRE] - usual
        # A few hard edges, or defects that are still there, must not decide the weights.
        weighted = (detail / (roughness + abs(wanted) + np.median(roughness))[:, None]).T.astype(float)
        moments = weighted @ detail
        damping = (1e-3 * moments.trace() / len(moments) + 1e-12) * np.eye(len(moments))
        weights = np.linalg.solve(moments + damping, weighted @ wanted).astype(np.float32)
        self._fitted[phase] = averaging, weights, 1.48 * float(np.median(abs(wanted - detail @ weights) / roughness))
        return self._fitted[phase]


def _detail(roots: np.ndarray, averaging: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The neighbours' departures, the mean of the site's colour, and the size of the departures."""
    usual = roots @ averaging
    detail = roots - usual
    detail[:, _CENTRE] = 0
    return detail, usual[:, _CENTRE], np.sqrt(detail**2 @ (_NEARNESS / _NEARNESS.sum())) + 1e-6
