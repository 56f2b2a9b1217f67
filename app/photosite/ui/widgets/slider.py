"""A labelled slider with a value that can be typed."""

import math

from PySide6.QtCore import QEvent, QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QLinearGradient, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox, QDoubleSpinBox, QSlider, QWidget

from photosite.edit.controls import Slider
from photosite.ui.widgets.gesture import KEY_STEP, Gesture, pace_of
from photosite.ui.widgets.layouts import column, row
from photosite.ui.widgets.plain import Label, leave_field, select_on_focus

KNOB_RADIUS = 5.5
LEAVING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)
SUFFIXES = {"K": " K", "°": "°", "px": " px", "%": "%"}
TINTED_TRACKS = {"Temperature": ("#4f7fd0", "#909090", "#d8c04a"), "Tint": ("#4fae5a", "#909090", "#c45fc0")}


class Track(QSlider):
    reset = Signal()

    def __init__(self, control: Slider) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.home = 0
        self.gesture = KEY_STEP
        self.colours = [QColor(colour) for colour in TINTED_TRACKS.get(control.label, ())]
        """From left to right. Without any, the track shows how far the knob is from home."""
        self._pointer_x = self._knob_x = 0.0
        self.setRange(0, round((control.high - control.low) / control.step))
        self.setSingleStep(max(1, self.maximum() // 200))
        self.setPageStep(10 * self.singleStep())
        self.setFixedHeight(15)
        # A click leaves the arrow keys with the photos; Tab brings them here.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def _x_of(self, position: int) -> float:
        return KNOB_RADIUS + 1 + (self.width() - 2 * KNOB_RADIUS - 2) * position / self.maximum()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.gesture, self._pointer_x, self._knob_x = Gesture(), event.position().x(), self._x_of(self.value())
        if abs(self._pointer_x - self._knob_x) > KNOB_RADIUS + 2 and pace_of(event) == 1:
            self._knob_x = self._pointer_x
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._knob_x += (event.position().x() - self._pointer_x) * pace_of(event)
        self._pointer_x, start = event.position().x(), self._x_of(0)
        self.setValue(round(self.maximum() * (self._knob_x - start) / (self._x_of(self.maximum()) - start)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.gesture = KEY_STEP

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        y, x, enabled = self.height() / 2, self._x_of(self.value()), self.isEnabled()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            pen = QPen(QColor("#505050"), 3 if self.colours else 2, c=Qt.PenCapStyle.RoundCap)
            if self.colours and enabled:
                gradient = QLinearGradient(0, 0, self.width(), 0)
                gradient.setStops(
                    [(index / (len(self.colours) - 1), colour) for index, colour in enumerate(self.colours)]
                )
                pen.setBrush(gradient)
            painter.setPen(pen)
            painter.drawLine(QLineF(self._x_of(0), y, self._x_of(self.maximum()), y))
            if enabled and not self.colours:
                pen.setColor(QColor("#b4b4b4"))
                painter.setPen(pen)
                painter.drawLine(QLineF(self._x_of(self.home), y, x, y))
            painter.setPen(QPen(self.palette().accent(), 2) if self.hasFocus() else QPen(self.palette().window(), 1.5))
            painter.setBrush(QColor("#dedede" if enabled else "#666666"))
            painter.drawEllipse(QPointF(x, y), KNOB_RADIUS, KNOB_RADIUS)


class NumberBox(QDoubleSpinBox):
    """Enter takes the typed value and Esc drops it. Both give the keyboard back."""

    signed = False

    def textFromValue(self, value: float) -> str:
        return ("+" if self.signed and value > 0 else "") + super().textFromValue(value)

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
        self.setContentsMargins(0, 0, 0, 1)
        self._control = control
        self._shown: object = None
        label = Label(control.caption or control.label, wrap=False)
        self.track = Track(control)
        self.number = NumberBox(minimum=control.low, maximum=control.high, singleStep=control.step)
        self.number.setDecimals(len(f"{control.step:g}".partition(".")[2]))
        self.number.setSuffix(SUFFIXES.get(control.unit, ""))
        self.number.signed = control.low < 0
        self.number.setKeyboardTracking(False)
        select_on_focus(self.number)
        self.number.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.number.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.number.setFixedSize(
            label.fontMetrics().horizontalAdvance("100000 K") + 12, label.fontMetrics().height() + 4
        )
        self.track.setAccessibleName(control.label)
        self.number.setAccessibleName(f"{control.label} value {control.unit}".strip())
        self.setToolTip(f"{control.tip}. Shift makes a drag fine, and double-click resets it.")
        self.setLayout(column(row(label, None, self.number), self.track, spacing=0))

        self.track.valueChanged.connect(
            lambda position: self.changed.emit(self._value_at(position), self.track.gesture)
        )
        self.track.reset.connect(lambda: self.changed.emit(None, None))
        self.number.valueChanged.connect(lambda value: self.changed.emit(value, KEY_STEP))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.changed.emit(None, None)

    def show_value(self, value: float, default: float) -> None:
        if self._shown == (shown := (value, default, self.track.value(), self.number.value())):
            return
        for widget in (self.track, self.number):
            widget.blockSignals(True)
        self.track.home = self._position_of(default if self._control.low < 0 else self._control.low)
        if self._value_at(self.track.value()) != value:
            self.track.setValue(self._position_of(value))
        if self.number.value() != value:  # or what is being typed would go
            self.number.setValue(value)
        for widget in (self.track, self.number):
            widget.blockSignals(False)
        self._shown = (*shown[:2], self.track.value(), self.number.value())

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
