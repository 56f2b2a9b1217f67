"""Notices what other programs, and swapped cards, do to the open photos."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from photosite.noise.table import tables_version
from photosite.raw.files import has_raw_suffix, raws_in, walk
from photosite.store.document import Document
from photosite.store.fingerprint import fingerprint_if_there

INTERVAL_S = 1.0
# A look at a large folder takes its time, and must not take more than this share of all time.
MOST_BUSY = 0.05

Listing = dict[tuple[str, str], int]
"""By folder and name, a number that changes with the file."""


@dataclass(frozen=True)
class Folders:
    """Those that were opened as a whole, so that raws which come to them or go from them come and go in the window."""

    paths: tuple[Path, ...] = ()
    subfolders: bool = False

    def raws(self) -> list[Path]:
        return [raw for folder in self.paths for raw in raws_in(folder, subfolders=self.subfolders)]


@dataclass(frozen=True)
class FolderNews:
    changed: list[Document]
    """Their raws or their sidecars have changed, gone or come back."""
    replaced: list[Document]
    """Another content is under their names."""
    raws: list[Path] | None
    """All that the folders now hold, if that has changed."""
    tables_changed: bool


class FolderWatch:
    """It polls, since the systems' notifications miss network drives and cards that are swapped."""

    def __init__(
        self, documents: Callable[[], Sequence[Document]], folders: Folders, on_news: Callable[[FolderNews], None]
    ) -> None:
        self._documents, self._folders, self._on_news = documents, folders, on_news
        self._stopped = threading.Event()
        threading.Thread(target=self._run, name="folder watch", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        watched = self._folders if self._folders.paths else Folders((*{each.raw.parent for each in self._documents()},))
        listing, tables, took_s = _listing(watched), tables_version(), 0.0
        while not self._stopped.wait(max(INTERVAL_S, took_s / MOST_BUSY)):
            start = time.thread_time()
            earlier, earlier_tables, listing, tables = listing, tables, _listing(watched), tables_version()
            took_s = time.thread_time() - start
            try:
                if (listing, tables) != (earlier, earlier_tables) and not self._stopped.is_set():
                    self._on_news(self._news(earlier, listing, tables != earlier_tables))
                self._identify()
            except Exception:
                logging.getLogger(__name__).exception("Looking at the folder failed")

    def _identify(self) -> None:
        """Those that could not be read before, so that a change to one is never taken for one to its successor."""
        for document in self._documents():
            if not (document.key.fingerprint or document.stale) and not self._stopped.is_set():
                document.identify()

    def _news(self, earlier: Listing, listing: Listing, tables_changed: bool) -> FolderNews:
        files = {file for either in (earlier, listing) for file in either if earlier.get(file) != listing.get(file)}
        stems = {(folder, name.partition(".")[0]) for folder, name in files}
        changed = [
            each for each in self._documents() if (str(each.raw.parent), each.raw.name.partition(".")[0]) in stems
        ]
        replaced = [
            each
            for each in changed
            if (str(each.raw.parent), each.raw.name) in files
            and fingerprint_if_there(each.raw) not in ("", each.key.fingerprint)
        ]
        raws = None
        if any(has_raw_suffix(file[1]) and (file in earlier) != (file in listing) for file in files):
            with contextlib.suppress(OSError):  # A drive that is away keeps its photos.
                raws = self._folders.raws() or None
        return FolderNews(changed, replaced, raws, tables_changed)


def _listing(folders: Folders) -> Listing:
    found: Listing = {}
    for top in folders.paths:
        with contextlib.suppress(OSError):
            for folder, entries in walk(top, subfolders=folders.subfolders):
                for entry in entries:
                    with contextlib.suppress(OSError):
                        status = entry.stat()
                        marks = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
                        found[str(folder), entry.name] = hash(marks)
    return found
