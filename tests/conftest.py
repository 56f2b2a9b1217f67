import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import pytest
from hypothesis import HealthCheck, settings

from photosite import folders
from photosite.develop.gpu import Gpu

settings.register_profile(
    "quick", max_examples=20, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """Keeps every test away from the user's cache, settings and tables, in this process and in its children."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("cache", "config", "data"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(home / kind))
        monkeypatch.setattr(folders, f"user_{kind}", lambda kind=kind: home / kind / "photosite")
    monkeypatch.setenv("MESA_SHADER_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "shaders"))


@pytest.fixture(scope="session")
def gpu():
    return Gpu()
