"""The pixels of a merge's linear DNG. Those of a bracket go above the first frame's white, where counts would end."""

import math
from dataclasses import replace

import numpy as np

from photosite import cores
from photosite.export.writers import dng_counts
from photosite.photo.photo import Photo

# The network overshoots white a little, which is no reason to scale the picture.
LEAST_HEADROOM = 1.3
# Beyond about four stops, whole counts are too coarse for the shadows. Not every converter reads floating point.
MOST_HEADROOM_IN_COUNTS = 18


def fitted(photo: Photo, camera_rgb: np.ndarray) -> tuple[Photo, np.ndarray]:
    """Scales float16 in place so that nothing clips. The photo's baseline exposure makes up for that."""
    # By the bits, since NumPy's float16 arithmetic is slow.
    brightest = float(camera_rgb.view(np.int16).max().view(np.float16))
    headroom = brightest if brightest >= LEAST_HEADROOM else 1
    counts = camera_rgb if headroom > MOST_HEADROOM_IN_COUNTS else camera_rgb.view(np.uint16)

    def convert(rows: slice) -> None:
        band = camera_rgb[rows].astype(np.float32) / headroom
        counts[rows] = band.clip(0) if counts is camera_rgb else dng_counts(band)

    cores.over_bands(len(counts), convert)
    colour = photo.description.colour
    colour = replace(colour, baseline_exposure_ev=colour.baseline_exposure_ev + math.log2(headroom))
    return replace(photo, description=replace(photo.description, colour=colour)), counts
