"""Has a desktop build do its main job, started as a desktop starts it: with no console."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from photosite.simulate.sample import harbour
from photosite.simulate.sensor import Sensor

PATIENCE_S = 300
WITHOUT_STREAMS = () if sys.platform == "win32" else ("sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh")


def try_program(program: Path, scratch: Path, real_raws: Sequence[Path]) -> None:
    """Ends this process with a message if it fails."""
    home, photos = scratch / "home", scratch / "photos"
    homes = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
    os.environ.update(dict.fromkeys(homes, str(home)))
    photos.mkdir()
    frames, sensor, scene = [photos / f"Hafen 港 {number}.dng" for number in (1, 2)], Sensor(6400), harbour()
    for seed, frame in enumerate(frames):
        frame.write_bytes(sensor.dng(sensor.expose(scene[700:1300, :900], seed)))
    raws = [frames[0], *(Path(shutil.copyfile(real, photos / real.name)) for real in real_raws)]
    # A TIFF, lettering and a merge load libraries that a plain export does not.
    jobs: list[Sequence[Path | str]] = [raws, [*frames, "--merge", "--format=tiff", "--bits=8", "--watermark=Zoë"]]
    try:
        _exports_as_the_source_does(program, jobs, scratch)
        _editor_develops(program, frames[0], home)
    finally:
        failures = [log.read_text(encoding="utf-8") for log in home.rglob("photosite.log")]
        print(*failures, file=sys.stderr, end="")
    if any("Uncaught error" in text for text in failures):  # A machine may well log that its GPU is of no use.
        sys.exit("The build logged an uncaught error.")


def _exports_as_the_source_does(program: Path, jobs: Sequence[Sequence[Path | str]], scratch: Path) -> None:
    for name, command in {"source": (sys.executable, "-m", "photosite"), "build": (*WITHOUT_STREAMS, program)}.items():
        for job in jobs:
            export = ("export", *job, "--no-cache", "-o", scratch / name)
            subprocess.run([*command, *export], cwd=scratch, timeout=PATIENCE_S, check=True)
    for file in (scratch / "source").iterdir():
        with Image.open(file) as source, Image.open(scratch / "build" / file.name) as build:
            if np.std(np.asarray(source)) < 1 or not np.array_equal(np.asarray(source), np.asarray(build)):
                sys.exit(f"The build's {file.name} is blank, or unlike the source's.")
    print("The build exported, pixel for pixel as the source does.")


def _editor_develops(program: Path, raw: Path, home: Path) -> None:
    """The network's result reaches the cache only when the window has opened the raw and drawn it."""
    deadline = time.monotonic() + PATIENCE_S
    with subprocess.Popen([*WITHOUT_STREAMS, program, raw], cwd=raw.parent) as editor:
        try:
            while not any(home.rglob("*.tiles/*.zst")):
                if editor.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"The build's editor did not develop {raw.name}.")
                time.sleep(0.5)
        finally:
            editor.terminate()
    print("The build's editor opened a raw and developed it.")
