"""Hot and dead photosites. A lens spreads even a star over its neighbours; a defect stands alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from photosite import cores
from photosite.raw.mosaic import Mosaic
from photosite.raw.repair.crowding import crowding
from photosite.raw.repair.neighbours import ACROSS, CENTRE, DOWN, LINES, SITES_AT_ONCE, Neighbours, Sites, fill
from photosite.raw.repair.prediction import UNKNOWN, Predictor
from photosite.rect import Rect

# A defect lies this many σ from the samples of its colour nearby, and this many times above them.
SIGMAS, RATIO = 7, 1.8
# As shares of its own excess: that of the four adjacent photosites, and the deviations around it.
MOST_SPILL, MOST_TEXTURE = 0.05, 0.18
# After minutes of exposure hot photosites are so common that the network may judge all that stand out by this much.
SUSPECT_SIGMAS = 3
MANY_SHARE, LEAST_MANY = 7e-4, 40
# As logarithms. Real glints are worth a little more than what is left of a hot photosite costs.
HOT_ODDS, SOUND_ODDS = 1.25, -4
# The sharpest lens puts this share of a point's peak into each adjacent photosite.
LEAST_SPILL = 0.12
SATURATED = 0.98


class Suspects(NamedTuple):
    sites: Sites
    recorded: np.ndarray
    odds: np.ndarray


def repair_defects(mosaic: Mosaic, gain: float, read_variance: float, balance: np.ndarray) -> int:
    """Returns how many there were."""
    predictor = Predictor(mosaic, gain, read_variance, balance)
    plain = repair_plain_defects(predictor)
    if len(plain) <= max(LEAST_MANY, MANY_SHARE * mosaic.samples.size):
        return len(plain)
    sites, recorded, odds = repair_suspects(predictor, plain)
    # The second time, the hot ones among their neighbours are gone, and it is known how many others stand out.
    again = odds > SOUND_ODDS
    odds, sample = predictor.judged(sites[again], recorded[again], crowding(mosaic, sites, odds, again))
    hot = (odds > HOT_ODDS) | (recorded[again] == UNKNOWN)
    mosaic.samples.ravel()[sites[again]] = np.where(hot, sample, recorded[again])
    return int(hot.sum())


def repair_plain_defects(predictor: Predictor) -> Sites:
    """Those that rules can tell from the scene."""
    sites = _Search(predictor.mosaic, predictor.gain, predictor.read_variance, predictor.balance).repair()
    predictor.mosaic.samples.ravel()[sites] = predictor.judged(sites, np.full(len(sites), UNKNOWN, np.float32)).sample
    return sites


def repair_suspects(predictor: Predictor, plain: Sites) -> Suspects:
    """By the network's first verdict. The plain defects are returned with them, as certain."""
    samples = predictor.mosaic.samples.ravel()
    sites = suspects_of(predictor.mosaic, predictor.gain, predictor.read_variance)
    sites = np.setdiff1d(sites, plain, assume_unique=True)
    recorded = samples[sites]
    odds, sample = predictor.judged(sites, recorded)
    samples[sites] = np.where(odds > HOT_ODDS, sample, recorded)
    rest = (0, len(plain))
    return Suspects(
        np.concatenate([sites, plain]),
        np.pad(recorded, rest, constant_values=UNKNOWN),
        np.pad(odds, rest, constant_values=np.inf),
    )


def suspects_of(mosaic: Mosaic, gain: float, read_variance: float) -> Sites:
    period, width = mosaic.period, mosaic.frame.width

    def find(rows: slice) -> Sites:
        band = mosaic.window(
            Rect(-period, rows.start - period, width + 2 * period, rows.stop - rows.start + 2 * period)
        )
        inner, before, after = slice(period, -period), slice(-2 * period), slice(2 * period, None)
        sides = np.stack([band[before, inner], band[after, inner], band[inner, before], band[inner, after]])
        return np.flatnonzero(is_suspect(band[inner, inner], sides, gain, read_variance)) + rows.start * width

    return np.concatenate(cores.over_bands(mosaic.frame.height, find, 48))


