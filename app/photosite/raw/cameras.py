"""What is known of each camera that its files do not say. The rows are in resources/cameras.csv."""

import csv
import ctypes
import re
import sys
from dataclasses import dataclass
from functools import cache

from rawpy import _rawpy

from photosite import folders

NUMERALS = {"ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6", "vii": "7"}


@dataclass(frozen=True)
class Camera:
    baseline_ev: float
    """As a DNG's BaselineExposure."""
    stated_white: bool
    """Whether the white level in its files is to be preferred to LibRaw's."""


def camera_row(make: str, model: str) -> Camera:
    """The model's row; or else the maker's; or else the one for any camera."""
    with (folders.bundled("resources") / "cameras.csv").open(encoding="utf-8", newline="") as file:
        rows = [
            row for row in csv.DictReader(file) if make.lower().startswith(row["make"]) and row["model"] in ("", model)
        ]
    row = max(rows, key=lambda row: (bool(row["model"]), bool(row["make"])))
    return Camera(float(row["baseline_ev"]), row["stated_white"] == "yes")


def is_known_to_libraw(model: str) -> bool:
    """It takes a body for any other whose name is the start of its own, so a matrix from it proves nothing."""
    words = _words(model)
    endings = ["".join(words[start:]) for start in range(len(words))]
    # A name may lose its maker and its series, but not its first word with a number.
    numbered = next((index for index, word in enumerate(words) if re.search(r"\d", word)), len(words) - 1)
    return not _libraw_names().isdisjoint(endings[: numbered + 1])


@cache
def _libraw_names() -> set[str]:
    library = ctypes.CDLL("raw_r.dll" if sys.platform == "win32" else _rawpy.__file__)
    library.libraw_cameraList.restype = ctypes.POINTER(ctypes.c_char_p)
    names: set[str] = set()
    for entry in library.libraw_cameraList()[: library.libraw_cameraCount()]:
        for alias in re.split(r"[/,()]", entry.decode(errors="replace")):
            words = _words(alias)
            names.update("".join(words[start:]) for start in range(len(words)))
    return names


def _words(name: str) -> list[str]:
    """Makers write one body as R6m2, R6 Mark II or Z 6_2."""
    name = re.sub(r"\b(digital|zoom|camera)\b", "", name.lower())
    name = re.sub(r"(?:\s*mark\s*|\s+|(?<=\d))(i{2,3}|iv|vi{0,2})\s*$", lambda found: "_" + NUMERALS[found[1]], name)
    return re.findall(r"[a-z\d_]+", re.sub(r"(?<=\d)m(?=\d)", "_", name))
