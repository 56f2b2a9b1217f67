"""The editor, with a canvas of 1920 × 1080. It needs a display of at least 2300 × 1300; Xvfb will do."""

import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import rawpy
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.frames import frame
from benchmarks.measure import median_seconds, photosite, report, run, seconds
from photosite.edit.paths import Values
from photosite.ui.shell.application import apply_theme
from photosite.ui.shell.window import Window
from photosite.ui.widgets.gesture import Gesture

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


def wait_for(condition: Callable[[], object]) -> None:
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def pause(duration_s: float) -> None:
    end = time.perf_counter() + duration_s
    wait_for(lambda: time.perf_counter() > end)


def ppg(raw: Path) -> None:
    rawpy.imread(str(raw)).postprocess(demosaic_algorithm=rawpy.DemosaicAlgorithm.PPG)


class Bench:
    def __init__(self) -> None:
        self.window = Window()
        self.view = self.window.view
        self.view.canvas.setFixedSize(1920, 1080)
        self.window.show()
        self.frames = 0
        self.ticks: list[float] = []
        self.view.shown.connect(self._count_frame)
        self._clock = QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(lambda: self.ticks.append(time.perf_counter()))
        self._clock.start()
        pause(1.5)

    def _count_frame(self) -> None:
        self.frames += 1

    def open(self, raw: Path, zoom: float | None, until: Callable[[], object]) -> float:
        start = time.perf_counter()
        self.window.open_paths([raw])
        self.view.canvas.viewport.chosen_zoom = zoom
        wait_for(until)
        return time.perf_counter() - start

    def open_learned(self, raw: Path, zoom: float | None = 1) -> None:
        self.open(raw, zoom, lambda: self.view.frame and self.view.frame.learned)

    def finished(self) -> bool:
        return bool(self.view.progress and self.view.progress.total and not self.view.progress.running)

    def drag(self, name: str) -> str:
        return self.drag_values(lambda step: {name: step})

    def drag_values(self, values_at: Callable[[int], Values]) -> str:
        """Changes the edit sixty times a second, for a second."""
        steps, gesture, mover = itertools.cycle(range(1, 90)), Gesture(), QTimer(interval=16)
        mover.timeout.connect(lambda: self.view.change("Drag", values_at(next(steps)), gesture))
        mover.start()
        pause(0.3)
        self.frames, self.ticks = 0, []
        pause(1)
        mover.stop()
        stall = max(later - earlier for earlier, later in itertools.pairwise(self.ticks))
        return f"{self.frames} frames a second, longest stall {1000 * stall:.0f} ms"


def window(folder: Path) -> None:
    for name, script in (("a bare Qt and wgpu canvas", BARE_CANVAS), ("the editor", EDITOR)):
        launch = median_seconds(
            partial(subprocess.run, [sys.executable, "-c", script], check=True, stderr=subprocess.DEVNULL)
        )
        report(f"Launch to window: {name}", f"{launch:.2f} s")
    application = QApplication([])
    apply_theme(application)
    bench, variants = Bench(), itertools.count()
    view = bench.view

    def new_raw() -> Path:
        variant = next(variants)
        return frame(folder / str(variant) / "frame.dng", 20, variant=variant)

    def copy_of(raw: Path) -> Path:
        return Path(shutil.copy(raw, tempfile.mkdtemp(dir=folder)))

    def exported_raw() -> Path:
        raw = new_raw()
        run(photosite("export", raw, "-o", folder / "out", "--overwrite"))
        return raw

    known, open_fitted = new_raw(), partial(bench.open_learned, zoom=None)
    for zoom in (None, 1):  # Shaders are compiled once on a machine.
        bench.open(known, zoom, bench.finished)
    tasks: dict[str, tuple[Callable[[], Path], Callable[[Path], object]]] = {
        "rawpy's PPG develop of the 20 MP frame": (new_raw, ppg),
        "Open to the first classical picture": (new_raw, lambda raw: bench.open(raw, None, lambda: view.frame)),
        "Open to learned pixels across the view at 100%": (new_raw, bench.open_learned),
        "Reopen from the cache to learned pixels, at 100%": (partial(copy_of, known), bench.open_learned),
        "Reopen from the cache to learned pixels, at fit": (partial(copy_of, known), open_fitted),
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
