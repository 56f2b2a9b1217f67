"""The photo with the mouse, the pen and the keys on it: they zoom, pan, move the split, or work the tool in hand."""

from PySide6.QtCore import QEvent, QPointF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QCursor,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QTabletEvent,
    QWheelEvent,
)

from photosite.ui.develop.picture_area import PictureArea
from photosite.ui.develop.tools import GRAB_DISTANCE, Tool
from photosite.ui.widgets.gesture import ARROWS


class Canvas(PictureArea):
    view_changed = Signal()
    confirmed = Signal()
    stepped = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Photo")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(320, 240)
        self.panner = Tool(self.viewport)
        self.tool = self.panner
        self._held: Tool | None = None
        """The tool that a drag began with."""
        self._dragging_split = False

    @property
    def _usable_tool(self) -> Tool:
        return self.tool if self.picture and not self._awaiting else self.panner

    def zoom_to(self, zoom: float | None, about: QPointF | None = None) -> None:
        self.viewport.zoom_to(zoom, self.viewport.middle if about is None else about)
        self._moved()

    def toggle_zoom(self) -> None:
        """Between fit and 100%, about the cursor if it is here."""
        cursor = self.mapFromGlobal(QCursor.pos().toPointF()) * self.devicePixelRatioF() if self.underMouse() else None
        self.zoom_to(None if self.viewport.chosen_zoom else 1, cursor)

    def _moved(self) -> None:
        self.update()
        self.view_changed.emit()

    def _point(self, event: QMouseEvent | QWheelEvent | QNativeGestureEvent) -> QPointF:
        return event.position() * self.devicePixelRatioF()

    def _move_split(self, share: float) -> None:
        self.split = min(0.98, max(0.02, share))
        self.update()

    def _on_split(self, point: QPointF) -> bool:
        x = self._split_x()
        return x is not None and abs(point.x() - x) < GRAB_DISTANCE * self.devicePixelRatioF()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange):
            self.viewport.screen = QSizeF(self.size()) * self.devicePixelRatioF()
            self._moved()
        elif isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_to(self.viewport.zoom * (1 + event.value()), self._point(event))
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        zoom = self.viewport.zoom
        wanted = zoom * 2 ** (event.angleDelta().y() / 360)
        self.zoom_to(1 if (zoom - 1) * (wanted - 1) < 0 else wanted, self._point(event))  # with a stop at 100%

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.tool is self.panner:
            self.zoom_to(None if self.viewport.chosen_zoom else 1, self._point(event))
            self.mousePressEvent(event)
        elif self.tool.ends_on_double_click:
            self.confirmed.emit()
        else:
            self.mousePressEvent(event)

    def tabletEvent(self, event: QTabletEvent) -> None:
        """Being ignored, it comes again as a mouse event."""
        self.tool.pressure = event.pressure()
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self.tool.pointer = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & ~event.button():  # A second button must not break off a stroke.
            return
        if event.deviceType() == QInputDevice.DeviceType.Mouse:
            self.tool.pressure = 1
        self._dragging_split = self._on_split(self._point(event))
        if not self._dragging_split:
            self._held = self._usable_tool if event.button() == Qt.MouseButton.LeftButton else self.panner
            self._held.press(self._point(event), self.devicePixelRatioF())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.tool.pointer = point = self._point(event)
        if not event.buttons():
            if self.tool is not self.panner:
                self.update()
            cursor = self._usable_tool.cursor(point, self.devicePixelRatioF())
            self.setCursor(Qt.CursorShape.SplitHCursor if self._on_split(point) else cursor)
        elif self._dragging_split:
            self._move_split(point.x() / self.viewport.screen.width())
        elif self._held and self._held in (self.panner, self._usable_tool):  # Esc may have put it down since.
            self._held.drag(point)
            self._moved()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (held := self._held) and not event.buttons():
            self._held = None
            if held is self._usable_tool:
                held.release(self._point(event))
            else:
                held.abandon()
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        arrow, modifiers = ARROWS.get(Qt.Key(event.key())), event.modifiers()
        shift = bool(modifiers & Qt.KeyboardModifier.ShiftModifier)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._usable_tool.confirm()
            self.confirmed.emit()
        elif not arrow:
            super().keyPressEvent(event)
        elif modifiers & Qt.KeyboardModifier.ControlModifier:
            self._move_split(self.split + arrow[0] / 20)
        elif self.tool is self.panner and not shift:
            self.stepped.emit(sum(arrow))
        else:
            self._usable_tool.nudge(QPointF(*arrow), resize=shift)
            self.view_changed.emit()
        self.update()

    def _paint_tool(self, painter: QPainter, ratio: float) -> None:
        self._usable_tool.paint(painter, ratio)
