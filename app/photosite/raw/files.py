"""Which files are raws."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

SUFFIXES = {
    ".3fr", ".arq", ".arw", ".bay", ".cap", ".cr2", ".cr3", ".crw", ".dcr", ".dcs", ".dng", ".drf", ".erf", ".fff",
    ".iiq", ".k25", ".kdc", ".mdc", ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".ori", ".pef", ".ptx", ".pxn",
    ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".sti", ".x3f",
}  # fmt: skip


def raws_in(folder: Path) -> list[Path]:
    """In the order of their numbers. macOS leaves hidden `._` companions on memory cards; they are not photos."""
    files = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")]
    return sorted((path for path in files if not path.is_dir()), key=_natural_order)


def expand(paths: Iterable[Path]) -> list[Path]:
    """The given files and the raws in the given folders, each once."""
    files = (file for path in paths for file in (raws_in(path) if path.is_dir() else [path]))
    return list({(os.path.realpath(file.parent), file.name): file for file in files}.values())


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name
