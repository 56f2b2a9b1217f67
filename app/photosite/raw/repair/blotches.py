"""Noise that is wider than the network sees. It is taken out of the mosaic where the scene is even."""

import numpy as np

from photosite.raw.mosaic import Mosaic
from photosite.raw.repair.blocks import BLOCK, apply_field, colour_means, smoothed

LEVELS = 3
# Variation is taken for noise up to the first of these multiples of its variance, and for the scene from the second.
NOISE_LIKE, SCENE_LIKE = 1.3, 2.6
# Blotches under this share of the light cannot be seen.
LEAST_VISIBLE = 0.01
BRIGHTEST = 0.3


def remove_blotches(mosaic: Mosaic, means: np.ndarray, gain: float, read_variance: float) -> None:
    assert mosaic.pattern is not None
    shares = (np.bincount(mosaic.pattern.ravel()) / mosaic.pattern.size).astype(np.float32)[:, None, None]
    level = np.moveaxis(colour_means(mosaic, means), 2, 0).copy()
    light = smoothed(level).clip(0)
    variance = (gain * light + read_variance) / (shares * BLOCK**2)
    # In the blown parts there is no noise, and none may be added.
    visible = (variance > (LEAST_VISIBLE * light) ** 2).any(0) & (level.max(0) < BRIGHTEST)

    noise, response = np.zeros_like(level), np.pad(np.ones((1, 1)), 2**LEVELS)
    for step in (2**index for index in range(LEVELS)):
        coarser, wider = smoothed(level, step), smoothed(response, step)
        band = level - coarser
        energy = (band * band / variance).mean(0) / float(((response - wider) ** 2).sum())
        energy = smoothed(smoothed(energy, step), step)
        share = ((SCENE_LIKE - energy) / (SCENE_LIKE - NOISE_LIKE)).clip(0, 1) * visible
        noise += share * band
        level, response = coarser, wider
    apply_field(mosaic, np.moveaxis(noise, 0, 2)[..., mosaic.pattern], BLOCK, np.subtract, 0)
