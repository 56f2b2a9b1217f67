"""What kind of files to write, and under which names."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from photosite.raw.files import raws_in

SUFFIXES = {"jpeg": ".jpg", "tiff": ".tif", "dng": ".dng", "camera-tiff": ".tif"}
# The keys of colorimetry.OUTPUT_SPACES. Importing that, and NumPy with it, would hold up the decoder's start.
SPACES = ("srgb", "display-p3", "adobe-rgb", "prophoto")
NAME_FIELDS = ("stem", "number", "folder", "ext")
# File systems allow 255, and a name may yet get a number and a suffix.
LONGEST_STEM_BYTES = 245


@dataclass(frozen=True)
class ExportSettings:
    folder: Path
    format: str = "jpeg"
    bits: int = 16
    space: str = "srgb"
    quality: int = 92
    long_edge: int | None = None
    name: str = "{stem}"
    location: bool = True
    overwrite: bool = False

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.format]

    @property
    def of_the_picture(self) -> dict[str, object]:
        """Those that make a difference to a file of this format."""
        names = {"jpeg": ("space", "long_edge", "quality"), "tiff": ("space", "long_edge", "bits")}.get(self.format, ())
        return {name: getattr(self, name) for name in ("format", "location", *names)}

    def targets(self, raws: Sequence[Path]) -> list[Path]:
        """A different file for each raw, and the same one however often, and in whatever company, it is asked for."""
        names = [self._name(raw, _numeral(number, len(raws))) for number, raw in enumerate(raws, 1)]
        twins: dict[Path, Counter[str]] = {folder: _stem_counts(folder) for folder in {raw.parent for raw in raws}}
        if "{ext}" not in self.name and "{number}" not in self.name:
            for index, raw in enumerate(raws):
                if twins[raw.parent][raw.stem.casefold()] > 1:
                    names[index] += f"-{raw.suffix[1:]}"
        seen: Counter[str] = Counter(name.casefold() for name in names)
        taken = set(seen)
        for index, raw in enumerate(raws):
            if seen[names[index].casefold()] > 1:
                name = base = f"{names[index]}-{raw.absolute().parent.name}"
                for repeat in range(2, len(raws) + 2):
                    if name.casefold() not in taken:
                        break
                    name = f"{base}-{repeat}"
                taken.add(name.casefold())
                names[index] = name
        return [self._path(name) for name in names]

    def alternatives(self, raw: Path, wanted: Path, batch_size: int) -> Iterator[Path]:
        """Names for a raw whose wanted one belongs to another photo."""
        if "{number}" in self.name:
            return (self._path(self._name(raw, _numeral(number, batch_size))) for number in count(1))
        return (self._path(wanted.stem, f"-{number}") for number in count(2))

    def pattern(self, raw: Path) -> str:
        """The raw's name, whatever its place in a batch."""
        return self._name(raw, "/")

    def prefix(self, raw: Path) -> str:
        """What all of its names begin with."""
        return _shortened(self.pattern(raw).partition("/")[0])

    def _path(self, name: str, ending: str = "") -> Path:
        return self.folder / (_shortened(name) + ending + self.suffix)

    def _name(self, raw: Path, number: str) -> str:
        values = {
            "stem": raw.stem,
            "number": number,
            "folder": raw.absolute().parent.name,
            "ext": raw.suffix[1:],
        }
        # One pass, so that braces in a file's own name stay text.
        return re.sub(r"\{(\w+)\}", lambda field: values[field[1]], check_template(self.name))


def check_template(template: str) -> str:
    unknown = [field for field in re.findall(r"\{(\w+)\}", template) if field not in NAME_FIELDS]
    if unknown:
        raise ValueError(f"{{{unknown[0]}}} is not one of {', '.join(f'{{{field}}}' for field in NAME_FIELDS)}")
    if not template.strip() or re.search(r"[/\\\0]", template):
        raise ValueError("a name must not be empty or hold a slash")
    return template


def _numeral(number: int, batch_size: int) -> str:
    return str(number).zfill(max(3, len(str(batch_size))))


def _shortened(name: str) -> str:
    while len(os.fsencode(name)) > LONGEST_STEM_BYTES:
        name = name[:-1]
    return name


def _stem_counts(folder: Path) -> Counter[str]:
    try:
        return Counter(raw.stem.casefold() for raw in raws_in(folder))
    except OSError:
        return Counter()
