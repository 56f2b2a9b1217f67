import gc
import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if os.name == "nt":  # There the offscreen platform finds no fonts by itself.
    os.environ["QT_QPA_FONTDIR"] = os.path.expandvars(r"%WINDIR%\Fonts")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the program does, since idle BLAS threads spin

import pytest
from hypothesis import HealthCheck, settings
from PySide6.QtCore import QEvent

from driver import Editor
from photosite.render.devices import open_gpu
from photosite.ui.shell.application import apply_theme
from support import landscape, shoot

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
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home / "local"))
    # All workers share it, so that each shader is compiled once.
    monkeypatch.setenv("MESA_SHADER_CACHE_DIR", str(tmp_path_factory.getbasetemp().parent / "shaders"))


@pytest.fixture(scope="session")
def gpu():
    return open_gpu()


@pytest.fixture
def launch(qtbot, qapp):
    apply_theme(qapp)
    editors = []
    gc.disable()  # as the program does
    yield lambda: editors.append(Editor(qtbot)) or editors[-1]
    for editor in editors:
        editor.window.quit_at_once()
        editor.window.deleteLater()
    editors.clear()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()


@pytest.fixture
def editor(launch):
    return launch()


@pytest.fixture
def raw(tmp_path):
    return shoot(tmp_path / "one" / "a.dng", landscape(300, 420), 12800)


@pytest.fixture
def folder(tmp_path):
    for number in (1, 2, 3, 10):
        shoot(tmp_path / "many" / f"IMG_{number}.dng", landscape() * number / 8, 3200)
    (tmp_path / "many" / "IMG_1.JPG").touch()
    return tmp_path / "many"
