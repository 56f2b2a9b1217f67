"""Named sets of adjustments: Photosite's own, and those that the user has saved or imported."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from photosite import folders
from photosite.edit.adjustments import COLOUR, CURVES, FILM_GRAIN, GRADING, GROUPS, MIXER, PRESENCE
from photosite.edit.controls import controls_of
from photosite.edit.edit import MASKS, Edit
from photosite.edit.paths import Plain, Values, from_plain, to_plain
from photosite.edit.spots import HEALING
from photosite.errors import PhotositeError
from photosite.store.settings_file import Notify, named_settings, read_entries, write_entries

CARRIED = (*GROUPS, HEALING, MASKS)
"""The groups of settings that can go from one photo to another."""
# Each of Photosite's own presets sets all of these, so that one replaces another, and none of the others, so that it
# leaves a photo's exposure and white balance as they were corrected.
LOOK = {PRESENCE, COLOUR, CURVES, MIXER, GRADING, FILM_GRAIN}
FILE_SUFFIXES = (".xmp", ".lrtemplate")


def presets_path() -> Path:
    return folders.user_config() / "presets.json"


def preset_values(name_or_file: str, notify: Notify) -> Values:
    """Of a preset that is known by that name, or in a file of Lightroom's."""
    presets, path = Presets(notify), Path(name_or_file)
    if name_or_file in presets.names() or path.suffix.lower() not in FILE_SUFFIXES:
        names = [*presets.names(), *presets.supplied()]
        alike = [name for name in names if name.casefold() == name_or_file.casefold()]
        return presets.values(name_or_file if name_or_file in names or len(alike) != 1 else alike[0])
    from photosite.store.lightroom.files import read_preset

    imported = read_preset(path)
    if imported.left_out:
        notify(f"{path.name}: {left_out_text(imported.left_out)}")
    return imported.values


def left_out_text(left_out: Sequence[str]) -> str:
    return f"Photosite has no counterpart to {', '.join(left_out)}."


@dataclass
class ImportReport:
    names: list[str] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """Each setting that has no counterpart, with the presets that use it."""
    faults: list[str] = field(default_factory=list)


class Presets:
    """Each is kept as it is stored until it is used, so that one from a later version neither harms nor is harmed."""

    def __init__(self, notify: Notify) -> None:
        self._notify = notify
        self._read: tuple[object, dict[str, Any]] = None, {}

    def names(self) -> list[str]:
        """Of the user's."""
        return sorted(self._stored(), key=str.casefold)

    def supplied(self) -> list[str]:
        """One of the user's with the same name takes its place."""
        stored = self._stored()
        return [name for name in _supplied() if name not in stored]

    def values(self, name: str) -> Values:
        if (stored := self._stored().get(name)) is None:
            if name not in _supplied():
                known = ", ".join([*self.names(), *self.supplied()][-40:])
                raise PhotositeError(f"There is no preset named “{name}”. Among those that there are: {known}.")
            return Edit().of_groups(LOOK) | from_plain(Edit, _supplied()[name])
        values: Values = {}
        path = name
        try:
            for path, plain in named_settings(stored).items():
                values |= from_plain(Edit, {path: plain})
        except ValueError as error:
            place = f"{presets_path()}, line {_line_of(name, path)}"
            raise PhotositeError(f"The preset “{name}” in {place}, cannot be used: {error}.") from error
        if "crop" in values:  # Releases before 0.5 did not say how they measured it.
            values.setdefault("crop_inscribed", True)
        return {path: x for path, x in values.items() if controls_of(Edit)[path.partition("/")[0]].group in CARRIED}

    def save(self, name: str, values: Values) -> None:
        write_entries(presets_path(), {name: to_plain(Edit, values)}, self._notify)

    def delete(self, name: str) -> None:
        write_entries(presets_path(), {name: None}, self._notify)

    def import_files(self, paths: Sequence[Path]) -> ImportReport:
        """Lightroom's. A faulty file holds up no other, and a different preset of the same name is kept."""
        from photosite.store.lightroom.files import read_preset

        known, report = dict(self._stored()), ImportReport()
        for path in paths:
            try:
                imported = read_preset(path)
            except PhotositeError as error:
                report.faults.append(str(error))
                continue
            plain = to_plain(Edit, imported.values)
            names = (f"{imported.name} {number}" if number > 1 else imported.name for number in count(1))
            name = next(name for name in names if known.get(name, plain) == plain and name not in _supplied())
            known[name] = plain
            report.names.append(name)
            for setting in imported.left_out:
                report.left_out.setdefault(setting, []).append(name)
        if report.names:
            write_entries(presets_path(), {name: known[name] for name in report.names}, self._notify)
        return report

    def _stored(self) -> dict[str, Any]:
        """Hundreds of presets take too long to read each time that the pointer passes over one."""
        try:
            status = presets_path().stat()
            version: object = status.st_ino, status.st_mtime_ns, status.st_size
        except OSError:
            version = object()
        if version != self._read[0]:
            self._read = version, read_entries(presets_path(), self._notify)
        return self._read[1]


@cache
def _supplied() -> dict[str, dict[str, Plain]]:
    supplied: dict[str, dict[str, Plain]] = json.loads((folders.bundled("resources") / "presets.json").read_bytes())
    return supplied


def _line_of(*keys: str) -> int:
    """Of the last key, after those before it."""
    text, at = presets_path().read_text("utf-8", "replace"), 0
    for key in keys:
        at = max(at, *(text.find(json.dumps(key, ensure_ascii=escaped), at) for escaped in (True, False)))
    return text.count("\n", 0, at) + 1
