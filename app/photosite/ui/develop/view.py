"""The photo being edited: ties the canvas and the panel to the loader and the render thread."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractSpinBox, QWidget

from photosite.edit.adjustments import BALANCE, CAMERA, DIAGONAL, LIGHT
from photosite.edit.edit import Edit
from photosite.edit.turning import mirrored, turned
from photosite.errors import PhotositeError, explain
from photosite.photo.tone import automatic_light
from photosite.preview.loader import Loader
from photosite.preview.messages import Frame, NetworkSettings, Progress, Request
from photosite.preview.render_thread import RenderThread
from photosite.rect import Rect
from photosite.store.cache import Cache
from photosite.store.document import Document
from photosite.store.journal import PhotoKey
from photosite.store.lens_choices import choose_lens
from photosite.store.preferences import Preferences
from photosite.ui.develop.canvas import Canvas, Picture
from photosite.ui.develop.display import Display
from photosite.ui.develop.healing import Healer
from photosite.ui.develop.histogram import output_counts
from photosite.ui.develop.masking import Masking
from photosite.ui.develop.panel import ORIGINAL, Panel
from photosite.ui.develop.tools import Cropper, Picker, Tool
from photosite.ui.develop.workspace import ADJUST, Workspace
from photosite.ui.library.shoot import Shoot
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.gesture import Gesture
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.relay import Relay

if TYPE_CHECKING:
    from photosite.photo.photo import Photo


class DevelopView(QObject):
    noticed = Signal(str)
    shown = Signal()
    """A new frame is on the canvas."""
    settled = Signal()
    """The network has nothing more to do for this photo."""

    def __init__(self, shoot: Shoot, render_thread: RenderThread, actions: Actions, memory: Memory) -> None:
        super().__init__(shoot)
        self.canvas, self.panel, self.display = Canvas(), Panel(actions, memory), Display()
        self.workspace = Workspace(memory)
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
        self._render_thread, self._opened_at = render_thread, 0.0
        self._network = NetworkSettings(Cache.of(Preferences()), "")

        self.canvas.view_changed.connect(self.refresh)
        self.canvas.confirmed.connect(lambda: self.masking.select(""))
        self.panel.changed.connect(self.change)
        self.panel.profile.noticed.connect(self.noticed)
        self.panel.aspect.activated.connect(self._apply_aspect)
        shoot.changed.connect(self._follow_edit)
        shoot.files_changed.connect(self._follow_files)
        actions.starting.connect(self.finish_typing)
        self._add_photo_actions(actions)
        self._add_view_actions(actions)
        self.masking: Masking = Masking(self, actions)
        self.healer: Healer = Healer(self, actions)

    def surround(self, centre: QWidget) -> QWidget:
        """Puts the panels around the widget that holds the canvas."""
        self.workspace.add_page(ADJUST, "Adjust", "tool-adjust", self.panel)
        self.workspace.surround(centre)
        return self.workspace

    def _add_photo_actions(self, actions: Actions) -> None:
        def transform(text: str, change: Callable[[Edit], Edit]) -> Callable[[], None]:
            return lambda: self.change(text, change(self.edit).differences(self.edit))

        def reset(text: str, group: str) -> Callable[[], None]:
            return partial(self.change, text, Edit().of_groups({group}))

        toggle = transform("Learned Demosaic", lambda edit: edit.changed(learned=not edit.learned))
        uncropped = {"crop": DIAGONAL, "angle": 0, "vertical": 0, "horizontal": 0}
        actions.add("learned", "Switch &Learned Demosaic", toggle, "L")
        actions.add("pick", "Pick &Grey", partial(self.toggle_tool, self.picker), "W")
        actions.add("as_shot", "White Balance as &Shot", reset("White Balance", BALANCE))
        actions.add("auto_balance", "Auto &White Balance", self.auto_balance, "Ctrl+Shift+U")
        actions.add("choose_lens", "C&hoose the Lens…", self.ask_for_lens)
        actions.add("auto", "&Auto Light", self.auto_light, "Ctrl+U")
        actions.add("reset_light", "Reset L&ight", reset("Reset Light", LIGHT))
        actions.add("crop", "&Crop", partial(self.toggle_tool, self.cropper), "R")
        actions.add("rotate_left", "Rotate L&eft", transform("Rotate", partial(turned, clockwise=False)), "Ctrl+[")
        actions.add("rotate_right", "Rotate &Right", transform("Rotate", partial(turned, clockwise=True)), "Ctrl+]")
        actions.add("flip", "&Flip", transform("Flip", mirrored))
        actions.add("reset_crop", "Rese&t Crop", partial(self.change, "Reset Crop", uncropped))
        actions.add("leave_tool", "Put &Down the Tool", lambda: self.masking.select(""), "Esc")

    def _add_view_actions(self, actions: Actions) -> None:
        canvas = self.canvas

        def switch(name: str, text: str, *keys: str) -> None:
            def follow() -> None:
                setattr(self, name, actions[name].isChecked())
                self.refresh()

            actions.add(name, text, follow, *keys).setCheckable(True)

        actions.add("fit", "&Fit", partial(canvas.zoom_to, None), "Ctrl+0")
        actions.add("actual_size", "&100%", partial(canvas.zoom_to, 1), "Ctrl+1")
        actions.add("toggle_zoom", "&Toggle Fit and 100%", canvas.toggle_zoom, "Z")
        actions.add("zoom_in", "Zoom &In", lambda: canvas.zoom_to(canvas.viewport.next_stop(True)), "Ctrl++", "Ctrl+=")
        actions.add("zoom_out", "Zoom &Out", lambda: canvas.zoom_to(canvas.viewport.next_stop(False)), "Ctrl+-")
        switch("before", "&Before", "B", "\\")
        switch("split", "Before and After, &Split", "Y")
        switch("warn_of_clipping", "&Clipping Warnings", "J")

    @property
    def edit(self) -> Edit:
        return self._shoot.current.edit if self._shoot.current else Edit()

    def edit_as_shown(self) -> Edit:
        """With the Camera profile's fitted look, so that a series can be given this photo's."""
        edit = self.edit
        return edit.changed(look=edit.look or self.frame.look) if self.frame and edit.profile == CAMERA else edit

    def open(self, document: Document | None, placeholder: QImage | None) -> None:
        self.photo = self.request = self.frame = self.progress = None
        self._opened_at = time.monotonic()
        self._render_thread.request(self, None)
        self.canvas.clear(placeholder)
        self.panel.show_photo(None)
        self.masking.follow(None)
        self.panel.show_edit(self.edit)
        if document:
            self._load(document)
        else:
            self._loader.rest()

    def prepare(self, document: Document | None) -> None:
        """Works ahead on another photo, or stops doing so; but never in place of opening this one."""
        if self.photo and (self.photo.repaired is not None) == self._repair_asked:
            if document:
                self._loader.prepare(document.key, document.edit, self._network)
            else:
                self._loader.rest()

    def shut_down(self) -> None:
        self._loader.close()
        self.masking.objects.shut_down()

    def change(self, text: str, values: dict[str, Any], gesture: Gesture | None = None) -> None:
        if gesture and gesture.began < self._opened_at:  # The drag began on another photo.
            self.panel.show_edit(self.edit)
        elif self._shoot.current:
            if self.photo and values and (kept := self.photo.lenses.to_keep(self.edit)):
                values = {"lens_profile": kept, **values}
            self._shoot.change(text, [self._shoot.current], values, gesture)

    def finish_typing(self) -> None:
        """A typed value goes to the photo that is shown now."""
        if isinstance(field := self.panel.window().focusWidget(), QAbstractSpinBox):
            field.interpretText()
            self.canvas.setFocus()

    def use_preferences(self, preferences: Preferences, cache: Cache) -> None:
        self._network, self.request = NetworkSettings(cache, preferences.device), None
        try:
            self.display.use_profile(preferences.display_profile)
        finally:
            self.refresh()

    def use_tool(self, tool: Tool | None) -> None:
        self.canvas.tool = tool or self.canvas.panner
        self.panel.crop.setChecked(tool is self.cropper)
        self.panel.pick.setChecked(tool is self.picker)
        self.panel.heal.setChecked(tool is self.healer)
        self.canvas.setFocus()
        if tool is self.cropper:
            self.canvas.viewport.chosen_zoom = None
        self.refresh()
        self.canvas.update()

    def toggle_tool(self, tool: Tool) -> None:
        self.use_tool(None if self.canvas.tool is tool else tool)

    def auto_light(self) -> None:
        if self.photo:
            overview = self.photo.overview(self.photo.lens(self.edit))
            self.change("Auto", automatic_light(overview, self.photo.profile.baseline_ev))

    def auto_balance(self) -> None:
        if self.photo and (balance := self.photo.automatic_balance(self.edit)):
            self.change("White Balance", balance)
        self.panel.show_edit(self.edit)

    def ask_for_lens(self) -> None:
        from photosite.ui.develop.lens_dialog import LensDialog

        if not ((photo := self.photo) and (document := self._shoot.current)):
            return
        dialog = LensDialog(self.panel, photo.lenses, photo.lens(self.edit).name)
        if dialog.ask():
            try:
                choose_lens(photo.lenses.key, chosen := dialog.chosen())
                self._shoot.change("Lens", [document], {"lens_profile": chosen, "lens_correction": True})
            except (PhotositeError, OSError) as error:
                self.noticed.emit(explain(document.raw, error))
        if document is self._shoot.current:  # The database may be another now.
            self._load(document)

    def refresh(self) -> None:
        """Asks for a frame, if what should be on the canvas has changed."""
        if self.photo is None:
            return
        edit = self.edit
        self.cropper.frame = QRectF(QPointF(*edit.crop[0]), QPointF(*edit.crop[1]))
        if self.canvas.tool is self.cropper:
            edit = edit.changed(crop=DIAGONAL)
            self.canvas.update()
        warp = self.photo.warp(edit)
        self.masking.follow(warp)
        self.healer.warp = warp
        self.healer.show_settings()
        self.canvas.viewport.picture = QSizeF(warp.width, warp.height)
        view = self.canvas.viewport.view(warp)
        before, after = self.before or self.split, self.split or not self.before
        output = self.warn_of_clipping, self.display.space, self.masking.overlaid, self.panel.dust.isChecked()
        request = Request(self.photo, edit, view, self._network, before, after, *output)
        if request != self.request:
            self.request = request
            self._render_thread.request(self, request)

    def area_of(self, shares: QRectF) -> Rect:
        width, height = self.canvas.viewport.picture.width(), self.canvas.viewport.picture.height()
        return Rect(
            int(shares.x() * width),
            int(shares.y() * height),
            int(shares.width() * width),
            int(shares.height() * height),
        )

    def _load(self, document: Document) -> None:
        self._repair_asked = document.edit.repair
        self._loader.open(document.key, document.edit)

    def _follow_edit(self, documents: list[Document]) -> None:
        current = self._shoot.current
        if current and current in documents:
            self.panel.show_edit(current.edit)
            if current.edit.repair != self._repair_asked:
                self._load(current)
            self.refresh()

    def _follow_files(self, documents: list[Document], tables_changed: bool) -> None:
        """A photo that could not be opened may be back, and its noise may now be known."""
        if (current := self._shoot.current) and (tables_changed or (self.photo is None and current in documents)):
            self._load(current)

    def _apply_aspect(self) -> None:
        self.use_tool(self.cropper)
        aspect, picture = self.panel.aspect.currentData(), self.canvas.viewport.picture
        self.cropper.set_aspect(picture.width() / picture.height() if aspect == ORIGINAL else aspect)

    def _pick_grey(self, shares: QRectF, gesture: Gesture) -> None:
        if self.photo:
            if balance := self.photo.grey_balance(self.edit, self.area_of(shares)):
                self.change("White Balance", balance, gesture)
                self.use_tool(None)
            else:
                self.noticed.emit("That area is too dark or too bright to judge by. Pick another.")

    def _take_photo(self, key: PhotoKey, photo: "Photo") -> None:
        if self._shoot.current and key in (self._shoot.current.key, (self._shoot.current.raw, "")):
            self.photo = photo
            self.refresh()
            self.panel.show_photo(photo)
            self.panel.show_edit(self.edit)
            if photo.notices:
                self.noticed.emit(" ".join(photo.notices))

    def _take_failure(self, key: PhotoKey, message: str) -> None:
        if self._shoot.current and key.raw == self._shoot.current.raw and self.photo is None:
            self.canvas.clear(message=f"Cannot open {key.raw.name}\n\n{message}")

    # The render thread's listener. These four are called on its thread.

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
            if self.frame is None or self.frame.view.warp != frame.view.warp:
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
