"""Merge and Unmerge, and the page that tells of the photo's frames."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QSizePolicy

from photosite.edit.controls import controls_of
from photosite.edit.edit import Edit
from photosite.edit.frames import MOST_FRAMES
from photosite.edit.paths import Values
from photosite.errors import PhotositeError
from photosite.preview.messages import FRAMES_USED_COLOURS, Progress
from photosite.store.document import Document
from photosite.store.merged_frames import find_frame, frames_to_merge
from photosite.ui.develop.workspace import page_of
from photosite.ui.library.words import naming
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.layouts import column, holder, row
from photosite.ui.widgets.plain import Label, button, check_box

if TYPE_CHECKING:
    from photosite.ui.develop.view import DevelopView

MERGE_PAGE = "merge"
INVITATION = (
    f"Select 2 to {MOST_FRAMES} frames of a burst or a bracket, and merge them into one cleaner picture. "
    "The frame on screen sets the view and the exposure."
)


class Merger(QObject):
    def __init__(self, view: DevelopView, actions: Actions) -> None:
        super().__init__(view)
        self._view, self._shoot = view, view.shoot
        self._last_step: tuple[Document, Edit, int] | None = None
        """With the edit that it left and its place in the history, so that a refusal can take it back."""
        self._frame_gone = False
        actions.add("merge", "&Merge Frames", self.merge, "Ctrl+M")
        actions.add("unmerge", "&Unmerge", self.unmerge, "Ctrl+Shift+M")

        self.summary, self.names, self.status = Label(), Label(role="quiet"), Label()
        self.merge_button = button("Merge", actions["merge"].trigger, "Merge the selected frames into this (Ctrl+M)")
        self.unmerge_button = button("Unmerge", actions["unmerge"].trigger, "Part the frames again (Ctrl+Shift+M)")
        sky = controls_of(Edit)["align_on_sky"]
        self.sky = check_box(sky.label, sky.tip)
        self.used = check_box("Show frames used", "Colour each place by the number of frames that it has used")
        self._most = Label(role="quiet", wrap=False)
        self._legend = holder(row(Label("1 frame", "quiet", wrap=False), _colour_bar(), self._most))
        self._options = holder(column(self.sky, self.used, self._legend, self.status, self.names, spacing=10))
        buttons = row(self.merge_button, self.unmerge_button)
        self.page = page_of("Merge", holder(column(self.summary, buttons, self._options, spacing=10)))

        self.sky.clicked.connect(lambda checked: self._change(sky.label, {"align_on_sky": checked}))
        self.used.toggled.connect(self._show)
        self.used.toggled.connect(view.refresh)
        view.workspace.page_chosen.connect(lambda: self.used.setChecked(False))
        view.opened.connect(self._follow_photo)
        view.progress_changed.connect(self._follow_progress)
        self._shoot.changed.connect(self._show)
        self._show()

    @property
    def shows_frames_used(self) -> bool:
        return self.used.isChecked() and self._view.workspace.page == MERGE_PAGE and bool(self._view.edit.frames)

    def merge(self) -> None:
        """A stack among the selected photos brings all of its frames."""
        if not (first := self._shoot.current):
            return
        documents = [first, *(each for each in self._shoot.selection() if each.raw != first.raw)]
        if not 2 <= len(documents) <= MOST_FRAMES:
            self._view.noticed.emit(f"Select 2 to {MOST_FRAMES} frames of a burst or a bracket to merge them.")
            return
        try:
            stacks = ([each.raw, *(find_frame(each.raw, frame) for frame in each.edit.frames)] for each in documents)
            frames = frames_to_merge(first.raw, list(dict.fromkeys(raw for stack in stacks for raw in stack))[1:])
        except PhotositeError as error:
            self._view.noticed.emit(f"Nothing was merged: {error}.")
        else:
            self._change("Merge", {"frames": frames, "learned": True})

    def unmerge(self) -> None:
        if merged := [each for each in self._shoot.selection() if each.edit.frames]:
            self._shoot.change("Unmerge", merged, {"frames": (), "align_on_sky": False})
            self._shoot.said.emit(f"Unmerged {naming(merged)}")
        else:
            self._view.noticed.emit("None of the selected photos is a merge.")

    def _change(self, text: str, values: Values) -> None:
        if document := self._shoot.current:
            self._shoot.change(text, [document], values)
            self._last_step = document, document.edit, self._shoot.history.index()

    def _follow_photo(self) -> None:
        self._frame_gone = False
        self._show()

    def _follow_progress(self, progress: Progress) -> None:
        history = self._shoot.history
        if progress.refused and self._last_step == (self._shoot.current, self._view.edit, history.index()):
            self._last_step = None
            history.undo()
        elif self._frame_gone and not progress.problem:
            self._view.noticed.emit("")
        self._frame_gone = bool(progress.problem and self._view.edit.frames and not progress.refused)
        self._show()

    def _show(self) -> None:
        edit, progress = self._view.edit, self._view.progress
        count = len(edit.frames) + 1
        self.summary.setText(f"This photo is merged from {count} frames." if edit.frames else INVITATION)
        self.status.setText((progress.problem or progress.activity) if progress and edit.frames else "")
        self.status.setVisible(bool(self.status.text()))
        self.names.setText("\n".join(["The other frames:", *(frame.file for frame in edit.frames)]))
        self._most.setText(f"{count} frames")
        self.sky.setChecked(edit.align_on_sky)
        self.unmerge_button.setEnabled(bool(edit.frames))
        self._options.setVisible(bool(edit.frames))
        self._legend.setVisible(self.used.isChecked())


def _colour_bar() -> Label:
    last = len(FRAMES_USED_COLOURS) - 1
    stops = ", ".join(f"stop: {place / last} rgb{colour}" for place, colour in enumerate(FRAMES_USED_COLOURS))
    bar = Label()
    bar.setStyleSheet(f"background: qlineargradient(x1: 0, x2: 1, {stops}); border-radius: 3px")
    bar.setFixedHeight(10)
    bar.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return bar
