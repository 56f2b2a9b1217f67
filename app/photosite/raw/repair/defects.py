"""Hot and dead photosites. A lens spreads even a star over its neighbours; a defect stands alone."""

from dataclasses import dataclass

import numpy as np

from photosite import cores
from photosite.raw.mosaic import Mosaic
from photosite.raw.repair.neighbours import ACROSS, CENTRE, DOWN, LINES, SITES_AT_ONCE, Neighbours, Sites, fill
from photosite.raw.repair.prediction import Predictor


@dataclass(frozen=True)
class Evidence:
    """What it takes to call a photosite defective."""

    sigmas: float
    ratio: float
    """Of its sample to those of its colour nearby."""
    most_spill: float
    """The excess of the four adjacent photosites, as a share of its own."""
    most_texture: float
    """The deviations around it, as a share of its own."""


USUAL = Evidence(sigmas=7, ratio=1.8, most_spill=0.05, most_texture=0.18)
# After minutes of exposure defects are so common that less evidence will do, if the photosite is also this many of
# the prediction's errors above it.
AMONG_MANY = Evidence(sigmas=4, ratio=1.1, most_spill=0.1, most_texture=1)
LEAST_ERRORS = 5
MANY_SHARE, LEAST_MANY = 7e-4, 40
# The sharpest lens puts this share of a point's peak into each adjacent photosite.
LEAST_SPILL = 0.12
SATURATED = 0.98


def repair_defects(mosaic: Mosaic, gain: float, read_variance: float, balance: np.ndarray) -> int:
    """Returns how many there were."""
    samples, floor = mosaic.samples.ravel(), 3 * read_variance**0.5 + gain
    predictor = Predictor(mosaic, floor)

    def predicted(sites: Sites) -> tuple[np.ndarray, ...]:
        parts = cores.over_parts(sites, predictor.predict, 20 * SITES_AT_ONCE) or [predictor.predict(sites)]
        return tuple(map(np.concatenate, zip(*parts, strict=True)))

    sites, _ = _Search(mosaic, gain, read_variance, balance, USUAL).repair()
    if len(sites) > max(LEAST_MANY, MANY_SHARE * samples.size):
        suspects, recorded = _Search(mosaic, gain, read_variance, balance, AMONG_MANY).repair()
        expected, error = predicted(suspects)
        sound = np.isfinite(error) & (recorded - expected < LEAST_ERRORS * error)
        samples[suspects[sound]] = recorded[sound]
        sites = np.concatenate([sites, suspects[~sound]])
    samples[sites] = predicted(sites)[0]
    return len(sites)


@dataclass(frozen=True)
class _Search:
    mosaic: Mosaic
    gain: float
    read_variance: float
    balance: np.ndarray
    evidence: Evidence

    def repair(self) -> tuple[Sites, np.ndarray]:
        """Fills the defects in roughly. Returns them, and what they had recorded."""
        samples = self.mosaic.samples
        sites, recorded = [np.zeros(0, int)], [np.zeros(0, np.float32)]
        suspects = np.concatenate(cores.over_bands(len(samples), self._suspects, 48))
        # One defect can hide another, so their neighbours get a second look.
        for _ in range(3):
            if not len(suspects):
                break
            found = np.concatenate(cores.over_parts(suspects, self._defective, SITES_AT_ONCE))
            sites.append(found)
            recorded.append(samples.ravel()[found])
            fill(self.mosaic, found, float(self._margin(np.float32(0))))
            near = np.unique(found[:, None] + np.delete(DOWN * samples.shape[1] + ACROSS, CENTRE))
            suspects = self._standing_out(near[(near >= 0) & (near < samples.size)])
        unique, first = np.unique(np.concatenate(sites), return_index=True)
        return unique, np.concatenate(recorded)[first]

    def _margin(self, level: np.ndarray | np.float32) -> np.ndarray:
        # The term in gain alone allows for Poisson's long tail when there are few photons.
        return self.evidence.sigmas * np.sqrt(self.gain * np.maximum(level, 0) + (self.read_variance + self.gain**2))

    def _suspects(self, rows: slice) -> Sites:
        """A quick sieve along the row: a step up or down, and one back after one or two samples of the colour."""
        band, period = self.mosaic.samples[rows].ravel(), self.mosaic.period
        limit = band * np.float32(self.evidence.ratio)
        limit += np.float32(self._margin(np.float32(0)) * 0.7)
        rises, falls = band[period:] > limit[:-period], band[:-period] > limit[period:]
        step, near, far = slice(-2 * period), slice(period, -period), slice(2 * period, None)
        found = np.flatnonzero(rises[step] & (falls[near] | falls[far]) | falls[step] & (rises[near] | rises[far]))
        return self._standing_out(found + period + rows.start * self.mosaic.frame.width)

    def _standing_out(self, sites: Sites) -> Sites:
        """From three of the four samples that are one period away."""
        samples, width = self.mosaic.samples.ravel(), self.mosaic.frame.width
        up, left, right, down = samples.take(
            sites + self.mosaic.period * np.array([[-width], [-1], [1], [width]]), mode="wrap"
        )
        inner = (
            np.maximum(np.minimum(up, down), np.minimum(left, right)),
            np.minimum(np.maximum(up, down), np.maximum(left, right)),
        )
        hot, dark = self._apart(samples[sites], np.minimum(*inner), np.maximum(*inner))
        return sites[hot | dark]

    def _apart(self, value: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ratio = self.evidence.ratio
        hot = (value > ratio * high) & (value - high > self._margin(high))
        # Time makes photosites hot, not dead.
        dark = (value * (2 * USUAL.ratio) < low) & (
            low - value > self._margin(low) * USUAL.sigmas / self.evidence.sigmas
        )
        return hot, dark

    def _defective(self, sites: Sites) -> Sites:
        around = Neighbours(self.mosaic, sites)
        value, usual = around.own, around.usual[:, CENTRE]
        # The second highest and lowest, since one neighbour may be defective too.
        hot, dark = self._apart(value, around.alike(1), around.alike(-2))
        balance = self.balance.astype(np.float32)[around.colours]
        excess = (value - usual) * balance[:, CENTRE]
        shares = np.nan_to_num((around.values - around.usual) * balance / np.where(excess, excess, np.nan)[:, None])
        noise = self._margin(around.usual) * balance / self.evidence.sigmas / np.maximum(abs(excess), 1e-9)[:, None]
        # The strongest deviation may be a second defect, so it is left out.
        *_, fourth, _, texture, _ = np.sort((abs(shares) - 2 * np.nan_to_num(noise)).clip(0)).T
        across, down = shares[:, LINES[:2]].mean(2).T
        # Saturated neighbours hide how much has spilt into them.
        hot &= (around.values[:, LINES[:2]] >= SATURATED).sum((1, 2)) < 2
        spill = (across + down) / 2
        alone = (spill < self.evidence.most_spill) & (texture < self.evidence.most_texture)
        # The true peak of a point that saturates its photosite is higher still, and so is its spill.
        stuck = (value >= SATURATED) & (spill < LEAST_SPILL)
        # Two defects side by side spill along one axis only, which shows where the ground is even.
        paired = np.minimum(across, down) + 2 * texture + noise[:, CENTRE] < LEAST_SPILL / 4
        # No light is less than none, and on even ground no shadow as small as this is quite black.
        below_black = value < -self._margin(np.float32(0))
        dead = (value < 3 * self.read_variance**0.5) & (fourth < 0.3)
        return sites[hot & (alone | stuck | paired) | dark & (alone & (texture < 0.1) | dead | below_black)]
