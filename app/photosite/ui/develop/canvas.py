"""Shows the frames that wgpu renders. Between frames it moves the last one itself, so zoom and pan never lag."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QCursor,
    QImage,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QTabletEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from photosite.photo.warp import View, Warp, scaling, translation
from photosite.ui.develop.tools import BACKGROUND, GRAB_DISTANCE, Tool
from photosite.ui.develop.viewport import Viewport
from photosite.ui.widgets.gesture import ARROWS


@dataclass(frozen=True)
class Picture:
    view: View
    before: QImage | None
    after: QImage | None


class Canvas(QWidget):
    view_changed = Signal()
    confirmed = Signal()
    stepped = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Photo")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setMinimumSize(320, 240)
        self.viewport = Viewport(QSizeF(640, 480), QSizeF(3, 2))
        self.panner = Tool(self.viewport)
        self.tool = self.panner
        self._held: Tool | None = None
        """The tool that a drag began with."""
        self.picture: Picture | None = None
        self.miniature: QImage | None = None
        self.warp: Warp | None = None
        """That of the frame which was last asked for."""
        self.message = self.badge = self.activity = ""
        self._awaiting = False
        """Whether `picture` only stands in for the photo."""
        self._outdated: QImage | None = None
        """What the screen showed of the photo before."""
        self.progress: float | None = None
        self.split = 0.5
        self._dragging_split = False

    def clear(self, placeholder: QImage | None = None, message: str = "") -> None:
        self.picture, self.miniature, self.message, self.progress = None, placeholder, message, None
        self.warp, self._outdated, self._awaiting, self.badge = None, None, False, ""
        self.update()

    def await_photo(self, thumbnail: QImage | None, stand_in: Picture | None) -> None:
        """Zoomed in, a thumbnail would be a blur, so the photo before stays until this one is there."""
        zoomed, outdated = self.viewport.chosen_zoom, self._outdated
        if zoomed and self.picture and not stand_in:
            outdated = QImage(self.viewport.screen.toSize(), QImage.Format.Format_RGB32)
            outdated.fill(BACKGROUND)
            with QPainter(outdated) as painter:
                painter.setOpacity(0.45)
                self._paint_photo(painter)
        self.clear(None if zoomed or stand_in else thumbnail)
        self.picture, self._awaiting, self._outdated = stand_in, True, outdated if zoomed and not stand_in else None
        if stand_in:
            self.viewport.picture = QSizeF(stand_in.view.warp.width, stand_in.view.warp.height)

    def show_picture(self, picture: Picture) -> None:
        self.picture, self._awaiting, self._outdated = picture, False, None
        self.update()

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

    def _split_x(self) -> float | None:
        both = self.picture and self.picture.before and self.picture.after
        return round(self.split * self.viewport.screen.width()) if both else None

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
            self.split = min(0.98, max(0.02, point.x() / self.viewport.screen.width()))
            self.update()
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
            self.split = min(0.98, max(0.02, self.split + arrow[0] / 20))
        elif self.tool is self.panner and not shift:
            self.stepped.emit(sum(arrow))
        else:
            self._usable_tool.nudge(QPointF(*arrow), resize=shift)
            self.view_changed.emit()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKGROUND)
            painter.scale(1 / ratio, 1 / ratio)
            self._paint_photo(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._usable_tool.paint(painter, ratio)
            painter.resetTransform()
            self._paint_overlays(painter, ratio)

    def _paint_photo(self, painter: QPainter) -> None:
        screen, picture = QRectF(QPointF(), self.viewport.screen), self.picture
        target = self.viewport.placement_of(picture.view) if picture else QRectF()
        whole, moved = self.viewport.placement, picture and self._transform_for(picture.view)
        if self._outdated:
            painter.drawImage(0, 0, self._outdated)
        if self.miniature and not picture:
            whole = Viewport(self.viewport.screen, QSizeF(self.miniature.size()) * 100).placement
        if self.miniature and not moved and not target.adjusted(-1, -1, 1, 1).contains(whole.intersected(screen)):
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(whole, self.miniature)
        if not picture:
            return
        # Beyond 100% pixels are shown as squares; a draft is blurred instead.
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, picture.view.scale < 1)
        for image, width in ((picture.after, screen.width()), (picture.before, self._split_x() or screen.width())):
            if image:
                painter.save()
                painter.setClipRect(QRectF(0, 0, width, screen.height()).intersected(whole if moved else screen))
                if moved:
                    painter.setTransform(moved, combine=True)
                painter.drawImage(QRectF(image.rect()) if moved else target, image)
                painter.restore()

    def _transform_for(self, view: View) -> QTransform | None:
        """From a frame's pixels to the screen's, if the picture has been cropped or straightened since."""
        if self.warp is None or self.warp.rows == view.warp.rows:
            return None
        corner, zoom = self.viewport.placement.topLeft(), self.viewport.zoom
        to_screen = translation(corner.x(), corner.y()) @ scaling(zoom, zoom) @ np.linalg.inv(self.warp.matrix)
        from_frame = view.warp.matrix @ scaling(1 / view.scale, 1 / view.scale) @ translation(*view.region[:2])
        return QTransform(*(to_screen @ from_frame).T.ravel().tolist())

    def _paint_overlays(self, painter: QPainter, ratio: float) -> None:
        if self.message:
            painter.setPen(self.palette().windowText().color())
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(60, 0, -60, 0), flags, self.message)
        if (split := self._split_x()) is not None:
            x = split / ratio
            painter.setPen(QPen(QColor(255, 255, 255, 210), 1.5))
            painter.setBrush(QColor(24, 24, 24, 210))
            painter.drawLine(QLineF(x, 0, x, self.height()))
            painter.drawEllipse(QPointF(x, self.height() / 2), 9, 9)
            self._paint_badge(painter, "Before", QPointF(x - 48, 28))
            self._paint_badge(painter, "After", QPointF(x + 44, 28))
        elif self.picture and self.picture.before:
            self._paint_badge(painter, "Before", QPointF(self.width() / 2, 28))
        if badge_text := "Loading…" if self._outdated else self.badge:
            self._paint_badge(painter, badge_text, QPointF(self.width() / 2, self.height() - 70))
        if self.progress is not None:
            text = f"{self.activity}  {self.progress:.0%}"
            badge = self._paint_badge(painter, text, QPointF(self.width() / 2, self.height() - 34))
            bar = QRectF(badge.left() + 6, badge.bottom() - 4, (badge.width() - 12) * self.progress, 2)
            painter.fillRect(bar, self.palette().accent())

    def _paint_badge(self, painter: QPainter, text: str, centre: QPointF) -> QRectF:
        badge = QRectF(0, 0, self.fontMetrics().horizontalAdvance(text) + 24, self.fontMetrics().height() + 12)
        badge.moveCenter(centre)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(24, 24, 24, 210))
        painter.drawRoundedRect(badge, 5, 5)
        painter.setPen(Qt.GlobalColor.white)
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)
        return badge
