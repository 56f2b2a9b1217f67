"""A merge at work: it reads the frames in the background, and makes any part of the result on demand."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, wait
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from photosite import cores
from photosite.learned import runtime
from photosite.learned.inference import Inference
from photosite.merge import gathering, highlights
from photosite.merge.filters import brightest_channel, cut, extended, narrowed, ramp, thrice
from photosite.merge.frames import Frame, FrameReader
from photosite.merge.gathering import Gatherer, merged_noise
from photosite.merge.network import as_rgb, demosaic, sampled, window_for
from photosite.merge.scratch import LazyTiles, Scratch
from photosite.raw.capture import Decoded
from photosite.raw.isolation import Decoder
from photosite.raw.pattern import BAYER, shifted
from photosite.rect import Rect

if TYPE_CHECKING:
    from photosite.merge.task import Merge

GATHERED_SIDE = 528
# Each frame that is being read takes about 16 bytes a pixel.
MOST_PIXELS_BEING_READ, MOST_READERS = 64e6, 3
# Frames that lie this close to the first, in pixels, have their photosites where it has.
STILL = 0.25
POLL_S = 0.05


class Merging:
    def __init__(self, task: "Merge", stop: runtime.RunOptions | None) -> None:
        self._task, self._first, self._stop = task, task.single, stop
        self._frame = frame = task.mosaic.frame
        self._scratch = Scratch()
        self._network_tiles = {tile & frame: tile for tile in self._first.tiles_in(frame)}
        self._single = LazyTiles(self._scratch, list(self._network_tiles), self._make_single)
        self._gathered = LazyTiles(self._scratch, frame.tiles(GATHERED_SIDE, GATHERED_SIDE), self._gather)
        self._reads: list[Future[Frame]] = [Future() for _ in task.frames]
        threading.Thread(target=self._read_frames, name="frames").start()

    @property
    def frames_read(self) -> int:
        return sum(read.done() for read in self._reads)

    def close(self) -> None:
        """A frame that is being read comes to its end in the background."""
        for read in self._reads:
            read.cancel()
        self._scratch.close()

    def compute(self, rect: Rect) -> np.ndarray:
        """As `Merge.compute`."""
        area = rect.grown(highlights.MARGIN) & self._frame
        window = window_for(self._passes_like, rect)
        [single], (correction, amounts) = self._single.read(window), self._gathered.read(window)
        gain, used = cv2.split(cut(amounts, window, rect))[:2]
        rgb, white = cut(single, window, area).copy(), np.ones_like(used)
        if gain.any():
            cleaned = self._cleaned(single + correction, window, rect)
            cut(rgb, area, rect)[:] += thrice(gain) * (cleaned - cut(single, window, rect))
        if any(frame.ratio < 1 for frame in self._frames()) and rgb.max() > gathering.UNSATURATED:
            first = replace(self._first, noise=self._task.photo.noise)
            frames = [replace(each, noise=each.noise.scaled(self._task.noise_factor)) for each in self._frames()]
            rgb, whites = highlights.recover(rgb, area, frames, first, self._stop)
            white = np.where(brightest_channel(rgb) > 0.91, whites, 1)
            white = cut(white, area, rect)
        pixels = np.empty((rect.height, rect.width, 5), np.float16)
        pixels[..., :4] = narrowed(cv2.merge([*cv2.split(cut(rgb, area, rect)), white]))
        pixels[..., 4] = narrowed(np.rint(used * 4) / 4)
        return pixels

    @property
    def _passes_like(self) -> Inference:
        """Whichever of the two networks sees further."""
        return max(self._first, self._task.on_bayer, key=lambda each: each.engine.model.halo)

    def _cleaned(self, rgb: np.ndarray, window: Rect, rect: Rect) -> np.ndarray:
        """Shaken frames have seen every colour at every pixel, so the network gets it in all four of Bayer's phases."""
        frames, noise = self._frames(), self._task.photo.noise
        told = merged_noise(noise, frames).scaled(self._task.noise_factor)
        if self._is_still:
            network, patterns = self._first, [self._first.mosaic.pattern]
        else:
            network, patterns = self._task.on_bayer, [shifted(BAYER, *corner) for corner in np.ndindex(2, 2)]
        network, rgb = replace(network, noise=told), np.minimum(rgb, 1)
        results = (demosaic(network, sampled(rgb, np.asarray(each)), window, rect, self._stop) for each in patterns)
        return np.asarray(sum(results)) / len(patterns)

    @cached_property
    def _is_still(self) -> bool:
        flows = [frame.layers[0].flow for frame in self._frames()]
        return bool(np.mean([np.median(abs(flow.shifts).max(2)) for flow in flows]) < STILL)

    def _make_single(self, rect: Rect) -> list[np.ndarray]:
        self._raise_any_failure(0)
        entry = self._task.single_entry
        cached = entry.read(rect) if entry else None
        return [as_rgb(self._first.compute(self._network_tiles[rect], self._stop) if cached is None else cached)]

    def _gather(self, rect: Rect) -> list[np.ndarray]:
        """The correction, evened out to the noise that the network is told; and the gain and the frames used."""
        photo, area = self._task.photo, rect.grown(gathering.MARGIN)
        inside = area & self._frame
        single = extended(self._single.read(inside)[0], inside, area, cv2.BORDER_REFLECT_101)
        gatherer, frames = Gatherer(photo.mosaic, photo.noise, self._first.balance, single, area), self._frames()
        for frame in frames:
            self._raise_any_failure(0)
            gatherer.add(frame)
        found = gatherer.result()
        # The network takes one noise level. Where fewer frames agree the noise is greater, so all is made fainter.
        least = merged_noise(photo.noise, frames).variance_at(found.light) / photo.noise.variance_at(found.light)
        faintness = np.sqrt(np.minimum(least / found.variance, 1))
        gain = ramp(1 / found.variance, 1.02, 1.5) / np.maximum(faintness, 0.5) ** RESTORED
        amounts = cv2.merge([gain, found.frames_used])
        return [cut(layer, area, rect) for layer in (found.correction * thrice(faintness), amounts)]

    def _frames(self) -> list[Frame]:
        while self._raise_any_failure(POLL_S):
            pass
        return [read.result() for read in self._reads]

    def _raise_any_failure(self, patience_s: float) -> bool:
        """Returns whether frames are still to be read."""
        done, waiting = wait(self._reads, patience_s, FIRST_EXCEPTION)
        if self._stop and self._stop.terminate:
            raise CancelledError
        for read in self._reads:
            if read in done:
                read.result()
        return bool(waiting)

    def _read_frames(self) -> None:
        task = self._task
        reader = FrameReader(task.photo, self._scratch, on_sky=task.on_sky)
        count = max(1, min(len(task.frames), cores.COUNT, MOST_READERS, int(MOST_PIXELS_BEING_READ / self._frame.area)))
        waiting = iter(list(zip(task.frames, self._reads, strict=True)))

        def work() -> None:
            with ExitStack() as stack:
                decode = None
                for named, read in waiting:
                    if read.set_running_or_notify_cancel():
                        try:
                            decode = decode or _decoder(stack, isolated=task.isolated)
                            read.set_result(reader.read(named, decode))
                        except Exception as error:
                            read.set_exception(error)

        for _ in range(count):
            threading.Thread(target=work, name="frames").start()


RESTORED = 0.5


def _decoder(stack: ExitStack, *, isolated: bool) -> Callable[[Path], Decoded]:
    if isolated:
        return stack.enter_context(closing(Decoder())).decode
    from photosite.raw.decode import decode

    return decode
