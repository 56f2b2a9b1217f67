"""Keeps the learned demosaic of the photo on screen in step with its edit."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from photosite.errors import PhotositeError
from photosite.learned.result import LearnedResult
from photosite.merge.task import Merge, task_for
from photosite.preview.messages import Listener, Progress, Request
from photosite.rect import Rect
from photosite.render import half_size
from photosite.render.sources import Sources
from photosite.store.merged_frames import ForeignFrameError

NICENESS = 10
# The shares of a merge's time that pass before its first tile.
SINGLE_PERCENT, READING_PERCENT = 10, 30


class LearnedPreview:
    """Fills the sources' learned pyramid. Used on the render thread only."""

    def __init__(self, sources: Sources, listener: Listener, wake: Callable[[], None]) -> None:
        self.progress = Progress(sources.photo)
        self.sources = sources
        """They are replaced when a bracket's highlights come or go, since much is derived from the photo."""
        self._photo, self._listener, self._wake = sources.photo, listener, wake
        self._result: LearnedResult | None = None
        self._next: LearnedResult | None = None
        """A merge that waits for its first frame's result."""
        self._merge_cached = False
        self._request: Request | None = None
        self._view = sources.photo.mosaic.frame
        self._problem, self._refused = "", False
        self._model: object = None
        self._in_half_size = ""
        """The identity of the last result to be recalled or kept at half size."""

    @property
    def frames_used(self) -> np.ndarray | None:
        return self._result.frames_used if self._result else None

    def start(self, request: Request, view: Rect) -> None:
        """Does nothing if the edit asks for no result, or for the one that is there."""
        self._request, self._view, self._next, self._problem, self._refused = request, view, None, "", False
        try:
            result = self._asked_for(request)
        except (PhotositeError, OSError) as error:
            self._fall_back(error)
            return
        if result is None:
            self.progress = replace(self.progress, problem="", refused=False)
            return
        # A merge takes many seconds to its first tile, so the first frame's result shows meanwhile. It needs that too.
        if isinstance(task := result.inference, Merge):
            self._merge_cached = result.is_cached(view)
            if not (self._merge_cached or (self._shows_learned and self._model is task.engine.model)):
                self._next, result = result, LearnedResult(task.single, request.network.cache)
        self._run(result)

    def take_tiles(self) -> None:
        result, pyramid = self._result, self.sources.learned
        if not (result and result.running and pyramid):
            return
        try:
            if result.deliver(pyramid.put):
                self._use_photo_of(result)
        except (PhotositeError, OSError, MemoryError) as error:
            self._fall_back(error)
            return
        self._report(result)
        if result.complete:
            if result.inference.identity != self._in_half_size:
                self.sources.recalled = None
            for incident in result.inference.engine.take_incidents():
                self._listener.failed(incident)
            if following := self._next:
                self._next = None
                self._run(following)

    def is_cached(self, request: Request, area: Rect) -> bool:
        result = self._if_possible(request)
        return bool(result and result.is_cached(area))

    def load_cached(self, request: Request, area: Rect) -> None:
        """Starts afresh with what a view needs, if the cache has it all."""
        self.stop()
        self._drop_result()
        if request.view.level > 0 and self.recall_half_size(request):
            return
        if (result := self._if_possible(request)) and (tiles := result.read_cached(area)):
            self._use_photo_of(result)
            pyramid = self.sources.start_learned()
            for tile in tiles:
                pyramid.put(*tile)

    def recall_half_size(self, request: Request) -> bool:
        result = self._if_possible(request)
        if result and result.entry and (pyramid := half_size.recall(self.sources, result.entry)):
            self.sources.recalled, self._in_half_size = pyramid, result.inference.identity
            self._use_photo_of(result)
        return bool(self.sources.recalled)

    def keep_half_size(self) -> None:
        """Once for each result, when it is complete."""
        result, pyramid = self._result, self.sources.learned
        if result and result.complete and result.entry and pyramid and result.inference.identity != self._in_half_size:
            self._in_half_size = result.inference.identity
            half_size.keep(pyramid, result.entry)
            result.mark_used()

    def look_at(self, view: Rect) -> None:
        self._view = view
        if self._result and self._result.job:
            self._result.job.view = view

    def rest_until(self, time: float) -> None:
        if self._result and self._result.job:
            self._result.job.resting_until = time

    def stop(self) -> None:
        if self._result:
            self._result.stop()
        self._result, self._next, self.progress = None, None, Progress(self._photo)

    def _asked_for(self, request: Request) -> LearnedResult | None:
        task = task_for(self._photo, request.edit, request.network.cache, request.network.device)
        return LearnedResult(task, request.network.cache) if task else None

    def _if_possible(self, request: Request) -> LearnedResult | None:
        try:
            return self._asked_for(request)
        except PhotositeError, OSError:  # `start` will report it.
            return None

    @property
    def _shows_learned(self) -> bool:
        pyramid = self.sources.learned
        return bool(pyramid and pyramid.covers(pyramid.frame))

    def _use_photo_of(self, result: LearnedResult | None) -> None:
        task, old = result and result.inference, self.sources
        photo = (task.merged_photo if isinstance(task, Merge) else None) or self._photo
        if photo is not old.photo:
            self.sources = Sources(old.gpu, photo)
            self.sources.learned, self.sources.recalled = old.learned, old.recalled

    def _drop_result(self) -> None:
        self.sources.learned = self.sources.recalled = None
        self._use_photo_of(None)

    def _run(self, result: LearnedResult) -> None:
        if not (self._result and self._result.inference.identity == result.inference.identity):
            if self._result:
                self._result.stop()
            # A change of noise level paints over the old result, rather than flash back to the classical one.
            if self._model is not result.inference.engine.model or not self.sources.learned:
                self.sources.start_learned()
            if self._shows_learned and result.inference.identity != self._in_half_size:
                self.sources.recalled = None  # It would hide the new tiles from a fitted view.
            self._result, self._model = result, result.inference.engine.model
            result.start(view=self._view, niceness=NICENESS, on_news=self._wake)
        self._report(self._result)

    def _report(self, result: LearnedResult) -> None:
        assert result.job
        job, task, activity = result.job, result.inference, ""
        done, computed = (job.total, job.computed) if result.complete else (min(job.done, job.total - 1), 0)
        total = job.total
        if self._next:
            done, total, activity = SINGLE_PERCENT * done // total, 100, "Denoising the first frame"
        elif isinstance(task, Merge) and not result.complete:
            count = len(task.frames)
            read = count if done or self._merge_cached else task.frames_read
            activity = f"Aligning frame {read + 2} of {count + 1}" if read < count else f"Merging {count + 1} frames"
            merged = (100 - SINGLE_PERCENT - READING_PERCENT) * done // total
            done, total = SINGLE_PERCENT + READING_PERCENT * read // count + merged, 100
        notes = self._problem, self._refused, activity
        self.progress = Progress(self._photo, done, total, computed, task.engine.device, *notes)

    def _fall_back(self, error: Exception) -> None:
        """From a merge to its first frame, and from that to the classical demosaic."""
        photo, request = self._photo, self._request
        assert request
        logging.getLogger(__name__).error("%s", photo.path, exc_info=error)
        reason = str(error) or "there is not enough memory"
        self.stop()
        if request.edit.frames and not self._problem:
            self._refused = isinstance(error, ForeignFrameError)
            self._problem = f"{reason}." if self._refused else f"Showing the first frame alone: {reason}."
            self.sources.recalled, self._in_half_size = None, ""
            if single := self._if_possible(replace(request, edit=request.edit.changed(frames=()))):
                self._run(single)
                return
        else:
            self._problem = f"Showing the classical demosaic: {reason}."
        self._drop_result()
        self.progress = Progress(photo, problem=self._problem, refused=self._refused)
