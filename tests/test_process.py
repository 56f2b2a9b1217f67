"""The real program: on an X server with real key presses, and without what it usually has."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from photosite import folders
from photosite.edit.edit import State
from photosite.store.presets import Presets
from support import flat, read_sidecar, shoot, update_sidecar

COMMAND = [sys.executable, "-m", "photosite"]
PATIENCE_S = 60


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture(scope="module")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed")
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1366x768x24"], stdout=subprocess.PIPE
    ) as server:
        yield f":{server.stdout.readline().decode().strip()}"
        server.terminate()


class Program:
    def __init__(self, display, path):
        self._environment = os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        self.process = subprocess.Popen([*COMMAND, path], env=self._environment, stderr=subprocess.PIPE, text=True)
        self.focus("Photosite$")

    def xdotool(self, *words):
        return subprocess.run(["xdotool", *words], env=self._environment, capture_output=True, text=True).stdout.split()

    def focus(self, title):
        """With no window manager, nothing else does."""
        window = until(lambda: self.xdotool("search", "--onlyvisible", "--name", title))[0]
        self.xdotool("windowfocus", "--sync", window)
        time.sleep(0.3)

    def ending(self):
        complaints = self.process.communicate(timeout=PATIENCE_S)[1]
        return self.process.returncode, [line for line in complaints.splitlines() if "XDG_RUNTIME_DIR" not in line]


@pytest.fixture
def start(display):
    programs = []
    yield lambda path: programs.append(Program(display, path)) or programs[-1]
    for program in programs:
        program.process.kill()


@pytest.mark.parametrize("name", ["SIGKILL", "SIGHUP", "SIGTERM"])
def test_fast_ratings_are_all_on_disk_after_a_signal(start, tmp_path, name):
    ending = signal.Signals[name]
    raws = [shoot(tmp_path / "many" / f"{number:02}.dng", seed=number) for number in range(12)]
    program = start(raws[0])
    program.xdotool("key", "--delay", "60", *["3", "Right"] * 11, "3")
    program.focus("^11.dng")
    time.sleep(0.5)
    program.process.send_signal(ending)
    assert program.ending() == (-ending if ending == signal.SIGKILL else 0, [])
    assert [read_sidecar(raw).rating for raw in raws] == [3] * 12


def test_a_dialog_takes_the_keys_and_the_program_ends_cleanly(start, raw):
    program = start(raw)
    for key in ("alt+e", "t", "s"):
        program.xdotool("key", key, "sleep", "0.4")
    program.focus("Save Preset")
    program.xdotool("type", "Wedding 2")
    program.xdotool("key", "Return")
    program.focus("Photosite$")
    program.xdotool("key", "ctrl+e")
    program.focus("Export Photo")
    program.xdotool("key", "Escape")
    program.focus("Photosite$")
    program.xdotool("key", "ctrl+q")
    assert program.ending() == (0, [])
    assert (Presets(pytest.fail).names(), read_sidecar(raw)) == (["Wedding 2"], State())


@pytest.mark.parametrize("asked_to_quit", [False, True])
def test_a_signal_ends_the_program_during_an_export(start, tmp_path, asked_to_quit):
    raw = shoot(tmp_path / "many" / "0.dng", flat(0.1, 1500, 2000))
    for number in range(1, 200):
        raw.with_stem(str(number)).hardlink_to(raw)
    program = start(raw)
    program.xdotool("key", "ctrl+a", "ctrl+e")
    program.focus("Export 200")
    program.xdotool("key", "Return")
    until(lambda: list(raw.parent.glob("Export/*.jpg")))
    if asked_to_quit:
        program.focus("Photosite$")
        program.xdotool("key", "ctrl+q")
        program.focus("^Quit")
    program.process.terminate()
    assert program.ending() == (0, [])
    assert len(list(raw.parent.glob("Export/*.jpg"))) < 200


def test_an_export_needs_no_console(raw, tmp_path):
    if os.name == "nt":
        program = [Path(sys.executable).with_name("pythonw.exe"), *COMMAND[1:]]
    else:
        program = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *COMMAND]
    subprocess.run([*program, "export", raw, "-o", tmp_path], check=True)
    assert (tmp_path / "a.jpg").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux falls back to OpenGL")
@pytest.mark.parametrize(
    "options", [["--strength=50", "--format=tiff", "--bits=8"], ["--long-edge=100", "--quality=100"]]
)
def test_opengl_draws_what_vulkan_does(raw, tmp_path, options):
    update_sidecar(raw, {"shadows": 40, "angle": 2, "colour_smoothing": 20})
    for name, variables in {"vulkan": {}, "opengl": {"VK_ICD_FILENAMES": "/nowhere.json"}}.items():
        subprocess.run(
            [*COMMAND, "export", raw, "-o", tmp_path / name, *options], env=os.environ | variables, check=True
        )
    vulkan, opengl = (np.asarray(Image.open(next((tmp_path / name).iterdir())), int) for name in ("vulkan", "opengl"))
    assert abs(vulkan - opengl).max() <= 3
    assert not (folders.user_data() / "photosite.log").exists()
