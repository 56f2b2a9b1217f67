"""Settings that the window and the command line share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from photosite import folders
from photosite.store.settings_file import Notify, read_settings, write_settings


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
    def load(notify: Notify) -> "Preferences":
        def parse(stored: Any) -> Preferences:
            defaults = asdict(Preferences())
            return Preferences(**{name: type(value)(stored.get(name, value)) for name, value in defaults.items()})

        return read_settings(preferences_path(), parse, notify) or Preferences()

    def save(self) -> None:
        write_settings(preferences_path(), asdict(self))
