"""Every change to the open photos goes through here, to be undoable and to be saved."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from photosite.edit.edit import Edit
from photosite.edit.masks import new_id
from photosite.edit.paths import Values
from photosite.preview.folder_watch import Folders
from photosite.store.changes import Change
from photosite.store.document import Document
from photosite.store.journal import Journal
from photosite.ui.library.long_changes import LongChanges, Measure
from photosite.ui.library.open_photos import OpenPhotos
from photosite.ui.library.words import naming
from photosite.ui.widgets.gesture import KEY_STEP, Gesture
from photosite.ui.widgets.plain import plain_menu_text

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

MERGE_WITHIN_S = 0.7


class Step(QUndoCommand):
    """It has been made when it is pushed. Undo takes back its change, and redo takes back that undo."""

    def __init__(self, shoot: Shoot, documents: Sequence[Document], change: Change, gesture: Gesture | None) -> None:
        super().__init__(plain_menu_text(change.name))
        self._shoot, self._documents, self._gesture = shoot, list(documents), gesture
        self.change, self._name, self._made_at = change, change.name, time.monotonic()

    def is_continued_by(self, documents: Sequence[Document], values: Values, gesture: Gesture | None) -> bool:
        same = gesture and gesture is self._gesture and values.keys() == self.change.values.keys()
        paused = gesture is KEY_STEP and time.monotonic() - self._made_at > MERGE_WITHIN_S
        self._made_at = time.monotonic()
        return bool(same and not paused and self._documents == list(documents))

    def undo(self) -> None:
        self._take_back("Undo")

    def redo(self) -> None:
        if self.change.undoes:
            self._take_back("Redo")

    def _take_back(self, verb: str) -> None:
        self.change = Change(new_id(), undoes=self.change.id, name=f"{verb} {self._name}")
        self._shoot.take_back(self._documents, self.change)


class Shoot(OpenPhotos):
    revisited = Signal(object)
    """By undo or redo."""
    said = Signal(str)
    """What an action did."""

    def __init__(self, parent: QObject, journal: Journal) -> None:
        super().__init__(parent, journal)
        self.selected: list[Document] = []
        self.history = QUndoStack(self)
        self._last_step: Step | None = None
        self.long_changes = LongChanges(self, journal)
        self.long_changes.recorded.connect(self._follow_recorded)
        self.long_changes.said.connect(self.said)
        self.long_changes.failed.connect(self.noticed)

    def open(self, raws: Sequence[Path], folders: Folders) -> None:
        self.long_changes.finish()
        self.history.clear()
        super().open(raws, folders)

    def shut_down(self, patience_s: float | None) -> None:
        self.long_changes.close()
        super().shut_down(patience_s)

    def selection(self) -> list[Document]:
        return self.selected

    def change(self, text: str, documents: Sequence[Document], values: Values, gesture: Gesture | None = None) -> None:
        # Only the photo on screen is known to be as it is on disk.
        if not values or not documents or (list(documents) == [self.current] and self._has_already(values)):
            return
        step = self._last_step if self.history.count() and not self.history.canRedo() else None
        if step and step.is_continued_by(documents, values, gesture):
            change = replace(step.change, values=values)
        else:
            change = self._push(text, documents, values, gesture)
        self.long_changes.record(change, list(documents))

    def change_each(self, text: str, documents: Sequence[Document], values_of: Callable[[Document], Values]) -> None:
        """One step of undo, with other values for each photo."""
        if documents:
            self.long_changes.record(self._push(text, documents, {}), list(documents), values_of)

    def change_selection(self, text: str, values: Values | Callable[[Edit], Values]) -> None:
        """With the same values for all, or with those that follow from each one's edit."""
        if not (documents := self.selection()) or not values:
            return
        if isinstance(values, dict):
            self.change(text, documents, values)
        elif len(documents) == 1:
            self.change(text, documents, values(documents[0].edit))
        else:
            self.change_each(text, documents, lambda document: values(document.edit))
        self.said.emit(f"{text}: {naming(documents)}")

    def measure_selection(self, text: str, measure: Measure, current_photo: Photo | None) -> None:
        """With values that follow from each one's pixels."""
        documents = self.selection()
        if current_photo and documents == [self.current] and (values := measure(current_photo, documents[0].edit)):
            self.change_selection(text, values)
        elif documents:
            self.long_changes.measure(self._push(text, documents, {}), documents, measure)

    def take_back(self, documents: Sequence[Document], change: Change) -> None:
        self.long_changes.stop_measuring(change.undoes)
        if documents := [each for each in documents if each.original not in self._trashed]:
            self.long_changes.record(change, documents)
            self.revisited.emit(documents)
            self.said.emit(f"{change.name}: {naming(documents)}")

    def _push(self, text: str, documents: Sequence[Document], values: Values, gesture: Gesture | None = None) -> Change:
        change = Change(new_id(), values, name=text)
        self._last_step = Step(self, documents, change, gesture)
        self.history.push(self._last_step)
        return change

    def _follow_recorded(self, documents: list[Document]) -> None:
        self.saver.wake()
        self._announce(documents)

    def _has_already(self, values: Values) -> bool:
        """Asks the disk before it says yes. What cannot be read may hold anything."""
        current = self.current
        assert current
        return current.has(values) and not current.reload() and not current.problem
