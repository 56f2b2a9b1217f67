"""One photo and its edit become the bytes of one file."""

import contextlib
import queue
import threading
from collections.abc import Callable, Iterator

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
from photosite.store.cache import Cache
from photosite.store.sidecar import Sidecar

TILE_WIDTH, TILE_HEIGHT = 2048, 512
DNG_PREVIEW_SIDE = 1024


class CancelledError(Exception):
    pass


class Exporter:
    def __init__(self, gpu: Gpu, settings: ExportSettings, cancelled: threading.Event, niceness: int = 0) -> None:
        self._gpu, self._settings, self._cancelled, self._niceness = gpu, settings, cancelled, niceness
        self._cache = Cache.configured() if settings.cache else None

    def develop(self, photo: Photo, sidecar: Sidecar, on_progress: Callable[[float], None]) -> Callable[[], bytes]:
        """Does the part that uses every core, and returns the rest, which can run beside the next photo."""
        settings, edit = self._settings, sidecar.edit
        in_camera_rgb = settings.format in ("dng", "camera-tiff")
        renderer = Renderer(Scene(self._gpu, photo, untouched=in_camera_rgb))
        if in_camera_rgb:
            edit = edit.changed(angle=0)
            view = View.whole(Geometry.of(photo.mosaic.frame, 1, Edit()))
        else:
            view = View.whole(photo.geometry(edit), settings.long_edge)
        self._infer(renderer, edit, view, on_progress)
        encode = self._render(renderer, edit, view)
        srgb = not in_camera_rgb and settings.space == "srgb"
        metadata = photo.metadata
        return lambda: with_exif(encode(), metadata, srgb=srgb, location=settings.location, rating=sidecar.rating)

    def _infer(self, renderer: Renderer, edit: Edit, view: View, on_progress: Callable[[float], None]) -> None:
        inference = inference_for(renderer.scene.photo, edit)
        if inference is None:
            return
        layer, needed = renderer.scene.start_learned(), renderer.sensor_area(edit, view)
        ended: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()
        with self._cache.using(inference.identity, batch=True) if self._cache else contextlib.nullcontext() as store:
            job = Job(inference, store, layer.put, ended.put, view=needed, needed=needed, niceness=self._niceness)
            try:
                while True:
                    with contextlib.suppress(queue.Empty):
                        if error := ended.get(timeout=0.1):
                            raise error
                        return
                    self._check_cancelled()
                    on_progress(job.done / job.total)
            finally:
                job.cancel()
                job.join()

    def _render(self, renderer: Renderer, edit: Edit, view: View) -> Callable[[], bytes]:
        settings, photo = self._settings, renderer.scene.photo
        output = Output(OUTPUT_SPACES[settings.space])
        match settings.format:
            case "jpeg":
                pixels = self._pixels(renderer, edit, view, output, "uint8", 4)
                return lambda: writers.jpeg(pixels, settings.space, settings.quality)
            case "tiff":
                pixels = self._pixels(renderer, edit, view, output, f"uint{settings.bits}")
                return lambda: writers.tiff(pixels, settings.space)
            case "camera-tiff":
                pixels = self._pixels(renderer, edit, view, Output(None), "float32")
                return lambda: writers.tiff(pixels, None)
        pixels = np.empty((view.region.height, view.region.width, 3), np.uint16)
        for tile in self._tiles(view):
            rgb = np.empty((tile.region.height, tile.region.width, 3), np.float32)
            renderer.render(edit, tile, Output(None), rgb)
            pixels[tile.region.slices] = writers.dng_counts(photo, rgb, tile.region)
        # A DNG's preview lies as the sensor does, and its reader turns it.
        small = View.whole(Geometry.of(photo.description.crop, 1, Edit()), DNG_PREVIEW_SIDE)
        preview = self._pixels(renderer, Edit(learned=edit.learned), small, Output(), "uint8")
        return lambda: writers.linear_dng(photo, pixels, preview)

    def _pixels(
        self, renderer: Renderer, edit: Edit, view: View, output: Output, sample: str, channels: int = 3
    ) -> np.ndarray:
        pixels = np.empty((view.region.height, view.region.width, channels), sample)
        for tile in self._tiles(view):
            renderer.render(edit, tile, output, pixels[tile.region.slices])
        return pixels

    def _tiles(self, view: View) -> Iterator[View]:
        for region in view.region.tiles(TILE_WIDTH, TILE_HEIGHT):
            self._check_cancelled()
            yield View(view.geometry, view.scale, region)

    def _check_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError
