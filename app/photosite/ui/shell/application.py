"""Starts Qt and gives it Photosite's look."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QDir, QTimer
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from photosite import __version__, folders
from photosite.process_settings import set_up_editor
from photosite.ui.shell.window import Window

# Greys only, apart from the accent: any tint around a photo misleads the eye.
PALETTE = {
    "Window": "#262626", "WindowText": "#d8d8d8", "Base": "#1b1b1b", "AlternateBase": "#262626", "Text": "#d8d8d8",
    "Button": "#383838", "ButtonText": "#d8d8d8", "ToolTipBase": "#111111", "ToolTipText": "#d8d8d8",
    "Highlight": "#3573b5", "Accent": "#4a90d9", "HighlightedText": "#ffffff", "PlaceholderText": "#8c8c8c",
    "Link": "#7db4ee", "Mid": "#484848", "Dark": "#161616", "Light": "#555555",
}  # fmt: skip
ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
# Collections stop the window, so each of the two younger kinds looks at few objects, and a full one is rare.
SMALL_COLLECTIONS = (10_000, 4, 100)
SWITCH_INTERVAL_S = 0.0002
DISABLED_TEXT = "#737373"


def apply_theme(application: QApplication) -> None:
    resources = folders.bundled("resources")
    application.setApplicationName("Photosite")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("photosite")
    application.setWindowIcon(QIcon(str(resources / "icons" / "photosite.svg")))
    application.setStyle("Fusion")
    palette = QPalette(QColor(PALETTE["Button"]), QColor(PALETTE["Window"]))
    for role, colour in PALETTE.items():
        palette.setColor(QPalette.ColorRole[role], QColor(colour))
    for role in ("WindowText", "Text", "ButtonText"):
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(DISABLED_TEXT))
    application.setPalette(palette)
    QDir.addSearchPath("icons", resources / "icons")
    application.setStyleSheet((resources / "theme.qss").read_text(encoding="utf-8"))


def _collect_garbage_if_due() -> None:
    young, middle, old = (count > most for count, most in zip(gc.get_count(), gc.get_threshold(), strict=True))
    if young:
        gc.collect(2 if middle and old else 1 if middle else 0)


def start_heartbeat(window: Window) -> None:
    # Python handles a signal only when it next runs, so give it the chance.
    heartbeat = QTimer(window, interval=100)
    # Python collects garbage on whichever thread is at work, and a Qt object must end on the window's.
    gc.disable()
    gc.set_threshold(*SMALL_COLLECTIONS)
    heartbeat.timeout.connect(_collect_garbage_if_due)
    heartbeat.start()
    # The window lets go of the interpreter in many of its calls to Qt, and would wait 5 ms for it after each.
    sys.setswitchinterval(SWITCH_INTERVAL_S)


def run_editor(paths: Sequence[Path]) -> int:
    set_up_editor()
    application = QApplication(["photosite"])
    apply_theme(application)
    window = Window()
    if paths:
        window.open_paths(paths)
    window.show()
    for name in ENDING_SIGNALS:
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: QTimer.singleShot(0, window.quit_at_once))
    start_heartbeat(window)
    status = application.exec()
    # Left to Python's own end, Qt's objects would go in no particular order.
    application.shutdown()
    return status
