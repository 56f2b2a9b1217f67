"""The 5×5 photosites around each of a list of sites, and what they say of it."""

import numpy as np

from photosite import cores
from photosite.raw.mosaic import Mosaic

type Sites = np.ndarray
"""Indices into the flattened mosaic."""

SITES_AT_ONCE = 3000
# Each round reaches two photosites further into a cluster.
MOST_ROUNDS = 16
DOWN, ACROSS = (axis.ravel() for axis in np.mgrid[-2:3, -2:3])
CENTRE = 12
# The two sites on either side of the centre: along the row, the column and the diagonals.
LINES = np.array([[11, 13], [7, 17], [6, 18], [8, 16]])


def _pairs_along(step: int) -> np.ndarray:
    """The line's own two sites, and neighbours in its direction that are near the centre."""
    first, second = np.arange(25 - step), np.arange(step, 25)
    down, across = DOWN[CENTRE + step], ACROSS[CENTRE + step]
    near = (abs(2 * DOWN[first] + down) <= 3) & (abs(2 * ACROSS[first] + across) <= 3)
    usable = near & (ACROSS[first] + across == ACROSS[second]) & (first != CENTRE) & (second != CENTRE)
    return np.stack([np.append(first[usable], CENTRE - step), np.append(second[usable], CENTRE + step)])


ALONG_LINES = [_pairs_along(int(step)) for step in LINES[:, 1] - CENTRE]


class Neighbours:
    """Arrays have a row for each site. What is outside the frame or missing is NaN, and so is the site itself."""

    def __init__(self, mosaic: Mosaic, sites: Sites) -> None:
        assert mosaic.pattern is not None
        (height, width), period = mosaic.samples.shape, mosaic.period
        y, x = np.divmod(sites, width)
        self.values = mosaic.samples.ravel().take(sites[:, None] + (DOWN * width + ACROSS), mode="clip")
        self.own = self.values[:, CENTRE].copy()
        rim = np.flatnonzero((y < 2) | (x < 2) | (y >= height - 2) | (x >= width - 2))
        ys, xs = y[rim, None] + DOWN, x[rim, None] + ACROSS
        self.values[rim] = np.where((ys < 0) | (xs < 0) | (ys >= height) | (xs >= width), np.nan, self.values[rim])
        self.values[:, CENTRE] = np.nan

        phase_y, phase_x = np.indices((period, period))[..., None]
        self.colours = mosaic.pattern[(phase_y + DOWN) % period, (phase_x + ACROSS) % period][y % period, x % period]
        by_colour = np.sort(np.where(self.colours[:, None] == np.arange(3)[:, None], self.values[:, None], np.nan))
        counts = np.isfinite(by_colour).sum(2, keepdims=True)
        medians = np.take_along_axis(by_colour, np.concatenate([(counts - 1) // 2, counts // 2], 2), 2).mean(2)
        self.usual = np.take_along_axis(medians, self.colours, 1)
        """For each place, the median of its colour."""
        own_colour = np.arange(len(sites)), self.colours[:, CENTRE]
        self._alike, self._alike_count = by_colour[own_colour], counts[own_colour]

    def alike(self, rank: int) -> np.ndarray:
        """A sample of the site's own colour: 0 is the lowest, and -1 the highest."""
        return np.take_along_axis(self._alike, (rank + (rank < 0) * self._alike_count).clip(0), 1)[:, 0]

    def expected(self, floor: float) -> np.ndarray:
        """The site's colour as it is nearby, times the detail that all colours show along the smoothest line."""
        usual = np.sqrt(self.usual.clip(0) + floor)
        detail = np.nan_to_num(np.sqrt(self.values.clip(0) + floor) / usual - 1)
        near, far = detail[:, LINES].mean(2), detail[:, 2 * LINES - CENTRE].mean(2)
        roughness = np.stack([abs(detail[:, pairs[0]] - detail[:, pairs[1]]).mean(1) for pairs in ALONG_LINES], 1)
        weights = (
            np.array([1, 1, 0.6, 0.6], np.float32) / (roughness + 0.02) ** 4 * np.isfinite(self.values[:, LINES]).all(2)
        )
        own = (weights * (near + 0.25 * (near - far))).sum(1) / (weights.sum(1) + 1e-9)
        guess = self.usual[:, CENTRE] + usual[:, CENTRE] ** 2 * own * (2 + own)
        spread = (self.alike(-1) - self.alike(0)) / 4
        return guess.clip(self.alike(0) - spread, np.minimum(self.alike(-1) + spread, 1))


def fill(mosaic: Mosaic, sites: Sites, floor: float = 0.01) -> None:
    """Replaces the sites by what the others around them say. Detail is not believed in light well under `floor`."""
    samples = mosaic.samples.ravel()
    samples[sites] = np.nan
    for _ in range(MOST_ROUNDS):
        if not len(sites):
            return
        parts = cores.over_parts(sites, lambda some: Neighbours(mosaic, some).expected(floor), SITES_AT_ONCE)
        samples[sites] = np.concatenate(parts)
        sites = sites[np.isnan(samples[sites])]
    samples[sites] = 0
