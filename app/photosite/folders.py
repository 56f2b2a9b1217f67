"""Where Photosite's own files are."""

from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent


def bundled(name: str) -> Path:
    """`gpu_shaders`, `models` or `resources`: inside the package once installed, at the top of a checkout."""
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parents[1] / name


def user_cache() -> Path:
    return platformdirs.user_cache_path("photosite", appauthor=False)


def user_config() -> Path:
    return platformdirs.user_config_path("photosite", appauthor=False)


def user_data() -> Path:
    return platformdirs.user_data_path("photosite", appauthor=False)
