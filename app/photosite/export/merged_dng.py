"""The pixels of a merge's linear DNG. Those of a bracket go above the first frame's white, where counts would end."""

import math
from dataclasses import replace

import numpy as np

from photosite import cores
from photosite.photo.photo import Photo

# The network overshoots white a little, and that is no reason to leave whole counts.
LEAST_HEADROOM = 1.3


def fitted(photo: Photo, camera_rgb: np.ndarray, white: int) -> tuple[Photo, np.ndarray]:
    """Takes float16, and returns counts up to `white`; or, if that would clip, float16 up to 1.

    In that case the photo's baseline exposure makes up for the scaling.
    """
    # By the bits, since NumPy's float16 arithmetic is slow.
    headroom = float(camera_rgb.view(np.int16).max().view(np.float16))
    floating = headroom >= LEAST_HEADROOM
    counts = camera_rgb if floating else camera_rgb.view(np.uint16)

    def convert(rows: slice) -> None:
        band = camera_rgb[rows].astype(np.float32)
        counts[rows] = (band / headroom).clip(0) if floating else (band * white + 0.5).clip(0, white)

    cores.over_bands(len(counts), convert)
    if not floating:
        return photo, counts
    colour = photo.description.colour
    colour = replace(colour, baseline_exposure_ev=colour.baseline_exposure_ev + math.log2(headroom))
    return replace(photo, description=replace(photo.description, colour=colour)), counts
