"""The names of exported files."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import NamedTuple

from photosite.export.settings import ExportSettings
from photosite.raw.files import raws_in

# File systems allow 255, and a name may yet get a number and a suffix.
LONGEST_STEM_BYTES = 245
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def stem_counts(folder: Path) -> Counter[str]:
    try:
        return Counter(raw.stem.casefold() for raw in raws_in(folder))
    except OSError:
        return Counter()


class Subject(NamedTuple):
    """All that a name can say of a photo."""

    raw: Path
    copy_number: int = 0
    time: float = 0


@dataclass(frozen=True)
class Names:
    settings: ExportSettings
    batch_size: int
    stems_in: Callable[[Path], Counter[str]] = stem_counts

    def wanted(self, subjects: Sequence[Subject]) -> list[Path]:
        """A different file for each, and the same one however often, and in whatever company, it is asked for."""
        template, first = self.settings.name, self.settings.start_number
        names = [self._name(subject, self._numeral(number)) for number, subject in enumerate(subjects, first)]
        raws = [subject.raw for subject in subjects]
        if "{ext}" not in template and "{number}" not in template:
            twins = {folder: self.stems_in(folder) for folder in {raw.parent for raw in raws}}
            for index, raw in enumerate(raws):
                if twins[raw.parent][raw.stem.casefold()] > 1:
                    names[index] += f"-{raw.suffix[1:]}"
        folders: dict[str, set[Path]] = {}
        for name, raw in zip(names, raws, strict=True):
            folders.setdefault(name.casefold(), set()).add(raw.parent)
        taken, repeats = set(folders), Counter[str]()
        for index, (name, raw) in enumerate(zip(names, raws, strict=True)):
            key = name.casefold()
            base = f"{name}-{_folder_name(raw)}" if len(folders[key]) > 1 else name
            repeats[key] += 1
            if base != name or repeats[key] > 1:
                candidates = (f"{base}-{repeat}" if repeat > 1 else base for repeat in count(1))
                names[index] = next(each for each in candidates if each.casefold() not in taken)
                taken.add(names[index].casefold())
        return [self._path(name) for name in names]

    def alternatives(self, subject: Subject, wanted: Path) -> Iterator[Path]:
        """Names for a photo whose wanted one belongs to another."""
        longest = self._name(subject, "0" * 9)
        if "{number}" in self.settings.name and _shortened(longest) == longest:  # or the number would be cut off
            return (self._path(self._name(subject, self._numeral(n))) for n in count(self.settings.start_number))
        return (self._path(wanted.stem, f"-{number}") for number in count(2))

    def pattern(self, subject: Subject) -> str:
        """The photo's name, whatever its place in a batch."""
        first = self.settings.start_number
        return self._name(subject, "/" if first == 1 else f"/{first}")

    def prefix(self, subject: Subject) -> str:
        """What all of its names begin with."""
        return _shortened(self.pattern(subject).partition("/")[0])

    def _numeral(self, number: int) -> str:
        return str(number).zfill(max(3, len(str(self.settings.start_number + self.batch_size - 1))))

    def _path(self, name: str, ending: str = "") -> Path:
        return self.settings.folder / (_shortened(name) + ending + self.settings.suffix)

    def _name(self, subject: Subject, number: str) -> str:
        raw, taken = subject.raw, EPOCH + timedelta(seconds=int(subject.time))
        values = {
            "stem": raw.stem + (f"-copy{subject.copy_number}" if subject.copy_number else ""),
            "number": number,
            "date": f"{taken:%Y-%m-%d}" if subject.time else "undated",
            "time": f"{taken:%H%M%S}" if subject.time else "000000",
            "folder": _folder_name(raw),
            "ext": raw.suffix[1:],
        }
        # One pass, so that braces in a file's own name stay text.
        return re.sub(r"\{(\w+)\}", lambda field: values[field[1]], self.settings.name)


def _shortened(name: str) -> str:
    while len(os.fsencode(name)) > LONGEST_STEM_BYTES:
        name = name[:-1]
    return name


def _folder_name(raw: Path) -> str:
    """Also of one that was given as `..`."""
    return Path(os.path.normpath(raw.absolute())).parent.name
