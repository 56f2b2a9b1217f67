"""One photo in the darkroom: its frames, and the network's work on it."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from photosite.develop.demosaic import inference_for
from photosite.develop.edit import CROP, Edit
from photosite.develop.geometry import View
from photosite.develop.gpu import Gpu
from photosite.develop.photo import Photo
from photosite.develop.render import Output, Renderer
from photosite.develop.scene import Scene
from photosite.editor.messages import Frame, Listener, Progress, Request
from photosite.errors import PhotositeError
from photosite.learned.job import Inference, Job
from photosite.rect import Rect
from photosite.store.cache import Cache
from photosite.store.preferences import Preferences

MINIATURE_SIDE = 480
# Each redraw takes time from the network, so arriving tiles are shown in groups.
TILE_REDRAW_S = 0.25
MINIATURE_REDRAW_S = 0.3
# Lets a drag of Noise level come to rest before the network starts over.
RESTART_DELAY_S = 0.2
SLOW_FRAME_S = 1 / 30
REST_S = 0.15
INFERENCE_NICENESS = 10


class Easel:
    """Used on the darkroom's thread only; `post` brings a task over to it."""

    def __init__(self, gpu: Gpu, photo: Photo, listener: Listener, post: Callable[[Callable[[], None]], None]) -> None:
        self.photo = photo
        self._listener, self._post = listener, post
        self._scene = Scene(gpu, photo)
        self._before, self._after, self._draft, self._miniature = (Renderer(self._scene) for _ in range(4))
        self._drawn_at, self._frame_s, self._view_learned = 0.0, 0.0, False
        self._drawn: Request | None = None
        self._miniature_of: object = None
        self._due: dict[str, float] = {}
        self._wanted: object = None
        self._inference: Inference | None = None
        self._job: Job | None = None
        self._running = contextlib.ExitStack()
        self._progress = Progress(photo)

    def close(self) -> None:
        self._stop_network()

    def advance(self, request: Request) -> float | None:
        """Does what is due, and returns how soon more will be."""
        edit, now = request.edit, time.monotonic()
        wanted = (edit.learned, edit.model, edit.noise_level)
        if wanted != self._wanted:
            if self._progress.running:
                self._stop_network()
            dragged = self._drawn and self._drawn.edit.noise_level != edit.noise_level
            self._wanted, self._due["network"] = wanted, now + RESTART_DELAY_S * bool(dragged)
        if self._is_due("frame") or request is not self._drawn or self._view_learned != self._is_learned(request):
            self._draw(request)
        if self._job:
            self._job.view = self._after.sensor_area(edit, request.view)
        if self._is_due("network"):
            self._start_network(request)
        if self._miniature_of != (edit, request.space, self._progress.running):
            awaited = self._progress.running and not self._view_learned and request.view.level == 0
            self._due.setdefault("miniature", now + MINIATURE_REDRAW_S * (3 if awaited else 1))
        if self._is_due("miniature"):
            self._draw_miniature(request)
        return max(0, min(self._due.values()) - time.monotonic()) if self._due else None

    def _is_due(self, name: str) -> bool:
        due = self._due.get(name, np.inf) <= time.monotonic()
        if due:
            del self._due[name]
        return due

    def _draw(self, request: Request) -> None:
        """While a slider moves, a slow device draws drafts; the full frame follows when it rests."""
        start, last, edit = time.monotonic(), self._drawn, request.edit
        moving = last and last.view == request.view and last.edit != edit and start < self._drawn_at + REST_S
        drafting = moving and self._frame_s > SLOW_FRAME_S
        view, output = (
            request.view.draft() if drafting else request.view,
            Output(request.space, request.warn_of_clipping),
        )
        self._drawn = request
        self._due.pop("frame", None)
        untouched = Edit(learned=False, lens_correction=edit.lens_correction, **edit.of_groups({CROP}))
        before = _pixels(self._before, untouched, view, output) if request.before else None
        after = _pixels(self._draft if drafting else self._after, edit, view, output) if request.after else None
        self._drawn_at, self._view_learned = time.monotonic(), self._is_learned(request)
        if drafting:
            self._due["frame"] = self._drawn_at + REST_S
        elif last and last.view == request.view:
            self._frame_s = self._drawn_at - start
        self._listener.frame_ready(Frame(request, view, before, after, self._view_learned))
        self._listener.progressed(self._progress)

    def _is_learned(self, request: Request) -> bool:
        layer = self._scene.learned if request.edit.learned else None
        return bool(layer and layer.covers(self._after.sensor_area(request.edit, request.view)))

    def _draw_miniature(self, request: Request) -> None:
        self._miniature_of = (request.edit, request.space, self._progress.running)
        view = View.whole(request.view.geometry, MINIATURE_SIDE)
        pixels = _pixels(self._miniature, request.edit, view, Output(request.space))
        self._listener.miniature_ready(Frame(request, view, None, pixels))

    def _stop_network(self) -> None:
        self._running.close()
        self._job, self._inference, self._progress = None, None, Progress(self.photo)

    def _start_network(self, request: Request) -> None:
        last = self._inference
        try:
            inference = inference_for(self.photo, request.edit, Preferences.load().device)
            if inference is None or (last and last.identity == inference.identity):
                if self._progress.problem:
                    self._report(Progress(self.photo))
                return
            self._stop_network()
            store = self._running.enter_context(Cache.configured().using(inference.identity, batch=False))
        except (PhotositeError, OSError) as error:
            self._fall_back(error)
            return
        # A change of noise level paints over the old result, rather than flash back to the classical one.
        if not self._scene.learned or not last or last.engine.model is not inference.engine.model:
            self._scene.start_learned()
        self._inference = inference
        self._job = Job(
            inference,
            store,
            lambda rect, pixels: self._post(partial(self._take_tile, inference, rect, pixels)),
            lambda error: self._post(partial(self._end, inference, error)),
            view=self._after.sensor_area(request.edit, request.view),
            niceness=INFERENCE_NICENESS,
        )
        self._running.callback(self._job.join)
        self._running.callback(self._job.cancel)
        self._report(Progress(self.photo, total=self._job.total, device=inference.engine.device))

    def _take_tile(self, inference: Inference, rect: Rect, pixels: np.ndarray) -> None:
        if inference is self._inference and self._job and self._scene.learned:
            self._scene.learned.put(rect, pixels)
            # The last tile is counted by `_end`, once it is in the cache.
            self._progress = replace(self._progress, done=min(self._progress.done + 1, self._job.total - 1))
            self._due.setdefault("frame", time.monotonic() + TILE_REDRAW_S)

    def _end(self, inference: Inference, error: Exception | None) -> None:
        if inference is not self._inference or not self._job:
            return
        if error:
            self._fall_back(error)
            return
        job, self._job = self._job, None
        self._running.close()
        self._progress = Progress(self.photo, job.total, job.total, job.computed, inference.engine.device)
        while inference.engine.incidents:
            self._listener.failed(inference.engine.incidents.pop(0))
        self._due["frame"] = 0

    def _fall_back(self, error: Exception) -> None:
        self._stop_network()
        self._scene.learned = None
        self._progress = Progress(self.photo, problem=f"Showing the classical demosaic: {error}.")
        self._due["frame"] = 0

    def _report(self, progress: Progress) -> None:
        self._progress = progress
        self._listener.progressed(self._progress)


def _pixels(renderer: Renderer, edit: Edit, view: View, output: Output) -> np.ndarray:
    pixels = np.empty((view.region.height, view.region.width, 4), np.uint8)
    renderer.render(edit, view, output, pixels)
    return pixels
