"""Which files are raws."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

SUFFIXES = {
    ".3fr", ".arq", ".arw", ".bay", ".cap", ".cr2", ".cr3", ".crw", ".dcr", ".dcs", ".dng", ".drf", ".erf", ".fff",
    ".iiq", ".k25", ".kdc", ".mdc", ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".ori", ".pef", ".ptx", ".pxn",
    ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".sti", ".x3f",
}  # fmt: skip
HIDDEN_BY_WINDOWS = {"$RECYCLE.BIN", "SYSTEM VOLUME INFORMATION"}
DIGITS = re.compile(r"\d+")


def raws_in(folder: Path, *, subfolders: bool = False) -> list[Path]:
    """In the order of their numbers, and a folder's own before those of its subfolders."""
    return [
        parent / name
        for parent, entries in walk(folder, subfolders=subfolders)
        for name in sorted((entry.name for entry in entries if _is_raw(entry)), key=_natural_order)
    ]


def expand(paths: Iterable[Path], *, subfolders: bool = False) -> list[Path]:
    """The given files and the raws in the given folders, each once."""
    found = [raws_in(path, subfolders=subfolders) if path.is_dir() else [path] for path in paths]
    if len(found) == 1:
        return found[0]
    real_folder = cache(os.path.realpath)
    return list(
        {(real_folder(file.parent), os.path.normcase(file.name)): file for files in found for file in files}.values()
    )


def walk(folder: Path, *, subfolders: bool) -> Iterator[tuple[Path, list[os.DirEntry[str]]]]:
    """Each folder with what it holds. Links to folders are not followed, since they may lead in a circle.

    What is hidden is left out: on a memory card that is the trash, and the `._` companions that macOS leaves.
    """
    with os.scandir(folder) as scan:
        entries = [
            entry for entry in scan if not entry.name.startswith(".") and entry.name.upper() not in HIDDEN_BY_WINDOWS
        ]
    yield folder, entries
    if subfolders:
        for name in sorted((each.name for each in entries if each.is_dir(follow_symlinks=False)), key=_natural_order):
            with contextlib.suppress(OSError):  # such as a drive's lost+found
                yield from walk(folder / name, subfolders=True)


def has_raw_suffix(name: str) -> bool:
    return name[name.rfind(".") :].lower() in SUFFIXES


def _is_raw(entry: os.DirEntry[str]) -> bool:
    try:
        return has_raw_suffix(entry.name) and not entry.is_dir()
    except OSError:  # A link that loops: opening it will say so.
        return True


def _natural_order(name: str) -> tuple[str, str]:
    return DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold()), name
