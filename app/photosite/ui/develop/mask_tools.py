"""Draws a mask's parts on the canvas. Their places are shares of the sensor, and points are in device pixels."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF

from photosite.edit.controls import FARTHEST_PLACE, Place, Point, controls_of
from photosite.edit.masks import MOST_STROKE_POINTS, Linear, Radial, Stroke, new_id
from photosite.edit.paths import Values
from photosite.photo.strokes import packed_points, radius_of
from photosite.photo.warp import Warp
from photosite.ui.develop.tools import GRAB_DISTANCE, Cursor, OnChange, Tool, outline, paint_handles
from photosite.ui.develop.viewport import Viewport
from photosite.ui.widgets.gesture import KEY_STEP, Gesture

MASKS_PAGE = "masks"
# A new point is kept once the brush has moved by this share of its radius.
POINT_SPACING = 0.3


class SensorTool(Tool):
    warp: Warp
    ends_on_double_click = False
    page = MASKS_PAGE

    def __init__(self, viewport: Viewport, on_change: OnChange) -> None:
        super().__init__(viewport)
        self._on_change, self._gesture = on_change, Gesture()

    def radius_of(self, size: float) -> float:
        return radius_of(size, self.warp.sensor) * self.viewport.zoom

    def places(self, points: Sequence[QPointF]) -> list[Point]:
        shares = self.warp.sensor_shares([(share.x(), share.y()) for share in map(self.viewport.share_at, points)])
        return [(x, y) for x, y in np.clip(shares, -FARTHEST_PLACE, FARTHEST_PLACE).tolist()]

    def points(self, places: Sequence[Point]) -> list[QPointF]:
        return [self.viewport.point_at(QPointF(*share)) for share in self.warp.picture_shares(places)]


class GradientTool(SensorTool):
    """A handle is dragged, and a drag from anywhere else draws the gradient anew."""

    shape: Linear | Radial

    def __init__(self, viewport: Viewport, on_change: OnChange) -> None:
        super().__init__(viewport, on_change)
        self._pressed: list[QPointF] = []
        self._grip: int | None = None

    def spanning(self, kind: type, start: QPointF, end: QPointF) -> Values:
        """The places of a gradient that is drawn from one point to another."""
        least = abs((end - start).manhattanLength()) / 5
        across, down = (max(abs(side), least) for side in ((end - start).x(), (end - start).y()))
        points = [start, end] if kind is Linear else [start, start + QPointF(across, 0), start + QPointF(0, down)]
        return dict(zip(_place_names(kind), self.places(points), strict=True))

    def handles(self) -> list[QPointF]:
        """The first moves it as a whole."""
        points = self.points([getattr(self.shape, name) for name in _place_names(type(self.shape))])
        return [(points[0] + points[1]) / 2, *points] if isinstance(self.shape, Linear) else points

    def cursor(self, point: QPointF, ratio: float) -> Cursor:
        return Cursor.CrossCursor if self._grip_at(point, ratio) is None else Cursor.SizeAllCursor

    def press(self, point: QPointF, ratio: float) -> None:
        self.start, self._pressed, self._gesture = point, self.handles(), Gesture()
        self._grip = self._grip_at(point, ratio)

    def drag(self, point: QPointF) -> None:
        if self._grip is not None:
            self._pull(point - self.start)
        elif (point - self.start).manhattanLength() > GRAB_DISTANCE:
            self._on_change(self.spanning(type(self.shape), self.start, point), self._gesture)

    def nudge(self, step: QPointF, resize: bool) -> None:
        self._pressed, self._gesture = self.handles(), KEY_STEP
        self._grip = 0 if not resize else 2 if step.y() else 1
        self._pull(step * 8)

    def paint(self, painter: QPainter, ratio: float) -> None:
        (middle, first, second), path = self.handles(), QPainterPath()
        if isinstance(self.shape, Linear):
            side = QPointF(first.y() - second.y(), second.x() - first.x())
            side *= 10_000 / max(side.manhattanLength(), 1e-6)
            for point in (first, second):
                path.addPolygon(QPolygonF([point - side, point + side]))
        else:
            turns = [n * math.tau / 96 for n in range(97)]
            for size in (1, 1 - self.shape.feather / 100):
                rim = [(first - middle) * math.cos(turn) + (second - middle) * math.sin(turn) for turn in turns]
                path.addPolygon(QPolygonF([middle + each * size for each in rim]))
        outline(painter, path, ratio)
        paint_handles(painter, (middle, first, second), ratio)

    def _grip_at(self, point: QPointF, ratio: float) -> int | None:
        distance, index = min((QLineF(point, handle).length(), n) for n, handle in enumerate(self.handles()))
        return index if distance < GRAB_DISTANCE * ratio else None

    def _pull(self, by: QPointF) -> None:
        moved = [point + by if self._grip in (0, n) else point for n, point in enumerate(self._pressed)]
        if isinstance(self.shape, Radial) and self._grip:  # The other axis turns along.
            other = QLineF(moved[0], moved[3 - self._grip])
            other.setAngle(
                other.angle() + QLineF(moved[0], self._pressed[self._grip]).angleTo(QLineF(moved[0], moved[self._grip]))
            )
            moved[3 - self._grip] = other.p2()
        names = _place_names(type(self.shape))
        self._on_change(dict(zip(names, self.places(moved[-len(names) :]), strict=True)), self._gesture)


class BrushTool(SensorTool):
    def __init__(self, viewport: Viewport, on_change: OnChange) -> None:
        super().__init__(viewport, on_change)
        self.settings = self._stroke = Stroke(id="")
        self._line: list[tuple[float, float, float]] = []

    @property
    def radius(self) -> float:
        return self.radius_of(self.settings.size)

    def cursor(self, point: QPointF, ratio: float) -> Cursor:
        return Cursor.CrossCursor

    def press(self, point: QPointF, ratio: float) -> None:
        self._stroke, self._line, self._gesture = replace(self.settings, id=new_id()), [], Gesture()
        self._extend(point)

    def drag(self, point: QPointF) -> None:
        if QLineF(point, self.start).length() > max(2, POINT_SPACING * self.radius):
            self._extend(point)

    def release(self, point: QPointF) -> None:
        if self._line and point != self.start:
            self._extend(point)
        self._line = []

    def paint(self, painter: QPainter, ratio: float) -> None:
        if self.pointer is not None:
            path = QPainterPath()
            for radius in (self.radius, self.radius * (1 - self.settings.feather / 100)):
                path.addEllipse(self.pointer, radius, radius)
            outline(painter, path, ratio)

    def _extend(self, point: QPointF) -> None:
        if len(self._line) == MOST_STROKE_POINTS:
            self._stroke, self._line = replace(self._stroke, id=new_id()), self._line[-1:]
        self.start = point
        self._line.append((*self.places([point])[0], self.pressure))
        stroke = replace(self._stroke, points=packed_points(np.array(self._line)))
        self._on_change({f"strokes/{stroke.id}": stroke}, self._gesture)


def _place_names(kind: type) -> list[str]:
    return [name for name, control in controls_of(kind).items() if isinstance(control, Place)]
