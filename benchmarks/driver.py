"""A window that is driven and watched. It needs a display of at least 2300 × 1300; Xvfb will do."""

import itertools
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from photosite.edit.paths import Values
from photosite.process_settings import set_up_editor
from photosite.ui.shell.application import apply_theme, start_heartbeat
from photosite.ui.shell.window import Window
from photosite.ui.widgets.gesture import Gesture

SIZE = (1920, 1080)


def wait_for(condition: Callable[[], object]) -> None:
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def pause(duration_s: float) -> None:
    end = time.perf_counter() + duration_s
    wait_for(lambda: time.perf_counter() > end)


@cache
def _application() -> QApplication:
    set_up_editor()
    apply_theme(application := QApplication([]))
    return application


class Bench:
    def __init__(self) -> None:
        _application()
        self.window = Window()
        self._set_size()
        self.window.show()
        start_heartbeat(self.window)
        self._ticks: list[tuple[float, float]] = []
        self._clock = QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self._clock.start()
        pause(1.5)

    def _set_size(self) -> None:
        self.window.resize(*SIZE)

    def _tick(self) -> None:
        self._ticks.append((time.perf_counter(), time.thread_time()))

    def stall(self, task: Callable[[], object]) -> str:
        """The longest time for which the window answered nothing, and the longest for which it computed."""
        self._ticks = []
        self._tick()
        task()
        self._tick()
        stall, work = 1000 * np.diff(self._ticks, axis=0).max(0)
        return f"longest stall {stall:.0f} ms, longest work {work:.0f} ms"


class EditBench(Bench):
    """Here the canvas alone has the full size."""

    def __init__(self) -> None:
        super().__init__()
        self.view = self.window.view
        self._frames = 0
        self.view.shown.connect(self._count_frame)

    def _set_size(self) -> None:
        self.window.view.canvas.setFixedSize(*SIZE)

    def _count_frame(self) -> None:
        self._frames += 1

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
        self._frames = 0
        stall = self.stall(lambda: pause(1))
        mover.stop()
        return f"{self._frames} frames a second, {stall}"
