"""One photo and its edit become the bytes of one file."""

import logging
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from photosite.colorimetry import OUTPUT_SPACES
from photosite.edit.edit import Edit
from photosite.export import writers
from photosite.export.parts import OnProgress, PartRenderer
from photosite.export.settings import ExportSettings
from photosite.photo.photo import Photo
from photosite.photo.warp import View, Warp
from photosite.raw.exif import with_exif
from photosite.raw.metadata import ExportRecord
from photosite.render.devices import open_gpu
from photosite.render.gpu import DeviceError
from photosite.render.stages.stage import Output

DNG_PREVIEW_SIDE = 1024


class Exporter:
    def __init__(self, renderer: PartRenderer, settings: ExportSettings) -> None:
        self._renderer, self._settings = renderer, settings

    def develop(
        self, photo: Photo, edit: Edit, rating: int, record: ExportRecord, on_progress: OnProgress
    ) -> Callable[[], bytes]:
        """Renders the photo, and returns its encoding as a job that can run beside the next one."""
        settings, metadata = self._settings, photo.metadata
        try:
            encode = self._rendered(photo, edit, on_progress)
        except DeviceError:
            logging.getLogger(__name__).exception("The graphics device failed, and is opened again")
            self._renderer.gpu = open_gpu()
            encode = self._rendered(photo, edit, on_progress)
        srgb = settings.format in ("jpeg", "tiff") and settings.space == "srgb"
        return lambda: with_exif(encode(), metadata, record, srgb=srgb, location=settings.location, rating=rating)

    def picture(self, photo: Photo, edit: Edit, on_progress: OnProgress) -> np.ndarray:
        return self._renderer.pixels(photo, edit, *self._view(photo, edit), f"uint{self._settings.bits}", on_progress)

    def camera_rgb(self, photo: Photo, edit: Edit, on_progress: OnProgress) -> np.ndarray:
        return self._renderer.pixels(photo, edit, *_sensor_view(photo), "float32", on_progress)

    def _rendered(self, photo: Photo, edit: Edit, on_progress: OnProgress) -> Callable[[], bytes]:
        match self._settings.format:
            case "jpeg":
                return self._jpeg(photo, edit, on_progress)
            case "tiff":
                return partial(writers.tiff, self.picture(photo, edit, on_progress), self._settings.space)
            case "camera-tiff":
                return partial(writers.tiff, self.camera_rgb(photo, edit, on_progress), None)
        return self._linear_dng(photo, edit, on_progress)

    def _view(self, photo: Photo, edit: Edit) -> tuple[View, Output]:
        return View.whole(photo.warp(edit), self._settings.long_edge), Output(OUTPUT_SPACES[self._settings.space])

    def _jpeg(self, photo: Photo, edit: Edit, on_progress: OnProgress) -> Callable[[], bytes]:
        """Each row of parts is encoded when it is whole, so that the picture need not be in memory at once."""
        view, output = self._view(photo, edit)
        file, width = writers.Jpeg(self._settings.space, self._settings.quality), view.region.width
        bands: dict[int, np.ndarray] = {}
        filled: Counter[int] = Counter()
        for rect, render_into in self._renderer.parts(photo, edit, view, output, on_progress):
            if (top := rect.top) not in bands:
                bands[top] = np.empty((rect.height, width, 4), np.uint8)
            render_into(bands[top][:, rect.left : rect.right])
            filled[top] += rect.width
            if filled[top] == width:
                file.add(top, bands.pop(top))
        return file.finish

    def _linear_dng(self, photo: Photo, edit: Edit, on_progress: OnProgress) -> partial[bytes]:
        counts = np.empty((*photo.mosaic.samples.shape[:2], 3), np.uint16)
        for rect, render_into in self._renderer.parts(photo, edit, *_sensor_view(photo), on_progress):
            render_into(rgb := np.empty((rect.height, rect.width, 3), np.float32))
            counts[rect.slices] = writers.dng_counts(photo, rgb, rect)
        return partial(writers.linear_dng, photo, counts, self._dng_preview(photo, counts))

    def _dng_preview(self, photo: Photo, counts: np.ndarray) -> np.ndarray:
        """It lies as the sensor does, and its reader turns it."""
        crop = photo.description.chosen or photo.description.crop
        step = max(1, max(crop[2:]) // (2 * DNG_PREVIEW_SIDE))
        small = photo.with_pixels(counts[crop.slices][::step, ::step] / np.float32(writers.DNG_WHITE))
        view = View.whole(small.warp(Edit()), DNG_PREVIEW_SIDE)
        return self._renderer.pixels(small, Edit(), view, Output(), "uint8", lambda _: None)


def _sensor_view(photo: Photo) -> tuple[View, Output]:
    return View.whole(Warp.identity(photo.mosaic.frame)), Output(None)
