"""The open photos and their edits: every change goes through here, to be undoable and to be saved."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from photosite.store.document import Document

SAVE_DELAY_MS = 400
SAVE_SLICE_S = 0.02
CHECK_INTERVAL_MS = 2000
# Steps of one control by key or spin box that come this quickly are one change.
MERGE_WITHIN_S = 0.7


class Change(QUndoCommand):
    def __init__(
        self, shoot: "Shoot", text: str, documents: Sequence[Document], values: dict[str, Any], gesture: object
    ) -> None:
        super().__init__(text)
        self._shoot, self._after, self._gesture, self._made_at = shoot, values, gesture, time.monotonic()
        self._before = {document: {name: document.value(name) for name in values} for document in documents}

    def id(self) -> int:
        return 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, Change)
        same = list(self._before) == list(other._before) and self._after.keys() == other._after.keys()
        paused = other._gesture == Shoot.STEP and other._made_at - self._made_at > MERGE_WITHIN_S
        if not same or paused or self._gesture is None or self._gesture != other._gesture:
            return False
        self._after, self._made_at = other._after, other._made_at
        self.setObsolete(all(values == self._after for values in self._before.values()))
        return True

    def redo(self) -> None:
        self._shoot.apply(dict.fromkeys(self._before, self._after))

    def undo(self) -> None:
        self._shoot.apply(self._before)


class Shoot(QObject):
    STEP = "step"
    """The gesture of a key press. A drag's is any other object that stays the same throughout."""

    changed = Signal(object)
    saved = Signal()
    changed_elsewhere = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.documents: list[Document] = []
        self.current: Document | None = None
        self.history = QUndoStack(self)
        self._known: dict[Path, Document] = {}
        self._saver = QTimer(self, singleShot=True, interval=SAVE_DELAY_MS)
        self._saver.timeout.connect(lambda: self._save_some(self.at_risk()))
        self._checker = QTimer(self, interval=CHECK_INTERVAL_MS)
        self._checker.timeout.connect(self.check)
        self._checker.start()

    def open(self, raws: Sequence[Path]) -> None:
        self.save()
        self.history.clear()
        # Edits that are in memory only stay, to be tried again.
        self._known = {raw: document for raw, document in self._known.items() if document.at_risk}
        self.documents = [self._known.setdefault(raw, Document(raw)) for raw in raws]
        self.current = None

    def change(self, text: str, documents: Sequence[Document], values: dict[str, Any], gesture: object = None) -> None:
        if any(document.value(name) != value for document in documents for name, value in values.items()):
            self.history.push(Change(self, text, documents, values, gesture))

    def apply(self, changes: dict[Document, dict[str, Any]]) -> None:
        for document, values in changes.items():
            document.change(values)
        self._saver.start()
        self.changed.emit(list(changes))

    def save(self) -> None:
        for document in self.at_risk():
            self._sync(document)
        self.saved.emit()

    def _save_some(self, waiting: list[Document]) -> None:
        """A few at a time, so that pasting to 500 photos does not hold up the window."""
        deadline = time.monotonic() + SAVE_SLICE_S
        while waiting and time.monotonic() < deadline:
            self._sync(waiting.pop())
        if waiting:
            QTimer.singleShot(0, self, lambda: self._save_some(waiting))
        else:
            self.saved.emit()

    def check(self) -> None:
        """Takes up what other programs have changed, and tries again what could not be saved."""
        if self.current and not self._saver.isActive():
            self._sync(self.current)
            self._save_some([document for document in self.at_risk() if document is not self.current])

    def at_risk(self) -> list[Document]:
        return [document for document in self._known.values() if document.at_risk]

    def _sync(self, document: Document) -> None:
        changed = document.reload()
        document.save()
        if changed:
            self.changed.emit([document])
            self.changed_elsewhere.emit(document)
