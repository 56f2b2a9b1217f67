"""Photosites with several times the others' noise, which show in the deepest shadows.

The network ignores one alone. Two or three that fall together look like a faint star, so they are calmed before it.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from photosite import cores
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import repeated
from photosite.raw.repair.blocks import BLOCK, colour_means

LEAST_SIGMAS = 3.3
# In brighter light, where shot noise has this many times the variance of read noise, they no longer stand out.
MOST_SHOT_NOISE = 6
AROUND = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]
# A star lifts the photosites around it by more than this in all, and noise hardly ever does.
MOST_SPILL_SIGMAS = 5
# Gaussian noise is hardly ever so far below the level, and stars never are. A sensor with loud photosites is, in over
# this share of its samples.
TELLING_SIGMAS, LEAST_SHARE = 4.5, 1e-4
# In σ. Noise alone departs from its mean by 0.78 on average, if each sample counts for 2 at most.
MOST_ROUGHNESS = 0.92
BLOCKS_AT_ONCE = 1000


def calm_loud_photosites(mosaic: Mosaic, means: np.ndarray, gain: float, read_variance: float) -> bool:
    """Returns whether the sensor has them."""
    assert mosaic.pattern is not None
    levels, width = colour_means(mosaic, means), mosaic.frame.width
    blocks = np.argwhere(levels.max(2) * gain < MOST_SHOT_NOISE * read_variance)
    cells, samples = sliding_window_view(mosaic.samples, (BLOCK, BLOCK))[::BLOCK, ::BLOCK], mosaic.samples.ravel()
    colours = repeated(mosaic.pattern, BLOCK, BLOCK)

    def find(some: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        level = levels[*some.T]
        sigma = np.sqrt(gain * level.clip(0) + read_variance)
        apart = abs(cells[*some.T] - level[:, colours]) / sigma[:, colours]
        even = np.minimum(apart, 2).mean((1, 2), keepdims=True) < MOST_ROUGHNESS
        found = np.flatnonzero((apart > LEAST_SIGMAS) & even)
        block, y, x = np.unravel_index(found, (len(some), BLOCK, BLOCK))
        sites, own = (some[block, 0] * BLOCK + y) * width + some[block, 1] * BLOCK + x, (block, colours[y, x])
        own_sigmas = (samples[sites] - level[own]) / sigma[own]
        around = []
        for down, across in AROUND:
            other = block, colours[(y + down) % BLOCK, (x + across) % BLOCK]
            around.append((samples.take(sites + down * width + across, mode="wrap") - level[other]) / sigma[other])
        # The strongest of them may be loud too, so it is left out.
        alone = np.sort(around * np.sign(own_sigmas), 0)[:-1].sum(0) < MOST_SPILL_SIGMAS
        return sites[alone], level[own][alone], own_sigmas[alone]

    if not len(blocks):
        return False
    sites, usual, sigmas = map(np.concatenate, zip(*cores.over_parts(blocks, find, BLOCKS_AT_ONCE), strict=True))
    if (sigmas < -TELLING_SIGMAS).sum() < max(10, LEAST_SHARE * len(blocks) * BLOCK**2):
        return False
    samples[sites] = usual
    return True