def is_suspect(own: np.ndarray, sides: np.ndarray, gain: float, read_variance: float) -> np.ndarray:
    """Whether it is well above the mean of the samples one period up and down, or of those left and right."""
    usual = np.minimum(sides[0] + sides[1], sides[2] + sides[3]) / 2
    return own > 1.1 * usual + SUSPECT_SIGMAS * np.sqrt(gain * usual.clip(0) + (read_variance + gain**2))


@dataclass(frozen=True)
class _Search:
    mosaic: Mosaic
    gain: float
    read_variance: float
    balance: np.ndarray

    def repair(self) -> Sites:
        """Fills the defects in roughly."""
        samples = self.mosaic.samples
        sites = [np.zeros(0, int)]
        suspects = np.concatenate(cores.over_bands(len(samples), self._suspects, 48))
        # One defect can hide another, so their neighbours get a second look.
        for _ in range(3):
            if not len(suspects):
                break
            found = np.concatenate(cores.over_parts(suspects, self._defective, SITES_AT_ONCE))
            sites.append(found)
            fill(self.mosaic, found, float(self._margin(np.float32(0))))
            near = np.unique(found[:, None] + np.delete(DOWN * samples.shape[1] + ACROSS, CENTRE))
            suspects = self._standing_out(near[(near >= 0) & (near < samples.size)])
        return np.unique(np.concatenate(sites))

    def _margin(self, level: np.ndarray | np.float32) -> np.ndarray:
        # The term in gain alone allows for Poisson's long tail when there are few photons.
        return SIGMAS * np.sqrt(self.gain * np.maximum(level, 0) + (self.read_variance + self.gain**2))

    def _suspects(self, rows: slice) -> Sites:
        """A quick sieve along the row: a step up or down, and one back after one or two samples of the colour."""
        band, period = self.mosaic.samples[rows].ravel(), self.mosaic.period
        limit = band * np.float32(RATIO)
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
        hot = (value > RATIO * high) & (value - high > self._margin(high))
        dark = (value * (2 * RATIO) < low) & (low - value > self._margin(low))
        return hot, dark

    def _defective(self, sites: Sites) -> Sites:
        around = Neighbours(self.mosaic, sites)
        value, usual = around.own, around.usual[:, CENTRE]
        # The second highest and lowest, since one neighbour may be defective too.
        hot, dark = self._apart(value, around.alike(1), around.alike(-2))
        balance = self.balance.astype(np.float32)[around.colours]
        excess = (value - usual) * balance[:, CENTRE]
        shares = np.nan_to_num((around.values - around.usual) * balance / np.where(excess, excess, np.nan)[:, None])
        noise = self._margin(around.usual) * balance / SIGMAS / np.maximum(abs(excess), 1e-9)[:, None]
        # The strongest deviation may be a second defect, so it is left out.
        *_, fourth, _, texture, _ = np.sort((abs(shares) - 2 * np.nan_to_num(noise)).clip(0)).T
        across, down = shares[:, LINES[:2]].mean(2).T
        # Saturated neighbours hide how much has spilt into them.
        hot &= (around.values[:, LINES[:2]] >= SATURATED).sum((1, 2)) < 2
        spill = (across + down) / 2
        alone = (spill < MOST_SPILL) & (texture < MOST_TEXTURE)
        # The true peak of a point that saturates its photosite is higher still, and so is its spill.
        stuck = (value >= SATURATED) & (spill < LEAST_SPILL)
        # Two defects side by side spill along one axis only, which shows where the ground is even.
        paired = np.minimum(across, down) + 2 * texture + noise[:, CENTRE] < LEAST_SPILL / 4
        # No light is less than none, and on even ground no shadow as small as this is quite black.
        below_black = value < -self._margin(np.float32(0))
        dead = (value < 3 * self.read_variance**0.5) & (fourth < 0.3)
        return sites[hot & (alone | stuck | paired) | dark & (alone & (texture < 0.1) | dead | below_black)]
