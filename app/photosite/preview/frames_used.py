"""Colours a view of a merge by the number of frames that each place has used."""

import numpy as np
from PIL import Image

from photosite.learned.result import USED_STEP
from photosite.photo.warp import View
from photosite.preview.messages import FRAMES_USED_COLOURS

STEP = 3
OPACITY = 0.6


def colour_by_frames_used(pixels: np.ndarray, view: View, used: np.ndarray, most: int) -> None:
    """Changes the view's RGBX. `used` is as LearnedResult has it, and a place that is not merged yet stays as it is."""
    region = view.region
    ys, xs = np.mgrid[region.top : region.bottom : STEP, region.left : region.right : STEP]
    points = view.warp.to_sensor((np.stack([xs.ravel(), ys.ravel()], 1) + STEP / 2) / view.scale)
    columns, rows = (points // USED_STEP).astype(int).clip(0, np.subtract(used.shape[::-1], 1)).T
    counts = used[rows, columns].reshape(xs.shape)
    stops = np.linspace(1, most, len(FRAMES_USED_COLOURS))
    channels = [np.interp(counts, stops, channel) for channel in zip(*FRAMES_USED_COLOURS, strict=True)]
    small = Image.fromarray(np.dstack([*channels, (counts > 0) * (255 * OPACITY)]).astype(np.uint8))
    overlay = small.resize((STEP * small.width, STEP * small.height), Image.Resampling.NEAREST)
    picture = Image.fromarray(pixels).copy()
    picture.paste(overlay, (0, 0), overlay)
    pixels[..., :3] = np.asarray(picture)[..., :3]
