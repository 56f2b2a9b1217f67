"""What a real sensor and its file format do to a mosaic. It is on the scale where white is 1."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

HAAR = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]]) / 2


class Recorded(NamedTuple):
    """The samples, and the noise that the network is told of."""

    mosaic: np.ndarray
    gain: float
    read_variance: float


def record(light: np.ndarray, colours: np.ndarray, gain: float, rng: Generator) -> Recorded:
    """`light` is what falls on each photosite, and `colours` the filter over it."""
    read = np.hypot(gain * rng.uniform(0.8, 3.3), 10 ** rng.uniform(-4.4, -3.3))
    if rng.random() < 0.08:
        light = _with_unequal_greens(light, colours, rng)
    if rng.random() < 0.04:
        light = _with_focus_rows(light, colours, rng)
    noisy = rng.poisson(light / gain) * gain + read * _read_noise(len(light), rng)
    sigma = np.sqrt(gain * light + read**2)
    if rng.random() < 0.15:
        _add_faint_defects(noisy, np.hypot(sigma, gain), rng)
    if rng.random() < 0.04:
        _add_hot_photosites(noisy, np.hypot(sigma, gain), rng)
    if rng.random() < 0.04 and np.array_equal(colours[2:], colours[:-2]):
        noisy = _compressed(noisy, sigma, rng)
    if rng.random() < 0.08:
        noisy = np.maximum(noisy, 0)
    steps = rng.choice([3800, 15000, 15000])
    noisy = np.minimum(np.rint(noisy * steps) / steps, 1)
    misjudged = rng.lognormal(0, 0.24) if rng.random() < 0.45 else 1
    return Recorded(noisy, gain * misjudged, (read**2 + 1 / 12 / steps**2) * misjudged * rng.lognormal(0, 0.2))


def _with_unequal_greens(light: np.ndarray, colours: np.ndarray, rng: Generator) -> np.ndarray:
    """What is left of it after the app has matched them."""
    row_sign = 1 - 2 * (np.arange(len(light))[:, None] % 2)
    return light * (1 + rng.normal(0, 0.006) * row_sign * (colours == 1))


def _with_focus_rows(light: np.ndarray, colours: np.ndarray, rng: Generator) -> np.ndarray:
    """Against the light, the masks of phase-detection photosites reflect some of it into their rows."""
    period = 6 * rng.integers(1, 4)
    rows = np.arange(len(light))[:, None] % period == rng.integers(period)
    return light + rows * (colours == rng.integers(1, 3)) * rng.uniform(0, 0.05) * light


def _read_noise(side: int, rng: Generator) -> np.ndarray:
    """About unit variance, with heavy tails and banding."""
    kind = rng.random()
    if kind < 0.15:  # Tukey-λ: 0.14 is Gaussian, and -0.14 has a kurtosis of 11.
        shape, uniform = rng.uniform(-0.14, 0.1), rng.uniform(1e-6, 1 - 1e-6, (side, side))
        noise = uniform**shape - (1 - uniform) ** shape
        noise /= noise.std()
    else:
        noise = rng.standard_normal((side, side))
    if kind > 0.55:
        # A few photosites have several times the others' noise. An estimate mostly sees the others.
        loud = rng.random((side, side)) < 10 ** rng.uniform(-2.5, -1.2)
        noise[loud] *= rng.uniform(2.2, 5) * rng.lognormal(0, 0.4, loud.sum())
        noise /= noise.std() ** rng.random()
    spread = noise.std()
    for lines in ((side, 1), (1, side)):
        if rng.random() < 0.4:
            noise += rng.normal(0, rng.uniform(0, 0.45), lines)
        if rng.random() < 0.04:
            phase = np.arange(side).reshape(lines) * rng.uniform(0.6, np.pi) + rng.uniform(0, 2 * np.pi)
            noise += np.sin(phase) * rng.uniform(0, 0.35)
    return noise * (spread / noise.std())


def _add_faint_defects(noisy: np.ndarray, sigma: np.ndarray, rng: Generator) -> None:
    """Warm and weak photosites that the repair cannot tell from noise or texture."""
    count = round(noisy.size * 10 ** rng.uniform(-4, -2.2))
    sites = tuple(rng.integers(0, len(noisy), (2, count)))
    excess = rng.uniform(3, 10, count) * sigma[sites]
    if rng.random() < 0.3:
        excess += rng.uniform(-0.3, 0.7, count) * noisy[sites].clip(0)
    noisy[sites] += excess


def _add_hot_photosites(noisy: np.ndarray, sigma: np.ndarray, rng: Generator) -> None:
    """Those of a long exposure that the repair leaves, mostly on texture and at edges."""
    texture = abs(noisy - np.roll(noisy, 2, 0)) + abs(noisy - np.roll(noisy, 2, 1)) + sigma
    count = round(noisy.size * 10 ** rng.uniform(-3.5, -2.4))
    sites = np.unravel_index(rng.choice(noisy.size, count, p=(texture / texture.sum()).ravel()), noisy.shape)
    most = 2 * noisy[sites].clip(0) + 3 * texture[sites]
    noisy[sites] += np.minimum(4 * sigma[sites] * 10 ** rng.uniform(0, 1.1, count), most)


def _compressed(noisy: np.ndarray, sigma: np.ndarray, rng: Generator) -> np.ndarray:
    """Lossy wavelet compression of each Bayer plane, whose steps follow the noise."""

    def blocks(mosaic: np.ndarray) -> np.ndarray:
        quarter = len(mosaic) // 4
        return mosaic.reshape(quarter, 2, 2, quarter, 2, 2).transpose(0, 3, 2, 5, 1, 4).reshape(-1, 4)

    bands, step = blocks(noisy) @ HAAR, blocks(sigma).mean(1, keepdims=True) * rng.uniform(0.7, 3.5)
    bands[:, 1:] = np.trunc(bands[:, 1:] / step + np.sign(bands[:, 1:]) * rng.uniform(0.25, 0.5)) * step
    packed = np.empty(noisy.size)
    packed[blocks(np.arange(noisy.size).reshape(noisy.shape))] = bands @ HAAR
    return packed.reshape(noisy.shape)
