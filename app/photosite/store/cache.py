"""The network's results: a folder for each, holding a zstd file for each tile. A failure here only costs time."""

import contextlib
import hashlib
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import zstandard

from photosite import folders
from photosite.rect import Rect
from photosite.store.atomic import PARTIAL_PREFIX, write_atomically
from photosite.store.preferences import Preferences

ENTRY_NAME = re.compile(r"[0-9a-f]{40}\.tiles")
THUMBNAILS, THUMBNAIL_NAME = "thumbnails", re.compile(r"[0-9a-f]{40}\.jpg")
TILE_NAME = re.compile(rf"(half-)?\d+-\d+-\d+-\d+\.zst|{re.escape(PARTIAL_PREFIX)}.*")
# An entry that only a batch has used is dated this far back, so that photos being edited outlast it.
BATCH_HANDICAP_S = 30 * 24 * 3600
HALF_ONE = np.float16(1).view(np.uint16)


@dataclass(frozen=True)
class Entry:
    folder: Path
    prefix: str = ""

    @property
    def halved(self) -> "Entry":
        """Tiles of the same picture at half size."""
        return Entry(self.folder, "half-")

    def _file(self, rect: Rect) -> Path:
        return self.folder / (self.prefix + "-".join(map(str, rect)) + ".zst")

    def used_at(self) -> float:
        try:
            return self.folder.stat().st_mtime
        except OSError:
            return 0

    def has(self, rect: Rect) -> bool:
        return os.access(self._file(rect), os.R_OK)

    def read(self, rect: Rect) -> np.ndarray | None:
        """A damaged tile is removed, so that it does not pass for one that the entry has."""
        file = self._file(rect)
        try:
            packed = file.read_bytes()
            if zstandard.frame_content_size(packed) != 6 * rect.width * rect.height:
                raise zstandard.ZstdError
            planes = np.frombuffer(zstandard.decompress(packed), np.uint8).reshape(6, rect.height, rect.width)
        except OSError:
            return None
        except zstandard.ZstdError:
            with contextlib.suppress(OSError):
                file.unlink()
            return None
        pixels = np.empty((rect.height, rect.width, 4), np.uint16)
        for channel in range(3):
            pixels[..., channel] = planes[2 * channel + 1].astype(np.uint16) << 8 | planes[2 * channel]
        pixels[..., 3] = HALF_ONE
        return pixels.view(np.float16)

    def write(self, rect: Rect, pixels: np.ndarray) -> None:
        # High bytes are alike and low ones are not, so they compress far better apart.
        planes = np.moveaxis(pixels.view(np.uint8)[..., :6], 2, 0)
        packed = zstandard.ZstdCompressor(1, write_checksum=True).compress(np.ascontiguousarray(planes).data)
        with contextlib.suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            write_atomically(self._file(rect), packed, durable=False)

    def own_files(self) -> list[Path]:
        return [file for file in self.folder.iterdir() if TILE_NAME.fullmatch(file.name)]

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            for file in self.own_files():
                file.unlink(missing_ok=True)
            self.folder.rmdir()


@dataclass(frozen=True)
class Usage:
    entry: Entry
    used_at: float
    size: int


class Cache:
    def __init__(self, folder: Path, budget_bytes: float) -> None:
        self.folder, self.budget_bytes = folder, budget_bytes
        self._measured: dict[Path, Usage] = {}

    @staticmethod
    def of(preferences: Preferences) -> "Cache":
        return Cache(Path(preferences.cache_folder or folders.user_cache()), preferences.cache_gigabytes * 1e9)

    def entry(self, identity: str) -> Entry:
        return Entry(self.folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:40]}.tiles")

    def mark_used(self, entry: Entry, used_before: float, *, batch: bool) -> None:
        """Also brings the cache within its budget. Writing tiles has changed the time that `used_before` was."""
        used_at = max(used_before, time.time() - batch * BATCH_HANDICAP_S)
        with contextlib.suppress(OSError):
            os.utime(entry.folder, (used_at, used_at))
        self._measured.pop(entry.folder, None)
        self.trim(self.budget_bytes)

    def usage(self) -> list[Usage]:
        """The most recently used first. Only entries that have changed since the last call are measured."""
        found = {}
        for folder in self.folder.glob("*.tiles"):
            with contextlib.suppress(OSError):  # Another process may be removing it.
                if ENTRY_NAME.fullmatch(folder.name) and not folder.is_symlink():
                    entry, known = Entry(folder), self._measured.get(folder)
                    used_at = entry.used_at()
                    if not known or known.used_at != used_at:
                        known = Usage(entry, used_at, sum(file.stat().st_size for file in entry.own_files()))
                    found[folder] = known
        self._measured = dict(found)
        return sorted(found.values(), key=lambda usage: -usage.used_at)

    def trim(self, budget_bytes: float) -> None:
        if budget_bytes <= 0:
            self._remove_thumbnails()
        for usage in self.usage():
            budget_bytes -= usage.size
            if budget_bytes <= 0:
                usage.entry.remove()

    def _remove_thumbnails(self) -> None:
        for file in (self.folder / THUMBNAILS).glob("*.jpg"):
            if THUMBNAIL_NAME.fullmatch(file.name):
                with contextlib.suppress(OSError):
                    file.unlink()
