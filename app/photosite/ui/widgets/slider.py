"""A labelled slider with a value that can be typed."""

import math

from PySide6.QtCore import QEvent, QLineF, QPointF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QLinearGradient,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractSpinBox, QDoubleSpinBox, QSlider, QWidget

from photosite.edit.controls import Slider
from photosite.ui.widgets.gesture import KEY_STEP, Gesture
from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.plain import Label, leave_field, select_on_focus

KNOB_RADIUS = 6
LEAVING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)
TINTED_TRACKS = {"Temperature": ("#4f7fd0", "#d8c04a"), "Tint": ("#4fae5a", "#c45fc0")}


class Track(QSlider):
    reset = Signal()

    def __init__(self, control: Slider) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.home = 0
        self.gesture = KEY_STEP
        self._tints = TINTED_TRACKS.get(control.label)
        self._grab_offset = 0.0
        self.setRange(0, round((control.high - control.low) / control.step))
        self.setSingleStep(max(1, self.maximum() // 200))
        self.setPageStep(10 * self.singleStep())
        self.setFixedHeight(20)
        # A click leaves the arrow keys with the photos; Tab brings them here.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def _x_of(self, position: int) -> float:
        return KNOB_RADIUS + 1 + (self.width() - 2 * KNOB_RADIUS - 2) * position / self.maximum()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        offset = event.position().x() - self._x_of(self.value())
        self.gesture, self._grab_offset = Gesture(), offset if abs(offset) <= KNOB_RADIUS + 2 else 0
        if abs(offset) > KNOB_RADIUS + 2:
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, start = event.position().x() - self._grab_offset, self._x_of(0)
        self.setValue(round(self.maximum() * (x - start) / (self._x_of(self.maximum()) - start)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.gesture = KEY_STEP

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        y, x, enabled = self.height() / 2, self._x_of(self.value()), self.isEnabled()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            pen = QPen(QColor("#4c4c4c"), 3, c=Qt.PenCapStyle.RoundCap)
            if self._tints and enabled:
                gradient = QLinearGradient(0, 0, self.width(), 0)
                gradient.setStops([(0, QColor(self._tints[0])), (0.5, QColor("#909090")), (1, QColor(self._tints[1]))])
                pen.setBrush(gradient)
            painter.setPen(pen)
            painter.drawLine(QLineF(self._x_of(0), y, self._x_of(self.maximum()), y))
            if enabled and not self._tints:
                pen.setColor(QColor("#9a9a9a"))
                painter.setPen(pen)
                painter.drawLine(QLineF(self._x_of(self.home), y, x, y))
            painter.setPen(QPen(self.palette().accent(), 2) if self.hasFocus() else QPen(self.palette().window(), 1.5))
            painter.setBrush(QColor("#d8d8d8" if enabled else "#666666"))
            painter.drawEllipse(QPointF(x, y), KNOB_RADIUS, KNOB_RADIUS)


class NumberBox(QDoubleSpinBox):
    """Enter takes the typed value and Esc drops it. Both give the keyboard back."""

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() in LEAVING_KEYS
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in LEAVING_KEYS:
            super().keyPressEvent(event)
            return
        if event.key() == Qt.Key.Key_Escape:
            self.setValue(self.value())
        leave_field(self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class SliderRow(QWidget):
    changed = Signal(object, object)
    """The value, None for a reset, and the gesture that it is part of."""

    def __init__(self, control: Slider) -> None:
        super().__init__()
        self._control = control
        label = self.caption(control.label)
        self.track = Track(control)
        self.number = NumberBox(minimum=control.low, maximum=control.high, singleStep=control.step)
        self.number.setDecimals(0 if control.step >= 1 else 2)
        self.number.setKeyboardTracking(False)
        select_on_focus(self.number)
        self.number.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.number.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.number.setFixedWidth(label.fontMetrics().horizontalAdvance("-00.00") + 12)
        self.track.setAccessibleName(control.label)
        self.number.setAccessibleName(f"{control.label} value {control.unit}".strip())
        self.setToolTip(f"{control.tip}. Double-click resets it.")
        self.setLayout(row(label, self.track, self.number, spacing=2))

        self.track.valueChanged.connect(
            lambda position: self.changed.emit(self._value_at(position), self.track.gesture)
        )
        self.track.reset.connect(lambda: self.changed.emit(None, None))
        self.number.valueChanged.connect(lambda value: self.changed.emit(value, KEY_STEP))

    @staticmethod
    def caption(text: str) -> Label:
        label = Label(text, wrap=False)
        label.setFixedWidth(label.fontMetrics().horizontalAdvance("Temperature") + 8)
        return label

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.changed.emit(None, None)

    def show_value(self, value: float, default: float) -> None:
        for widget in (self.track, self.number):
            widget.blockSignals(True)
        self.track.home = self._position_of(default if self._control.low < 0 else self._control.low)
        if self._value_at(self.track.value()) != value:
            self.track.setValue(self._position_of(value))
        if self.number.value() != value:  # or what is being typed would go
            self.number.setValue(value)
        for widget in (self.track, self.number):
            widget.blockSignals(False)

    def _value_at(self, position: int) -> float:
        control, share = self._control, position / self.track.maximum()
        if control.logarithmic:
            value = control.low * (control.high / control.low) ** share
        else:
            value = control.low + share * (control.high - control.low)
        return round(round(value / control.step) * control.step, 6)

    def _position_of(self, value: float) -> int:
        scale = math.log if self._control.logarithmic else float
        low, high = scale(self._control.low), scale(self._control.high)
        return round(self.track.maximum() * (scale(value) - low) / (high - low))
