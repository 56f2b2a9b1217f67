"""One photo and its edit become the bytes of one file."""

import contextlib
import queue
import threading
from collections.abc import Callable, Generator, Iterator

import numpy as np

from photosite.colorimetry import OUTPUT_SPACES
from photosite.develop.demosaic import inference_for
from photosite.develop.edit import Edit
from photosite.develop.geometry import Geometry, View
from photosite.develop.gpu import Gpu
from photosite.develop.photo import Photo
from photosite.develop.render import Output, Renderer
from photosite.develop.scene import Scene
from photosite.export import writers
from photosite.export.settings import ExportSettings
from photosite.learned.job import Job
from photosite.raw.exif import with_exif
from photosite.rect import Rect
from photosite.store.cache import Cache
from photosite.store.preferences import Preferences
from photosite.store.sidecar import Sidecar

PART_SIDE = 1024
DNG_PREVIEW_SIDE = 1024


class CancelledError(Exception):
    pass


class Exporter:
    def __init__(self, gpu: Gpu, settings: ExportSettings, cancelled: threading.Event, niceness: int = 0) -> None:
        self._gpu, self._settings, self._cancelled, self._niceness = gpu, settings, cancelled, niceness
        self._cache = Cache.configured() if settings.cache else None
        self._device = Preferences.load().device
        self.incidents: list[str] = []

    def develop(self, photo: Photo, sidecar: Sidecar, on_progress: Callable[[float], None]) -> Callable[[], bytes]:
        """Renders the photo, and returns its encoding as a job that can run beside the next one."""
        settings, metadata = self._settings, photo.metadata
        finished = settings.format in ("jpeg", "tiff")
        renderer = Renderer(Scene(self._gpu, photo, untouched=not finished))
        encode = (self._picture if finished else self._camera_rgb)(renderer, sidecar.edit, on_progress)
        srgb = finished and settings.space == "srgb"
        return lambda: with_exif(encode(), metadata, srgb=srgb, location=settings.location, rating=sidecar.rating)

    def _picture(self, renderer: Renderer, edit: Edit, on_progress: Callable[[float], None]) -> Callable[[], bytes]:
        settings = self._settings
        view = View.whole(renderer.scene.photo.geometry(edit), settings.long_edge)
        channels, bits = (4, 8) if settings.format == "jpeg" else (3, settings.bits)
        pixels = np.empty((view.region.height, view.region.width, channels), f"uint{bits}")
        for part in self._ready_parts(renderer, edit, view, on_progress):
            renderer.render(edit, part, Output(OUTPUT_SPACES[settings.space]), pixels[part.region.slices])
        if settings.format == "jpeg":
            return lambda: writers.jpeg(pixels, settings.space, settings.quality)
        return lambda: writers.tiff(pixels, settings.space)

    def _camera_rgb(self, renderer: Renderer, edit: Edit, on_progress: Callable[[float], None]) -> Callable[[], bytes]:
        photo, as_dng, edit = renderer.scene.photo, self._settings.format == "dng", edit.changed(angle=0)
        view = View.whole(Geometry.of(photo.mosaic.frame, 1, Edit()))
        pixels = np.empty((view.region.height, view.region.width, 3), np.uint16 if as_dng else np.float32)
        for part in self._ready_parts(renderer, edit, view, on_progress):
            rgb = np.empty((part.region.height, part.region.width, 3), np.float32)
            renderer.render(edit, part, Output(None), rgb)
            pixels[part.region.slices] = writers.dng_counts(photo, rgb, part.region) if as_dng else rgb
        if not as_dng:
            return lambda: writers.tiff(pixels, None)
        # A DNG's preview lies as the sensor does, and its reader turns it.
        small = View.whole(Geometry.of(photo.description.crop, 1, Edit()), DNG_PREVIEW_SIDE)
        preview = np.empty((small.region.height, small.region.width, 3), np.uint8)
        renderer.render(Edit(learned=edit.learned), small, Output(), preview)
        return lambda: writers.linear_dng(photo, pixels, preview)

    def _ready_parts(
        self, renderer: Renderer, edit: Edit, view: View, on_progress: Callable[[float], None]
    ) -> Iterator[View]:
        """The view's parts, each as soon as the network has covered it, so that rendering fills the network's gaps."""
        parts = [View(view.geometry, view.scale, region) for region in view.region.tiles(PART_SIDE, PART_SIDE)]
        waiting = {part: renderer.sensor_area(edit, part) for part in parts}
        with contextlib.closing(self._arrivals(renderer.scene, edit, renderer.sensor_area(edit, view))) as arrivals:
            for _ in arrivals:
                learned = renderer.scene.learned
                for part in [part for part, area in waiting.items() if not learned or learned.covers(area)]:
                    self._check_cancelled()
                    del waiting[part]
                    yield part
                    on_progress(1 - len(waiting) / len(parts))
        assert not waiting

    def _arrivals(self, scene: Scene, edit: Edit, needed: Rect) -> Generator[None, None, None]:
        """Runs the network, and pauses after each tile that it adds to the scene; or just once, if it is off."""
        inference = inference_for(scene.photo, edit, self._device)
        if inference is None:
            yield
            return
        layer = scene.start_learned()
        news: queue.SimpleQueue[tuple[Rect, np.ndarray] | Exception | None] = queue.SimpleQueue()
        with self._cache.using(inference.identity, batch=True) if self._cache else contextlib.nullcontext() as store:
            top_edge = Rect(needed.left, needed.top, needed.width, 1)
            job = Job(
                inference,
                store,
                lambda *tile: news.put(tile),
                news.put,
                view=top_edge,
                needed=needed,
                niceness=self._niceness,
            )
            try:
                while arrival := news.get():
                    if isinstance(arrival, Exception):
                        raise arrival
                    self._check_cancelled()
                    layer.put(*arrival)
                    yield
            finally:
                job.cancel()
                job.join()
                while inference.engine.incidents:
                    self.incidents.append(inference.engine.incidents.pop(0))

    def _check_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError
