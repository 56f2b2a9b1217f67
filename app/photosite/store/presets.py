"""Named sets of adjustments."""

from pathlib import Path
from typing import Any

from photosite import folders
from photosite.edit.edit import Edit
from photosite.edit.paths import Plain, Values, from_plain, to_plain
from photosite.errors import PhotositeError
from photosite.store.settings_file import Notify, read_settings, write_settings


def presets_path() -> Path:
    return folders.user_config() / "presets.json"


class Presets:
    """Each is kept as it is stored until it is used, so that one from a later version neither harms nor is harmed."""

    def __init__(self, notify: Notify) -> None:
        self._notify = notify

    def names(self) -> list[str]:
        return sorted(self._stored(), key=str.casefold)

    def values(self, name: str) -> Values:
        try:
            stored = self._stored()[name]
            # Format 1 measured its crops otherwise. A later preset with a crop says how.
            return ({"crop_inscribed": True} if "crop" in stored else {}) | from_plain(Edit, stored)
        except KeyError:
            raise PhotositeError(f"There is no preset named “{name}”.") from None
        except ValueError as error:
            raise PhotositeError(f"The preset “{name}” in {presets_path()} cannot be used: {error}.") from error

    def save(self, name: str, values: Values) -> None:
        write_settings(presets_path(), self._stored() | {name: to_plain(Edit, values)})

    def delete(self, name: str) -> None:
        write_settings(presets_path(), {other: plain for other, plain in self._stored().items() if other != name})

    def _stored(self) -> dict[str, dict[str, Plain]]:
        def parse(stored: Any) -> dict[str, dict[str, Plain]]:
            return {name: dict(plain) for name, plain in stored.items()}

        return read_settings(presets_path(), parse, self._notify) or {}
