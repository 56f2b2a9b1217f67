"""The photo being edited: ties the canvas, the pages and the tools to the loader and the render thread."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSizeF, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractSpinBox, QWidget

from photosite.edit.adjustments import CAMERA
from photosite.edit.edit import Edit
from photosite.edit.paths import Values, with_values
from photosite.photo.warp import View
from photosite.preview.messages import NetworkSettings, Progress, Request
from photosite.preview.render_thread import RenderThread
from photosite.store.cache import Cache
from photosite.store.document import Document
from photosite.store.preferences import Preferences
from photosite.ui.develop.commands import add_photo_actions, add_view_actions
from photosite.ui.develop.crop_tools import CROP_PAGE
from photosite.ui.develop.cropping import Cropping
from photosite.ui.develop.feed import CanvasFeed
from photosite.ui.develop.grey_picker import GreyPicker
from photosite.ui.develop.healing import HEAL_PAGE, Healer
from photosite.ui.develop.history_list import HistoryList
from photosite.ui.develop.lightroom_offer import LightroomOffer
from photosite.ui.develop.mask_tools import MASKS_PAGE
from photosite.ui.develop.masking import Masking
from photosite.ui.develop.merging import MERGE_PAGE, Merger
from photosite.ui.develop.mixer_tool import MixerTool
from photosite.ui.develop.opener import Opener
from photosite.ui.develop.panel import Panel
from photosite.ui.develop.picture_area import Picture
from photosite.ui.develop.preset_list import PresetList
from photosite.ui.develop.tools import Tool
from photosite.ui.develop.viewport import FILL, FILL_WHILE_CROPPING
from photosite.ui.develop.workspace import ADJUST, Workspace
from photosite.ui.library.shoot import Shoot
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.gesture import KEY_STEP, Gesture
from photosite.ui.widgets.memory import Memory

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

# A preview leaves these as they are, since the photo would be opened or denoised anew.
TOO_SLOW_TO_PREVIEW = ("repair", "model", "noise_level", "frames", "align_on_sky")


class DevelopView(CanvasFeed):
    settled = Signal()
    """The network has nothing more to do for this photo."""
    tool_changed = Signal(object)
    offered = Signal(str, str, object)
    """A notice, the text of its button, and what that does."""
    opened = Signal(object)
    """With the document that is shown from now on, or None."""

    def __init__(self, shoot: Shoot, render_thread: RenderThread, actions: Actions, memory: Memory) -> None:
        super().__init__(shoot, render_thread)
        self.shoot, self.workspace, self.panel = shoot, Workspace(memory), Panel(actions, memory)
        self.opener = Opener(shoot)
        self.before = self.split = self.warn_of_clipping = False
        self.document: Document | None = None
        """The shoot's current one, unless another view has taken this one's place."""
        self.network = NetworkSettings(Cache.of(Preferences()), "")
        self._opened_at = 0.0
        self._previewed: Values = {}
        self._implied: tuple[Gesture | None, Values] = None, {}

        add_photo_actions(self, actions)
        add_view_actions(self, actions)
        self.picker: GreyPicker = GreyPicker(self, actions)
        self.cropping: Cropping = Cropping(self, actions)
        self.healer: Healer = Healer(self, actions)
        self.masking: Masking = Masking(self, actions)
        self.mixer: MixerTool = MixerTool(self, actions)
        self.merger: Merger = Merger(self, actions)
        self.presets: PresetList = PresetList(self)
        self.history: HistoryList = HistoryList(self)
        self._lightroom: LightroomOffer = LightroomOffer(self, actions)
        actions.adopt("presets", self.presets.menu.menuAction())
        actions.add("masks", "&Masks", lambda: self.workspace.buttons[MASKS_PAGE].click(), "Shift+W")
        actions.add("leave_tool", "Put &Down the Tool", self._escape, "Esc")
        actions.starting.connect(self.finish_typing)
        self._add_pages()
        self._connect()

    def _add_pages(self) -> None:
        add = self.workspace.add_page
        self.workspace.fill_left(self.presets, self.history)
        self.workspace.above_pages.addWidget(self.panel.summary)
        add(ADJUST, "Adjust", "tool-adjust", self.panel)
        add(CROP_PAGE, "Crop and perspective (R)", "tool-crop", self.cropping.page)
        add(HEAL_PAGE, "Healing (Q)", "tool-heal", self.healer.controls)
        add(MASKS_PAGE, "Masks (Shift+W)", "tool-masks", self.masking.page)
        add(MERGE_PAGE, "Merge", "tool-merge", self.merger.page)

    def _connect(self) -> None:
        self.canvas.view_changed.connect(self.refresh)
        self.canvas.confirmed.connect(lambda: self.masking.select(""))
        self.workspace.page_chosen.connect(self._take_page)
        self.panel.changed.connect(self.change)
        self.panel.profile.noticed.connect(self.noticed)
        self.counted.connect(self._show_counts)
        self.progress_changed.connect(self._follow_progress)
        self.shoot.changed.connect(self._follow_edit)
        self.opener.opened.connect(self._take_photo)
        self.opener.failed.connect(lambda message: self.canvas.clear(message=message))

    def surround(self, centre: QWidget) -> QWidget:
        """Puts the panels around the widget that holds the canvas."""
        self.workspace.surround(centre)
        return self.workspace

    @property
    def edit(self) -> Edit:
        return self.shoot.current.edit if self.shoot.current else Edit()

    def edit_as_shown(self) -> Edit:
        """With the Camera profile's fitted look, so that a series can be given this photo's."""
        edit = self.edit
        return edit.changed(look=edit.look or self.frame.look) if self.frame and edit.profile == CAMERA else edit

    def open(self, document: Document | None, placeholder: QImage | None, stand_in: Picture | None = None) -> None:
        """`stand_in` is a frame of that photo which was rendered ahead."""
        self.put_away()
        self.document, self._opened_at, self._previewed = document, time.monotonic(), {}
        if document:
            self.canvas.await_photo(placeholder, stand_in)
        else:
            self.canvas.clear()
        self.panel.show_photo(None)
        self.cropping.follow(None)
        self.masking.follow(None)
        self.panel.show_edit(self.edit)
        self.opener.open(document)
        if not document:
            self.use_tool(None)
        self.opened.emit(document)

    def shut_down(self) -> None:
        self.opener.loader.close()
        self.history.shut_down()
        self.masking.objects.shut_down()

    def change(self, text: str, values: Values, gesture: Gesture | None = None) -> None:
        if gesture and gesture.began < self._opened_at:  # The drag began on another photo.
            self.panel.show_edit(self.edit)
        elif self.shoot.current and values:
            # What the first step of a drag implies goes with the later ones too, which keeps them one step of undo.
            if gesture in (None, KEY_STEP) or gesture is not self._implied[0]:
                kept = self.photo and self.photo.lenses.to_keep(self.edit)
                self._implied = gesture, ({"lens_profile": kept} if kept else {}) | self.cropping.implied_by(values)
            self.shoot.change(text, [self.shoot.current], self._implied[1] | values, gesture)

    def preview(self, name: str, values: Values) -> None:
        """Shows the photo with these values, and changes nothing. With none, the preview ends."""
        self._previewed = {path: value for path, value in values.items() if path not in TOO_SLOW_TO_PREVIEW}
        self.canvas.badge = name if values else ""
        self.canvas.update()
        self.refresh()

    def finish_typing(self) -> None:
        """A typed value goes to the photo that is shown now."""
        if isinstance(field := self.panel.window().focusWidget(), QAbstractSpinBox):
            field.interpretText()
            self.canvas.setFocus()

    def use_preferences(self, preferences: Preferences, cache: Cache) -> None:
        self.network, self.request = NetworkSettings(cache, preferences.device), None
        try:
            self.display.use_profile(preferences.display_profile)
        finally:
            self.refresh()

    def use_tool(self, tool: Tool | None) -> None:
        """Brings up the tool's page too. Crop and Healing have no use without their tools."""
        viewport, was_cropping = self.canvas.viewport, self.cropping.in_use
        self.canvas.tool = tool or self.canvas.panner
        if tool or self.workspace.page in (CROP_PAGE, HEAL_PAGE):
            self.workspace.show_page(self.canvas.tool.page)
        if self.cropping.in_use and not was_cropping:
            viewport.chosen_zoom = None
        viewport.fill = FILL_WHILE_CROPPING if self.cropping.in_use else FILL
        self.canvas.setFocus()
        self.tool_changed.emit(self.canvas.tool)
        self.refresh()
        self.canvas.update()

    def toggle_tool(self, tool: Tool) -> None:
        self.use_tool(None if self.canvas.tool is tool else tool)

    def refresh(self) -> None:
        """Asks for a frame, if what should be on the canvas has changed."""
        if self.photo is None:
            return
        edit = with_values(self.edit, self._previewed) if self._previewed else self.edit
        warp = self.cropping.follow(self.photo.warp(edit))
        assert warp
        self.masking.follow(warp)
        self.healer.follow(warp)
        self.canvas.viewport.picture = QSizeF(warp.width, warp.height)
        request = self.plain_request(self.photo, edit, self.canvas.viewport.view(warp))
        overlay, dust, frames_used = self.masking.overlaid, self.healer.shows_dust, self.merger.shows_frames_used
        self.ask_for(replace(request, overlay=overlay, reveal_dust=dust, show_frames_used=frames_used))
        if self.cropping.in_use:
            self.canvas.update()

    def plain_request(self, photo: Photo, edit: Edit, view: View) -> Request:
        """With the switches of the View menu, and nothing of the tools."""
        before, after = self.before or self.split, self.split or not self.before
        return Request(photo, edit, view, self.network, before, after, self.warn_of_clipping, self.display.space)

    def is_final(self, request: Request) -> bool:
        return request.edit == self.edit and request.view.warp == request.photo.warp(request.edit)

    def _take_page(self, name: str) -> None:
        self.finish_typing()
        self.masking.select("")
        self.use_tool({CROP_PAGE: self.cropping.cropper, HEAL_PAGE: self.healer}.get(name))

    def _escape(self) -> None:
        if self.cropping.in_use:
            self.cropping.cancel()
        elif self.canvas.tool is self.canvas.panner:
            self.workspace.show_page(ADJUST)
        else:
            self.masking.select("")

    def _follow_edit(self, documents: list[Document]) -> None:
        if self.document and self.document in documents:
            self.panel.show_edit(self.document.edit)
            self.refresh()

    def _take_photo(self, photo: Photo) -> None:
        self.photo = photo
        self.refresh()
        self.panel.show_photo(photo)
        self.panel.show_edit(self.edit)
        if photo.notices:
            self.noticed.emit(" ".join(photo.notices))
        self._lightroom.consider(photo)

    def _show_counts(self, counts: np.ndarray) -> None:
        self.panel.histogram.output = counts
        self.panel.histogram.update()

    def _follow_progress(self, progress: Progress) -> None:
        self.panel.show_progress(progress)
        if progress.running:
            self.opener.stop_preparing()
        if not progress.running and (progress.total or not self.edit.learned or progress.photo.why_not_learned):
            self.settled.emit()
