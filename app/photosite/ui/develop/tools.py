"""What the mouse does on the canvas. Points are in device pixels."""

from collections.abc import Callable

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from photosite.edit.controls import Point
from photosite.ui.develop.viewport import Viewport
from photosite.ui.widgets.gesture import KEY_STEP, Gesture

GRAB_DISTANCE = 12
LEAST_CROP = 0.02
Cursor = Qt.CursorShape


class Tool:
    """Pans, and is the base of the others."""

    ends_on_double_click = True

    def __init__(self, viewport: Viewport) -> None:
        self.viewport = viewport
        self.start, self.pressure = QPointF(), 1.0
        self.pointer: QPointF | None = None

    def cursor(self, point: QPointF, ratio: float) -> Cursor:
        return Cursor.OpenHandCursor if self.viewport.chosen_zoom else Cursor.ArrowCursor

    def press(self, point: QPointF, ratio: float) -> None:
        self.start = self.viewport.share_at(point)

    def drag(self, point: QPointF) -> None:
        self.viewport.pin(self.start, point)

    def release(self, point: QPointF) -> None:
        pass

    def nudge(self, step: QPointF, resize: bool) -> None:
        middle = QPointF(self.viewport.screen.width(), self.viewport.screen.height()) / 2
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
        self._area, self._gesture = QRectF(), KEY_STEP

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

    def confirm(self) -> None:
        self._gesture = Gesture()
        self.release(QPointF(self.viewport.screen.width(), self.viewport.screen.height()) / 2)

    def paint(self, painter: QPainter, ratio: float) -> None:
        painter.setPen(QPen(Qt.GlobalColor.white, ratio, Qt.PenStyle.DashLine))
        painter.drawRect(self._area)


class Cropper(Tool):
    """A frame over the uncropped picture, in shares of it."""

    def __init__(self, viewport: Viewport, on_change: Callable[[tuple[Point, Point], Gesture], None]) -> None:
        super().__init__(viewport)
        self.frame = QRectF(0, 0, 1, 1)
        self.aspect: float | None = None
        """Width over height, in pixels; None is free."""
        self._on_change = on_change
        self._grip, self._pressed, self._gesture = (0, 0), QRectF(), Gesture()

    def _on_screen(self) -> QRectF:
        return QRectF(self.viewport.point_at(self.frame.topLeft()), self.viewport.point_at(self.frame.bottomRight()))

    def _grip_at(self, point: QPointF, ratio: float) -> tuple[int, int]:
        """For each axis: -1 or 1 on that side's edge, 0 between them."""
        frame, reach = self._on_screen(), GRAB_DISTANCE * ratio
        across = (point.x() > frame.right() - reach) - (point.x() < frame.left() + reach)
        return across, (point.y() > frame.bottom() - reach) - (point.y() < frame.top() + reach)

    def cursor(self, point: QPointF, ratio: float) -> Cursor:
        across, down = self._grip_at(point, ratio)
        if across and down:
            return Cursor.SizeFDiagCursor if across == down else Cursor.SizeBDiagCursor
        return Cursor.SizeHorCursor if across else Cursor.SizeVerCursor if down else Cursor.SizeAllCursor

    def press(self, point: QPointF, ratio: float) -> None:
        super().press(point, ratio)
        self._grip, self._pressed, self._gesture = self._grip_at(point, ratio), QRectF(self.frame), Gesture()

    def drag(self, point: QPointF) -> None:
        self._pull(self.viewport.share_at(point) - self.start)

    def nudge(self, step: QPointF, resize: bool) -> None:
        self._grip = (int(abs(step.x())), int(abs(step.y()))) if resize else (0, 0)
        self._pressed, self._gesture = QRectF(self.frame), KEY_STEP
        self._pull(step / 100)

    def set_aspect(self, aspect: float | None) -> None:
        """Also makes the frame the largest of that shape around its present middle."""
        self.aspect = aspect
        if shape := self._shape():
            width, height, middle = min(1, shape), min(1, 1 / shape), self.frame.center()
            self._gesture = Gesture()
            self._report(middle.x() - width / 2, middle.y() - height / 2, width, height)

    def _shape(self) -> float | None:
        return self.aspect and self.aspect * self.viewport.picture.height() / self.viewport.picture.width()

    def _pull(self, by: QPointF) -> None:
        old, (across, down) = self._pressed, self._grip
        if not across and not down:
            self._report(old.left() + by.x(), old.top() + by.y(), old.width(), old.height())
            return
        room_across = {-1: old.right(), 0: 1, 1: 1 - old.left()}[across]
        room_down = {-1: old.bottom(), 0: 1, 1: 1 - old.top()}[down]
        width, height = (
            max(LEAST_CROP, side) for side in (old.width() + across * by.x(), old.height() + down * by.y())
        )
        if shape := self._shape():
            width = min(max(width * abs(across), height * shape * abs(down)), room_across, room_down * shape)
            height = width / shape
        width, height = min(width, room_across), min(height, room_down)
        # The side opposite the grip stays where it is.
        left = old.left() + (old.width() - width) * (1 - across) / 2
        self._report(left, old.top() + (old.height() - height) * (1 - down) / 2, width, height)

    def _report(self, left: float, top: float, width: float, height: float) -> None:
        left, top = min(max(left, 0), 1 - width), min(max(top, 0), 1 - height)
        first, last = ((round(abs(x), 5), round(abs(y), 5)) for x, y in ((left, top), (left + width, top + height)))
        self._on_change((first, last), self._gesture)

    def paint(self, painter: QPainter, ratio: float) -> None:
        frame, outside = self._on_screen(), QPainterPath()
        outside.addRect(self.viewport.placement.adjusted(-1, -1, 1, 1))
        outside.addRect(frame)
        painter.fillPath(outside, QColor(0, 0, 0, 150))
        painter.setPen(QPen(QColor(255, 255, 255, 70), ratio))
        for third in (1 / 3, 2 / 3):
            x, y = frame.left() + third * frame.width(), frame.top() + third * frame.height()
            painter.drawLines([QLineF(x, frame.top(), x, frame.bottom()), QLineF(frame.left(), y, frame.right(), y)])
        painter.setPen(QPen(QColor(255, 255, 255, 220), ratio))
        painter.drawRect(frame)
        painter.setPen(QPen(Qt.GlobalColor.white, 3 * ratio))
        for x, inward_x in ((frame.left(), 16 * ratio), (frame.right(), -16 * ratio)):
            for y, inward_y in ((frame.top(), 16 * ratio), (frame.bottom(), -16 * ratio)):
                painter.drawLines([QLineF(x, y, x + inward_x, y), QLineF(x, y, x, y + inward_y)])
