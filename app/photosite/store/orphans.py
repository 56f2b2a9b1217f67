"""Finds the sidecar that a raw left behind when it was renamed."""

import contextlib
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from photosite.errors import PhotositeError

# Every sidecar that is written changes its folder, and listing a large one again may take only this share of the time.
BUSIEST_SHARE = 0.02
FOLDERS_KEPT = 8


class _Listing(NamedTuple):
    version: tuple[int, int]
    names: set[str]
    good_until: float
    orphans: dict[str, Path]


_listings: dict[Path, _Listing] = {}


def orphan_of(raw: Path, fingerprint: str, fingerprint_in: Callable[[Path], str]) -> Path | None:
    folder = raw.parent
    try:
        status, listing = folder.stat(), _listings.get(folder)
        version = status.st_ino, status.st_mtime_ns
        # A raw that has been renamed since is not among the names.
        if not listing or raw.name not in listing.names or (listing.version != version and _is_old(listing)):
            if len(_listings) > FOLDERS_KEPT:
                _listings.clear()
            listing = _listings[folder] = _list(folder, version, fingerprint_in)
    except OSError:
        return None
    return listing.orphans.get(fingerprint)


def _is_old(listing: _Listing) -> bool:
    return time.monotonic() > listing.good_until


def _list(folder: Path, version: tuple[int, int], fingerprint_in: Callable[[Path], str]) -> _Listing:
    start, found = time.thread_time(), []
    names = set(os.listdir(folder))  # noqa: PTH208
    for name in names:
        # Where capitals do not matter, a raw may have its sidecar under another spelling.
        raw = name[:-4]
        if name.endswith(".xmp") and "." in raw and raw not in names and not os.path.lexists(folder / raw):
            with contextlib.suppress(PhotositeError, OSError):
                found.append(((path := folder / name).stat().st_mtime_ns, fingerprint_in(path), path))
    # A raw that was renamed several times has left several, of which the latest counts.
    orphans = {fingerprint: path for _, fingerprint, path in sorted(found)}
    return _Listing(version, names, time.monotonic() + (time.thread_time() - start) / BUSIEST_SHARE, orphans)
