"""Launching the editor, opening a photo and dragging sliders."""

import itertools
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import rawpy

from benchmarks.driver import EditBench, pause, wait_for
from benchmarks.frames import frame, real_or_simulated
from benchmarks.measure import median_seconds, photosite, report, run, seconds

OPENING_ROUNDS = 5
SHOW_AND_LEAVE = "window.show(); application.processEvents(); import os; os._exit(0)"
BARE_CANVAS = (
    "import wgpu; from PySide6.QtWidgets import *; application = QApplication([]); "
    "wgpu.gpu.request_adapter_sync().request_device_sync(); window = QWidget(); " + SHOW_AND_LEAVE
)
EDITOR = (
    "from photosite.ui.shell.application import *; application = QApplication([]); apply_theme(application); "
    "window = Window(); " + SHOW_AND_LEAVE
)


def ppg(raw: Path) -> None:
    rawpy.imread(str(raw)).postprocess(demosaic_algorithm=rawpy.DemosaicAlgorithm.PPG)


def window(folder: Path) -> None:
    for name, script in (("a bare Qt and wgpu canvas", BARE_CANVAS), ("the editor", EDITOR)):
        launch = median_seconds(
            partial(subprocess.run, [sys.executable, "-c", script], check=True, stderr=subprocess.DEVNULL)
        )
        report(f"Launch to window: {name}", f"{launch:.2f} s")
    bench, numbers = EditBench(), itertools.count(1)
    view = bench.view

    def new_raw() -> Path:
        number = next(numbers)
        return real_or_simulated(folder / str(number), number)

    def known_raw() -> Path:
        return real_or_simulated(folder / str(next(numbers)), 0)

    def exported_raw() -> Path:
        raw = new_raw()
        run(photosite("export", raw, "-o", folder / "out", "--overwrite"))
        return raw

    known, open_fitted = known_raw(), partial(bench.open_learned, zoom=None)
    for zoom in (None, 1):  # Shaders are compiled once on a machine.
        bench.open(known, zoom, bench.finished)
    tasks: dict[str, tuple[Callable[[], Path], Callable[[Path], object]]] = {
        "rawpy's PPG develop of the frame": (new_raw, ppg),
        "Open to the first classical picture": (new_raw, lambda raw: bench.open(raw, None, lambda: view.frame)),
        "Open to learned pixels across the view at 100%": (new_raw, bench.open_learned),
        "Reopen from the cache to learned pixels, at 100%": (known_raw, bench.open_learned),
        "Reopen from the cache to learned pixels, at fit": (known_raw, open_fitted),
        "  of a photo that was only exported before": (exported_raw, open_fitted),
    }
    times: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(OPENING_ROUNDS):
        for name, (make_raw, task) in tasks.items():
            view.open(None, None)
            raw = make_raw()
            pause(0.3)
            times[name].append(seconds(partial(task, raw)))
    for name, each in times.items():
        report(name, f"{statistics.median(each):.2f} s, from {min(each):.2f} to {max(each):.2f}")
    wait_for(bench.finished)
    for zoom, name in ((None, "fit"), (1, "100%")):
        view.canvas.zoom_to(zoom)
        pause(1)
        for slider in ("strength", "shadows"):
            report(f"Dragging {slider}, at {name}", bench.drag(slider))
    bench.open_learned(new_raw())
    report("Dragging strength at 100%, during inference", bench.drag("strength"))

    huge = frame(folder / "huge" / "frame.dng", 100)
    report("100 MP: open to the first picture", f"{bench.open(huge, None, lambda: view.frame):.2f} s")
    report("  and on to the last learned tile", f"{seconds(lambda: wait_for(bench.finished)):.2f} s")
    bench.window.close()
