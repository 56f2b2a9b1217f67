"""Small widgets and helpers that the rest of the window is built from."""

import html
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from photosite import folders


class Relay(QObject):
    """Brings calls from worker threads over to the window's."""

    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, call: Callable[[], None]) -> None:
        call()

    def to(self, function: Callable[..., None]) -> Callable[..., None]:
        return lambda *arguments: self._posted.emit(lambda: function(*arguments))


class Label(QLabel):
    """Never takes a file's name, or anything else, for markup."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = True) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setObjectName(role)


class ComboBox(QComboBox):
    """Leaves the wheel to the panel."""

    def __init__(self, name: str, choices: dict[str, Any]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.offer(choices)

    def offer(self, choices: dict[str, Any]) -> None:
        self.clear()
        for text, value in choices.items():
            self.addItem(text, value)

    def choose(self, value: Any) -> None:
        self.setCurrentIndex(max(0, self.findData(value)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def button(text: str, on_click: Callable[[], object], tip: str = "") -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    widget.setToolTip(tip)
    widget.setAccessibleName(text.replace("&", "").rstrip("…"))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: on_click())
    return widget


def check_box(text: str, checked: bool = False) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(checked)
    return box


def _filled(layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """None is stretch."""
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def holder(layout: QLayout, role: str = "") -> QWidget:
    widget = QWidget()
    widget.setObjectName(role)
    widget.setLayout(layout)
    return widget


def chain_focus(layout: QLayout | None) -> None:
    """Makes Tab follow the layout, rather than the order in which its widgets were made."""
    for first, second in pairwise(_focusable(layout)):
        QWidget.setTabOrder(first, second)


def _focusable(layout: QLayout | None) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))) if layout else ():
        widget = item.widget()
        if isinstance(widget, QScrollArea):
            widget = widget.widget()
        if widget is None or widget.layout():
            yield from _focusable(widget.layout() if widget else item.layout())
        elif widget.focusPolicy() != Qt.FocusPolicy.NoFocus:
            yield widget


def image_of(pixels: np.ndarray) -> QImage:
    """From 8-bit RGB or RGBX, in the layout that Qt draws fastest."""
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBX8888
    return QImage(pixels.data, width, height, width * channels, layout).convertToFormat(QImage.Format.Format_RGB32)


def plain_tip(text: str) -> str:
    return f"<p style='white-space: pre'>{html.escape(text)}</p>"


def plain_menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")


def remembered() -> QSettings:
    """The window's own memory: its layout, recent files and last choices."""
    return QSettings(str(folders.user_config() / "window.ini"), QSettings.Format.IniFormat)
