"""The lens profiles that the user has chosen, by what the camera calls the lens."""

import logging
from pathlib import Path

from photosite import folders
from photosite.store.settings_file import Notify, read_entries, write_entries

log = logging.getLogger(__name__)


def _path() -> Path:
    return folders.user_config() / "lenses.json"


def lens_choices(notify: Notify = log.error) -> dict[str, str]:
    return {key: str(packed) for key, packed in read_entries(_path(), notify).items()}


def chosen_lens(key: str) -> str:
    return lens_choices().get(key, "")


def choose_lens(key: str, packed: str) -> None:
    """Empty leaves it to Photosite again."""
    write_entries(_path(), {key: packed or None})
