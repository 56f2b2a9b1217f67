"""Settings that the window and the command line share."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from photosite import folders
from photosite.store.settings_file import Notify, read_settings, write_entries


def preferences_path() -> Path:
    return folders.user_config() / "preferences.json"


@dataclass(frozen=True)
class Preferences:
    cache_gigabytes: float = 5.0
    cache_folder: str = ""
    device: str = ""
    """The back end that runs the network; empty to choose automatically."""
    display_profile: str = ""
    lightroom_sidecars: bool = False
    """Whether stars, labels and keywords are also written to IMG.xmp."""

    @staticmethod
    def load(notify: Notify) -> Preferences:
        def parse(stored: Any) -> Preferences:
            return Preferences(**{name: _like(x, stored.get(name, x)) for name, x in asdict(Preferences()).items()})

        return read_settings(preferences_path(), parse, notify) or Preferences()

    def save(self) -> None:
        write_entries(preferences_path(), asdict(self))


def _like(default: object, value: Any) -> Any:
    """Python's own conversions would take "false" for true, and null for a folder named None."""
    value = float(value) if isinstance(default, float) else value
    if type(value) is not type(default):
        raise TypeError(f"{json.dumps(value)} stands where the like of {json.dumps(default)} belongs")
    return value
