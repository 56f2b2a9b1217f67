"""Named sets of adjustments."""

import json
from pathlib import Path
from typing import Any

from photosite import folders
from photosite.edit.edit import format_values, parse_values
from photosite.errors import PhotositeError
from photosite.store.atomic import write_atomically

Presets = dict[str, dict[str, Any]]


def _path() -> Path:
    return folders.user_config() / "presets.json"


def load_presets() -> Presets:
    try:
        stored = json.loads(_path().read_bytes()) if _path().exists() else {}
        return {name: parse_values(texts) for name, texts in stored.items()}
    except (ValueError, KeyError, AttributeError) as error:
        raise PhotositeError(f"{_path()} is damaged ({error}); correct or delete it") from error


def save_presets(presets: Presets) -> None:
    _path().parent.mkdir(parents=True, exist_ok=True)
    texts = {name: format_values(values) for name, values in presets.items()}
    write_atomically(_path(), json.dumps(texts, indent=2).encode())
