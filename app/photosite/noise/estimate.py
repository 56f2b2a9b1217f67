"""Noise estimated from the frame itself.

Noise fills every direction in the space of small patches alike, while even dense texture leaves some nearly empty,
because a lens blurs and colours move together. So the variance along the quietest principal components is noise
(Pyatykh, Hesser and Zheng, 2013). Measured at each brightness, it gives points on the photon transfer curve.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import repeated

SIDE = 8
MOST_PATCHES, QUICK_PATCHES = 40_000, 4000
LEAST_PATCHES = 64
PATCHES_PER_LEVEL = 2500
QUIET_COMPONENTS = 4
# A patch is flat if its loud components hold no more than this times the noise; failing that, the flattest will do.
FLAT_ENERGY = 1.3
LEAST_FLAT_SHARE = 0.15
# Ratios of the variance at one scale to that at the next finer.
LEAST_COMPRESSION_LOSS, HEAVY_COMPRESSION_LOSS, MOST_GROWTH = 1.3, 10, 2
LEAST_SIDE_TO_BIN = 96
FIRST_GUESS = NoiseModel("estimate", 1e-4, 1e-6)
NOISELESS = NoiseModel("estimate", 1e-7, 1e-10)


class TransferPoint(NamedTuple):
    level: float
    variance: float
    samples: float
    """How many independent ones it rests on."""


def estimate_noise(mosaic: Mosaic, masked_variance: float | None = None, *, quick: bool = False) -> NoiseModel:
    """Lossy compression takes the finest noise away and leaves the rest, so coarser scales are consulted too."""

    def at(binning: int, most_patches: int) -> NoiseModel:
        return fit_transfer_curve(transfer_points(mosaic, most_patches, binning), masked_variance)

    most_patches = QUICK_PATCHES if quick else MOST_PATCHES
    estimate = at(1, most_patches)
    if mosaic.pattern is None or min(mosaic.samples.shape) < LEAST_SIDE_TO_BIN * mosaic.period:
        return estimate
    level = float(np.median(mosaic.samples[::17, ::17]).clip(0, 0.5))
    finest, coarser = (each.variance_at(level) for each in (estimate, at(2, QUICK_PATCHES)))
    if coarser < LEAST_COMPRESSION_LOSS * finest:
        return estimate
    # Texture also grows with the scale, but goes on growing, where noise levels off.
    coarsest = at(4, QUICK_PATCHES).variance_at(level)
    if coarsest / coarser > min(MOST_GROWTH, (coarser / finest) ** 0.6):
        return estimate
    return at(4 if coarser > HEAVY_COMPRESSION_LOSS * finest else 2, most_patches)


def transfer_points(mosaic: Mosaic, most_patches: int = MOST_PATCHES, binning: int = 1) -> list[TransferPoint]:
    patches = _Patches(mosaic, most_patches, binning)
    if len(patches.means) < LEAST_PATCHES:
        return []
    return patches.measure(fit_transfer_curve(patches.measure(FIRST_GUESS)))


def fit_transfer_curve(points: list[TransferPoint], masked_variance: float | None = None) -> NoiseModel:
    """The line along the lower points: texture can only raise one."""
    if not points:
        return NOISELESS
    level, variance, count = np.array(points).T
    tolerance = np.sqrt(2 / count + 0.02**2)
    best, reach = np.log([1e-4, 1e-6]), np.log([1e3, 1e4])
    for _ in range(3):
        gains, read_variances = np.exp(best + reach * np.linspace(-1, 1, 61)[:, None]).T
        gains = gains[:, None]
        misfit = np.log(variance / (gains[..., None] * level.clip(0) + read_variances[:, None])) / tolerance
        cost = np.where(misfit > 0, 4 * np.log1p(misfit**2 / 4), 4 * (np.hypot(misfit, 2) - 2)).sum(-1)
        # Decides when the frame cannot: the border, or else a few electrons on top of the converter's own noise.
        if masked_variance:
            cost += 4 * np.log1p((np.log(read_variances / masked_variance) / 0.1) ** 2)
        cost += (np.log(read_variances / ((2.2 * gains) ** 2 + 2e-4**2)) / 0.8) ** 2
        row, column = np.unravel_index(cost.argmin(), cost.shape)
        best, reach = np.log([gains[row, 0], read_variances[column]]), reach / 6
    gain, read_variance = np.maximum(np.exp(best), (NOISELESS.gain, NOISELESS.read_variance))
    return NoiseModel("estimate", float(f"{gain:.4g}"), float(f"{read_variance:.4g}"))


def _binned(windows: np.ndarray, period: int, binning: int) -> np.ndarray:
    grid, side = windows.shape[:2], windows.shape[2] // binning
    for _ in "yx":
        parts = windows.reshape(*grid, side // period, binning, period, -1)
        total = reduce(np.add, (parts[:, :, :, part] for part in range(binning)))
        windows = total.reshape(*grid, side, -1).swapaxes(2, 3)
    return windows / binning**2


class _Patches:
    """Unclipped squares that share a phase of the pattern, each less its mean colour, darkest first.

    With `binning`, each sample is the mean of that many of its kind in each direction.
    """

    def __init__(self, mosaic: Mosaic, most_patches: int, binning: int) -> None:
        plane = mosaic.samples if mosaic.pattern is not None else mosaic.samples[..., mosaic.samples.shape[2] // 2]
        step = mosaic.period * max(1, round((plane.size / most_patches) ** 0.5 / mosaic.period))
        period, periods = mosaic.period, -(-SIDE // mosaic.period)
        step = -(-step // (period * binning)) * period * binning  # in step with a compressor's blocks
        windows = sliding_window_view(plane, (periods * period * binning if binning > 1 else SIDE,) * 2)[::step, ::step]
        self.independence = min(1, step / SIDE / binning) ** 2
        patches = (_binned(windows, period, binning) if binning > 1 else windows)[..., :SIDE, :SIDE].reshape(
            -1, SIDE**2
        )
        chequer = (np.indices(windows.shape[:2]) * step // (24 * binning)).sum(0).ravel() % 2 == 0
        highest, lowest = patches.max(1), patches.min(1)
        usable = np.flatnonzero((highest < 0.98) & (highest > lowest))
        usable = usable[np.argsort(patches[usable].sum(1))]
        patches, self.first_half = patches[usable], chequer[usable]

        colours = np.zeros(SIDE * SIDE, int) if mosaic.pattern is None else repeated(mosaic.pattern, SIDE, SIDE).ravel()
        self.colours = np.eye(colours.max() + 1, dtype=np.float32)[colours]
        self.means = patches @ (self.colours / self.colours.sum(0))
        self.deviations = (patches - self.means @ self.colours.T) * binning
        # Where a camera cuts off at black, the shadows seem quieter than they are.
        self.cut_off = (patches == 0).mean(1) * (lowest.min() == 0)

    def measure(self, guess: NoiseModel) -> list[TransferPoint]:
        """The guess only evens out the noise, so that all patches can share one set of components."""
        levels = self.means.clip(0)
        weights = 1 / (np.float32(guess.gain) * levels + np.float32(guess.read_variance))
        whitened = self.deviations * (np.sqrt(weights) @ self.colours.T)
        quiet, loud, shares = self._energies(whitened)
        weight, weighted_level = (weights * shares).sum(1), (weights * shares * levels).sum(1)

        groups = np.array_split(np.arange(len(levels)), np.clip(len(levels) // PATCHES_PER_LEVEL, 4, 16))
        # The ends of the curve decide its slope and its floor, so look at them more closely.
        groups = [*np.array_split(groups[0], 2), *groups[1:-1], *np.array_split(groups[-1], 3)]
        points = []
        for group in [group for group in groups if self.cut_off[group].mean() < 0.03] or groups[-1:]:
            # Choosing by the loud components leaves the noise in the quiet ones unbiased.
            limit = max(FLAT_ENERGY * np.median(quiet[group]), np.quantile(loud[group], LEAST_FLAT_SHARE))
            flat = group[loud[group] <= limit]
            # Not hot photosites, nor the few loud ones, which the network knows of. Gaussian noise loses 1% by this.
            flat = flat[quiet[flat] <= 5 * np.median(quiet[flat])]
            total, count = weight[flat].sum(), len(flat) * QUIET_COMPONENTS * self.independence**0.7
            points.append(
                TransferPoint(float(weighted_level[flat].sum() / total), float(quiet[flat].sum() / total), count)
            )
        return [point for point in points if point.variance > 0]

    def _energies(self, whitened: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Per patch: the mean square of its quiet and its other components, and each colour's share in the quiet.

        Components are found on one half of the frame and measured on the other, or chance would pass for quiet.
        """
        quiet, shares = np.empty(len(whitened), np.float32), np.empty_like(self.means)
        energy, colour_count = np.einsum("ij,ij->i", whitened, whitened), self.colours.shape[1]
        for half in (self.first_half, ~self.first_half):
            others = ~half & (energy <= np.quantile(energy, 0.9))
            # Textured patches show best where texture is not.
            evened = whitened[others] / np.sqrt(energy[others, None] + 4 * np.median(energy))
            scatter = evened.T @ evened + self.colours @ self.colours.T * len(energy)
            components = np.linalg.eigh(scatter)[1][:, :QUIET_COMPONENTS]
            quiet[half] = ((whitened[half] @ components) ** 2).mean(1)
            shares[half] = (components**2).mean(1) @ self.colours
        return quiet, (energy - quiet * QUIET_COMPONENTS) / (SIDE * SIDE - colour_count - QUIET_COMPONENTS), shares
