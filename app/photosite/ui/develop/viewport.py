"""Zoom and pan. Lengths on screen are in device pixels, so that 100% is one of them for each of the photo's."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt

from photosite.photo.warp import View, Warp
from photosite.rect import Rect

MOST_ZOOM = 16
# How much of the screen a fitted picture takes. A crop frame needs room around it, where a drag straightens.
FILL, FILL_WHILE_CROPPING = 0.985, 0.9
STOPS = (1 / 16, 1 / 8, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 1, 2, 3, 4, 8, 16)


@dataclass
class Viewport:
    screen: QSizeF
    picture: QSizeF
    chosen_zoom: float | None = None
    """None fits the picture."""
    focus: tuple[float, float] = (0.5, 0.5)
    """The point in the middle of the screen, as shares of the picture."""
    fill: float = FILL

    @property
    def fit_zoom(self) -> float:
        fitted = self.picture.scaled(self.screen * self.fill, Qt.AspectRatioMode.KeepAspectRatio)
        return min(1, max(fitted.width(), 1) / self.picture.width())

    @property
    def zoom(self) -> float:
        return self.chosen_zoom or self.fit_zoom

    @property
    def middle(self) -> QPointF:
        return QPointF(self.screen.width(), self.screen.height()) / 2

    @property
    def placement(self) -> QRectF:
        """Where the whole picture lies on the screen. It starts on a whole pixel, so that it is never resampled."""
        size = self.picture * self.zoom

        def start(screen: float, length: float, focus: float) -> int:
            if length <= screen:
                return round((screen - length) / 2)
            return round(min(0, max(screen - length, screen / 2 - focus * length)))

        left = start(self.screen.width(), size.width(), self.focus[0])
        return QRectF(QPointF(left, start(self.screen.height(), size.height(), self.focus[1])), size)

    def share_at(self, point: QPointF) -> QPointF:
        placement = self.placement
        offset = point - placement.topLeft()
        return QPointF(offset.x() / placement.width(), offset.y() / placement.height())

    def point_at(self, share: QPointF) -> QPointF:
        placement = self.placement
        return placement.topLeft() + QPointF(share.x() * placement.width(), share.y() * placement.height())

    def area_of(self, shares: QRectF) -> Rect:
        """In the picture's pixels."""
        x, y = self.picture.width(), self.picture.height()
        return Rect(int(shares.x() * x), int(shares.y() * y), int(shares.width() * x), int(shares.height() * y))

    def pin(self, share: QPointF, point: QPointF) -> None:
        """Pans so that this part of the picture lies under this point."""
        size = self.picture * self.zoom
        self.focus = (
            share.x() + (self.screen.width() / 2 - point.x()) / size.width(),
            share.y() + (self.screen.height() / 2 - point.y()) / size.height(),
        )

    def zoom_to(self, zoom: float | None, about: QPointF) -> None:
        share = self.share_at(about)
        self.chosen_zoom = min(zoom, MOST_ZOOM) if zoom and (zoom > self.fit_zoom or zoom == 1) else None
        self.pin(share, about)

    def next_stop(self, closer: bool) -> float | None:
        if closer:
            return next((stop for stop in STOPS if stop > self.zoom * 1.05), MOST_ZOOM)
        return next((stop for stop in reversed(STOPS) if stop < self.zoom / 1.05), None)

    def view(self, warp: Warp) -> View:
        """What to render. Beyond 100% the canvas enlarges the pixels itself."""
        scale, placement = min(1, self.zoom), self.placement
        shrink = scale / self.zoom
        seen = Rect.between(
            math.floor(-placement.left() * shrink),
            math.floor(-placement.top() * shrink),
            math.ceil((self.screen.width() - placement.left()) * shrink),
            math.ceil((self.screen.height() - placement.top()) * shrink),
        )
        return View(warp, scale, seen & warp.frame(scale) or Rect(0, 0, 1, 1))

    def placement_of(self, view: View) -> QRectF:
        """Where a rendered region belongs now, though zoom and pan may have moved on since."""
        stretch = self.zoom / view.scale
        return QRectF(*(side * stretch for side in view.region)).translated(self.placement.topLeft())
