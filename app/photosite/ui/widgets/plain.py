"""Qt's own widgets as the window uses them, and texts and pictures for them."""

import html
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QFile, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QIcon, QImage, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QLabel,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QWidget,
)


class Label(QLabel):
    """Never takes a file's name, or anything else, for markup."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = True) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setObjectName(role)


class OneLine(Label):
    """Takes the room that it is given, and shortens its text to that."""

    def __init__(self, text: str = "", role: str = "", *, keep_end: bool = True) -> None:
        super().__init__(text, role, wrap=False)
        self._elision = Qt.TextElideMode.ElideMiddle if keep_end else Qt.TextElideMode.ElideRight
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), self._elision, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment() | Qt.TextFlag.TextSingleLine, text)


class ComboBox(QComboBox):
    """Leaves the wheel to the panel. A click leaves the arrow keys where they were; Tab brings them here."""

    def __init__(self, name: str, choices: dict[str, Any]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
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
    widget.setAccessibleName(text.replace("&", "").strip(" …"))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: on_click())
    return widget


def check_box(text: str, tip: str = "", *, checked: bool = False) -> QCheckBox:
    box = QCheckBox(text)
    box.setToolTip(tip)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setAccessibleName(text)
    box.setChecked(checked)
    return box


def image_of(pixels: np.ndarray) -> QImage:
    """From 8-bit RGB or RGBX, in the layout that Qt draws fastest."""
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBX8888
    return QImage(pixels.data, width, height, width * channels, layout).convertToFormat(QImage.Format.Format_RGB32)


def pixels_of(image: QImage) -> np.ndarray:
    """8-bit RGB."""
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3].copy()


def fitted(image: QImage, room: QSize) -> QImage:
    return image.scaled(room, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)


@cache
def icon(name: str) -> QIcon:
    """If there is a file `name`-on, it shows while a button is checked."""
    found = QIcon(f"icons:{name}.svg")
    if QFile.exists(f"icons:{name}-on.svg"):
        found.addFile(f"icons:{name}-on.svg", state=QIcon.State.On)
    return found


def tool_button(
    name: str, picture: QIcon | None = None, tip: str = "", *, checkable: bool = False, side: int = 18
) -> QToolButton:
    """Without a picture it shows its name."""
    widget = QToolButton()
    widget.setText(name)
    widget.setAccessibleName(name)
    widget.setToolTip(tip or name)
    widget.setCheckable(checkable)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if picture:
        widget.setIcon(picture)
        widget.setIconSize(QSize(side, side))
    return widget


def plain_tip(text: str) -> str:
    return f"<p style='white-space: pre'>{html.escape(text)}</p>"


def plain_menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ").replace("\n", " ")


class _Selecter(QObject):
    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn and isinstance(field, QAbstractSpinBox):
            QTimer.singleShot(0, field, field.selectAll)  # after the click has placed the cursor
        return False


def select_on_focus(field: QAbstractSpinBox) -> None:
    """So that typing replaces its value."""
    field.installEventFilter(_Selecter(field))


def leave_field(field: QWidget) -> None:
    """Gives the keyboard to the widget that its surroundings name as their focus proxy. That ends any typing."""
    holder, outermost = field, None
    while not holder.isWindow() and (parent := holder.parentWidget()):
        holder = parent
        outermost = holder if holder.focusProxy() else outermost  # A scroll area's viewport has one too.
    if outermost:
        outermost.setFocus()
