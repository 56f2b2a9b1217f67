"""Decides, from what the output folder already holds, which file each export is and whether it is due."""

import hashlib
import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from photosite.errors import PhotositeError
from photosite.export.names import Names, Subject
from photosite.export.order import Order
from photosite.export.settings import ExportSettings
from photosite.raw.files import SUFFIXES as RAW_SUFFIXES
from photosite.raw.isolation import Decoder
from photosite.raw.metadata import ExportRecord
from photosite.store.atomic import sweep_abandoned

if TYPE_CHECKING:
    from photosite.export.watermark import Watermark

READ_RECORD, READ_TIME = "photosite.raw.export_tags:export_record", "photosite.raw.exif:time_taken"


@dataclass(frozen=True)
class Target:
    path: Path
    record: ExportRecord
    found: Literal["nothing", "same", "outdated"]
    alternatives: Iterator[Path]


class Destination:
    def __init__(self, settings: ExportSettings, decoder: Decoder, subjects: Sequence[Subject]) -> None:
        self.settings, self._decoder, self._subjects = settings, decoder, subjects
        self._names = Names(settings, len(subjects))
        self.wanted = self._names.wanted(subjects)
        """The name that each photo of the batch would like, which no other may take."""
        self.watermark: Watermark | None = None
        self._asked = settings.of_the_picture
        if settings.marked:
            from photosite.export import watermark

            self.watermark = watermark.Watermark(settings)
            self._asked["watermark"] = self.watermark.identity
        self._wanted = {path.name.casefold() for path in self.wanted}
        self._claimed: set[str] = set()
        self._records: dict[Path, ExportRecord | None] = {}
        self._by_prefix: dict[str, dict[tuple[str, str], list[Path]]] = {}
        self._present: list[tuple[str, Path]] = []

    def open(self) -> None:
        folder = self.settings.folder
        folder.mkdir(parents=True, exist_ok=True)
        sweep_abandoned(folder)
        self._present = sorted((path.name.casefold(), path) for path in folder.iterdir())

    def target(self, index: int, order: Order) -> Target:
        """The photo's earlier export under this name's pattern; or else the first name that is free."""
        raw, subject, wanted = order.key.raw, self._subjects[index], self.wanted[index]
        alternatives = self._names.alternatives(subject, wanted)
        series = hashlib.sha256(os.fsencode(f"{raw.name}/{self._names.pattern(subject)}{order.copy}")).hexdigest()[:8]
        record = ExportRecord(order.key.fingerprint, series, order.digest(self._asked, self.settings.location))
        earlier = self._exports_named(self._names.prefix(subject)).get((record.source, record.series), [])
        for path in sorted(earlier, key=lambda path: (self._record(path) != record, path != wanted)):
            if self._claim(path):
                return Target(path, record, "same" if self._record(path) == record else "outdated", alternatives)
        if wanted.exists() and self._is_unmarked_export_of(wanted, raw) and self._claim(wanted):
            return Target(wanted, record, "outdated", alternatives)
        if not os.path.lexists(wanted) and self._claim(wanted):
            return Target(wanted, record, "nothing", alternatives)
        return Target(self.free_name(alternatives), record, "nothing", alternatives)

    def free_name(self, alternatives: Iterator[Path]) -> Path:
        # A numbered name is anyone's, but a raw's own name is kept for it.
        kept = set() if "{number}" in self.settings.name else self._wanted
        unwanted = (path for path in alternatives if path.name.casefold() not in kept)
        return next(path for path in unwanted if not os.path.lexists(path) and self._claim(path))

    def read_record(self, path: Path) -> ExportRecord | None:
        """None for a file that is not Photosite's."""
        try:
            return self._decoder.call(READ_RECORD, path)
        except OSError, PhotositeError:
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
                if path.suffix == self.settings.suffix and (record := self._record(path)):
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
