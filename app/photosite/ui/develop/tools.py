"""What the mouse does on the canvas. Points are in device pixels."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QCursor, QPainter, QPainterPath, QPen

from photosite.edit.paths import Values
from photosite.ui.develop.viewport import Viewport
from photosite.ui.develop.workspace import ADJUST
from photosite.ui.widgets.gesture import Gesture

GRAB_DISTANCE = 12
BACKGROUND = QColor("#161616")
Cursor = Qt.CursorShape
OnChange = Callable[[Values, Gesture], None]
"""Takes values by path, and the gesture."""


class Tool:
    """Pans, and is the base of the others."""

    ends_on_double_click = True
    page = ADJUST
    """Of the workspace, which has its controls."""

    def __init__(self, viewport: Viewport) -> None:
        self.viewport = viewport
        self.start, self.pressure = QPointF(), 1.0
        self.pointer: QPointF | None = None

    def cursor(self, point: QPointF, ratio: float) -> Cursor | QCursor:
        return Cursor.OpenHandCursor if self.viewport.chosen_zoom else Cursor.ArrowCursor

    def press(self, point: QPointF, ratio: float) -> None:
        self.start = self.viewport.share_at(point)

    def drag(self, point: QPointF) -> None:
        self.viewport.pin(self.start, point)

    def release(self, point: QPointF) -> None:
        pass

    def abandon(self) -> None:
        """Comes in place of `release`, if the tool was put down during the drag."""

    def nudge(self, step: QPointF, resize: bool) -> None:
        middle = self.viewport.middle
        self.viewport.pin(self.viewport.share_at(middle + step * 120), middle)

    def confirm(self) -> None:
        pass

    def paint(self, painter: QPainter, ratio: float) -> None:
        pass


class Picker(Tool):
    """Reports an area, in shares of the picture. A click is a small one."""

    def __init__(self, viewport: Viewport, on_pick: Callable[[QRectF, Gesture], None]) -> None:
        super().__init__(viewport)
        self._on_pick = on_pick
        self._area, self._gesture = QRectF(), Gesture()

    def press(self, point: QPointF, ratio: float) -> None:
        super().press(point, ratio)
        self._gesture = Gesture()

    def cursor(self, point: QPointF, ratio: float) -> Cursor:
        return Cursor.CrossCursor

    def drag(self, point: QPointF) -> None:
        self._area = QRectF(self.viewport.point_at(self.start), point).normalized()

    def release(self, point: QPointF) -> None:
        area = self._area.united(QRectF(point.x() - 4, point.y() - 4, 8, 8))
        self._area = QRectF()
        shares = QRectF(self.viewport.share_at(area.topLeft()), self.viewport.share_at(area.bottomRight()))
        if shares.intersects(QRectF(0, 0, 1, 1)):
            self._on_pick(shares.intersected(QRectF(0, 0, 1, 1)), self._gesture)

    def abandon(self) -> None:
        self._area = QRectF()

    def paint(self, painter: QPainter, ratio: float) -> None:
        box = QPainterPath()
        box.addRect(self._area)
        outline(painter, box, ratio, Qt.PenStyle.DashLine)


def paint_handles(painter: QPainter, points: Sequence[QPointF], ratio: float) -> None:
    painter.setPen(QPen(Qt.GlobalColor.black, ratio))
    painter.setBrush(Qt.GlobalColor.white)
    for point in points:
        painter.drawEllipse(point, 5 * ratio, 5 * ratio)


def outline(
    painter: QPainter, path: QPainterPath, ratio: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine, width: float = 1
) -> None:
    """White with a dark edge, which shows on any picture."""
    painter.strokePath(path, QPen(QColor(0, 0, 0, 110), (width + 2) * ratio))
    painter.strokePath(path, QPen(QColor(255, 255, 255, 220), width * ratio, style))
