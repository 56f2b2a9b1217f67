"""A merge at work, which makes any part of the result on demand.

The first frame's own result comes first. What all the frames' photosites add to it is gathered, and the network then
cleans the sum. So the network runs five times, however many frames there are.
"""

import threading
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np

from photosite.learned import runtime
from photosite.merge import gathering, highlights
from photosite.merge.filters import brightest_channel, cut, extended, narrowed, ramp, thrice
from photosite.merge.frames import Frame, FrameReader
from photosite.merge.gathering import Gatherer, merged_noise
from photosite.merge.network import as_rgb, demosaic, sampled, window_for
from photosite.merge.reading import Reading
from photosite.merge.scratch import LazyTiles, Scratch
from photosite.raw.pattern import BAYER, shifted
from photosite.rect import Rect

if TYPE_CHECKING:
    from photosite.merge.task import Merge

GATHERED_SIDE = 528
# Each takes about 0.1 GB, and this many keep up with the network on sixteen cores.
MOST_GATHERING = 5
# Frames that lie this close to the first, in pixels, have their photosites where it has.
STILL = 0.25
# In the light of so many frames, the first frame's own result stands, and the merged one has taken over.
ALONE, MERGED = 1.02, 1.5
# highlights.wgsl, which takes a pixel's white from its alpha, may be skipped for a tile that has none brighter.
LEAST_WITH_WHITE = 0.901


class MergeRun:
    """Its methods are called on several threads at once."""

    def __init__(self, task: "Merge", stop: runtime.RunOptions | None) -> None:
        self._task, self._first, self._stop = task, task.single, stop
        self._frame = frame = task.mosaic.frame
        self._scratch = Scratch()
        self._network_tiles = {tile & frame: tile for tile in self._first.tiles_in(frame)}
        self._single = LazyTiles(self._scratch, list(self._network_tiles), self._make_single)
        self._gathered = LazyTiles(self._scratch, frame.tiles(GATHERED_SIDE, GATHERED_SIDE), self._gather)
        self._gathering = threading.Semaphore(MOST_GATHERING)
        reader = FrameReader(task.photo, self._scratch, on_sky=task.on_sky)
        self.reading = Reading(reader, task.frames, frame.area, isolated=task.isolated)

    def close(self) -> None:
        self.reading.cancel()
        self._scratch.close()
        del self._single, self._gathered  # They refer back to this, which would keep the photo in memory.

    def compute(self, rect: Rect) -> np.ndarray:
        """As `Merge.compute`."""
        area = rect.grown(highlights.MARGIN) & self._frame
        window = Rect.around([area, window_for(self._first, rect), window_for(self._task.on_bayer, rect)])
        [single], (correction, amounts) = self._single.read(window), self._gathered.read(window)
        gain, used = cv2.split(cut(amounts, window, rect))
        rgb, white = cut(single, window, area).copy(), np.ones_like(used)
        if gain.any():
            cleaned = self._cleaned(single + correction, window, rect)
            cut(rgb, area, rect)[:] += thrice(gain) * (cleaned - cut(single, window, rect))
        if self._darker_frames and rgb.max() > gathering.UNSATURATED:
            rgb, whites = highlights.recover(rgb, area, self._darker_frames, self._first, self._stop)
            white = cut(np.where(brightest_channel(rgb) > LEAST_WITH_WHITE, whites, 1), area, rect)
        pixels = np.empty((rect.height, rect.width, 5), np.float16)
        pixels[..., :4] = narrowed(cv2.merge([*cv2.split(cut(rgb, area, rect)), white]))
        pixels[..., 4] = narrowed(np.rint(used * 4) / 4)  # Quarters take little room in the cache.
        return pixels

    def small_highlights(self) -> np.ndarray:
        return highlights.in_small(self._task.photo, self._darker_frames)

    @property
    def _frames(self) -> list[Frame]:
        return self.reading.frames(self._stop)

    @cached_property
    def _darker_frames(self) -> list[Frame]:
        """The brightest first, each with the noise that the network is to be told."""
        darker = sorted((each for each in self._frames if each.small is not None), key=lambda each: -each.ratio)
        return [replace(each, noise=each.noise.scaled(self._task.noise_factor)) for each in darker]

    @cached_property
    def _is_still(self) -> bool:
        return bool(np.mean([np.median(abs(each.layers[0].flow.shifts).max(2)) for each in self._frames]) < STILL)

    def _make_single(self, rect: Rect) -> list[np.ndarray]:
        self.reading.check(self._stop)
        cached = self._task.single_entry.read(rect) if self._task.single_entry else None
        return [as_rgb(self._first.compute(self._network_tiles[rect], self._stop) if cached is None else cached)]

    def _gather(self, rect: Rect) -> list[np.ndarray]:
        """The noisy correction; and, as two channels, how much of the cleaned one to apply and the frames used."""
        photo, area = self._task.photo, rect.grown(gathering.MARGIN)
        inside = area & self._frame
        single = extended(self._single.read(inside)[0], inside, area, cv2.BORDER_REFLECT_101)
        frames = self._frames
        with self._gathering:
            gatherer = Gatherer(photo.mosaic, photo.noise, self._first.balance, single, area)
            for frame in frames:
                self.reading.check(self._stop)
                gatherer.add(frame)
            found = gatherer.result()
        # The network is told one noise level. Where fewer frames agree, the correction is made fainter until its noise
        # is at that level, so the texture is the same everywhere. Afterwards, part of what that took is given back.
        least = merged_noise(photo.noise, frames).variance_at(found.light) / photo.noise.variance_at(found.light)
        scale = np.sqrt(np.minimum(least / found.variance, 1))
        gain = ramp(1 / found.variance, ALONE, MERGED) / np.sqrt(np.maximum(scale, 0.5))
        layers = found.correction * thrice(scale), cv2.merge([gain, found.frames_used])
        return [cut(layer, area, rect) for layer in layers]

    def _cleaned(self, rgb: np.ndarray, window: Rect, rect: Rect) -> np.ndarray:
        """Shaken frames have seen every colour at every pixel, so the network gets it in all four of Bayer's phases."""
        if self._is_still:
            network, patterns = self._first, [np.asarray(self._first.mosaic.pattern)]
        else:
            network, patterns = self._task.on_bayer, [shifted(BAYER, *corner) for corner in np.ndindex(2, 2)]
        told = merged_noise(self._task.photo.noise, self._frames).scaled(self._task.noise_factor)
        network, rgb = replace(network, noise=told), np.minimum(rgb, 1)
        results = (demosaic(network, sampled(rgb, pattern), window, rect, self._stop) for pattern in patterns)
        return np.asarray(sum(results)) / len(patterns)
