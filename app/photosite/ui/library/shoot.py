"""The open photos and their edits: every change goes through here, to be undoable and to be saved."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from photosite.edit.edit import Edit
from photosite.edit.masks import new_id
from photosite.edit.paths import Values
from photosite.preview.folder_watch import FolderNews, FolderWatch
from photosite.store.changes import Change
from photosite.store.document import Document
from photosite.store.journal import Journal, PhotoKey
from photosite.store.saver import Saver
from photosite.ui.widgets.gesture import KEY_STEP, Gesture
from photosite.ui.widgets.relay import Relay

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

MERGE_WITHIN_S = 0.7
# More than these are left to be identified in the background, so that a large paste holds nothing up.
MOST_IDENTIFIED_AT_ONCE = 200


class Step(QUndoCommand):
    """It has been made when it is pushed. Undo takes back its change, and redo takes back that undo."""

    def __init__(
        self, shoot: "Shoot", text: str, documents: Sequence[Document], change: Change, gesture: Gesture | None
    ) -> None:
        super().__init__(text)
        self._shoot, self._documents, self._gesture = shoot, list(documents), gesture
        self.change, self._made_at = change, time.monotonic()

    def takes_in(self, documents: Sequence[Document], values: Values, gesture: Gesture | None) -> bool:
        same = gesture and gesture is self._gesture and values.keys() == self.change.values.keys()
        paused = gesture is KEY_STEP and time.monotonic() - self._made_at > MERGE_WITHIN_S
        self._made_at = time.monotonic()
        return bool(same and not paused and self._documents == list(documents))

    def undo(self) -> None:
        self.change = Change(new_id(), undoes=self.change.id)
        self._shoot.apply(self._documents, self.change)
        self._shoot.revisited.emit(self._documents)

    def redo(self) -> None:
        if self.change.undoes:
            self.undo()


class Shoot(QObject):
    changed = Signal(object)
    """With the documents whose state may be another now."""
    revisited = Signal(object)
    """By undo or redo."""
    changed_elsewhere = Signal(object)
    files_changed = Signal(object, bool)
    """With the documents whose files have, and whether the calibration tables have."""
    listed = Signal()
    """`documents` is another list now, since files have come, gone or been replaced."""
    held_changed = Signal()
    said = Signal(str)
    """What an action did."""

    def __init__(self, parent: QObject, journal: Journal) -> None:
        super().__init__(parent)
        self.documents: list[Document] = []
        self.current: Document | None = None
        self.selected: list[Document] = []
        self.history = QUndoStack(self)
        self.held: dict[PhotoKey, str] = {}
        """The photos whose changes cannot go into their sidecars, each with the reason."""
        self.journal, self._relay = journal, Relay(self)
        self._saver = Saver(journal, self._relay.to(self._take_held))
        self._watch: FolderWatch | None = None
        self._last_step: Step | None = None

    @property
    def at_risk(self) -> bool:
        """Whether there are changes that exist only in memory."""
        return not self.journal.durable and bool(self.journal.photos())

    def open(self, raws: Sequence[Path], whole_folders: Sequence[Path] = ()) -> None:
        """Raws that come to, or go from, `whole_folders` come and go here too."""
        self._stop_watching()
        self.history.clear()
        self.documents, self.current = [Document(raw, self.journal) for raw in raws], None
        self._watch = watch = FolderWatch(
            lambda: self.documents, whole_folders, self._relay.to(lambda news: self._take_news(watch, news))
        )

    def change(self, text: str, documents: Sequence[Document], values: Values, gesture: Gesture | None = None) -> None:
        # Only the photo on screen is known to be as it is on disk.
        if not values or not documents or (list(documents) == [self.current] and self._has_already(values)):
            return
        step = self._last_step if self.history.count() and not self.history.canRedo() else None
        if step and step.takes_in(documents, values, gesture):
            change = Change(step.change.id, values)
        else:
            change = Change(new_id(), values)
            self._last_step = Step(self, text, documents, change, gesture)
            self.history.push(self._last_step)
        self.apply(documents, change)

    def selection(self) -> list[Document]:
        return self.selected

    def change_selection(self, text: str, values: Values | Callable[[Edit], Values]) -> None:
        """With the same values for all, or with those that follow from each one's edit."""
        if isinstance(values, dict):
            self.change(text, self.selection(), values)
        elif self.current:
            self.change(text, [self.current], values(self.current.edit))

    def measure_selection(
        self, text: str, measure: "Callable[[Photo, Edit], Values | None]", current_photo: "Photo | None"
    ) -> None:
        """With values that follow from each one's pixels."""
        if self.current and current_photo:
            self.change(text, [self.current], measure(current_photo, self.current.edit) or {})

    def apply(self, documents: Sequence[Document], change: Change) -> None:
        for document in [each for each in documents if not each.key.fingerprint][:MOST_IDENTIFIED_AT_ONCE]:
            document.identify()
        self.journal.add([document.key for document in documents], change)
        self._saver.wake()
        for document in documents:
            document.show(change)
        self.changed.emit(list(documents))

    def discard_held(self) -> None:
        self.journal.discard(self.held)
        self._take_held({})
        self._refresh(self.documents)

    def shut_down(self, patience_s: float | None) -> None:
        self._stop_watching()
        self._saver.close(patience_s)

    def _has_already(self, values: Values) -> bool:
        """Asks the disk before it says yes. What cannot be read may hold anything."""
        current = self.current
        assert current
        return current.has(values) and not current.reload() and not current.problem

    def _stop_watching(self) -> None:
        if self._watch:
            self._watch.stop()
        self._watch = None

    def _take_held(self, held: dict[PhotoKey, str]) -> None:
        if held != self.held:
            changed, self.held = {key for key, _ in held.items() ^ self.held.items()}, held
            self._refresh([document for document in self.documents if document.key in changed])
            self.held_changed.emit()

    def _take_news(self, watch: FolderWatch, news: FolderNews) -> None:
        if watch is not self._watch:
            return
        kept = {document.raw: document for document in self.documents if document not in news.replaced}
        raws = [document.raw for document in self.documents] if news.raws is None else news.raws
        documents = [kept.get(raw) or Document(raw, self.journal) for raw in raws]
        if self.current and self.current.raw not in raws:  # It stays on screen, with a notice.
            documents.insert(self.documents.index(self.current), self.current)
        if documents != self.documents:
            self.documents = documents
            self.listed.emit()
        self._refresh(news.changed)
        self.files_changed.emit(news.changed, news.tables_changed)

    def _refresh(self, documents: list[Document]) -> None:
        for document in documents:
            document.forget()
        if self.current in documents and self.current and self.current.reload():
            self.changed_elsewhere.emit(self.current)
        if documents:
            self.changed.emit(documents)
