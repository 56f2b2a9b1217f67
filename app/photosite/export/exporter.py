"""One photo and its edit become the bytes of a file, or of several."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Protocol

import numpy as np

from photosite.colorimetry import OUTPUT_SPACES
from photosite.edit.edit import Edit
from photosite.export import writers
from photosite.export.parts import OnProgress, Part, PartRenderer
from photosite.export.settings import PICTURE_FORMATS, ExportSettings
from photosite.export.writers import AddMetadata
from photosite.photo.photo import Photo
from photosite.photo.warp import View, Warp
from photosite.raw.export_tags import with_exif
from photosite.raw.metadata import ExportNotes, ExportRecord, Metadata
from photosite.render.devices import open_gpu
from photosite.render.gpu import DeviceError
from photosite.render.stages.stage import Output

if TYPE_CHECKING:
    from photosite.export.watermark import Watermark

DNG_PREVIEW_SIDE = 1024
Encode = Callable[[AddMetadata], bytes]


class _Collector(Protocol):
    def take(self, part: Part) -> None: ...

    def finish(self) -> Encode:
        """What is left to do needs no graphics device, so it can run beside the next photo."""


class Exporter:
    """For one kind of file."""

    def __init__(self, renderer: PartRenderer, settings: ExportSettings, watermark: Watermark | None = None) -> None:
        self._renderer, self._settings, self._watermark = renderer, settings, watermark
        self.is_picture = settings.format in PICTURE_FORMATS

    def picture(self, photo: Photo, edit: Edit, on_progress: OnProgress) -> np.ndarray:
        return self._renderer.pixels(photo, edit, *self.view(photo, edit), f"uint{self._settings.bits}", on_progress)

    def camera_rgb(self, photo: Photo, edit: Edit, on_progress: OnProgress) -> np.ndarray:
        return self._renderer.pixels(photo, edit, *_sensor_view(photo), "float32", on_progress)

    def view(self, photo: Photo, edit: Edit) -> tuple[View, Output]:
        if not self.is_picture:
            return _sensor_view(photo)
        return View.whole(photo.warp(edit), self._settings.long_edge), Output(OUTPUT_SPACES[self._settings.space])

    def collector(self, photo: Photo, edit: Edit, view: View) -> _Collector:
        settings, size = self._settings, (view.region.height, view.region.width)
        match settings.format:
            case "jpeg" if not (settings.sharpened or self._watermark):
                return _JpegBands(writers.Jpeg(settings.space, settings.quality), view.region.width)
            case "jpeg":
                return _Whole(np.empty((*size, 4), np.uint8), self._jpeg)
            case "tiff":
                return _Whole(np.empty((*size, 3), f"uint{settings.bits}"), self._tiff)
            case "camera-tiff":
                return _Whole(np.empty((*size, 3), np.float32), partial(writers.tiff, space=None))
        return _LinearDng(self._renderer, photo, above_white=bool(edit.frames) or not photo.can_saturate)

    def with_metadata(self, encode: Encode, metadata: Metadata, record: ExportRecord, notes: ExportNotes) -> bytes:
        srgb = self.is_picture and self._settings.space == "srgb"
        location = self._settings.location
        return encode(lambda file: with_exif(file, metadata, record, notes, srgb=srgb, location=location))

    def _jpeg(self, pixels: np.ndarray, add_metadata: AddMetadata) -> bytes:
        file = writers.Jpeg(self._settings.space, self._settings.quality)
        file.add(0, self._finished(pixels))
        return add_metadata(file.finish())

    def _tiff(self, pixels: np.ndarray, add_metadata: AddMetadata) -> bytes:
        return writers.tiff(self._finished(pixels), add_metadata, self._settings.space)

    def _finished(self, pixels: np.ndarray) -> np.ndarray:
        if self._settings.sharpened:
            from photosite.export.sharpening import sharpened

            pixels = sharpened(pixels, self._settings.sharpen_for, self._settings.sharpen_amount)
        if self._watermark:
            self._watermark.draw_on(pixels)
        return pixels


def develop(
    renderer: PartRenderer, exporters: Sequence[Exporter], photo: Photo, edit: Edit, on_progress: OnProgress
) -> list[Encode]:
    """Renders a file for each exporter. The pictures among them share one run of the network."""
    try:
        return _develop(renderer, exporters, photo, edit, on_progress)
    except DeviceError:
        logging.getLogger(__name__).exception("The graphics device failed, and is opened again")
        renderer.gpu = open_gpu()
        return _develop(renderer, exporters, photo, edit, on_progress)


def _develop(
    renderer: PartRenderer, exporters: Sequence[Exporter], photo: Photo, edit: Edit, on_progress: OnProgress
) -> list[Encode]:
    finished: dict[Exporter, Encode] = {}
    for kind in {exporter.is_picture for exporter in exporters}:
        alike = [exporter for exporter in exporters if exporter.is_picture == kind]
        views = [exporter.view(photo, edit) for exporter in alike]
        collectors = [each.collector(photo, edit, view) for each, (view, _) in zip(alike, views, strict=True)]
        for index, part in renderer.parts_of_each(photo, edit, views, on_progress):
            collectors[index].take(part)
        finished |= {exporter: collector.finish() for exporter, collector in zip(alike, collectors, strict=True)}
    return [finished[exporter] for exporter in exporters]


class _Whole:
    def __init__(self, pixels: np.ndarray, encode: Callable[[np.ndarray, AddMetadata], bytes]) -> None:
        self._pixels, self._encode = pixels, encode

    def take(self, part: Part) -> None:
        rect, render_into = part
        render_into(self._pixels[rect.slices])

    def finish(self) -> Encode:
        return partial(self._encode, self._pixels)


class _JpegBands:
    """Each row of parts is encoded when it is whole, so that the picture need not be in memory at once."""

    def __init__(self, file: writers.Jpeg, width: int) -> None:
        self._file, self._width = file, width
        self._bands: dict[int, np.ndarray] = {}
        self._filled: Counter[int] = Counter()

    def take(self, part: Part) -> None:
        rect, render_into = part
        if (top := rect.top) not in self._bands:
            self._bands[top] = np.empty((rect.height, self._width, 4), np.uint8)
        render_into(self._bands[top][:, rect.left : rect.right])
        self._filled[top] += rect.width
        if self._filled[top] == self._width:
            self._file.add(top, self._bands.pop(top))

    def finish(self) -> Encode:
        return lambda add_metadata: add_metadata(self._file.finish())


class _LinearDng:
    def __init__(self, renderer: PartRenderer, photo: Photo, *, above_white: bool) -> None:
        self._renderer, self._photo, self._above_white = renderer, photo, above_white
        self._counts: np.ndarray = np.empty(
            (*photo.mosaic.samples.shape[:2], 3), np.float16 if above_white else np.uint16
        )

    def take(self, part: Part) -> None:
        rect, render_into = part
        render_into(rgb := np.empty((rect.height, rect.width, 3), np.float32))
        rgb = writers.flat_fielded(self._photo, rgb, rect)
        self._counts[rect.slices] = rgb if self._above_white else writers.dng_counts(rgb)

    def finish(self) -> Encode:
        if self._above_white:
            from photosite.export.merged_dng import fitted

            self._photo, self._counts = fitted(self._photo, self._counts)
        preview = self._preview()
        return lambda add_metadata: add_metadata(writers.linear_dng(self._photo, self._counts, preview))

    def _preview(self) -> np.ndarray:
        """It lies as the sensor does, and its reader turns it."""
        photo = self._photo
        crop = photo.description.chosen or photo.description.crop
        step = max(1, max(crop[2:]) // (2 * DNG_PREVIEW_SIDE))
        small = photo.with_pixels(
            self._counts[crop.slices][::step, ::step] / np.float32(writers.dng_white(self._counts))
        )
        view = View.whole(small.warp(Edit()), DNG_PREVIEW_SIDE)
        return self._renderer.pixels(small, Edit(), view, Output(), "uint8", lambda _: None)


def _sensor_view(photo: Photo) -> tuple[View, Output]:
    return View.whole(Warp.identity(photo.mosaic.frame)), Output(None)
