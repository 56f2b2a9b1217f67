"""Notices what other programs, and swapped cards, do to the open photos."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from photosite.noise.table import tables_version
from photosite.raw.files import raws_in
from photosite.store.document import Document
from photosite.store.fingerprint import fingerprint_if_there

INTERVAL_S = 1.0
# A look at a large folder takes its time, and must not take more than this share of all time.
MOST_BUSY = 0.05

Listing = dict[Path, tuple[int, ...]]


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
        self,
        documents: Callable[[], Sequence[Document]],
        whole_folders: Sequence[Path],
        on_news: Callable[[FolderNews], None],
    ) -> None:
        self._documents, self._whole_folders, self._on_news = documents, whole_folders, on_news
        self._stopped = threading.Event()
        threading.Thread(target=self._run, name="folder watch", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        folders = {document.raw.parent for document in self._documents()}
        listing, tables, took_s = _listing(folders), tables_version(), 0.0
        self._identify()
        while not self._stopped.wait(max(INTERVAL_S, took_s / MOST_BUSY)):
            start = time.thread_time()
            earlier, earlier_tables, listing, tables = listing, tables, _listing(folders), tables_version()
            took_s = time.thread_time() - start
            try:
                if (listing, tables) != (earlier, earlier_tables) and not self._stopped.is_set():
                    self._on_news(self._news(earlier, listing, tables != earlier_tables))
                self._identify()
            except Exception:
                logging.getLogger(__name__).exception("Looking at the folder failed")

    def _identify(self) -> None:
        """Early, so that a change to a photo is never taken for one to the next file of its name."""
        for document in self._documents():
            if not document.key.fingerprint and not self._stopped.is_set():
                document.identify()

    def _news(self, earlier: Listing, listing: Listing, tables_changed: bool) -> FolderNews:
        paths = {path for path, _ in earlier.items() ^ listing.items()}
        stems = {(path.parent, path.name.partition(".")[0]) for path in paths}
        changed = [each for each in self._documents() if (each.raw.parent, each.raw.name.partition(".")[0]) in stems]
        replaced = [
            each
            for each in changed
            if each.raw in paths and fingerprint_if_there(each.raw) not in ("", each.key.fingerprint)
        ]
        raws = None
        if self._whole_folders and earlier.keys() != listing.keys():
            with contextlib.suppress(OSError):  # A drive that is away keeps its photos.
                raws = [raw for folder in self._whole_folders for raw in raws_in(folder)] or None
        return FolderNews(changed, replaced, raws, tables_changed)


def _listing(folders: set[Path]) -> Listing:
    found: Listing = {}
    for folder in folders:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    status = entry.stat()
                    found[folder / entry.name] = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return found
