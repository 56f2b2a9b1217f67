"""The parts of Clarity and Dehaze that need the whole picture.

Each is a bilateral grid (Chen, Paris and Durand, 2007): rows × columns × levels of light. A pixel reads it at its own
place and level, so it is not swayed by what lies across an edge, and there is no halo.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from photosite.photo.colour import LUMINANCE
from photosite.photo.tone import DARKEST

CELLS, LEVELS = 80, 44
# Reaches are shares of the long side. Those of several sizes add up to a change that has no outline.
CLARITY_REACHES, CLARITY_STOPS = (0.01, 0.03, 0.08), 0.55
HAZE_REACH, HAZE_STOPS, HAZE_PATCH = 0.08, 0.8, 0.012
SATURATED = 0.95


@dataclass(frozen=True, eq=False)
class Grids:
    balanced: np.ndarray
    """The photo's overview."""

    @cached_property
    def _stops(self) -> np.ndarray:
        return np.log2((self.balanced @ LUMINANCE).clip(0) + DARKEST)

    @cached_property
    def levels(self) -> np.ndarray:
        """In stops. Small lamps are brighter than the overview has them."""
        return np.linspace(np.log2(DARKEST), max(2, self._stops.max() + 1), LEVELS, dtype=np.float32)

    def contrasts(self) -> np.ndarray:
        """How far a level lies above its like around it: an unnormalised bilateral filter (Aubry and others, 2014)."""
        counts, above = self._gathered(np.ones_like(self._stops)), self.levels - self.levels[:, None]
        shares = [(near := _spread(counts, reach)) / near.sum(2, keepdims=True) for reach in CLARITY_REACHES]
        return np.mean(shares, 0) @ (above * _bell(above / CLARITY_STOPS))

    @cached_property
    def _colours(self) -> np.ndarray:
        """A blown sky is magenta in the overview, and taking that away would turn the rest green."""
        blown = self.balanced[..., 1:2] > SATURATED
        return np.where(blown, self.balanced.mean(2, keepdims=True), self.balanced)

    @cached_property
    def airlight(self) -> np.ndarray:
        """The colour of the haziest parts. Half of its tint is left out, since that may be the sky's or a wall's."""
        darkest = _over_patches(self._colours.min(2), np.minimum)
        colour = self._colours[darkest >= np.percentile(darkest, 98)].mean(0).clip(DARKEST)
        return 1.1 * np.sqrt(colour * colour.mean())

    def hazes(self) -> np.ndarray:
        """The share of the airlight in the picture, by the dark channel (He, Sun and Tang, 2009)."""
        dark = _over_patches(_over_patches((self._colours / self.airlight).min(2).clip(0, 1), np.minimum), np.maximum)
        likeness = _bell((self.levels - self.levels[:, None]) / HAZE_STOPS) + np.float32(1e-5)
        sums, counts = (_spread(self._gathered(each), HAZE_REACH) @ likeness for each in (dark, np.ones_like(dark)))
        return sums / counts

    def _gathered(self, values: np.ndarray) -> np.ndarray:
        sides = self._stops.shape
        rows, columns = (min(side, max(2, round(CELLS * side / max(sides)))) for side in sides)
        y, x = np.linspace(0, rows - 1, sides[0]).round(), np.linspace(0, columns - 1, sides[1]).round()
        level = np.interp(self._stops, self.levels, np.arange(LEVELS))
        node, upper = (
            ((y[:, None] * columns + x) * LEVELS + level // 1).astype(int).ravel(),
            (level % 1 * values).ravel(),
        )
        size = rows * columns * LEVELS
        sums = np.bincount(node, values.ravel() - upper, size) + np.bincount(node + 1, upper, size)
        return sums.reshape(rows, columns, LEVELS).astype(np.float32)


def _bell(distance: np.ndarray) -> np.ndarray:
    # Numbers that are too small for float32's usual form are slow to multiply.
    return np.exp(-np.minimum(distance**2 / 2, 20), dtype=np.float32)


def _spread(grid: np.ndarray, reach: float) -> np.ndarray:
    down, across = (
        _bell(np.subtract.outer(*[np.arange(side)] * 2) / (reach * max(grid.shape[:2]))) for side in grid.shape[:2]
    )
    return across @ np.tensordot(down, grid, 1)


def _over_patches(values: np.ndarray, extreme: np.ufunc) -> np.ndarray:
    radius = max(1, round(HAZE_PATCH * max(values.shape)))
    for _ in "yx":
        padded = np.pad(values, ((radius, radius), (0, 0)), "edge")
        values = extreme.reduce(sliding_window_view(padded, len(values), 0)).copy()
    return values
