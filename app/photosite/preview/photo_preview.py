"""One view of one photo: decides what to draw next, and when the network should run."""

import math
import time
from collections.abc import Callable

import numpy as np

from photosite.edit.adjustments import CROP, LENS
from photosite.edit.edit import Edit
from photosite.photo.photo import Photo
from photosite.photo.warp import View
from photosite.preview.frames_used import colour_by_frames_used
from photosite.preview.learned_preview import LearnedPreview
from photosite.preview.messages import Frame, Listener, Request
from photosite.rect import Rect
from photosite.render.gpu import Gpu
from photosite.render.renderer import Renderer, sensor_area
from photosite.render.sources import Sources
from photosite.render.stages.stage import Output
from photosite.store.merged_frames import file_versions

MINIATURE_SIDE = 480
MINIATURE_REDRAW_S = 0.3
# Each redraw takes time from the network, so arriving tiles are shown in groups.
TILE_REDRAW_S = 0.25
# Lets a drag of Noise level come to rest before the network starts over.
RESTART_DELAY_S = 0.2
CACHE_PATIENCE_S = 0.3
MOST_AWAITED = 27e6  # pixels
SLOW_FRAME_S = 1 / 30
VERY_SLOW_FRAME_S = 0.12  # Then even the first step of a drag is a draft.
SLOW_DRAFT_S = 1 / 36
FINEST_DRAFT, COARSEST_DRAFT = 2, 6  # as divisors of the scale
REST_S = 0.15
FRAMES_CHECK_S = 2


