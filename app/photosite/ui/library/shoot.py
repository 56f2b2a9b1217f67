"""The open photos and their edits: every change goes through here, to be undoable and to be saved."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from photosite.edit.edit import Edit
from photosite.edit.masks import new_id
from photosite.edit.paths import Values
from photosite.preview.folder_watch import FolderNews, Folders, FolderWatch
from photosite.preview.scanner import Scanner
from photosite.store.changes import Change
from photosite.store.document import Document
from photosite.store.journal import Journal, PhotoKey
from photosite.store.saver import Saver
from photosite.ui.library.long_changes import LongChanges, Measure
from photosite.ui.library.words import naming
from photosite.ui.widgets.gesture import KEY_STEP, Gesture
from photosite.ui.widgets.plain import plain_menu_text
from photosite.ui.widgets.relay import Relay

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

MERGE_WITHIN_S = 0.7
# Of more than these, what an undo has restored is left to the scanner to read.
MOST_READ_AT_ONCE = 20
MOST_AWAITED = 2000


class Step(QUndoCommand):
    """It has been made when it is pushed. Undo takes back its change, and redo takes back that undo."""

    def __init__(self, shoot: "Shoot", documents: Sequence[Document], change: Change, gesture: Gesture | None) -> None:
        super().__init__(plain_menu_text(change.name))
        self._shoot, self._documents, self._gesture = shoot, list(documents), gesture
        self.change, self._name, self._made_at = change, change.name, time.monotonic()

    def takes_in(self, documents: Sequence[Document], values: Values, gesture: Gesture | None) -> bool:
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


class Shoot(QObject):
    changed = Signal(object)
    """With the documents whose state may be another now."""
    scanned = Signal(object)
    """With the documents of which more is known now."""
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
    noticed = Signal(str)
    saving = Signal(int, int)
    """How many sidecars of a large change are written, and of how many."""

    def __init__(self, parent: QObject, journal: Journal) -> None:
        super().__init__(parent)
        self.documents: list[Document] = []
        """The originals, in the order of their names."""
        self.folders = Folders()
        self.current: Document | None = None
        self.selected: list[Document] = []
        self.history = QUndoStack(self)
        self.held: dict[PhotoKey, str] = {}
        """The photos whose changes cannot go into their sidecars, each with the reason."""
        self.journal, self._relay = journal, Relay(self)
        relay = self._relay.to
        self.saver = Saver(journal, relay(self._take_held), relay(self.saving.emit), relay(self.noticed.emit))
        self.scanner = Scanner(relay(self.scanned.emit))
        self.long_changes = LongChanges(self, journal)
        self.long_changes.recorded.connect(self._follow_recorded)
        self.long_changes.said.connect(self.said)
        self.long_changes.failed.connect(self.noticed)
        self._rescan = QTimer(self, singleShot=True, interval=100)
        self._rescan.timeout.connect(lambda: self.scanner.want(self.documents))
        self._watch: FolderWatch | None = None
        self._last_step: Step | None = None
        self._trashed: set[Document] = set()

    @property
    def at_risk(self) -> bool:
        """Whether there are changes that exist only in memory."""
        return not self.journal.durable and bool(self.journal.photos())

    def open(self, raws: Sequence[Path], folders: Folders) -> None:
        self.long_changes.finish()
        self.history.clear()
        self.documents, self._trashed = [], set()
        self.relist(raws, folders)

    def relist(self, raws: Sequence[Path], folders: Folders) -> None:
        """Photos that were open already keep their steps of undo."""
        self._stop_watching()
        self.folders = folders
        self._list(raws)
        self._watch = watch = FolderWatch(
            lambda: self.documents, folders, self._relay.to(lambda news: self._take_news(watch, news))
        )

    def drop(self, trashed: Collection[Document]) -> None:
        self._trashed |= set(trashed)
        self.documents = [document for document in self.documents if document not in self._trashed]
        self.listed.emit()

    def read_all_now(self) -> bool:
        """Returns False if too many are still to be read."""
        stale = [document for document in self.documents if document.stale]
        if few := len(stale) <= MOST_AWAITED:
            for document in stale:
                document.reload()
        return few

    def selection(self) -> list[Document]:
        return self.selected

    def change(self, text: str, documents: Sequence[Document], values: Values, gesture: Gesture | None = None) -> None:
        # Only the photo on screen is known to be as it is on disk.
        if not values or not documents or (list(documents) == [self.current] and self._has_already(values)):
            return
        step = self._last_step if self.history.count() and not self.history.canRedo() else None
        if step and step.takes_in(documents, values, gesture):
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

    def measure_selection(self, text: str, measure: Measure, current_photo: "Photo | None") -> None:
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

    def discard_held(self) -> None:
        self.journal.discard(self.held)
        self._take_held({})
        self._refresh(self.documents)

    def shut_down(self, patience_s: float | None) -> None:
        self.long_changes.close()
        self._stop_watching()
        self.scanner.close()
        self.saver.close(patience_s)

    def _push(self, text: str, documents: Sequence[Document], values: Values, gesture: Gesture | None = None) -> Change:
        change = Change(new_id(), values, name=text)
        self._last_step = Step(self, documents, change, gesture)
        self.history.push(self._last_step)
        return change

    def _follow_recorded(self, documents: list[Document]) -> None:
        self.saver.wake()
        self._announce(documents)

    def _announce(self, documents: list[Document]) -> None:
        if stale := [document for document in documents if document.stale]:
            self._rescan.start()
            for document in stale if len(stale) <= MOST_READ_AT_ONCE else []:
                document.reload()
        self.changed.emit(documents)

    def _has_already(self, values: Values) -> bool:
        """Asks the disk before it says yes. What cannot be read may hold anything."""
        current = self.current
        assert current
        return current.has(values) and not current.reload() and not current.problem

    def _stop_watching(self) -> None:
        if self._watch:
            self._watch.stop()
        self._watch = None

    def _list(self, raws: Sequence[Path], replaced: Collection[Document] = ()) -> None:
        kept = {document.raw: document for document in self.documents if document not in replaced}
        self.documents = [(kept and kept.get(raw)) or Document(raw, self.journal) for raw in raws]
        self.scanner.want(self.documents)

    def _take_held(self, held: dict[PhotoKey, str]) -> None:
        if held != self.held:
            changed, self.held = {key for key, _ in held.items() ^ self.held.items()}, held
            self._refresh([document for document in self.documents if document.key in changed])
            self.held_changed.emit()

    def _take_news(self, watch: FolderWatch, news: FolderNews) -> None:
        if watch is not self._watch:
            return
        if news.raws is not None or news.replaced:
            earlier, shown = self.documents, self.current and self.current.original
            raws = [document.raw for document in earlier] if news.raws is None else news.raws
            if shown in earlier and shown and shown.raw not in raws:  # It stays on screen, with a notice.
                raws.insert(earlier.index(shown), shown.raw)
            self._list(raws, set(news.replaced))
            if self.documents != earlier:
                self.listed.emit()
        self.files_changed.emit(self._refresh(news.changed), news.tables_changed)

    def _refresh(self, originals: list[Document]) -> list[Document]:
        """Returns them, with the current photo if that is a copy of one."""
        for document in originals:
            document.forget()
        documents, current = list(originals), self.current
        if current and current.original in originals:
            documents += [current] * bool(current.copy)
            if current.reload():
                self.changed_elsewhere.emit(current)
        if documents:
            self._announce(documents)
        return documents
