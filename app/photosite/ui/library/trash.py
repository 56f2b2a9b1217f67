"""Moves the rejects to the system's trash."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QFile, QObject, Signal
from PySide6.QtWidgets import QWidget

from photosite.edit.notes import REJECTED
from photosite.errors import PhotositeError, explain
from photosite.store.document import Document
from photosite.store.journal import Journal
from photosite.store.merged_frames import named_path
from photosite.store.saver import save
from photosite.store.sidecar import sidecars_of
from photosite.ui.library.shoot import Shoot
from photosite.ui.library.words import counted
from photosite.ui.widgets.dialog import confirmed
from photosite.ui.widgets.relay import Relay

TITLE = "Move Rejects to the Trash"


@dataclass(frozen=True)
class Rejects:
    raws: list[Document]
    copies: list[Document]
    """Of raws that stay."""
    needed: list[Document]
    """Rejected originals that stay, since a copy or a merge that is not rejected needs their raw."""

    @staticmethod
    def among(originals: Sequence[Document]) -> Rejects:
        versions = [version for original in originals for version in original.versions()]
        kept = [each for each in versions if each.value("rating") != REJECTED]
        in_use = {each.original for each in kept}
        frames = {named_path(each.raw, frame) for each in kept for frame in each.value("frames")}
        rejected = [each for each in versions if each.value("rating") == REJECTED]
        staying = {each for each in rejected if each.original in in_use or each.raw in frames}
        return Rejects(
            [each for each in rejected if not each.copy and each not in staying],
            [each for each in rejected if each.copy and each in staying],
            [each for each in rejected if not each.copy and each in staying],
        )

    def question(self, total: int) -> str:
        lines = []
        if self.raws:
            raws = counted(len(self.raws), "rejected raw")
            lines.append(f"Move {raws} to the trash? That leaves {total - len(self.raws):,} of {total:,}.")
            lines.append("Sidecars go with their raws. A JPEG beside a raw stays.")
        if self.copies:
            copies = counted(len(self.copies), "rejected virtual copy", "rejected virtual copies")
            lines.append(f"{copies} will be removed too." if self.raws else f"Remove {copies}?")
        return "\n\n".join([*lines, *filter(None, [self.why_some_stay])])

    @property
    def why_some_stay(self) -> str:
        raws = counted(len(self.needed), "rejected raw")
        return f"{raws} will stay, for a virtual copy or a merge that is not rejected." if self.needed else ""


class Trash(QObject):
    progressed = Signal(str, int, int)

    def __init__(self, window: QWidget, shoot: Shoot) -> None:
        super().__init__(window)
        self._window, self._shoot, self._relay = window, shoot, Relay(self)
        self._thread, self._stopped = ThreadPoolExecutor(1, "trash"), threading.Event()

    def ask(self) -> None:
        shoot = self._shoot
        shoot.long_changes.finish_recording()
        if not shoot.read_all_now():
            shoot.noticed.emit("The rejects cannot be counted until all sidecars are read. Try again in a moment.")
            return
        rejects = Rejects.among(shoot.documents)
        if not (rejects.raws or rejects.copies):
            shoot.said.emit(rejects.why_some_stay or "No photo is rejected")
            return
        verb = f"Move {len(rejects.raws):,} to the Trash" if rejects.raws else "Remove"
        if confirmed(self._window, TITLE, rejects.question(len(shoot.documents)), verb):
            shoot.change_each("Remove Virtual Copy", rejects.copies, Document.removal)
            self._thread.submit(self._move_all, rejects)

    def shut_down(self) -> None:
        self._stopped.set()
        self._thread.shutdown()

    def _move_all(self, rejects: Rejects) -> None:
        moved, problems = [], []
        for count, document in enumerate(rejects.raws, 1):
            if self._stopped.is_set():
                return
            try:
                sidecars = _checked_sidecars(document, self._shoot.journal)
                _move(document.raw)
                moved.append(document)
                for sidecar in sidecars:
                    _move(sidecar)
            except (OSError, PhotositeError) as error:
                problems.append(explain(document.raw, error))
            self._relay.to(self.progressed.emit)("Moving to the trash", count, len(rejects.raws))
        self._relay.to(self._report)(rejects, moved, problems)

    def _report(self, rejects: Rejects, moved: list[Document], problems: list[str]) -> None:
        self._shoot.drop(moved)
        told = f"Moved {counted(len(moved), 'raw')} to the trash"
        if problems:
            more = f" There were {counted(len(problems) - 1, 'more failure')}." if len(problems) > 1 else ""
            self._shoot.noticed.emit(f"{told}, of {len(rejects.raws):,}. {problems[0]}.{more}")
        else:
            copies = counted(len(rejects.copies), "virtual copy", "virtual copies")
            self._shoot.said.emit(told if moved else f"Removed {copies}")


def _checked_sidecars(document: Document, journal: Journal) -> list[Path]:
    """They are brought up to date, so that a photo comes back whole; and another window may have kept it since."""
    if problem := save(journal, document.key):
        raise PhotositeError(problem)
    fresh = Document(document.raw, journal)
    fresh.checked()
    if any(version.rating != REJECTED for version in fresh.versions()):
        raise PhotositeError("it is no longer rejected")
    return list(sidecars_of(document.raw))


def _move(path: Path) -> None:
    file = QFile(str(path))
    if not file.moveToTrash():
        raise PhotositeError(f"{path.name} cannot be moved to the trash ({file.errorString()})")
