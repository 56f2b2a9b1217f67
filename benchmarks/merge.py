"""`photosite export --merge`, beside the export of one of its frames."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measure import gigabytes, photosite, report, with_helpers
from photosite.simulate.sample import harbour
from photosite.simulate.sensor import Sensor

COUNTS = (1, 4, 8, 16)
WIDTH, HEIGHT = 5472, 3648
STRIP_ROWS = 456


def burst(folder: Path, count: int) -> list[Path]:
    """Handheld frames of 20 MP at ISO 6400."""
    scene, sensor, rng = cv2.GaussianBlur(harbour(), (0, 0), 0.6), Sensor(), np.random.default_rng(0)
    raws = [folder / f"{number:02}.dng" for number in range(count)]
    for raw in raws:
        shake = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), rng.normal(0, 0.2), 1)
        shake = shake + np.column_stack([np.zeros((2, 2)), rng.uniform(-20, 20, 2)])
        seen = cv2.warpAffine(scene, shake, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
        strips = [sensor.expose(strip, int(rng.integers(2**31))) for strip in np.split(seen, HEIGHT // STRIP_ROWS)]
        raw.write_bytes(sensor.dng(np.concatenate(strips)))
    return raws


def export(raws: list[Path]) -> tuple[float, float, float]:
    """Seconds, seconds of processor time, and the most GB that the command and its decoders hold together."""
    options = ["-o", raws[0].parent / "out", "--no-cache", "--overwrite", *["--merge"] * (len(raws) > 1)]
    start, used, peak = time.perf_counter(), _processor_seconds(), 0.0
    process = subprocess.Popen(photosite("export", *raws, *options), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(OSError):  # A thread or a decoder may end meanwhile.
            peak = max(peak, sum(map(gigabytes, with_helpers(process.pid))))
        time.sleep(0.05)
    if process.returncode:
        raise SystemExit("the export failed")
    return time.perf_counter() - start, _processor_seconds() - used, peak


def _processor_seconds() -> float:
    return os.times().children_user + os.times().children_system


def merge(folder: Path) -> None:
    raws = burst(folder, max(COUNTS))
    export(raws[:1])  # which compiles the shaders
    for count in COUNTS:
        figures = "{:.1f} s, {:.1f} s of processor time, {:.2f} GB".format(*export(raws[:count]))
        report(f"20 MP: {count} of the frames to one JPEG", figures)
