"""A colour wheel: the angle is a hue, and the distance from the middle a saturation."""

import cmath
import math

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QConicalGradient, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QRadialGradient
from PySide6.QtWidgets import QWidget

from photosite.ui.widgets.gesture import ARROWS, KEY_STEP, Gesture, pace_of

PUCK_RADIUS = 5
NEUTRAL = QColor("#5a5a5a")


class Wheel(QWidget):
    changed = Signal(int, int, object)
    """The hue in degrees, the saturation from 0 to 100, and the gesture."""
    touched = Signal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.hue = self.saturation = 0.0
        self.selected = False
        self._title, self._gesture, self._pointer, self._puck = title, Gesture(), 0j, 0j
        self.setFixedHeight(128)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(f"{title} wheel")
        self.setToolTip("Drag towards a colour, with Shift for small steps. Double-click resets it.")

    def show_value(self, hue: float, saturation: float, selected: bool) -> None:
        if (hue, saturation, selected) != (self.hue, self.saturation, self.selected):
            self.hue, self.saturation, self.selected = hue, saturation, selected
            self.update()

    def disc(self) -> QRectF:
        side = min(self.width(), self.height() - self.fontMetrics().height()) - 2 * PUCK_RADIUS - 4
        return QRectF((self.width() - side) / 2, PUCK_RADIUS + 2, side, side)

    def _place(self) -> complex:
        """Of the puck, with the rim at 1."""
        return cmath.rect(self.saturation / 100, math.radians(self.hue))

    def _place_of(self, event: QMouseEvent) -> complex:
        offset = (event.position() - self.disc().center()) / (self.disc().width() / 2)
        return complex(offset.x(), -offset.y())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click only selects the wheel. A drag moves the puck, from where it is if the drag begins on it."""
        self._gesture, self._pointer = Gesture(), self._place_of(event)
        on_puck = abs(self._pointer - self._place()) * self.disc().width() / 2 < 2 * PUCK_RADIUS
        self._puck = self._place() if on_puck or pace_of(event) < 1 else self._pointer
        self.touched.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._puck += (self._place_of(event) - self._pointer) * pace_of(event)
        self._pointer = self._place_of(event)
        self._report(math.degrees(cmath.phase(self._puck)), 100 * abs(self._puck), self._gesture)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._puck = 0j
        self.changed.emit(0, 0, None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := Qt.Key(event.key())) in ARROWS:
            self.touched.emit()
            self._report(self.hue + 5 * ARROWS[key][0], self.saturation - 2 * ARROWS[key][1], KEY_STEP)
        else:
            super().keyPressEvent(event)

    def _report(self, hue: float, saturation: float, gesture: Gesture) -> None:
        self.changed.emit(round(hue) % 360, round(min(max(saturation, 0), 100)), gesture)

    def paintEvent(self, event: QPaintEvent) -> None:
        disc, place = self.disc(), self._place() * self.disc().width() / 2
        hues, greying = QConicalGradient(disc.center(), 0), QRadialGradient(disc.center(), disc.width() / 2)
        hues.setStops([(step / 12, QColor.fromHsvF(step / 12 % 1, 0.72, 0.8)) for step in range(13)])
        greying.setStops([(0, NEUTRAL), (1, QColor(NEUTRAL.red(), NEUTRAL.green(), NEUTRAL.blue(), 30))])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.35)
            painter.setPen(QColor("#f0f0f0" if self.selected else "#989898"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, self._title)
            painter.setPen(Qt.PenStyle.NoPen)
            for brush in (hues, greying):
                painter.setBrush(brush)
                painter.drawEllipse(disc)
            if self.selected or self.hasFocus():
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.setPen(QPen(self.palette().accent() if self.hasFocus() else QColor("#8c8c8c"), 1.5))
                painter.drawEllipse(disc.adjusted(-3, -3, 3, 3))
            puck = disc.center() + QPointF(place.real, -place.imag)
            painter.setPen(QPen(QColor(255, 255, 255, 110), 1))
            painter.drawLine(disc.center(), puck)
            painter.setPen(QPen(QColor("#f0f0f0"), 1.5))
            painter.setBrush(QColor.fromHsvF(self.hue / 360 % 1, self.saturation / 100, 0.4 + self.saturation / 200))
            painter.drawEllipse(puck, PUCK_RADIUS, PUCK_RADIUS)
