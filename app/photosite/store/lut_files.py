"""Reads `.cube` files, in Adobe's form (Cube LUT Specification 1.0) and in DaVinci Resolve's."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from photosite.errors import PhotositeError
from photosite.store.profile_files import LUTS, split_reference

MOST_NODES = {"LUT_1D_SIZE": 65536, "LUT_3D_SIZE": 129}
NUMBERS_AFTER = {
    "LUT_1D_SIZE": 1, "LUT_3D_SIZE": 1, "DOMAIN_MIN": 3, "DOMAIN_MAX": 3,
    "LUT_1D_INPUT_RANGE": 2, "LUT_3D_INPUT_RANGE": 2,
}  # fmt: skip
LARGEST_VALUE = 1e4


@dataclass(frozen=True, eq=False)
class Table:
    entries: np.ndarray
    """Nodes × RGB for a curve in each channel, or blue × green × red × RGB."""
    lowest: np.ndarray
    """The input at the first node."""
    highest: np.ndarray


@dataclass(frozen=True, eq=False)
class Lut:
    """The curves come first. One of the two may be missing."""

    curves: Table | None
    cube: Table | None


class _LineError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


def checked_lut(reference: str) -> str:
    """Its reference, with the hash. Raises PhotositeError if the file cannot be used."""
    read_lut(hashed := LUTS.with_hash(reference))
    return hashed


def read_lut(reference: str) -> Lut:
    # Without a hash, the file may have changed since it was last read.
    return (_read if split_reference(reference)[1] else _read.__wrapped__)(reference)


@lru_cache(4)
def _read(reference: str) -> Lut:
    try:
        return _parse(LUTS.read(reference).decode("utf-8-sig", "replace"))
    except _LineError as error:
        raise PhotositeError(f"the LUT {split_reference(reference)[0]} cannot be used: {error}") from error


def _parse(text: str) -> Lut:
    if "\0" in text:
        raise _LineError(1, "it is not text in UTF-8")
    given: dict[str, tuple[int, list[float]]] = {}
    rows, line_numbers, number = [], [], 1
    for number, whole_line in enumerate(re.split(r"\r\n|\r|\n", text.rstrip()), 1):
        if not (line := whole_line.partition("#")[0].strip()):
            continue
        keyword = line.split(maxsplit=1)[0].upper() if line[0].isalpha() else ""
        if keyword in NUMBERS_AFTER:
            if keyword in given:
                raise _LineError(number, f"{keyword} is given a second time")
            given[keyword] = number, _numbers(line[len(keyword) :], NUMBERS_AFTER[keyword], number)
        elif keyword in ("LUT_IN_VIDEO_RANGE", "LUT_OUT_VIDEO_RANGE"):
            raise _LineError(number, "it is for video levels, and a photo needs a LUT for the full range")
        elif keyword != "TITLE":
            rows.append(line)
            line_numbers.append(number)
    entries = _entries(rows, line_numbers)
    if not given.keys() & MOST_NODES.keys():
        raise _LineError([*line_numbers, number][0], "LUT_3D_SIZE or LUT_1D_SIZE is missing")
    length, side = (_size(given, keyword) for keyword in MOST_NODES)
    if len(rows) != (expected := length + side**3):
        raise _LineError(
            [*line_numbers[expected:], number][0], f"its size calls for {expected} rows, and it has {len(rows)}"
        )
    return Lut(
        Table(entries[:length], *_domain(given, "LUT_1D_INPUT_RANGE")) if length else None,
        Table(entries[length:].reshape(side, side, side, 3), *_domain(given, "LUT_3D_INPUT_RANGE")) if side else None,
    )


def _entries(rows: list[str], line_numbers: list[int]) -> np.ndarray:
    try:
        entries = np.loadtxt(rows, np.float32, ndmin=2) if rows else np.empty((0, 3))
        if entries.shape[1] == 3 and np.abs(entries).max(initial=0) <= LARGEST_VALUE:
            return entries
    except ValueError:
        pass  # Row by row is slower, and finds the line.
    return np.array([_numbers(row, 3, number) for row, number in zip(rows, line_numbers, strict=True)], np.float32)


def _numbers(text: str, count: int, line: int) -> list[float]:
    try:
        numbers = [float(word) for word in text.split()]
    except ValueError:
        numbers = [math.nan]
    if len(numbers) != count or not all(abs(number) <= (LARGEST_VALUE if count > 1 else 1e9) for number in numbers):
        expected = "one number" if count == 1 else f"{count} numbers between -10000 and 10000"
        raise _LineError(line, f"expected {expected}, not “{text.strip()[:60]}”")
    return numbers


def _size(given: dict[str, tuple[int, list[float]]], keyword: str) -> int:
    line, (size,) = given.get(keyword, (0, [0]))
    if line and (size % 1 or not 2 <= size <= MOST_NODES[keyword]):
        raise _LineError(line, f"{keyword} must be a whole number from 2 to {MOST_NODES[keyword]}")
    return int(size)


def _domain(given: dict[str, tuple[int, list[float]]], range_keyword: str) -> tuple[np.ndarray, np.ndarray]:
    line, (low, high) = given.get(range_keyword, (0, [0, 1]))
    (first, lowest), (second, highest) = (
        given.get("DOMAIN_MIN", (0, [low] * 3)),
        given.get("DOMAIN_MAX", (0, [high] * 3)),
    )
    if any(start >= end for start, end in zip(lowest, highest, strict=True)):
        raise _LineError(max(line, first, second), "the input's range must run from a lower number to a higher one")
    return np.array(lowest, float), np.array(highest, float)
