"""The crop frame and the guides on the canvas. While they are in use, it shows all of the straightened picture."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QCursor, QPainter, QPainterPath, QPen, QPolygonF

from photosite.photo import crop_frames, guides
from photosite.photo.straightening import Frame, Straightening
from photosite.photo.warp import Warp
from photosite.ui.develop.tools import BACKGROUND, GRAB_DISTANCE, Cursor, OnChange, Tool, outline, paint_handles
from photosite.ui.develop.viewport import Viewport
from photosite.ui.widgets.gesture import KEY_STEP, Gesture
from photosite.ui.widgets.plain import icon

CROP_PAGE = "crop"
# In device pixels. A shorter line says little of its direction.
LEAST_LINE = 20
GRID_SPACING = 36


class StraighteningTool(Tool):
    page = CROP_PAGE
    dimming = 150
    """Of what lies outside the crop."""
    warp: Warp
    """Of the cropped picture."""

    def __init__(self, viewport: Viewport, on_change: OnChange) -> None:
        super().__init__(viewport)
        self._on_change, self._gesture = on_change, Gesture()
        self._shown = Frame(0, 0, 1, 1)

    @property
    def straightening(self) -> Straightening:
        return self.warp.straightening

    def follow(self, warp: Warp, uncropped: Warp) -> None:
        self.warp, self._shown = warp, uncropped.cut

    def place_at(self, point: QPointF) -> np.ndarray:
        """On the straightened picture."""
        share = self.viewport.share_at(point)
        return self._shown.corners[0] + np.multiply((share.x(), share.y()), self._shown[2:])

    def points_at(self, places: np.ndarray) -> list[QPointF]:
        shares = (places - self._shown.corners[0]) / self._shown[2:]
        return [self.viewport.point_at(QPointF(x, y)) for x, y in shares.tolist()]

    def frame_on_screen(self) -> QRectF:
        return QRectF(*self.points_at(self.warp.cut.corners[::2]))

    def paint(self, painter: QPainter, ratio: float) -> None:
        empty, outside = QPainterPath(), QPainterPath()
        empty.addRect(QRectF(QPointF(), self.viewport.screen))
        empty.addPolygon(picture := QPolygonF(self.points_at(self.straightening.outline)))
        outside.addPolygon(picture)
        outside.addRect(self.frame_on_screen())
        painter.setClipRect(self.viewport.placement)
        painter.fillPath(outside, QColor(0, 0, 0, self.dimming))
        painter.setClipping(False)
        painter.fillPath(empty, BACKGROUND)


class Cropper(StraighteningTool):
    """An edge or a corner resizes the frame, its inside moves it, and a drag outside it turns the picture."""

    def __init__(self, viewport: Viewport, on_change: OnChange) -> None:
        super().__init__(viewport, on_change)
        self.ratio: float | None = None
        """Of the longer side to the shorter; None is free."""
        self._grip: tuple[int, int] | None = (0, 0)
        self._pressed, self._place, self._angle, self._pivot = Frame(0, 0, 1, 1), np.zeros(2), 0.0, QPointF()
        self._turning = False
        self._turn_cursor = QCursor(icon("tool-turn").pixmap(24))

    def cursor(self, point: QPointF, ratio: float) -> Cursor | QCursor:
        match self._grip_at(point, ratio):
            case None:
                return self._turn_cursor
            case (0, 0):
                return Cursor.CrossCursor if self._is_whole() else Cursor.SizeAllCursor
            case (0, _):
                return Cursor.SizeVerCursor
            case (_, 0):
                return Cursor.SizeHorCursor
            case grip:
                return Cursor.SizeFDiagCursor if grip[0] == grip[1] else Cursor.SizeBDiagCursor

    def press(self, point: QPointF, ratio: float) -> None:
        self.start, self._place, self._gesture = point, self.place_at(point), Gesture()
        self._grip, self._pressed = self._grip_at(point, ratio), self.warp.cut
        self._angle, self._pivot = self.straightening.angle, self.frame_on_screen().center()
        if self._grip == (0, 0) and self._is_whole():  # It has nowhere to move to, so a new one is drawn.
            self._pressed = Frame.about(self._place, (0, 0))

    def drag(self, point: QPointF) -> None:
        if self._grip is None:
            self._turning = True
            turn = (QLineF(self._pivot, point).angleTo(QLineF(self._pivot, self.start)) + 180) % 360 - 180
            self._on_change({"angle": round(min(45, max(-45, self._angle + turn)), 2) + 0}, self._gesture)  # never -0
        elif self._pressed.width:
            self._pull(self._grip, self.place_at(point) - self._place)
        elif QLineF(point, self.start).length() > LEAST_LINE:
            by = self.place_at(point) - self._place
            self._pull((1 if by[0] > 0 else -1, 1 if by[1] > 0 else -1), by)

    def release(self, point: QPointF) -> None:
        self.abandon()

    def abandon(self) -> None:
        self._turning = False

    def nudge(self, step: QPointF, resize: bool) -> None:
        self._pressed, self._gesture = self.warp.cut, KEY_STEP
        grip = (int(abs(step.x())), int(abs(step.y()))) if resize else (0, 0)
        self._pull(grip, np.multiply((step.x(), step.y()), self._shown[2:]) / 100)

    def paint(self, painter: QPainter, ratio: float) -> None:
        super().paint(painter, ratio)
        frame = self.frame_on_screen()
        painter.setPen(QPen(QColor(150, 150, 150, 170), ratio))
        columns = rows = 3
        if self._turning:
            columns, rows = (max(3, round(side / ratio / GRID_SPACING)) for side in (frame.width(), frame.height()))
        for x in np.linspace(frame.left(), frame.right(), columns + 1)[1:-1]:
            painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()))
        for y in np.linspace(frame.top(), frame.bottom(), rows + 1)[1:-1]:
            painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
        border = QPainterPath()
        border.addRect(frame)
        outline(painter, border, ratio)
        outline(painter, _grips_of(frame, min(16 * ratio, frame.width() / 3, frame.height() / 3)), ratio, width=3)

    def _grip_at(self, point: QPointF, ratio: float) -> tuple[int, int] | None:
        """For each axis: -1 or 1 on that side's edge, 0 between them. None is outside the frame."""
        frame, reach = self.frame_on_screen(), GRAB_DISTANCE * ratio
        if not frame.adjusted(-reach, -reach, reach, reach).contains(point):
            return None
        reach = min(reach, frame.width() / 3, frame.height() / 3)
        across = (point.x() > frame.right() - reach) - (point.x() < frame.left() + reach)
        return across, (point.y() > frame.bottom() - reach) - (point.y() < frame.top() + reach)

    def _is_whole(self) -> bool:
        return self.warp.cut[2:] == self._shown[2:]

    def _pull(self, grip: tuple[int, int], by: np.ndarray) -> None:
        old, shape = self._pressed, self.ratio
        width, height = old[2:] if old.width else abs(by)
        if shape and height > width:
            shape = 1 / shape
        frame = crop_frames.pulled(self.straightening, old, grip, by, shape)
        self._on_change({"crop": self.straightening.crop(frame)}, self._gesture)


