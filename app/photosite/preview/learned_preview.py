"""Keeps the learned demosaic of the photo on screen in step with its edit."""

import logging
from collections.abc import Callable
from dataclasses import replace

from photosite.errors import PhotositeError
from photosite.learned.result import LearnedResult
from photosite.photo.network_input import inference_for
from photosite.preview.messages import Listener, Progress, Request
from photosite.rect import Rect
from photosite.render import half_size
from photosite.render.sources import Sources

NICENESS = 10


class LearnedPreview:
    """Fills the sources' learned pyramid. Used on the render thread only."""

    def __init__(self, sources: Sources, listener: Listener, wake: Callable[[], None]) -> None:
        self.progress = Progress(sources.photo)
        self._sources, self._listener, self._wake = sources, listener, wake
        self._result: LearnedResult | None = None
        self._model: object = None
        self._in_half_size = ""
        """The identity of the last result to be recalled or kept at half size."""

    def start(self, request: Request, view: Rect) -> None:
        """Does nothing if the edit asks for no result, or for the one that is there."""
        try:
            result = self._asked_for(request)
        except (PhotositeError, OSError) as error:
            self._fall_back(error)
            return
        if result is None or (self._result and self._result.inference.identity == result.inference.identity):
            self.progress = replace(self.progress, problem="")
            return
        self.stop()
        # A change of noise level paints over the old result, rather than flash back to the classical one.
        if self._model is not result.inference.engine.model or not self._sources.learned:
            self._sources.start_learned()
        self._result, self._model = result, result.inference.engine.model
        result.start(view=view, niceness=NICENESS, on_news=self._wake)
        self._report(result)

    def take_tiles(self) -> None:
        result, pyramid = self._result, self._sources.learned
        if not (result and result.running and pyramid):
            return
        try:
            result.deliver(pyramid.put)
        except PhotositeError as error:
            self._fall_back(error)
            return
        self._report(result)
        if result.complete:
            if result.inference.identity != self._in_half_size:
                self._sources.recalled = None
            for incident in result.inference.engine.take_incidents():
                self._listener.failed(incident)

    def is_cached(self, request: Request, area: Rect) -> bool:
        result = self._if_possible(request)
        return bool(result and result.is_cached(area))

    def load_cached(self, request: Request, area: Rect) -> None:
        """Starts afresh with what a view needs, if the cache has it all."""
        self.stop()
        self._sources.learned = self._sources.recalled = None
        if request.view.level > 0 and self.recall_half_size(request):
            return
        if (result := self._if_possible(request)) and (tiles := result.read_cached(area)):
            pyramid = self._sources.start_learned()
            for tile in tiles:
                pyramid.put(*tile)

    def recall_half_size(self, request: Request) -> bool:
        result = self._if_possible(request)
        if result and result.entry and (pyramid := half_size.recall(self._sources, result.entry)):
            self._sources.recalled, self._in_half_size = pyramid, result.inference.identity
        return bool(self._sources.recalled)

    def keep_half_size(self) -> None:
        """Once for each result, when it is complete."""
        result, pyramid = self._result, self._sources.learned
        if result and result.complete and result.entry and pyramid and result.inference.identity != self._in_half_size:
            self._in_half_size = result.inference.identity
            half_size.keep(pyramid, result.entry)
            result.mark_used()

    def look_at(self, view: Rect) -> None:
        if self._result and self._result.job:
            self._result.job.view = view

    def rest_until(self, time: float) -> None:
        if self._result and self._result.job:
            self._result.job.resting_until = time

    def stop(self) -> None:
        if self._result:
            self._result.stop()
        self._result, self.progress = None, Progress(self._sources.photo)

    def _asked_for(self, request: Request) -> LearnedResult | None:
        inference = inference_for(self._sources.photo, request.edit, request.network.device)
        return LearnedResult(inference, request.network.cache) if inference else None

    def _if_possible(self, request: Request) -> LearnedResult | None:
        try:
            return self._asked_for(request)
        except (PhotositeError, OSError):  # `start` will report it.
            return None

    def _report(self, result: LearnedResult) -> None:
        assert result.job
        job, device = result.job, result.inference.engine.device
        done, computed = (job.total, job.computed) if result.complete else (min(job.done, job.total - 1), 0)
        self.progress = Progress(self._sources.photo, done, job.total, computed, device)

    def _fall_back(self, error: Exception) -> None:
        logging.getLogger(__name__).error("%s", self._sources.photo.path, exc_info=error)
        self.stop()
        self._sources.learned = self._sources.recalled = None
        self.progress = Progress(self._sources.photo, problem=f"Showing the classical demosaic: {error}.")
