"""Drives a window that has no screen, and photographs it."""

import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image, ImageQt
from PySide6.QtCore import QEvent, QPointF, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from photosite import folders
from photosite.ui.shell.application import apply_theme, start_heartbeat
from photosite.ui.shell.window import Window
from screenshots.photos import Camera

SIZE = (1440, 900)
PATIENCE_S, REST_S = 120, 1.5


def wait_for(condition: Callable[[], object]) -> None:
    end = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > end:
            raise TimeoutError("the window did not get there")
        QApplication.processEvents()
        time.sleep(0.02)


def rest() -> None:
    """For what the window does a moment later, such as listing the history."""
    end = time.monotonic() + REST_S
    wait_for(lambda: time.monotonic() > end)


def grab(widget: QWidget) -> Image.Image:
    return ImageQt.fromqpixmap(widget.grab()).convert("RGB")


class Editor:
    def __init__(self) -> None:
        self.window = Window()
        self.view, self.shoot, self.listing = self.window.view, self.window.shoot, self.window.listing
        start_heartbeat(self.window)
        self.window.resize(*SIZE)
        self.window.show()

    def open(self, raw: Path, view: str = "edit") -> None:
        self.window.open_paths([raw.parent])
        wait_for(lambda: len(self.listing.shown) == len(list(raw.parent.glob("*.dng"))))
        self.listing.go_to(next(each for each in self.listing.shown if each.raw == raw))
        self.window.views.show(view)
        self.settle()

    def run(self, command: str) -> None:
        self.window.commands[command].trigger()

    def move(self, **values: Any) -> None:
        """Each is a step of the history, as if its slider had been dragged."""
        for name, value in values.items():
            self.view.change(name.removesuffix("_ev").replace("_", " ").capitalize(), {name: value})

    def click(self, across: float, down: float) -> None:
        point = self.view.canvas.viewport.point_at(QPointF(across, down)).toPoint()
        QTest.mouseClick(self.view.canvas, Qt.MouseButton.LeftButton, pos=point)

    def unfold_only(self, *groups: str) -> None:
        for group, section in self.view.panel.sections.items():
            section.header.setChecked(group in groups)

    def settle(self) -> None:
        view, pictures = self.view, self.window.views.pictures

        def is_final() -> object:
            done = view.progress and view.progress.total and not view.progress.running
            return done and view.frame and view.frame.request is view.request

        rest()
        wait_for(lambda: not view.document or is_final())
        wait_for(lambda: len(self.listing.shown) == 1 or all(map(pictures.of, self.listing.shown)))
        rest()

    def picture(self) -> Image.Image:
        self.settle()
        self.window.toast.hide()
        return grab(self.window)


@cache
def application() -> QApplication:
    apply_theme(started := QApplication(["photosite"]))
    return started


def in_new_window(scene: Callable[[Editor, Camera], Image.Image], camera: Camera) -> Image.Image:
    application()
    QSettings(str(folders.user_config() / "window.ini"), QSettings.Format.IniFormat).clear()
    editor = Editor()
    try:
        return scene(editor, camera)
    finally:
        editor.window.quit_at_once()
        editor.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
