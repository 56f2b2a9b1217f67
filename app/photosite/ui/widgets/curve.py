"""The editor of a curve."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from photosite.edit.adjustments import DIAGONAL
from photosite.edit.controls import Point, Points
from photosite.edit.curves import curve_table
from photosite.ui.widgets.gesture import ARROWS, KEY_STEP, Gesture, pace_of

LEAST_GAP = 0.02
GRAB_DISTANCE = 10


class CurveEditor(QWidget):
    changed = Signal(object, object)

    def __init__(self, control: Points) -> None:
        super().__init__()
        self.points: tuple[Point, ...] = DIAGONAL
        self._selected, self._gesture = 0, Gesture()
        self.colour = QColor("#dcdcdc")
        self._pointer = self._grip = (0.0, 0.0)
        self.setFixedHeight(230)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(control.label)
        self.setToolTip(
            "Click to add a point, and double-click to remove it. Shift makes a drag fine.\n"
            "Keys: Page Up and Page Down choose a point, arrows move it, Insert adds one, Delete removes it."
        )

    def show_value(self, points: tuple[Point, ...], default: object) -> None:
        if points != self.points:
            self.points, self._selected = points, min(self._selected, len(points) - 1)
            self.update()

    def _plot(self) -> QRectF:
        return QRectF(self.rect()).adjusted(5, 5, -5, -5)

    def _on_screen(self, x: float, y: float) -> QPointF:
        plot = self._plot()
        return QPointF(plot.left() + x * plot.width(), plot.bottom() - y * plot.height())

    def _in_plot(self, event: QMouseEvent) -> Point:
        plot, at = self._plot(), event.position()
        return (at.x() - plot.left()) / plot.width(), (plot.bottom() - at.y()) / plot.height()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gesture = Gesture()
        distances = [QLineF(self._on_screen(*point), event.position()).length() for point in self.points]
        self._selected = distances.index(min(distances))
        if min(distances) > GRAB_DISTANCE:
            self._insert(*self._in_plot(event))
        self._pointer, self._grip = self._in_plot(event), self.points[self._selected]
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        (x, y), (last_x, last_y), pace = self._in_plot(event), self._pointer, pace_of(event)
        self._pointer, self._grip = (x, y), (self._grip[0] + pace * (x - last_x), self._grip[1] + pace * (y - last_y))
        self._move(*self._grip)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._remove()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, (x, y), self._gesture = Qt.Key(event.key()), self.points[self._selected], KEY_STEP
        if key in ARROWS:
            self._move(x + ARROWS[key][0] / 100, y - ARROWS[key][1] / 100)
        elif key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self._selected = (self._selected + (1 if key == Qt.Key.Key_PageUp else -1)) % len(self.points)
        elif key == Qt.Key.Key_Insert:
            other_x, other_y = self.points[min(self._selected + 1, len(self.points) - 1 - (x == self.points[-1][0]))]
            self._insert((x + other_x) / 2, (y + other_y) / 2)
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove()
        else:
            super().keyPressEvent(event)
        self.update()

    def _insert(self, x: float, y: float) -> None:
        if 0 < x < 1 and all(abs(x - other) >= LEAST_GAP for other, _ in self.points):
            self._selected = sum(other < x for other, _ in self.points)
            self.changed.emit(tuple(sorted([*self.points, _rounded(x, y)])), self._gesture)

    def _move(self, x: float, y: float) -> None:
        before, after = self.points[: self._selected], self.points[self._selected + 1 :]
        low, high = before[-1][0] + LEAST_GAP if before else 0, after[0][0] - LEAST_GAP if after else 1
        x = min(max(x, low), high) if low <= high else self.points[self._selected][0]
        self.changed.emit((*before, _rounded(x, y), *after), self._gesture)

    def _remove(self) -> None:
        others = self.points[: self._selected] + self.points[self._selected + 1 :]
        self.changed.emit(others if len(others) >= 2 else DIAGONAL, None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self._plot(), self.palette().base())
            painter.setPen(QColor("#363636"))
            for share in (0.25, 0.5, 0.75):
                painter.drawLine(self._on_screen(share, 0), self._on_screen(share, 1))
                painter.drawLine(self._on_screen(0, share), self._on_screen(1, share))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawLine(self._on_screen(0, 0), self._on_screen(1, 1))
            painter.setPen(QPen(self.colour if self.isEnabled() else QColor("#666666"), 1.5))
            table = curve_table(self.points)
            painter.drawPolyline([self._on_screen(index / (len(table) - 1), y) for index, y in enumerate(table)])
            for index, point in enumerate(self.points):
                chosen = index == self._selected and self.hasFocus()
                painter.setBrush(self.palette().accent() if chosen else self.palette().base())
                painter.drawEllipse(self._on_screen(*point), 3.5, 3.5)


def _rounded(x: float, y: float) -> Point:
    return round(x, 3), round(min(1, max(0, y)), 3)
