"""The order of the repairs."""

import numpy as np

from photosite.raw.mosaic import Mosaic
from photosite.raw.repair.blocks import BLOCK, block_means
from photosite.raw.repair.blotches import remove_blotches
from photosite.raw.repair.columns import repair_columns
from photosite.raw.repair.defects import repair_defects
from photosite.raw.repair.greens import match_greens
from photosite.raw.repair.loud import calm_loud_photosites
from photosite.raw.repair.stripes import remove_stripes


def repair(mosaic: Mosaic, gain: float, read_variance: float, balance: np.ndarray) -> int:
    """Returns how many photosites were replaced."""
    if mosaic.pattern is None:
        return 0
    count = repair_columns(mosaic, gain, read_variance) + repair_defects(mosaic, gain, read_variance, balance)
    remove_stripes(mosaic, gain, read_variance)
    if min(mosaic.samples.shape) >= 4 * BLOCK:
        means = block_means(mosaic)
        if calm_loud_photosites(mosaic, means, gain, read_variance):
            means = block_means(mosaic)
        match_greens(mosaic, means, gain, read_variance)
        remove_blotches(mosaic, means, gain, read_variance)
    return count
