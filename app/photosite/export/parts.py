"""Renders a whole picture part by part, each as soon as the network has covered it, and frees what it has passed."""

import contextlib
import threading
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from photosite.edit.edit import Edit
from photosite.export.writers import JPEG_STRIP_ROWS
from photosite.learned.result import LearnedResult
from photosite.photo.network_input import inference_for
from photosite.photo.photo import Photo
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.gpu import Gpu
from photosite.render.renderer import Renderer, sensor_area
from photosite.render.sources import Sources
from photosite.render.stages.stage import Output
from photosite.store.cache import Cache

OnProgress = Callable[[float], object]
Part = tuple[Rect, Callable[[np.ndarray], None]]
"""With the call that fills an array with it."""

PART_SIDE = 4 * JPEG_STRIP_ROWS


class CancelledError(Exception):
    pass


@dataclass
class PartRenderer:
    gpu: Gpu
    cache: Cache | None = None
    device: str = ""
    niceness: int = 0
    cancelled: threading.Event = field(default_factory=threading.Event)
    isolated: bool = True
    """Whether the other frames of a merge are decoded in a helper process."""
    _incidents: list[str] = field(default_factory=list)

    def take_incidents(self) -> list[str]:
        """The failures that were covered for since the last call."""
        incidents, self._incidents = self._incidents, []
        return incidents

    def pixels(
        self, photo: Photo, edit: Edit, view: View, output: Output, sample: str, on_progress: OnProgress
    ) -> np.ndarray:
        pixels = np.empty((view.region.height, view.region.width, 3), sample)
        for rect, render_into in self.parts(photo, edit, view, output, on_progress):
            render_into(pixels[rect.slices])
        return pixels

    def parts(self, photo: Photo, edit: Edit, view: View, output: Output, on_progress: OnProgress) -> Iterator[Part]:
        sources = Sources(self.gpu, photo, untouched=output.space is None)
        renderer = Renderer(sources)
        parts = [View(view.warp, view.scale, region) for region in view.region.tiles(PART_SIDE, PART_SIDE)]
        waiting = {part: sensor_area(edit, part, output) for part in parts}
        with contextlib.closing(self._arrivals(sources, edit, Rect.around(waiting.values()))) as arrivals:
            for tiles in arrivals:
                learned = sources.learned
                for part, area in list(waiting.items()):
                    if learned and area and not (any(area & tile for tile in tiles) and learned.covers(area)):
                        continue
                    self._check_cancelled()
                    del waiting[part]
                    yield part.region, partial(renderer.render, edit, part, output)
                    sources.keep_only(waiting.values())
                    on_progress(1 - len(waiting) / len(parts))
        assert not waiting

    def _arrivals(self, sources: Sources, edit: Edit, needed: Rect) -> Generator[list[Rect], None, None]:
        """Runs the network, and yields the tiles that it adds to the sources; or all at once, if it is off."""
        inference = inference_for(sources.photo, edit, self.device)
        if inference is None:
            yield [needed]
            return
        pyramid, result = sources.start_learned(), LearnedResult(inference, self.cache, batch=True)
        result.start(needed=needed, niceness=self.niceness)
        try:
            while result.running:
                self._check_cancelled()
                yield result.deliver(pyramid.put, patience_s=None, most=1)
        finally:
            result.stop()
            self._incidents += inference.engine.take_incidents()

    def _check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError
