"""Renders a whole picture part by part, each as soon as the network has covered it, and frees what it has passed."""

import contextlib
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from photosite.edit.edit import Edit
from photosite.export.shortcut import for_reduced
from photosite.export.writers import JPEG_STRIP_ROWS
from photosite.learned.inference import Inference
from photosite.learned.result import LearnedResult
from photosite.merge.task import Merge, task_for
from photosite.photo.photo import Photo
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render import half_size
from photosite.render.gpu import Gpu
from photosite.render.renderer import Renderer, sensor_area
from photosite.render.sources import Sources
from photosite.render.stages.stage import Output
from photosite.store.cache import Cache

OnProgress = Callable[[float], object]
Part = tuple[Rect, Callable[[np.ndarray], None]]
"""With the call that fills an array with it."""

PART_SIDE = 4 * JPEG_STRIP_ROWS
CANCEL_PATIENCE_S = 0.2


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
        return (part for _, part in self.parts_of_each(photo, edit, [(view, output)], on_progress))

    def parts_of_each(
        self, photo: Photo, edit: Edit, views: Sequence[tuple[View, Output]], on_progress: OnProgress
    ) -> Iterator[tuple[int, Part]]:
        """Several pictures from one run of the network, each part with its view's index.

        Either all of the outputs have a colour space, or none has.
        """
        untouched = views[0][1].space is None
        sources = Sources(self.gpu, photo, untouched=untouched)
        renderers = [Renderer(sources) for _ in views]
        parts = [
            (index, View(view.warp, view.scale, region))
            for index, (view, _) in enumerate(views)
            for region in view.region.tiles(PART_SIDE, PART_SIDE)
        ]
        waiting = {(index, part): sensor_area(edit, part, views[index][1]) for index, part in parts}
        needed = Rect.around(waiting.values())
        task = self._task(photo, edit, needed, max(view.scale for view, _ in views))
        with contextlib.closing(self._arrivals(sources, task, needed, untouched)) as arrivals:
            for tiles, to_keep in arrivals:
                if (learned := sources.learned) and all(view.level for view, _ in views):
                    learned.keep_reductions_only()
                for (index, part), area in list(waiting.items()):
                    if learned and area and not (any(area & tile for tile in tiles) and learned.covers(area)):
                        continue
                    self._check_cancelled()
                    del waiting[index, part]
                    yield index, (part.region, partial(renderers[index].render, edit, part, views[index][1]))
                    sources.keep_only([*waiting.values(), *to_keep])
                    on_progress(1 - len(waiting) / len(parts))
        assert not waiting

    def _task(self, photo: Photo, edit: Edit, needed: Rect, scale: float) -> Inference | Merge | None:
        task = task_for(photo, edit, self.cache, self.device, isolated=self.isolated)
        if isinstance(task, Inference) and not LearnedResult(task, self.cache).is_cached(needed):
            return for_reduced(task, photo, edit, scale, self.device)
        return task

    def _arrivals(
        self, sources: Sources, task: Inference | Merge | None, needed: Rect, untouched: bool
    ) -> Generator[tuple[list[Rect], list[Rect]]]:
        """Runs the network, and yields the tiles that it adds to the sources; or all at once, if it is off.

        With them come the areas that must stay in memory for the cache's half size, from which a fitted view opens.
        """
        if task is None:
            yield [needed], []
            return
        pyramid, result = sources.start_learned(), LearnedResult(task, self.cache, batch=True)
        frame, keeper = pyramid.frame, None
        whole = task.tiles_in(needed) == task.tiles_in(frame)
        if whole and not untouched and result.entry and not half_size.is_kept(result.entry, frame):
            keeper = half_size.Keeper(pyramid, result.entry, task.tiles_in(frame))

        def take(rect: Rect, pixels: np.ndarray) -> None:
            if isinstance(task, Merge):
                sources.photo = task.merged_photo or task.photo
                if untouched:  # Alpha holds a merge's white, for highlights that are not rebuilt here.
                    pixels[..., 3] = 1
            pyramid.put(rect, pixels)

        result.start(needed=needed, niceness=self.niceness)
        try:
            while result.running:
                self._check_cancelled()
                tiles = result.deliver(take, patience_s=CANCEL_PATIENCE_S, most=1)
                if keeper:
                    keeper.take(tiles)
                yield tiles, keeper.needed if keeper else []
        finally:
            result.stop()
            self._incidents += task.engine.take_incidents()

    def _check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError
