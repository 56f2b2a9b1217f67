"""Starts Qt and gives it Photosite's look."""

import signal
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QDir, QTimer
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QProxyStyle, QStyle, QStyleHintReturn, QStyleOption, QWidget

from photosite import __version__, folders
from photosite.ui.shell.window import Window

# Greys only, apart from the accent: any tint around a photo misleads the eye.
PALETTE = {
    "Window": "#2b2b2b", "WindowText": "#dcdcdc", "Base": "#202020", "AlternateBase": "#2b2b2b", "Text": "#dcdcdc",
    "Button": "#3c3c3c", "ButtonText": "#dcdcdc", "ToolTipBase": "#181818", "ToolTipText": "#dcdcdc",
    "Highlight": "#4a90d9", "Accent": "#4a90d9", "HighlightedText": "#ffffff", "PlaceholderText": "#969696",
    "Link": "#7db4ee", "Mid": "#4a4a4a", "Dark": "#1c1c1c", "Light": "#555555",
}  # fmt: skip
DISABLED_TEXT = "#737373"


class Style(QProxyStyle):
    def styleHint(
        self,
        hint: QStyle.StyleHint,
        option: QStyleOption | None = None,
        widget: QWidget | None = None,
        data: QStyleHintReturn | None = None,
    ) -> int:
        if hint == QStyle.StyleHint.SH_DialogButtonBox_ButtonsHaveIcons:
            return 0
        return super().styleHint(hint, option, widget, data)


def apply_theme(application: QApplication) -> None:
    resources = folders.bundled("resources")
    application.setApplicationName("Photosite")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("photosite")
    application.setWindowIcon(QIcon(str(resources / "icons" / "photosite.svg")))
    application.setStyle(Style("Fusion"))
    palette = QPalette(QColor(PALETTE["Button"]), QColor(PALETTE["Window"]))
    for role, colour in PALETTE.items():
        palette.setColor(QPalette.ColorRole[role], QColor(colour))
    for role in ("WindowText", "Text", "ButtonText"):
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(DISABLED_TEXT))
    application.setPalette(palette)
    QDir.addSearchPath("icons", resources / "icons")
    application.setStyleSheet((resources / "theme.qss").read_text(encoding="utf-8"))


def run_editor(paths: Sequence[Path]) -> int:
    application = QApplication(["photosite"])
    apply_theme(application)
    window = Window()
    if paths:
        window.open_paths(paths)
    window.show()
    # Python handles a signal only when it next runs, so give it the chance. Closing saves the edits.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    heartbeat = QTimer(interval=300)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    return application.exec()
