"""The photos that are open, kept in step with their files: scanned, watched and saved in the background."""

from collections.abc import Collection, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from photosite.preview.folder_watch import FolderNews, Folders, FolderWatch
from photosite.preview.scanner import Scanner
from photosite.store.document import Document
from photosite.store.journal import Journal, PhotoKey
from photosite.store.saver import Saver
from photosite.ui.widgets.relay import Relay

# Of more than these, what an undo has restored is left to the scanner to read.
MOST_READ_AT_ONCE = 20
# The window waits for no more sidecars than these.
MOST_AWAITED = 2000


class OpenPhotos(QObject):
    changed = Signal(object)
    """With the documents whose state may be another now."""
    scanned = Signal(object)
    """With the documents of which more is known now."""
    changed_elsewhere = Signal(object)
    files_changed = Signal(object, bool)
    """With the documents whose files have, and whether the calibration tables have."""
    listed = Signal()
    """`documents` is another list now, since files have come, gone or been replaced."""
    held_changed = Signal()
    noticed = Signal(str)
    saving = Signal(int, int)
    """How many sidecars of a large change are written, and of how many."""

    def __init__(self, parent: QObject, journal: Journal) -> None:
        super().__init__(parent)
        self.documents: list[Document] = []
        """The originals, in the order of their names."""
        self.folders = Folders()
        self.current: Document | None = None
        self.held: dict[PhotoKey, str] = {}
        """The photos whose changes cannot go into their sidecars, each with the reason."""
        self.journal, self._relay = journal, Relay(self)
        relay = self._relay.to
        self.saver = Saver(journal, relay(self._take_held), relay(self.saving.emit), relay(self.noticed.emit))
        self.scanner = Scanner(relay(self.scanned.emit))
        self._rescan = QTimer(self, singleShot=True, interval=100)
        self._rescan.timeout.connect(lambda: self.scanner.want(self.documents))
        self._watch: FolderWatch | None = None
        self._trashed: set[Document] = set()

    @property
    def at_risk(self) -> bool:
        """Whether there are changes that exist only in memory."""
        return not self.journal.durable and bool(self.journal.photos())

    def open(self, raws: Sequence[Path], folders: Folders) -> None:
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

    def discard_held(self) -> None:
        self.journal.discard(self.held)
        self._take_held({})
        self._refresh(self.documents)

    def shut_down(self, patience_s: float | None) -> None:
        self._stop_watching()
        self.scanner.close()
        self.saver.close(patience_s)

    def _announce(self, documents: list[Document]) -> None:
        if stale := [document for document in documents if document.stale]:
            self._rescan.start()
            for document in stale if len(stale) <= MOST_READ_AT_ONCE else []:
                document.reload()
        self.changed.emit(documents)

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
            if current.copy:
                documents.append(current)
            if current.reload():
                self.changed_elsewhere.emit(current)
        if documents:
            self._announce(documents)
        return documents
