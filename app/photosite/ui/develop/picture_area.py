"""Shows the frames that wgpu renders. Between frames it moves the last one itself, so zoom and pan never lag."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QWidget

from photosite.photo.warp import View, Warp, scaling, translation
from photosite.preview.messages import Frame
from photosite.ui.develop.tools import BACKGROUND
from photosite.ui.develop.viewport import Viewport
from photosite.ui.widgets.display import Display


@dataclass(frozen=True)
class Picture:
    view: View
    before: QImage | None
    after: QImage | None

    @staticmethod
    def of(frame: Frame, display: Display) -> Picture:
        before, after = (None if pixels is None else display.image(pixels) for pixels in (frame.before, frame.after))
        return Picture(frame.view, before, after)


class PictureArea(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport = Viewport(QSizeF(640, 480), QSizeF(3, 2))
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

    def _split_x(self) -> float | None:
        both = self.picture and self.picture.before and self.picture.after
        return round(self.split * self.viewport.screen.width()) if both else None

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKGROUND)
            painter.scale(1 / ratio, 1 / ratio)
            self._paint_photo(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_tool(painter, ratio)
            painter.resetTransform()
            self._paint_overlays(painter, ratio)

    def _paint_tool(self, painter: QPainter, ratio: float) -> None:
        """Over the photo, in device pixels."""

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
