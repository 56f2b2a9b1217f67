"""One photo in the grid or the filmstrip: what it shows, and where in it each thing lies."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QImage, QPainter, QPen, QPixmap

from photosite.edit.notes import REJECTED
from photosite.ui.widgets.plain import fitted, icon

LABEL_COLOURS = {"Red": "#e5534b", "Yellow": "#e3c341", "Green": "#57b65f", "Blue": "#4f95e8", "Purple": "#a875e0"}
OTHER_LABEL = "#c8c8c8"
GROUND, PLAIN, HOVERED, SELECTED, CURRENT = "#161616", "#232323", "#2c2c2c", "#414141", "#505050"
BURST_LINE = "#8a8a8a"
GAP, PADDING, FOOTER, BADGE = 2, 5, 21, 16


class Look(NamedTuple):
    """All that a cell shows. While that is the same, it need not be drawn again."""

    name: str
    picture: object
    """Anything that changes when the picture does."""
    unreadable: bool
    rating: int
    pick: bool
    label: str
    badges: tuple[tuple[str, str], ...]
    """The name of each one's icon, and its text."""
    burst: str
    """Its place in a burst; or for a folded one, the number of frames."""
    joined: tuple[bool, bool]
    """Whether its burst goes on to the left, and to the right."""
    background: str
    hovered: bool


class Cell:
    """Rectangles are from the cell's own corner."""

    def __init__(self, size: QSize, font: QFont, ratio: float) -> None:
        self.size, self._ratio, self._font = size, ratio, QFont(font)
        self._font.setPixelSize(10 if size.width() < 170 else 11)
        self._card = QRect(QPoint(), size).adjusted(GAP, GAP + 1, -GAP, -GAP)
        self._room = self._card.adjusted(PADDING, PADDING, -PADDING, -FOOTER)
        self._star = 10 if size.width() < 170 else 13
        self._footer = QRect(self._room.left(), self._room.bottom() + 1, self._room.width(), FOOTER - 1)
        self.stars = self._footer.adjusted(self._footer.width() - 5 * self._star, 0, 0, 0)
        self.flag = QRect(self._room.topLeft() + QPoint(2, 2), QSize(BADGE, BADGE))
        self.burst = QRect(self._room.right() - 3 * BADGE, self.flag.top(), 3 * BADGE, BADGE)

    @property
    def picture_side(self) -> float:
        return max(self._room.width(), self._room.height()) * self._ratio

    def stars_at(self, point: QPoint) -> int:
        return 1 + (point.x() - self.stars.left()) // self._star if self.stars.contains(point) else 0

    def draw(self, look: Look, image: QImage | None) -> QPixmap:
        pixmap = QPixmap(self.size * self._ratio)
        pixmap.setDevicePixelRatio(self._ratio)
        pixmap.fill(GROUND)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self._font)
            self._draw_card(painter, look)
            self._draw_picture(painter, look, image)
            self._draw_footer(painter, look)
            self._draw_badges(painter, look)
        return pixmap

    def _draw_card(self, painter: QPainter, look: Look) -> None:
        card = QRectF(self._card)
        painter.setPen(QPen(QColor("#e6e6e6"), 1) if look.background == CURRENT else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(look.background))
        painter.drawRoundedRect(card.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        painter.setPen(Qt.PenStyle.NoPen)
        if look.label:
            painter.setBrush(QColor(LABEL_COLOURS.get(look.label, OTHER_LABEL)))
            painter.drawRoundedRect(QRectF(card.left() + 1, card.bottom() - 4, card.width() - 2, 3), 1.5, 1.5)
        if any(look.joined):
            left = 0 if look.joined[0] else self._room.left()
            right = self.size.width() if look.joined[1] else self._room.right()
            painter.fillRect(QRect(left, 0, right - left, 2), BURST_LINE)

    def _draw_picture(self, painter: QPainter, look: Look, image: QImage | None) -> None:
        if image:
            image = fitted(image, self._room.size() * self._ratio)
            image.setDevicePixelRatio(self._ratio)
            spare = self._room.size() - image.deviceIndependentSize().toSize()
            painter.setOpacity(0.3 if look.rating == REJECTED else 1)
            painter.drawImage(self._room.topLeft() + QPoint(spare.width() // 2, spare.height() // 2), image)
            painter.setOpacity(1)
        elif look.unreadable:
            painter.setPen(QColor("#9a9a9a"))
            painter.drawText(self._room, Qt.AlignmentFlag.AlignCenter, "Unreadable")

    def _draw_footer(self, painter: QPainter, look: Look) -> None:
        room = self._footer.adjusted(0, 0, -self.stars.width() - 2, -3)
        painter.setPen(QColor("#f0f0f0" if look.background in (SELECTED, CURRENT) else "#a0a0a0"))
        name = painter.fontMetrics().elidedText(look.name, Qt.TextElideMode.ElideLeft, room.width())
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, name)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor("#777777"))
        for index in range(5):
            place = QRect(self.stars.left() + index * self._star, room.top(), self._star, room.height())
            if index < look.rating or look.hovered:
                icon("star").paint(painter, place, state=QIcon.State.On if index < look.rating else QIcon.State.Off)
            else:
                painter.drawEllipse(QRectF(place).center(), 1, 1)

    def _draw_badges(self, painter: QPainter, look: Look) -> None:
        if look.rating == REJECTED or look.pick or look.hovered:
            flag = "flag-reject-on" if look.rating == REJECTED else "flag-pick-on" if look.pick else "flag-pick"
            _draw_badge(painter, flag, "", self.flag.right(), self.flag.top())
        right = self._room.right() - 2
        if look.burst:
            _draw_badge(painter, "badge-burst", look.burst, right, self.burst.top())
        for name, text in look.badges:
            right -= _draw_badge(painter, name, text, right, self._room.bottom() - BADGE - 1) + 2


def _draw_badge(painter: QPainter, name: str, text: str, right: int, top: int) -> int:
    """Returns its width."""
    width = BADGE + (painter.fontMetrics().horizontalAdvance(text) + 4 if text else 0)
    badge = QRect(right - width + 1, top, width, BADGE)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(16, 16, 16, 200))
    painter.drawRoundedRect(badge, 3, 3)
    icon(name).paint(painter, QRect(badge.left() + 2, top + 2, BADGE - 4, BADGE - 4))
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(badge.adjusted(BADGE, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
    return width
