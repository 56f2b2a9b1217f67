"""One photo and its edit become the bytes of one file."""

import contextlib
import queue
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from functools import partial

import numpy as np

from photosite.colorimetry import OUTPUT_SPACES
from photosite.edit.edit import Edit
from photosite.export import writers
from photosite.export.settings import ExportSettings
from photosite.learned.job import Job
from photosite.photo.network_input import inference_for
from photosite.photo.photo import Photo
from photosite.photo.warp import View, Warp
from photosite.raw.exif import with_exif
from photosite.rect import Rect
from photosite.render.gpu import Gpu
from photosite.render.renderer import Output, Renderer
from photosite.render.sources import Sources
from photosite.store.cache import Cache
from photosite.store.preferences import Preferences
from photosite.store.sidecar import Sidecar

OnProgress = Callable[[float], object]

PART_SIDE = 4 * writers.JPEG_STRIP_ROWS
DNG_PREVIEW_SIDE = 1024


class CancelledError(Exception):
    pass


class Exporter:
    def __init__(self, gpu: Gpu, settings: ExportSettings, cancelled: threading.Event, niceness: int = 0) -> None:
        self._gpu, self._settings, self._cancelled, self._niceness = gpu, settings, cancelled, niceness
        self._cache = Cache.configured() if settings.cache else None
        self._device = Preferences.load().device
        self.incidents: list[str] = []

    def develop(self, photo: Photo, sidecar: Sidecar, on_progress: OnProgress) -> Callable[[], bytes]:
        """Renders the photo, and returns its encoding as a job that can run beside the next one."""
        settings, edit, metadata = self._settings, sidecar.edit, photo.metadata
        match settings.format:
            case "jpeg":
                encode = self._jpeg(photo, edit, on_progress)
            case "tiff":
                encode = partial(
                    writers.tiff, self.picture(photo, edit, on_progress, bits=settings.bits), settings.space
                )
            case "camera-tiff":
                encode = partial(writers.tiff, self.camera_rgb(photo, edit, on_progress), None)
            case _:
                encode = self._linear_dng(photo, edit, on_progress)
        srgb = settings.format in ("jpeg", "tiff") and settings.space == "srgb"
        return lambda: with_exif(encode(), metadata, srgb=srgb, location=settings.location, rating=sidecar.rating)

    def picture(self, photo: Photo, edit: Edit, on_progress: OnProgress, *, bits: int) -> np.ndarray:
        whole, parts = self._picture_parts(photo, edit, on_progress)
        pixels = np.empty((whole.height, whole.width, 3), f"uint{bits}")
        for rect, render_into in parts:
            render_into(pixels[rect.slices])
        return pixels

    def camera_rgb(self, photo: Photo, edit: Edit, on_progress: OnProgress) -> np.ndarray:
        pixels = np.empty((*photo.mosaic.samples.shape[:2], 3), np.float32)
        for rect, rgb in self._sensor_parts(Renderer(Sources(self._gpu, photo, untouched=True)), edit, on_progress):
            pixels[rect.slices] = rgb
        return pixels

    def _jpeg(self, photo: Photo, edit: Edit, on_progress: OnProgress) -> Callable[[], bytes]:
        """Each row of parts is encoded when it is whole, so that the picture need not be in memory at once."""
        whole, parts = self._picture_parts(photo, edit, on_progress)
        file, width = writers.Jpeg(self._settings.space, self._settings.quality), whole.width
        bands: dict[int, np.ndarray] = {}
        filled: Counter[int] = Counter()
        for rect, render_into in parts:
            if (top := rect.top) not in bands:
                bands[top] = np.empty((rect.height, width, 4), np.uint8)
            render_into(bands[top][:, rect.left : rect.right])
            filled[top] += rect.width
            if filled[top] == width:
                file.add(top, bands.pop(top))
        return file.finish

    def _linear_dng(self, photo: Photo, edit: Edit, on_progress: OnProgress) -> partial[bytes]:
        renderer = Renderer(Sources(self._gpu, photo, untouched=True))
        counts = np.empty((*photo.mosaic.samples.shape[:2], 3), np.uint16)
        for rect, rgb in self._sensor_parts(renderer, edit, on_progress):
            counts[rect.slices] = writers.dng_counts(photo, rgb, rect)
        # A DNG's preview lies as the sensor does, and its reader turns it.
        small = View.whole(Warp.of(photo.description.crop, 1, Edit()), DNG_PREVIEW_SIDE)
        preview = np.empty((small.region.height, small.region.width, 3), np.uint8)
        renderer.render(Edit(learned=edit.learned), small, Output(), preview)
        return partial(writers.linear_dng, photo, counts, preview)

    def _picture_parts(
        self, photo: Photo, edit: Edit, on_progress: OnProgress
    ) -> tuple[Rect, Iterator[tuple[Rect, Callable[[np.ndarray], None]]]]:
        """The picture's size, and its parts, each with the call that fills an array with it."""
        renderer, view = Renderer(Sources(self._gpu, photo)), View.whole(photo.geometry(edit), self._settings.long_edge)
        output, parts = (
            Output(OUTPUT_SPACES[self._settings.space]),
            self._ready_parts(renderer, edit, view, on_progress),
        )
        return view.region, ((part.region, partial(renderer.render, edit, part, output)) for part in parts)

    def _sensor_parts(
        self, renderer: Renderer, edit: Edit, on_progress: OnProgress
    ) -> Iterator[tuple[Rect, np.ndarray]]:
        edit, view = edit.changed(angle=0), View.whole(Warp.of(renderer.scene.photo.mosaic.frame, 1, Edit()))
        for part in self._ready_parts(renderer, edit, view, on_progress):
            rgb = np.empty((part.region.height, part.region.width, 3), np.float32)
            renderer.render(edit, part, Output(None), rgb)
            yield part.region, rgb

    def _ready_parts(self, renderer: Renderer, edit: Edit, view: View, on_progress: OnProgress) -> Iterator[View]:
        """The view's parts, each as soon as the network has covered it, so that rendering fills the network's gaps."""
        parts = [View(view.geometry, view.scale, region) for region in view.region.tiles(PART_SIDE, PART_SIDE)]
        waiting = {part: renderer.sensor_area(edit, part) for part in parts}
        with contextlib.closing(self._arrivals(renderer.scene, edit, renderer.sensor_area(edit, view))) as arrivals:
            for tile in arrivals:
                learned = renderer.scene.learned
                for part, area in list(waiting.items()):
                    if learned and area and not (area & tile and learned.covers(area)):
                        continue
                    self._check_cancelled()
                    del waiting[part]
                    yield part
                    if self._settings.format != "dng":  # whose preview needs the whole frame again
                        renderer.scene.keep_only(waiting.values())
                    on_progress(1 - len(waiting) / len(parts))
        assert not waiting

    def _arrivals(self, scene: Sources, edit: Edit, needed: Rect) -> Generator[Rect, None, None]:
        """Runs the network, and yields each tile that it adds to the scene; or all at once, if it is off."""
        inference = inference_for(scene.photo, edit, self._device)
        if inference is None:
            yield needed
            return
        layer = scene.start_learned()
        news: queue.SimpleQueue[tuple[Rect, np.ndarray] | Exception | None] = queue.SimpleQueue()
        with self._cache.using(inference.identity, batch=True) if self._cache else contextlib.nullcontext() as store:
            job = Job(inference, store, lambda *tile: news.put(tile), news.put, needed=needed, niceness=self._niceness)
            try:
                while arrival := news.get():
                    if isinstance(arrival, Exception):
                        raise arrival
                    self._check_cancelled()
                    layer.put(*arrival)
                    yield arrival[0]
            finally:
                job.cancel()
                job.join()
                self.incidents += inference.engine.take_incidents()

    def _check_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError
