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
# A star lifts most of the photosites beside it by more than this share of its peak.
MOST_SPILL = 0.3
# Gaussian noise is hardly ever so far out, and a sensor with loud photosites is in over this share of its samples.
TELLING_SIGMAS, LEAST_SHARE = 4.5, 4e-4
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
        beside = [
            samples.take(sites + down * width + across, mode="wrap")
            - level[block, colours[(y + down) % BLOCK, (x + across) % BLOCK]]
            for down, across in ((-1, 0), (1, 0), (0, -1), (0, 1))
        ]
        excess = samples[sites] - level[own]
        # The strongest of the four may be loud too, so it is left out.
        alone = np.sort(beside / excess, 0)[:3].mean(0) < MOST_SPILL
        return sites[alone], level[own][alone], (abs(excess) / sigma[own])[alone]

    if not len(blocks):
        return False
    sites, usual, sigmas = map(np.concatenate, zip(*cores.over_parts(blocks, find, BLOCKS_AT_ONCE), strict=True))
    if (sigmas > TELLING_SIGMAS).sum() < max(20, LEAST_SHARE * len(blocks) * BLOCK**2):
        return False
    samples[sites] = usual
    return True
