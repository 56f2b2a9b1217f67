"""The pattern of Film Grain. It lies on the sensor, so that every view and export of a photo has the same."""

import math
from functools import cache

import numpy as np

SIDE = 256
# Each layer is blurred by this many of its texels, which hides their grid.
SOFTNESS = 0.55
COARSE_PITCH = 1.9
# In cycles per pixel: where the usual ways of reducing a picture cut off.
PASSED = 0.64


def pitches(size: float, long_side: int) -> tuple[float, float]:
    """Of the fine and the coarse layer's texels, in the sensor's pixels. As on film, grain scales with the frame."""
    fine = max(long_side, 4000) / 6000 * (0.9 + 2.6 * size / 100)
    return fine, fine * COARSE_PITCH


def shares(roughness: float) -> tuple[float, float]:
    """Of the two layers. Together they always have the same strength."""
    angle = 0.1 + 0.75 * roughness / 100
    return math.cos(angle), math.sin(angle)


def tile(layer_pitches: tuple[float, float], scale: float) -> np.ndarray:
    """Both layers as a view of that scale shows them, each of whose pixels is the mean of much grain."""
    pixel = math.sqrt(1 / scale**2 - 1)
    layers = [
        np.fft.irfft2(spectrum * np.exp(-((_frequencies() * pixel / pitch / PASSED) ** 4)))
        for spectrum, pitch in zip(_spectra(), layer_pitches, strict=True)
    ]
    return np.pad(np.dstack(layers), ((0, 1), (0, 1), (0, 0)), "wrap")


@cache
def _frequencies() -> np.ndarray:
    return np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE))


def _blur(variance: float) -> np.ndarray:
    return np.exp(-2 * np.pi**2 * variance * _frequencies() ** 2)


@cache
def _spectra() -> np.ndarray:
    # Of NumPy's generators, only this one is promised never to change.
    noise = np.random.RandomState(0).normal(size=(2, SIDE, SIDE))
    # Without its slowest changes, a tile has no blotches by which to know it again.
    spectra = np.fft.rfft2(noise) * _blur(SOFTNESS**2) * (1 - _blur(1.8))
    return spectra / np.fft.irfft2(spectra).std()
