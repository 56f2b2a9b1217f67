"""The editor, with a canvas of 1920 × 1080. It needs a display of at least 2300 × 1300; Xvfb will do."""

import itertools
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import rawpy
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.frames import frame
from benchmarks.measure import median_seconds, report, seconds
from photosite.store.cache import Cache
from photosite.ui.application import dress
from photosite.ui.window import Window

SHOW_AND_LEAVE = "window.show(); application.processEvents(); import os; os._exit(0)"
BARE_CANVAS = (
    "import wgpu; from PySide6.QtWidgets import *; application = QApplication([]); "
    "wgpu.gpu.request_adapter_sync().request_device_sync(); window = QWidget(); " + SHOW_AND_LEAVE
)
EDITOR = (
    "from photosite.ui.application import *; application = QApplication([]); dress(application); window = Window(); "
    + SHOW_AND_LEAVE
)


def wait_for(condition: Callable[[], object]) -> None:
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def pause(duration_s: float) -> None:
    end = time.perf_counter() + duration_s
    wait_for(lambda: time.perf_counter() > end)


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

    def learned_in_view(self) -> bool:
        return bool(self.view.frame and self.view.frame.learned)

    def finished(self) -> bool:
        return bool(self.view.progress and self.view.progress.total and not self.view.progress.running)

    def drag(self, name: str) -> str:
        """Moves a slider sixty times a second, for a second."""
        values, gesture, mover = itertools.cycle(range(1, 90)), object(), QTimer(interval=16)
        mover.timeout.connect(lambda: self.view.change(name, {name: next(values)}, gesture))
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
    raws = [frame(folder / str(variant) / "frame.dng", 20, variant=variant) for variant in range(6)]
    ppg = median_seconds(lambda: rawpy.imread(str(raws[0])).postprocess(demosaic_algorithm=rawpy.DemosaicAlgorithm.PPG))
    report("rawpy's PPG develop of the 20 MP frame", f"{ppg:.2f} s")

    application = QApplication([])
    dress(application)
    bench = Bench()
    view = bench.view
    for raw, zoom in ((raws[0], None), (raws[0], 1)):  # Shaders are compiled once on a machine.
        bench.open(raw, zoom, bench.finished)
    report("Open to the first classical picture", f"{bench.open(raws[1], None, lambda: view.frame):.2f} s")
    report("Open to learned pixels across the view at 100%", f"{bench.open(raws[2], 1, bench.learned_in_view):.2f} s")
    wait_for(bench.finished)
    for raw, zoom, name in ((raws[3], 1, "100%"), (raws[4], None, "fit")):
        shutil.copy(raws[2], raw)
        report(
            f"Reopen from the cache to learned pixels, at {name}",
            f"{bench.open(raw, zoom, bench.learned_in_view):.2f} s",
        )
    for zoom, name in ((None, "fit"), (1, "100%")):
        view.canvas.zoom_to(zoom)
        pause(1)
        for slider in ("strength", "shadows"):
            report(f"Dragging {slider}, at {name}", bench.drag(slider))
    Cache.configured().trim(0)
    bench.open(raws[5], 1, bench.learned_in_view)
    report("Dragging strength at 100%, during inference", bench.drag("strength"))

    (folder / "many").mkdir()
    for number in range(500):
        (folder / "many" / f"{number}.dng").hardlink_to(raws[0])
    report(
        "Open a folder of 500: the window's own work",
        f"{seconds(lambda: bench.window.open_paths([folder / 'many'])):.2f} s",
    )
    huge = frame(folder / "huge" / "frame.dng", 100)
    report("100 MP: open to the first picture", f"{bench.open(huge, None, lambda: view.frame):.2f} s")
    report("  and on to the last learned tile", f"{seconds(lambda: wait_for(bench.finished)):.2f} s")
    bench.window.close()
