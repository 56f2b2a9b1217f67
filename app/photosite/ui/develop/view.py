"""The photo being edited: ties the canvas and the panel to the loader and the darkroom."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Signal
from PySide6.QtGui import QImage

from photosite.edit.edit import DIAGONAL, Edit
from photosite.photo.tone import automatic_light
from photosite.preview.loader import Loader
from photosite.preview.messages import Frame, Progress, Request
from photosite.preview.render_thread import RenderThread
from photosite.rect import Rect
from photosite.store.document import Document
from photosite.ui.develop.canvas import Canvas, Picture
from photosite.ui.develop.display import Display
from photosite.ui.develop.histogram import output_counts
from photosite.ui.develop.panel import ORIGINAL, Panel
from photosite.ui.develop.tools import Cropper, Picker, Tool
from photosite.ui.library.shoot import Shoot
from photosite.ui.widgets.plain import Relay

if TYPE_CHECKING:
    from photosite.photo.photo import Photo


class DevelopView(QObject):
    noticed = Signal(str)
    shown = Signal()
    """A new frame is on the canvas."""
    settled = Signal()
    """The network has nothing more to do for this photo."""

    def __init__(self, shoot: Shoot) -> None:
        super().__init__(shoot)
        self.canvas, self.panel, self.display = Canvas(), Panel(), Display()
        self.photo: Photo | None = None
        self.request: Request | None = None
        self.frame: Frame | None = None
        self.progress: Progress | None = None
        self.before = self.split = self.warn_of_clipping = False
        self.cropper = Cropper(self.canvas.viewport, lambda crop, gesture: self.change("Crop", {"crop": crop}, gesture))
        self.picker = Picker(self.canvas.viewport, self._pick_grey)
        self._shoot, self._relay = shoot, Relay(self)
        self._repair_asked = True
        self._loader = Loader(self._relay.to(self._take_photo), self._relay.to(self._take_failure))
        self._render_thread = RenderThread(self)

        self.canvas.view_changed.connect(self.refresh)
        self.canvas.confirmed.connect(lambda: self.use_tool(None))
        self.panel.changed.connect(self.change)
        self.panel.aspect.activated.connect(self._apply_aspect)
        shoot.changed.connect(self._follow_edit)

    @property
    def edit(self) -> Edit:
        return self._shoot.current.edit if self._shoot.current else Edit()

    def open(self, document: Document | None, placeholder: QImage | None) -> None:
        self.photo = self.request = self.frame = self.progress = None
        self._render_thread.request(None)
        self.canvas.clear(placeholder)
        self.panel.show_photo(None)
        self.panel.show_edit(self.edit)
        if document:
            self._load(document)
        else:
            self._loader.rest()

    def prepare(self, document: Document | None) -> None:
        """Works ahead on another photo, or stops doing so; but never in place of opening this one."""
        if self.photo and (self.photo.repaired is not None) == self._repair_asked:
            if document:
                self._loader.prepare(document.raw, document.edit)
            else:
                self._loader.rest()

    def shut_down(self) -> None:
        self._render_thread.close()
        self._loader.close()

    def change(self, text: str, values: dict[str, Any], gesture: object = None) -> None:
        if self._shoot.current:
            self._shoot.change(text, [self._shoot.current], values, gesture)

    def use_tool(self, tool: Tool | None) -> None:
        self.canvas.tool = tool or self.canvas.panner
        self.panel.crop.setChecked(tool is self.cropper)
        self.panel.pick.setChecked(tool is self.picker)
        self.canvas.setFocus()
        if tool is self.cropper:
            self.canvas.viewport.chosen_zoom = None
        self.refresh()
        self.canvas.update()

    def toggle_tool(self, tool: Tool) -> None:
        self.use_tool(None if self.canvas.tool is tool else tool)

    def auto_light(self) -> None:
        if self.photo:
            self.change(
                "Auto", automatic_light(self.photo.overview, self.photo.description.colour.baseline_exposure_ev)
            )

    def redraw(self) -> None:
        self.request = None
        self.refresh()

    def refresh(self) -> None:
        """Asks for a frame, if what should be on the canvas has changed."""
        if self.photo is None:
            return
        edit = self.edit
        self.cropper.frame = QRectF(QPointF(*edit.crop[0]), QPointF(*edit.crop[1]))
        if self.canvas.tool is self.cropper:
            edit = edit.changed(crop=DIAGONAL)
            self.canvas.update()
        geometry = self.photo.geometry(edit)
        self.canvas.viewport.picture = QSizeF(geometry.width, geometry.height)
        view = self.canvas.viewport.view(geometry)
        before, after = self.before or self.split, self.split or not self.before
        request = Request(self.photo, edit, view, before, after, self.warn_of_clipping, self.display.space)
        if request != self.request:
            self.request = request
            self._render_thread.request(request)

    def _load(self, document: Document) -> None:
        self._repair_asked = document.edit.repair
        self._loader.open(document.raw, document.edit)

    def _follow_edit(self, documents: list[Document]) -> None:
        current = self._shoot.current
        if current and current in documents:
            self.panel.show_edit(current.edit)
            if current.edit.repair != self._repair_asked:
                self._load(current)
            self.refresh()

    def _apply_aspect(self) -> None:
        self.use_tool(self.cropper)
        aspect, picture = self.panel.aspect.currentData(), self.canvas.viewport.picture
        self.cropper.set_aspect(picture.width() / picture.height() if aspect == ORIGINAL else aspect)

    def _pick_grey(self, shares: QRectF) -> None:
        if self.photo:
            geometry = self.photo.geometry(self.edit)
            left, top = int(shares.left() * geometry.width), int(shares.top() * geometry.height)
            area = Rect(left, top, int(shares.width() * geometry.width), int(shares.height() * geometry.height))
            if balance := self.photo.grey_balance(geometry.sensor_bounds(1, area)):
                self.change("White Balance", balance)
                self.use_tool(None)
            else:
                self.noticed.emit("That area is too dark or too bright to judge by. Pick another.")

    def _take_photo(self, photo: "Photo") -> None:
        if self._shoot.current and photo.path == self._shoot.current.raw:
            self.photo = photo
            self.refresh()
            self.panel.show_photo(photo)
            self.panel.show_edit(self.edit)
            if photo.notices:
                self.noticed.emit(" ".join(photo.notices))

    def _take_failure(self, path: Path, message: str) -> None:
        if self._shoot.current and path == self._shoot.current.raw:
            self.canvas.clear(message=f"Cannot open {path.name}\n\n{message}")

    # The darkroom's listener. These four are called on its thread.

    def frame_ready(self, frame: Frame) -> None:
        before, after = (
            None if pixels is None else self.display.image(pixels) for pixels in (frame.before, frame.after)
        )
        self._relay.to(self._take_frame)(frame, Picture(frame.view, before, after))

    def miniature_ready(self, frame: Frame) -> None:
        assert frame.after is not None
        self._relay.to(self._take_miniature)(frame, self.display.image(frame.after), output_counts(frame.after))

    def progressed(self, progress: Progress) -> None:
        self._relay.to(self._take_progress)(progress)

    def failed(self, message: str) -> None:
        self._relay.to(self.noticed.emit)(message)

    def _take_frame(self, frame: Frame, picture: Picture) -> None:
        if frame.request.photo is self.photo:
            if self.frame is None or self.frame.view.geometry != frame.view.geometry:
                self.canvas.miniature = None
            self.frame, self.canvas.picture = frame, picture
            self.canvas.update()
            self.shown.emit()

    def _take_miniature(self, frame: Frame, image: QImage, counts: Any) -> None:
        if frame.request.photo is self.photo:
            self.canvas.miniature, self.panel.histogram.output = image, counts
            self.panel.histogram.update()

    def _take_progress(self, progress: Progress) -> None:
        if progress.photo is self.photo and progress != self.progress:
            self.progress = progress
            self.canvas.progress = progress.done / progress.total if progress.running else None
            self.canvas.update()
            self.panel.show_progress(progress)
            if progress.running:
                self.prepare(None)
            if progress.problem:
                self.noticed.emit(progress.problem)
            if not progress.running and (progress.total or not self.edit.learned or self.photo.why_not_learned):
                self.settled.emit()
