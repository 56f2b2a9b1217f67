"""The network's work on the photo that is being edited."""

import contextlib
from dataclasses import replace
from functools import partial

import numpy as np

from photosite.edit.edit import Edit
from photosite.errors import PhotositeError
from photosite.learned.inference import Inference
from photosite.learned.job import Job
from photosite.photo.network_input import inference_for
from photosite.preview import half_size
from photosite.preview.messages import Listener, Post, Progress
from photosite.rect import Rect
from photosite.render.sources import Sources
from photosite.store.cache import Cache
from photosite.store.preferences import Preferences

NICENESS = 10


class LearnedPreview:
    """Fills the scene's learned layer. Used on the darkroom's thread only."""

    def __init__(self, scene: Sources, listener: Listener, post: Post) -> None:
        self.progress = Progress(scene.photo)
        self._scene, self._listener, self._post = scene, listener, post
        self._inference: Inference | None = None
        self._job: Job | None = None
        self._running = contextlib.ExitStack()
        self._in_half_size = ""
        """The identity of the last result to be recalled or kept at half size."""

    def start(self, edit: Edit, view: Rect) -> None:
        """Does nothing if the edit asks for no result, or for the one that is there."""
        last = self._inference
        try:
            inference = inference_for(self._scene.photo, edit, Preferences.load().device)
            if inference is None or (last and last.identity == inference.identity):
                self.progress = replace(self.progress, problem="")
                return
            self.stop()
            store = self._running.enter_context(Cache.configured().using(inference.identity, batch=False))
        except (PhotositeError, OSError) as error:
            self._fall_back(error)
            return
        # A change of noise level paints over the old result, rather than flash back to the classical one.
        if not last or last.engine.model is not inference.engine.model:
            self._scene.start_learned()
        if inference.identity != self._in_half_size:
            self._scene.recalled = None
        self._inference = inference
        self._job = Job(
            inference,
            store,
            lambda rect, pixels: self._post(partial(self._take_tile, inference, rect, pixels)),
            lambda error: self._post(partial(self._end, inference, error)),
            view=view,
            niceness=NICENESS,
        )
        self._running.callback(self._job.join)
        self._running.callback(self._job.cancel)
        self.progress = Progress(self._scene.photo, total=self._job.total, device=inference.engine.device)

    def is_cached(self, edit: Edit, area: Rect) -> bool:
        if not (inference := self._asked_for(edit)):
            return False
        entry = Cache.configured().entry(inference.identity)
        return all(entry.has(tile & inference.mosaic.frame) for tile in inference.tiles_in(area))

    def recall_half_size(self, edit: Edit) -> bool:
        inference = self._asked_for(edit)
        if inference and (layer := half_size.recall(self._scene, Cache.configured().entry(inference.identity))):
            self._scene.recalled, self._in_half_size = layer, inference.identity
        return bool(self._scene.recalled)

    def keep_half_size(self) -> None:
        """Once for each result, when it is whole."""
        inference, layer = self._inference, self._scene.learned
        if inference and layer and not self._job and inference.identity != self._in_half_size:
            self._in_half_size = inference.identity
            with Cache.configured().using(inference.identity, batch=False) as entry:
                half_size.keep(layer, entry)

    def look_at(self, view: Rect) -> None:
        if self._job:
            self._job.view = view

    def rest_until(self, time: float) -> None:
        if self._job:
            self._job.resting_until = time

    def stop(self) -> None:
        self._running.close()
        self._job, self._inference, self.progress = None, None, Progress(self._scene.photo)

    def _asked_for(self, edit: Edit) -> Inference | None:
        with contextlib.suppress(PhotositeError, OSError):  # `start` will report it.
            return inference_for(self._scene.photo, edit, Preferences.load().device)
        return None

    def _take_tile(self, inference: Inference, rect: Rect, pixels: np.ndarray) -> None:
        if inference is self._inference and self._scene.learned and self._job:
            self._scene.learned.put(rect, pixels)
            # The last tile is counted by `_end`, once it is in the cache.
            self.progress = replace(self.progress, done=min(self._job.done, self.progress.total - 1))

    def _end(self, inference: Inference, error: Exception | None) -> None:
        if inference is not self._inference or not self._job:
            return
        if error:
            self._fall_back(error)
            return
        job, self._job = self._job, None
        self._running.close()
        self.progress = Progress(self._scene.photo, job.total, job.total, job.computed, inference.engine.device)
        for incident in inference.engine.take_incidents():
            self._listener.failed(incident)

    def _fall_back(self, error: Exception) -> None:
        self.stop()
        self._scene.learned = self._scene.recalled = None
        self.progress = Progress(self._scene.photo, problem=f"Showing the classical demosaic: {error}.")
