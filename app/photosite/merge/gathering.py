"""Gathers what every frame's photosites add to the first frame's own result.

Only differences from that result are interpolated. It already holds the edges, so what is left is faint, and a plain
filter moves it without harm.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from photosite.merge.agreement import Agreement
from photosite.merge.filters import (
    blurred,
    brightest_channel,
    by_channel,
    channel_sum,
    doubled,
    extended,
    ramp,
    spread,
    thrice,
)
from photosite.merge.flow import Flow, bounds
from photosite.merge.frames import Frame, Layer
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import repeated, shifted
from photosite.rect import Rect

MARGIN = 24
"""The rim of an area, in which the result is not to be trusted."""
# A frame counts fully where no channel is brighter than the first of these, and not at all from the second.
UNSATURATED, SATURATED = 0.85, 0.95
# Linear interpolation between half pixels blurs by this much on average, as a multiple of the Laplacian.
INTERPOLATION_BLUR = 1 / 48
COLOUR_SIGMA, OWN_COLOUR_SIGMA = 1.2, 0.5


def merged_noise(first: NoiseModel, frames: Sequence[Frame]) -> NoiseModel:
    """Of a place where every frame is used."""
    noises = [(1.0, first), *((frame.trust, frame.noise_as_first) for frame in frames)]
    return replace(
        first,
        gain=1 / sum(trust / max(noise.gain, 1e-12) for trust, noise in noises),
        read_variance=1 / sum(trust / max(noise.read_variance, 1e-16) for trust, noise in noises),
    )


@dataclass(frozen=True)
class Gathered:
    correction: np.ndarray
    """To add to the first frame's own result. It is noisy."""
    variance: np.ndarray
    """The noise's, over that of the first frame alone."""
    frames_used: np.ndarray
    light: np.ndarray
    """By which the frames' noise was weighed."""


class Gatherer:
    """For one area, which may overhang the frame."""

    def __init__(self, first: Mosaic, noise: NoiseModel, balance: np.ndarray, single: np.ndarray, area: Rect) -> None:
        assert first.pattern is not None
        self._frame, self._pattern, self._area = first.frame, first.pattern, area
        self._noise, self._balance = noise, balance
        self._channels = np.eye(3, dtype=np.float32)[first.pattern]
        self._agreement = Agreement(single, self._channels.mean((0, 1)), noise)
        sharpened = cv2.scaleAdd(cv2.Laplacian(single, -1), -INTERPOLATION_BLUR, single)
        self._enlarged = cv2.resize(sharpened, None, fx=2, fy=2, interpolation=cv2.INTER_LANCZOS4)
        self._light = channel_sum(cv2.pyrDown(single)).clip(0) / 3
        self._peak = spread(brightest_channel(single), 2)[::2, ::2]

        inside = area & first.frame
        self._counts = extended(self._sites(inside), inside, area).copy()
        self._sums = (thrice(extended(first.samples[inside.slices], inside, area)) - single) * self._counts
        self._first_differences = cv2.pyrDown(self._sums)
        self._weights, self._variances, self._used = (np.ones_like(self._light) for _ in range(3))

    def add(self, frame: Frame) -> None:
        noise = frame.noise_as_first
        worth = (self._noise.variance_at(self._light) + 1e-16) / (noise.variance_at(self._light) + 1e-16)
        usable = frame.trust * ramp(self._peak * max(1, frame.ratio), SATURATED, UNSATURATED)
        for layer in frame.layers:
            share = usable * self._share_of(layer)
            if not share.any() or not (found := self._differences(frame, layer.flow)):
                continue
            sums, counts = found
            share *= ramp(channel_sum(counts[::2, ::2]), 0.9, 0.99)  # It is less beyond the frame's edge.
            share *= self._agreement.of((cv2.pyrDown(sums) - self._first_differences) * thrice(share), noise)
            weight = share * worth
            self._weights += weight
            self._variances += weight * share
            self._used += share
            weight = thrice(doubled(weight, sums))
            cv2.accumulateProduct(sums, weight, self._sums)
            cv2.accumulateProduct(counts, weight, self._counts)

    def result(self) -> Gathered:
        """Colour comes from the photosites nearby, brightness from all that fell on the pixel itself."""
        sums, counts = by_channel(self._sums, self._balance), self._counts
        total = np.maximum(channel_sum(counts), 0.5)
        floor = thrice(total)
        found = blurred(sums, COLOUR_SIGMA) / np.maximum(blurred(counts, COLOUR_SIGMA), 0.03 * floor)
        found += thrice(channel_sum(sums - counts * found) / total)
        own_counts = blurred(counts, OWN_COLOUR_SIGMA).clip(0) + 0.05 * floor
        found += blurred(sums - counts * found, OWN_COLOUR_SIGMA) / own_counts
        planes = (self._variances / self._weights**2, self._used, self._light)
        return Gathered(by_channel(found, 1 / self._balance), *(doubled(plane, found) for plane in planes))

    def _differences(self, frame: Frame, flow: Flow) -> tuple[np.ndarray, np.ndarray] | None:
        """The frame's photosites less what the first frame predicts, and how many there are; each in its channel."""
        xs, ys = flow.places(self._area)
        if not (window := bounds(xs, ys, 2) & self._frame):
            return None
        back_xs, back_ys = flow.inverse.places(window)
        for places, start in ((back_xs, self._area.left), (back_ys, self._area.top)):
            places *= 2
            places += 0.5 - 2 * start
        predicted = cv2.remap(self._enlarged, back_xs, back_ys, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        sites = self._sites(window)
        differences = cv2.subtract(thrice(frame.samples.read(window) * (1 / frame.ratio)), predicted)
        differences *= sites
        xs -= window.left
        ys -= window.top
        return cv2.remap(differences, xs, ys, cv2.INTER_CUBIC), cv2.remap(sites, xs, ys, cv2.INTER_LINEAR)

    def _sites(self, rect: Rect) -> np.ndarray:
        """1 in the channel of each photosite."""
        period = shifted(self._channels, rect.top, rect.left)
        return repeated(period, len(period), rect.width).take(range(rect.height), 0, mode="wrap")

    def _share_of(self, layer: Layer) -> np.ndarray | float:
        return 1.0 if layer.share is None else layer.flow.between(layer.share, self._area)[::2, ::2]
