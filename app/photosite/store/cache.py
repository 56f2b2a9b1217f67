"""The network's results: a folder for each, holding a zstd file for each tile. A failure here only costs time."""

import contextlib
import hashlib
import math
import os
import re
import time
from collections.abc import Iterable
from compression import zstd
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from photosite import folders
from photosite.rect import Rect
from photosite.store.atomic import PARTIAL_PREFIX, write_atomically
from photosite.store.preferences import Preferences

ENTRY_NAME = re.compile(r"[0-9a-f]{40}\.tiles")
THUMBNAILS, THUMBNAIL_NAME = "thumbnails", re.compile(r"[0-9a-f]{40}\.jpg")
TILE_NAME = re.compile(rf"(half-|small-)?\d+-\d+-\d+-\d+\.zst|{re.escape(PARTIAL_PREFIX)}.*")
# An entry that only a batch has used is dated this far back, so that photos being edited outlast it.
BATCH_HANDICAP_S = 30 * 24 * 3600
# Within this time, what other programs have done to the cache goes unnoticed, so that a batch need not look.
MEASURED_FOR_S = 60
PACKING: dict[int, int] = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.checksum_flag: 1}
HALF_ONE = np.float16(1).view(np.uint16)


@dataclass(frozen=True)
class Entry:
    folder: Path
    prefix: str = ""

    @property
    def halved(self) -> Entry:
        """Tiles of the same picture at half size."""
        return Entry(self.folder, "half-")

    @property
    def small(self) -> Entry:
        """What belongs to the picture as a whole."""
        return Entry(self.folder, "small-")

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
            if zstd.get_frame_info(packed).decompressed_size not in (6 * rect.area, 10 * rect.area):
                raise zstd.ZstdError
            planes = np.frombuffer(zstd.decompress(packed), np.uint8).reshape(-1, rect.height, rect.width)
        except OSError:
            return None
        except zstd.ZstdError:
            with contextlib.suppress(OSError):
                file.unlink()
            return None
        channels = len(planes) // 2
        pixels = np.empty((rect.height, rect.width, max(4, channels)), np.uint16)
        for channel in range(channels):
            pixels[..., channel] = planes[2 * channel + 1].astype(np.uint16) << 8 | planes[2 * channel]
        pixels[..., channels:] = HALF_ONE
        return pixels.view(np.float16)

    def write(self, rect: Rect, pixels: np.ndarray) -> None:
        """Of RGBA the alpha is taken to be 1. A merge's tile has five channels, which are all kept."""
        # High bytes are alike and low ones are not, so they compress far better apart.
        planes = np.moveaxis(pixels.view(np.uint8)[..., : 6 if pixels.shape[2] == 4 else 10], 2, 0)
        packed = zstd.compress(np.ascontiguousarray(planes).data, options=PACKING)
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

    @staticmethod
    def of(entry: Entry) -> Usage:
        return Usage(entry, entry.used_at(), sum(file.stat().st_size for file in entry.own_files()))


class Cache:
    def __init__(self, folder: Path, budget_bytes: float) -> None:
        self.folder, self.budget_bytes = folder, budget_bytes
        self._measured: dict[Path, Usage] = {}
        self._measured_at = -math.inf

    @staticmethod
    def of(preferences: Preferences) -> Cache:
        return Cache(Path(preferences.cache_folder or folders.user_cache()), preferences.cache_gigabytes * 1e9)

    def entry(self, identity: str) -> Entry:
        return Entry(self.folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:40]}.tiles")

    def mark_used(self, entry: Entry, used_before: float, *, batch: bool) -> None:
        """Also brings the cache within its budget. Writing tiles has changed the time that `used_before` was."""
        used_at = max(used_before, time.time() - batch * BATCH_HANDICAP_S)
        with contextlib.suppress(OSError):
            os.utime(entry.folder, (used_at, used_at))
        self._measured.pop(entry.folder, None)
        if time.monotonic() > self._measured_at + MEASURED_FOR_S:
            self.trim(self.budget_bytes)
            return
        with contextlib.suppress(OSError):
            self._measured[entry.folder] = Usage.of(entry)
        self._trim(_latest_first(list(self._measured.values())), self.budget_bytes)

    def usage(self) -> list[Usage]:
        """The most recently used first. Only entries that have changed since the last call are measured."""
        found = {}
        for folder in self.folder.glob("*.tiles"):
            with contextlib.suppress(OSError):  # Another process may be removing it.
                if ENTRY_NAME.fullmatch(folder.name) and not folder.is_symlink():
                    entry, known = Entry(folder), self._measured.get(folder)
                    found[folder] = known if known and known.used_at == entry.used_at() else Usage.of(entry)
        self._measured, self._measured_at = dict(found), time.monotonic()
        return _latest_first(found.values())

    def trim(self, budget_bytes: float) -> None:
        if budget_bytes <= 0:
            self._remove_thumbnails()
        self._trim(self.usage(), budget_bytes)

    def _trim(self, usages: list[Usage], budget_bytes: float) -> None:
        left = budget_bytes
        for usage in usages:
            left -= usage.size
            if left <= 0:
                self._measured.pop(usage.entry.folder, None)
                if budget_bytes <= 0 or usage.entry.used_at() == usage.used_at:
                    usage.entry.remove()
                else:  # Another program has used it since it was measured.
                    self._measured_at = -math.inf

    def _remove_thumbnails(self) -> None:
        for file in (self.folder / THUMBNAILS).glob("*.jpg"):
            if THUMBNAIL_NAME.fullmatch(file.name):
                with contextlib.suppress(OSError):
                    file.unlink()


def _latest_first(usages: Iterable[Usage]) -> list[Usage]:
    return sorted(usages, key=lambda usage: -usage.used_at)
