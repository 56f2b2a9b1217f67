"""Settings that the window and the command line share."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from photosite import folders
from photosite.errors import PhotositeError
from photosite.store.atomic import write_atomically


def preferences_path() -> Path:
    return folders.user_config() / "preferences.json"


@dataclass(frozen=True)
class Preferences:
    cache_gigabytes: float = 5.0
    cache_folder: str = ""
    device: str = ""
    """The back end that runs the network; empty to choose automatically."""
    display_profile: str = ""

    @staticmethod
    def load() -> "Preferences":
        path = preferences_path()
        if not path.exists():
            return Preferences()
        try:
            stored = json.loads(path.read_bytes())
            defaults = asdict(Preferences())
            return Preferences(**{name: type(value)(stored.get(name, value)) for name, value in defaults.items()})
        except (ValueError, TypeError, AttributeError) as error:
            raise PhotositeError(f"{path} is damaged ({error}); correct or delete it") from error

    def save(self) -> None:
        preferences_path().parent.mkdir(parents=True, exist_ok=True)
        write_atomically(preferences_path(), json.dumps(asdict(self), indent=2).encode())
