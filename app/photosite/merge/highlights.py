"""Where the first frame has saturated, the darker frames of a bracket take over, the brightest of them first."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from photosite.learned import runtime
from photosite.learned.inference import Inference
from photosite.merge.filters import blurred, brightest_channel, channel_sum, ramp, spread, thrice
from photosite.merge.flow import bounds
from photosite.merge.frames import Frame
from photosite.merge.gathering import SATURATED, UNSATURATED
from photosite.merge.network import demosaic, window_for
from photosite.photo.photo import Photo
from photosite.raw.mosaic import Mosaic
from photosite.rect import Rect

FILL_SIDE = 25
MARGIN = FILL_SIDE + 7
# The difference from what the brighter frame did see, as a share of its white, at which something has moved.
ALIKE, UNLIKE = 0.08, 0.16


def recover(
    rgb: np.ndarray, area: Rect, frames: Sequence[Frame], first: Inference, stop: runtime.RunOptions | None
) -> tuple[np.ndarray, np.ndarray]:
    """The picture, and the level at which each of its pixels saturates. Within MARGIN of the rim they are not exact."""
    white = np.ones(rgb.shape[:2], np.float32)
    for frame in frames:
        wanted = blurred(spread(ramp(brightest_channel(rgb) / white, UNSATURATED, SATURATED), 2), 0.8)
        if not wanted.any():
            break
        darker = _seen_by(frame, area, first, stop)
        ceiling = thrice(white)
        difference = blurred((np.minimum(darker, ceiling) - np.minimum(rgb, ceiling)) / ceiling, 1.2)
        agreeing = ramp(spread(np.sqrt(channel_sum(difference**2) / 3), 1), UNLIKE, ALIKE)
        share = wanted * agreeing
        saturated = ramp(rgb / ceiling, UNSATURATED, SATURATED)
        fill, known = _surroundings(darker, share * ramp(brightest_channel(darker) / white, UNSATURATED, SATURATED))
        # It is dimmed to fit the channels that did not saturate, or their mixture would be a false colour.
        fitting = np.maximum(rgb / np.maximum(fill, 1e-4), saturated).min(2).clip(0, 1)
        fill *= thrice(blurred(fitting, 0.8))
        filled = (wanted - share) * known
        rgb = (
            rgb + thrice(share) * (darker - rgb) + thrice(filled * brightest_channel(saturated)) * (fill - rgb).clip(0)
        )
        white += (share + filled) * (1 / frame.ratio - white)
    return rgb, white


def in_small(first: Photo, frames: Sequence[Frame]) -> np.ndarray:
    """What the darker frames add to the first's `small`."""
    rgb, white = first.small.astype(np.float32), 1.0
    scale = np.divide(first.mosaic.frame[2:], rgb.shape[1::-1])
    points = np.indices(rgb.shape[:2])[::-1].transpose(1, 2, 0)
    for frame in frames:
        assert frame.small is not None
        places = points + frame.layers[0].flow.at((points + 0.5) * scale) / scale
        darker = cv2.remap(frame.small, places.astype("f4", "C"), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        # A pixel here is the mean of several, of which some may have saturated.
        wanted = ramp((rgb / first.profile.balance).max(2, keepdims=True) / white, 0.7, SATURATED)
        rgb, white = rgb + wanted * (darker - rgb).clip(0), 1 / frame.ratio
    return rgb - first.small.astype(np.float32)


def _surroundings(rgb: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The colour of the recovered highlights nearby, and whether there are any.

    It stands in where something has moved in front of them in the darker frame, which would leave a dull patch.
    """
    side = (FILL_SIDE, FILL_SIDE)
    sums, weights = (cv2.blur(cv2.blur(each, side), side) for each in (rgb * thrice(weight), weight))
    return sums / thrice(np.maximum(weights, 1e-4)), ramp(weights, 1e-4, 0.02)


def _seen_by(frame: Frame, area: Rect, first: Inference, stop: runtime.RunOptions | None) -> np.ndarray:
    """The frame's own result at the first's place and exposure, continued beyond its edges."""
    xs, ys = frame.layers[0].flow.places(area)
    for layer in frame.layers[1:]:
        assert layer.share is not None
        own = layer.flow.between(layer.share, area) > 0.5
        for places, own_places in zip((xs, ys), layer.flow.places(area), strict=True):
            np.copyto(places, own_places, where=own)
    whole = first.mosaic.frame
    xs, ys = xs.clip(0, whole.width - 1), ys.clip(0, whole.height - 1)
    part = bounds(xs, ys, 4) & whole
    window, told = window_for(first, part), replace(first, noise=frame.noise)
    rgb = demosaic(told, Mosaic(frame.samples.read(window), first.mosaic.pattern), window, part, stop)
    moved = cv2.remap(rgb, xs - part.left, ys - part.top, cv2.INTER_LANCZOS4, None, cv2.BORDER_REPLICATE)
    return np.minimum(moved, 1) / frame.ratio