class PhotoPreview:
    """Used on the render thread only."""

    def __init__(self, gpu: Gpu, photo: Photo, listener: Listener, wake: Callable[[], None]) -> None:
        self.photo, self._listener = photo, listener
        self._network = LearnedPreview(Sources(gpu, photo), listener, wake)
        self._renderers: dict[str, Renderer] = {}
        self._network_settings: object = None
        self._frames: object = ()
        self._frame_files: list[object] = []
        self._due: dict[str, float] = {}
        """When to draw the `frame` and the `miniature`, to start the `network`, and to look at a merge's `files`."""
        self._drawn: Request | None = None
        self._drawn_at, self._frame_s, self._drawn_learned = 0.0, 0.0, False
        self._drawn_progress = self._network.progress
        self._draft_divisor, self._drafts = FINEST_DRAFT, 0
        self._miniature_of: object = None
        self._cache_awaited_until: float | None = None

    def close(self) -> None:
        self._network.stop()

    def advance(self, request: Request) -> float | None:
        """Does what is due, and returns how soon more will be."""
        if request.cached_only:
            self._draw_from_cache(request)
            return None
        self._plan_network(request.edit)
        self._network.take_tiles()
        in_view = _sensor_area(request)
        if self._drawn is None and (patience_s := self._first_frame_delay(request, in_view)):
            return patience_s
        if self._network.progress != self._drawn_progress:
            self._schedule("frame", TILE_REDRAW_S if self._network.progress.running else 0)
        if self._is_due("frame") or request is not self._drawn or self._drawn_learned != self._is_learned(request):
            self._draw(request)
        self._network.look_at(in_view)
        self._start_network_if_due(request, in_view)
        running = self._network.progress.running
        if self._miniature_of != self._miniature_key(request):
            # Zoomed in, the miniature needs a pass over the whole frame, which should not hold up the tiles in view.
            awaited = running and not self._drawn_learned and request.view.level == 0
            self._schedule("miniature", MINIATURE_REDRAW_S * (3 if awaited else 1))
        if self._is_due("miniature"):
            self._draw_miniature(request)
        self._network.keep_half_size()
        return max(0, min(self._due.values()) - time.monotonic()) if self._due else None

    def _draw_from_cache(self, request: Request) -> None:
        if request is not self._drawn:
            self._network.load_cached(request, _sensor_area(request))
            self._network_settings = self._drawn = self._cache_awaited_until = None
            self._draw(request)

    def _first_frame_delay(self, request: Request, in_view: Rect) -> float:
        """The cache is about as quick as the classical demosaic, so the first frame waits for it and shows no noise."""
        if self._cache_awaited_until is None:
            recalled = request.view.level > 0 and self._network.recall_half_size(request)
            awaited = not recalled and in_view.area < MOST_AWAITED and self._network.is_cached(request, in_view)
            self._cache_awaited_until = time.monotonic() + (CACHE_PATIENCE_S if awaited else 0)
            if awaited or request.view.level == 0:
                self._start_network_if_due(request, in_view)
        arriving = self._network.progress.running and not self._is_learned(request)
        return max(0, self._cache_awaited_until - time.monotonic()) if arriving else 0

    def _start_network_if_due(self, request: Request, in_view: Rect) -> None:
        if self._is_due("network"):
            self._network.start(request, in_view)
            self._listener.progressed(self._network.progress)
            self._schedule("frame", TILE_REDRAW_S if self._network.progress.running else 0)

    def _schedule(self, name: str, delay_s: float) -> None:
        self._due[name] = min(self._due.get(name, math.inf), time.monotonic() + delay_s)

    def _is_due(self, name: str) -> bool:
        due = self._due.get(name, math.inf) <= time.monotonic()
        if due:
            del self._due[name]
        return due

    def _plan_network(self, edit: Edit) -> None:
        if self._is_due("files") or edit.frames != self._frames:
            self._frames, self._frame_files = edit.frames, file_versions(self.photo.path, edit.frames)
        if edit.frames:  # Reading the frames yields no tiles to wake the thread, and nothing tells it when one goes.
            self._schedule("files", TILE_REDRAW_S if self._network.progress.running else FRAMES_CHECK_S)
        settings = (edit.learned, edit.model, edit.noise_level, edit.frames, edit.align_on_sky, self._frame_files)
        if settings != self._network_settings:
            if self._network.progress.running:
                self._network.stop()
            dragged = bool(self._drawn and self._drawn.edit.noise_level != edit.noise_level)
            self._network_settings = settings
            self._due["network"] = time.monotonic() + (RESTART_DELAY_S if dragged else 0)

    def _draw(self, request: Request) -> None:
        """While a slider moves, a slow device draws drafts; the full frame follows when it rests."""
        start, last, edit = time.monotonic(), self._drawn, request.edit
        # A slider of the geometry changes the view too, but unlike a pan it leaves nothing to show meanwhile.
        same_view = last is not None and (last.view == request.view or last.edit != edit)
        hurried = start < self._drawn_at + REST_S or self._frame_s > VERY_SLOW_FRAME_S
        moving = same_view and last is not request and hurried
        drafting = moving and self._frame_s > SLOW_FRAME_S
        view = _reduced(request.view, self._draft_divisor) if drafting else request.view
        output = Output(request.space, request.warn_of_clipping, request.overlay, request.reveal_dust)
        self._drawn, self._drawn_progress = request, self._network.progress
        self._due.pop("frame", None)

        untouched = Edit(learned=False, **edit.of_groups({CROP, LENS})).changed(vignetting=0)
        before = self._pixels("before", untouched, view, output) if request.before else None
        after = self._pixels("draft" if drafting else "after", edit, view, output) if request.after else None
        if request.show_frames_used and after is not None and (used := self._network.frames_used) is not None:
            colour_by_frames_used(after, view, used, len(edit.frames) + 1)
        self._drawn_at, self._drawn_learned = time.monotonic(), self._is_learned(request)
        self._adapt_drafts(self._drawn_at - start if drafting else None)
        if drafting:
            self._schedule("frame", REST_S)
            self._network.rest_until(self._drawn_at + REST_S)
            if self._miniature_of is None:  # The first one takes a pass over the whole frame.
                self._due["miniature"] = self._drawn_at + MINIATURE_REDRAW_S
        elif same_view:
            self._frame_s = self._drawn_at - start
        look = self._network.sources.fitted_look
        self._listener.frame_ready(Frame(request, view, before, after, self._drawn_learned, look))
        self._listener.progressed(self._drawn_progress)

    def _adapt_drafts(self, draft_s: float | None) -> None:
        """Their size follows their speed. The first at a size runs every pass, so only the second tells."""
        self._drafts = 0 if draft_s is None else self._drafts + 1
        if draft_s is not None and self._drafts > 1:
            divisor = self._draft_divisor
            fitting = divisor * math.sqrt(draft_s / SLOW_DRAFT_S)
            wanted = min(max(math.ceil(fitting), FINEST_DRAFT), COARSEST_DRAFT)
            if wanted > divisor or (wanted < divisor and fitting < 0.8 * (divisor - 1)):
                self._draft_divisor, self._drafts = wanted, 0

    def _is_learned(self, request: Request) -> bool:
        pyramid = self._network.sources.learned_at(request.view.level) if request.edit.learned else None
        return bool(pyramid and pyramid.covers(_sensor_area(request)))

    def _miniature_key(self, request: Request) -> object:
        """The warp can change without the edit, when the crop tool is put down."""
        return request.edit, request.view.warp, request.space, self._network.progress.running

    def _draw_miniature(self, request: Request) -> None:
        self._miniature_of = self._miniature_key(request)
        view = View.whole(request.view.warp, MINIATURE_SIDE)
        pixels = self._pixels("miniature", request.edit, view, Output(request.space))
        self._listener.miniature_ready(Frame(request, view, None, pixels))

    def _pixels(self, purpose: str, edit: Edit, view: View, output: Output) -> np.ndarray:
        """Each purpose has a renderer of its own, which keeps the passes that need not run again."""
        if purpose not in self._renderers or self._renderers[purpose].sources is not self._network.sources:
            self._renderers[purpose] = Renderer(self._network.sources)
        pixels = np.empty((view.region.height, view.region.width, 4), np.uint8)
        self._renderers[purpose].render(edit, view, output, pixels)
        return pixels


def _reduced(view: View, divisor: int) -> View:
    region = view.region
    corners = np.divide([region[:2], (region.right, region.bottom)], divisor)
    return View(view.warp, view.scale / divisor, Rect.enclosing(*corners))


def _sensor_area(request: Request) -> Rect:
    return sensor_area(request.edit, request.view, Output(request.space))
