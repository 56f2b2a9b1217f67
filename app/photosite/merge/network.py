"""Runs the network on a part of a mosaic that exists only for the purpose."""

from dataclasses import replace

import cv2
import numpy as np

from photosite.learned import runtime
from photosite.learned.inference import Inference
from photosite.learned.tiling import part_in_view
from photosite.merge.filters import cut, widened
from photosite.merge.task import UNIT, even_tiles
from photosite.raw.mosaic import Mosaic
from photosite.rect import Rect


def window_for(inference: Inference, part: Rect) -> Rect:
    """All of the frame that the result for `part` depends on."""
    seen = part.grown(inference.engine.model.halo + inference.engine.model.stride)
    corner = seen.left // UNIT * UNIT, seen.top // UNIT * UNIT
    return Rect.between(*corner, seen.right, seen.bottom) & inference.mosaic.frame


def demosaic(
    inference: Inference, mosaic: Mosaic, window: Rect, part: Rect, stop: runtime.RunOptions | None
) -> np.ndarray:
    """RGB as float32. `mosaic` holds `window` of the frame, and takes the place of the inference's own."""
    inference = replace(inference, mosaic=mosaic, spares_smooth_parts=False)
    part = part.moved(-window.left, -window.top)
    cover = Rect.around(inference.tiles_in(mosaic.frame))
    rgb = np.empty((part.height, part.width, 3), np.float32)
    for piece in even_tiles(part):
        tile = part_in_view(cover, piece, inference.engine.model.stride)
        cut(rgb, part, piece)[:] = cut(as_rgb(inference.compute(tile, stop)), tile & mosaic.frame, piece)
    return rgb


def as_rgb(tile: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(widened(tile), cv2.COLOR_RGBA2RGB)


def sampled(rgb: np.ndarray, pattern: np.ndarray) -> Mosaic:
    """As a sensor with that pattern would see it."""
    samples, period = np.empty(rgb.shape[:2], np.float32), len(pattern)
    for (y, x), colour in np.ndenumerate(pattern):
        samples[y::period, x::period] = rgb[y::period, x::period, colour]
    return Mosaic(samples, pattern)
