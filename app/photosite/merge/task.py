"""What an edit asks of the network: the photo alone, or a merge of its frames."""

import math
import threading
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from photosite.edit.edit import Edit
from photosite.edit.frames import MOST_FRAMES
from photosite.errors import PhotositeError
from photosite.learned import runtime
from photosite.learned.inference import Inference
from photosite.learned.tiling import TILE_SIDE
from photosite.photo.network_input import inference_for
from photosite.photo.photo import Photo
from photosite.raw.pattern import BAYER
from photosite.rect import Rect
from photosite.store.cache import Cache
from photosite.store.merged_frames import ForeignFrameError, find_frame

if TYPE_CHECKING:
    from photosite.merge.run import MergeRun

# Raise this when the same frames would be merged to other numbers.
MERGE_VERSION = 2
# A multiple of every pattern's period and every model's stride, so that all windows meet the network in one phase.
UNIT = 24
LONGEST_SIDE = TILE_SIDE - UNIT
"""Of a part, so that it is still a tile once it is rounded out to whole strides."""


def even_tiles(area: Rect) -> list[Rect]:
    """Of nearly one size, so that none is mostly halo."""
    return area.tiles(*(math.ceil(side / math.ceil(side / LONGEST_SIDE) / UNIT) * UNIT for side in area[2:]))


def task_for(
    photo: Photo, edit: Edit, cache: Cache | None, device: str = "", *, isolated: bool = True
) -> Inference | Merge | None:
    """It raises rather than let one frame pass for a merge."""
    single = inference_for(photo, edit, device)
    if not edit.frames:
        return single
    if photo.why_not_learned:
        raise ForeignFrameError(f"{photo.path.name} cannot be merged, since the network cannot work on its pixels")
    if single is None:
        raise PhotositeError("a merge needs Learned Demosaic, which is switched off")
    if len(edit.frames) >= MOST_FRAMES:
        raise PhotositeError(f"a merge takes 2 to {MOST_FRAMES} frames, not {len(edit.frames) + 1}")
    return Merge(photo, edit, single, cache, device, isolated=isolated)


class Merge:
    """Takes the place of an Inference. No frame is decoded until a tile is computed."""

    def __init__(
        self, photo: Photo, edit: Edit, single: Inference, cache: Cache | None, device: str, *, isolated: bool
    ) -> None:
        self.photo, self.single, self.isolated = photo, single, isolated
        self.engine, self.mosaic = single.engine, single.mosaic
        self.frames, self.on_sky, self.noise_factor = edit.frames, edit.align_on_sky, edit.noise_level / 100
        self.single_entry = cache.entry(single.identity) if cache else None
        on_bayer = inference_for(replace(photo, mosaic=replace(photo.mosaic, pattern=BAYER)), edit, device)
        assert on_bayer
        self.on_bayer: Inference = on_bayer
        """Stands for the network that cleans the gathered frames, whatever the sensor's pattern."""
        # A fingerprint samples a file, so the time of its last change counts too.
        frames = [(frame.fingerprint, find_frame(photo.path, frame).stat().st_mtime_ns) for frame in edit.frames]
        self.identity = f"{single.identity} merge {MERGE_VERSION} {on_bayer.identity} {self.on_sky} {frames}"
        self._lock = threading.Lock()
        self._run: MergeRun | None = None
        self._small_rect = Rect(0, 0, *photo.small.shape[1::-1])
        self._entry = cache.entry(self.identity) if cache else None
        self._highlights: np.ndarray | None = None
        if self._entry and not self.merged_photo:  # The highlights are written before any tile, which is no use alone.
            self._entry.remove()

    @property
    def merged_photo(self) -> Photo | None:
        """The photo with a bracket's highlights in its overview. It is known by the time that any tile is."""
        if self._highlights is None and self._entry and (kept := self._entry.small.read(self._small_rect)) is not None:
            self._highlights = kept
        return self._merged_photo if self._highlights is not None else None

    @cached_property
    def _merged_photo(self) -> Photo:
        assert self._highlights is not None
        highlights = self._highlights[..., :3]
        return self.photo.with_highlights(highlights.astype(np.float32)) if highlights.any() else self.photo

    @property
    def frames_read(self) -> int:
        """Of the other frames."""
        return self._run.reading.done if self._run else 0

    def tiles_in(self, area: Rect) -> list[Rect]:
        return [tile for tile in even_tiles(self.mosaic.frame) if tile & area]

    def compute(self, tile: Rect, stop: runtime.RunOptions | None = None) -> np.ndarray:
        """As float16: linear camera RGB; the level at which the pixel saturates, if it is bright; the frames used."""
        with self._lock:
            if self._run is None:
                from photosite.merge.run import MergeRun

                self._run = MergeRun(self, stop)
            run = self._run
        pixels = run.compute(tile & self.mosaic.frame)
        with self._lock:
            if self._highlights is None:
                self._highlights = np.pad(run.small_highlights(), ((0, 0), (0, 0), (0, 1))).astype(np.float16)
                if self._entry:
                    self._entry.small.write(self._small_rect, self._highlights)
        return pixels

    def close(self) -> None:
        if self._run:
            self._run.close()
        self._run = None
