"""Decides, from what the output folder already holds, which file each export is and whether it is due."""

import hashlib
import os
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Literal

from photosite.errors import PhotositeError
from photosite.export.order import Order
from photosite.export.settings import ExportSettings
from photosite.raw.files import SUFFIXES as RAW_SUFFIXES
from photosite.raw.isolation import Decoder
from photosite.raw.metadata import ExportRecord

READ_RECORD, READ_TIME = "photosite.raw.exif:export_record", "photosite.raw.exif:time_taken"


@dataclass(frozen=True)
class Target:
    path: Path
    record: ExportRecord
    found: Literal["nothing", "same", "outdated"]


class Destination:
    def __init__(self, settings: ExportSettings, decoder: Decoder, wanted: list[Path]) -> None:
        """`wanted` has the name that each raw of the batch would like, which no other may take."""
        self._settings, self._decoder = settings, decoder
        self._wanted = {path.name.casefold() for path in wanted}
        self._claimed: set[str] = set()
        self._records: dict[Path, ExportRecord | None] = {}
        self._by_prefix: dict[str, dict[tuple[str, str], list[Path]]] = {}
        self._present = sorted((path.name.casefold(), path) for path in settings.folder.iterdir())

    def target(self, order: Order, wanted: Path, alternatives: Iterator[Path]) -> Target:
        """The photo's earlier export under this name's pattern; or else the first name that is free."""
        raw, settings = order.key.raw, self._settings
        series = hashlib.sha256(os.fsencode(f"{raw.name}/{settings.pattern(raw)}")).hexdigest()[:8]
        record = ExportRecord(order.key.fingerprint, series, order.digest(settings.of_the_picture))
        earlier = self._exports_named(settings.prefix(raw)).get((record.source, record.series), [])
        for path in sorted(earlier, key=lambda path: (self._record(path) != record, path != wanted)):
            if self._claim(path):
                return Target(path, record, "same" if self._record(path) == record else "outdated")
        if wanted.exists() and self._is_unmarked_export_of(wanted, raw) and self._claim(wanted):
            return Target(wanted, record, "outdated")
        if not os.path.lexists(wanted) and self._claim(wanted):
            return Target(wanted, record, "nothing")
        return Target(self.free_name(alternatives), record, "nothing")

    def free_name(self, alternatives: Iterator[Path]) -> Path:
        # A numbered name is anyone's, but a raw's own name is kept for it.
        kept = set() if "{number}" in self._settings.name else self._wanted
        unwanted = (path for path in alternatives if path.name.casefold() not in kept)
        return next(path for path in unwanted if not os.path.lexists(path) and self._claim(path))

    def read_record(self, path: Path) -> ExportRecord | None:
        """None for a file that is not Photosite's."""
        try:
            return self._decoder.call(READ_RECORD, path)
        except (OSError, PhotositeError):
            return None

    def _is_unmarked_export_of(self, path: Path, raw: Path) -> bool:
        """Up to 0.3.0 an export did not say what it came from, so the time of the shot must do."""
        record = self._record(path)
        # A DNG in the way may be someone's only copy of a photograph.
        if path.samefile(raw) or (record is None and Path(os.path.realpath(path)).suffix.lower() in RAW_SUFFIXES):
            raise PhotositeError(f"{path} is a raw file, which Photosite never replaces")
        return record == ExportRecord() and self._decoder.call(READ_TIME, path) == self._decoder.call(READ_TIME, raw)

    def _exports_named(self, prefix: str) -> dict[tuple[str, str], list[Path]]:
        prefix = prefix.casefold()
        if prefix not in self._by_prefix:
            found = self._by_prefix.setdefault(prefix, {})
            following = islice(self._present, bisect_left(self._present, (prefix,)), None)
            for _, path in takewhile(lambda entry: entry[0].startswith(prefix), following):
                if path.suffix == self._settings.suffix and (record := self._record(path)):
                    found.setdefault((record.source, record.series), []).append(path)
        return self._by_prefix[prefix]

    def _record(self, path: Path) -> ExportRecord | None:
        if path not in self._records:
            self._records[path] = self.read_record(path)
        return self._records[path]

    def _claim(self, path: Path) -> bool:
        name = path.name.casefold()
        fresh = name not in self._claimed
        self._claimed.add(name)
        return fresh
