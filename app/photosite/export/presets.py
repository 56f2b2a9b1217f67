"""Named sets of export settings."""

from pathlib import Path
from typing import Any

from photosite import folders
from photosite.edit.paths import Plain, Values, from_plain, to_plain
from photosite.errors import PhotositeError
from photosite.export.settings import NOT_IN_NAMES, ExportSettings
from photosite.store.settings_file import Notify, named_settings, read_entries, write_entries

SUPPLIED: dict[str, dict[str, Plain]] = {
    "Full size": {},
    "Web": {"long_edge": "2048", "quality": "85", "sharpen_for": "screen", "location": "False"},
    "Print": {"format": "tiff", "space": "adobe-rgb", "sharpen_for": "glossy"},
}


def export_presets_path() -> Path:
    return folders.user_config() / "export-presets.json"


def parse_settings(stored: dict[str, Any]) -> Values:
    """Numbers and switches may be JSON's own, or text."""
    return from_plain(ExportSettings, {name: None if x is None else str(x) for name, x in stored.items()})


class ExportPresets:
    """Case does not matter in a name, which may become a folder's. The user's own hides a supplied one."""

    def __init__(self, notify: Notify) -> None:
        self._notify = notify

    def names(self) -> list[str]:
        own = sorted(self._own(), key=str.casefold)
        return list({name.casefold(): name for name in (*SUPPLIED, *own)}.values())

    def is_own(self, name: str) -> bool:
        return name in self._own()

    def find(self, name: str) -> tuple[str, Values]:
        """Its name as it is stored, and all of its settings."""
        presets = {other.casefold(): (other, plain) for other, plain in (*SUPPLIED.items(), *self._own().items())}
        if name.casefold() not in presets:
            raise PhotositeError(f"There is no export preset named “{name}”. There are {', '.join(self.names())}.")
        name, plain = presets[name.casefold()]
        try:
            _check_name(name)
            return name, ExportSettings(Path()).values(names=False) | parse_settings(named_settings(plain))
        except ValueError as error:
            raise PhotositeError(f"The preset “{name}” in {export_presets_path()} cannot be used: {error}.") from error

    def save(self, name: str, settings: ExportSettings) -> None:
        try:
            _check_name(name)
        except ValueError as error:
            raise PhotositeError(f"The preset cannot be saved: {error}.") from error
        plain = to_plain(ExportSettings, settings.values(names=False))
        write_entries(export_presets_path(), self._removal_of(name) | {name: plain}, self._notify)

    def delete(self, name: str) -> None:
        write_entries(export_presets_path(), self._removal_of(name), self._notify)

    def _removal_of(self, name: str) -> dict[str, object]:
        return {other: None for other in self._own() if other.casefold() == name.casefold()}

    def _own(self) -> dict[str, Any]:
        return read_entries(export_presets_path(), self._notify)


def _check_name(name: str) -> None:
    if not name.strip(". ") or any(letter in NOT_IN_NAMES or letter < " " for letter in name):
        raise ValueError(f"its name must do for a folder, and so hold none of {' '.join(NOT_IN_NAMES)}")