class LineTool(StraighteningTool):
    """Lines are drawn along things that should be upright or level, and their ends can be moved."""

    ends_on_double_click = False
    dimming = 60

    def __init__(self, viewport: Viewport, on_drawn: Callable[[np.ndarray, Gesture], None]) -> None:
        super().__init__(viewport, lambda values, gesture: None)
        self.lines = np.empty((0, 2, 2))
        """On the picture as it was taken, so that they move with it."""
        self._on_drawn = on_drawn
        self._held: tuple[int, int] | None = None

    def clear(self) -> None:
        self.lines, self._held = self.lines[:0], None

    def cursor(self, point: QPointF, ratio: float) -> Cursor:
        return Cursor.SizeAllCursor if self._end_at(point, ratio) else Cursor.CrossCursor

    def press(self, point: QPointF, ratio: float) -> None:
        self._gesture, self._held = Gesture(), self._end_at(point, ratio)
        if self._held is None:
            self._held, self.lines = (len(self.lines), 1), np.r_[self.lines, [[self._as_taken(point)] * 2]]

    def drag(self, point: QPointF) -> None:
        if self._held:
            self.lines[self._held] = self._as_taken(point)

    def release(self, point: QPointF) -> None:
        """A third line in one direction replaces the oldest."""
        if self._held is None:
            return
        line, others = self.lines[self._held[0]], np.delete(self.lines, self._held[0], 0)
        self._held, self.lines = None, others
        if QLineF(*self._on_screen(line)).length() >= LEAST_LINE:
            upright = guides.are_upright(self.straightening, lines := np.r_[others, [line]])
            self.lines = np.delete(lines, np.flatnonzero(upright == upright[-1])[: -guides.MOST_PER_DIRECTION], 0)
            self._on_drawn(self.lines, self._gesture)

    def abandon(self) -> None:
        self.clear()

    def paint(self, painter: QPainter, ratio: float) -> None:
        super().paint(painter, ratio)
        for ends in map(self._on_screen, self.lines):
            path = QPainterPath()
            path.addPolygon(QPolygonF(ends))
            outline(painter, path, ratio)
            paint_handles(painter, ends, ratio)

    def _as_taken(self, point: QPointF) -> np.ndarray:
        half = np.array([self.straightening.width, self.straightening.height]) / 2
        return self.straightening.as_taken(self.place_at(point)[None])[0].clip(-half, half)

    def _on_screen(self, line: np.ndarray) -> list[QPointF]:
        return self.points_at(self.straightening.straightened(line))

    def _end_at(self, point: QPointF, ratio: float) -> tuple[int, int] | None:
        ends = {
            (number, end): QLineF(point, each).length()
            for number, line in enumerate(self.lines)
            for end, each in enumerate(self._on_screen(line))
        }
        nearest = min(ends, key=ends.__getitem__, default=None)
        return nearest if (ends[nearest] if nearest else math.inf) < GRAB_DISTANCE * ratio else None


def _grips_of(frame: QRectF, length: float) -> QPainterPath:
    """An angle in each corner, and a bar in the middle of each side."""
    path, across, down = QPainterPath(), QPointF(length, 0), QPointF(0, length)
    for x, inward_x in ((frame.left(), across), (frame.right(), -across)):
        for y, inward_y in ((frame.top(), down), (frame.bottom(), -down)):
            corner = QPointF(x, y)
            path.addPolygon([corner + inward_x, corner, corner + inward_y])
    middles = [(QPointF(x, frame.center().y()), down) for x in (frame.left(), frame.right())]
    middles += [(QPointF(frame.center().x(), y), across) for y in (frame.top(), frame.bottom())]
    for middle, along in middles:
        path.addPolygon([middle - along / 2, middle + along / 2])
    return path
