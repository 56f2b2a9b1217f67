"""Brings what the render thread draws of one photo to a canvas."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from photosite.preview.messages import Frame, Progress, Request
from photosite.preview.render_thread import RenderThread
from photosite.ui.develop.canvas import Canvas
from photosite.ui.develop.histogram import output_counts
from photosite.ui.develop.picture_area import Picture
from photosite.ui.widgets.display import Display
from photosite.ui.widgets.relay import Relay

if TYPE_CHECKING:
    from photosite.photo.photo import Photo


class CanvasFeed(QObject):
    noticed = Signal(str)
    shown = Signal()
    """A new frame is on the canvas."""
    miniature_shown = Signal(object, object)
    """With the edit, and a small sRGB image of the whole picture. Not while the canvas shows something else."""
    counted = Signal(object)
    """With the histogram's counts."""
    progress_changed = Signal(object)

    def __init__(self, parent: QObject, render_thread: RenderThread) -> None:
        super().__init__(parent)
        self.canvas, self.display = Canvas(), Display()
        self.photo: Photo | None = None
        self.request: Request | None = None
        self.frame: Frame | None = None
        self.progress: Progress | None = None
        self._render_thread, self._relay = render_thread, Relay(self)

    def put_away(self) -> None:
        self.photo = self.request = self.frame = self.progress = None
        self._render_thread.request(self, None)

    def ask_for(self, request: Request) -> None:
        """Unless it has been asked for already."""
        if request != self.request:
            self.request, self.canvas.warp = request, request.view.warp
            self._render_thread.request(self, request)
            self.canvas.update()

    def is_final(self, request: Request) -> bool:
        """Whether it asks for the photo as it would be exported."""
        return True

    # The render thread's listener. These four are called on its thread.

    def frame_ready(self, frame: Frame) -> None:
        self._relay.to(self._take_frame)(frame, Picture.of(frame, self.display))

    def miniature_ready(self, frame: Frame) -> None:
        assert frame.after is not None
        images = self.display.image(frame.after), self.display.srgb_image(frame.after)
        self._relay.to(self._take_miniature)(frame, *images, output_counts(frame.after))

    def progressed(self, progress: Progress) -> None:
        self._relay.to(self._take_progress)(progress)

    def failed(self, message: str) -> None:
        self._relay.to(self.noticed.emit)(message)

    def _take_frame(self, frame: Frame, picture: Picture) -> None:
        if frame.request.photo is self.photo:
            if self.frame is None or self.frame.view.warp != frame.view.warp:
                self.canvas.miniature = None
            self.frame = frame
            self.canvas.show_picture(picture)
            self.shown.emit()

    def _take_miniature(self, frame: Frame, image: QImage, in_srgb: QImage, counts: np.ndarray) -> None:
        if frame.request.photo is self.photo:
            self.canvas.miniature = image
            self.counted.emit(counts)
            if self.is_final(frame.request):
                self.miniature_shown.emit(frame.request.edit, in_srgb)

    def _take_progress(self, progress: Progress) -> None:
        if progress.photo is self.photo and progress != self.progress:
            self.progress = progress
            self.canvas.progress = progress.done / progress.total if progress.running else None
            self.canvas.activity = progress.activity or "Removing noise"
            self.canvas.update()
            self.progress_changed.emit(progress)
            if progress.problem:
                self.noticed.emit(progress.problem)
