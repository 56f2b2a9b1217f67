"""Lays out and paints the grid or the filmstrip.

Qt's list views would call into Python for each of 20,000 photos. These look only at those in sight.
"""

import math
import time

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from photosite.store.document import Document
from photosite.ui.library.cell import FOOTER, GROUND, Cell, Look
from photosite.ui.library.listing import Listing
from photosite.ui.library.looks import look_of
from photosite.ui.library.pictures import Pictures
from photosite.ui.library.shoot import Shoot
from photosite.ui.library.words import marks_text

FILMSTRIP_CELL = QSize(132, 100)
SMALLEST_CELL, FIRST_CELL, LARGEST_CELL = 124, 190, 520
GRID_MARGIN = 6
# Cells that are not drawn in this time wait for the next refresh.
DRAWING_S = 0.008
GATHER_MS = 15
NOTHING_PASSES = "No photo matches the filter."


class TileArea(QAbstractScrollArea):
    """Photos in lines, which are rows in the grid and single photos in the filmstrip."""

    def __init__(self, shoot: Shoot, listing: Listing, pictures: Pictures, *, grid: bool) -> None:
        super().__init__()
        self._shoot, self._listing, self._pictures, self._grid = shoot, listing, pictures, grid
        self.bar = self.verticalScrollBar() if grid else self.horizontalScrollBar()
        self.cell, self.per_line, self._wanted_width = Cell(FILMSTRIP_CELL, self.font(), 1), 1, FIRST_CELL
        self._margin = GRID_MARGIN if grid else 2
        self._drawn: dict[Document, tuple[Look, QPixmap]] = {}
        self._hovered: Document | None = None
        self._arrangement: object = None
        self._shown = listing.shown
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Grid" if grid else "Filmstrip")
        self.setObjectName("grid" if grid else "filmstrip")
        self.setFrameShape(QFrame.Shape.NoFrame)
        always, never = Qt.ScrollBarPolicy.ScrollBarAlwaysOn, Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        self.setVerticalScrollBarPolicy(always if grid else never)
        self.setHorizontalScrollBarPolicy(never if grid else always)
        if not grid:
            self.setFixedHeight(FILMSTRIP_CELL.height() + 12)
        self._soon = QTimer(self, singleShot=True, interval=GATHER_MS)
        self._soon.timeout.connect(self._refresh)
        for signal in (shoot.changed, shoot.scanned, pictures.changed, listing.sharpness.measured):
            signal.connect(self._refresh_soon)
        listing.selected.connect(self._refresh)
        listing.arranged.connect(self._follow_listing)
        listing.chosen.connect(self._follow_current)

    def set_cell_width(self, width: int) -> None:
        self._wanted_width = width
        self._lay_out()

    def place_of(self, position: int) -> QRect:
        line, index = divmod(position, self.per_line)
        along, across = line * self._pitch - self.bar.value(), index * self.cell.size.width()
        corner = QPoint(across, along) if self._grid else QPoint(along, 0)
        return QRect(corner + QPoint(self._margin, self._margin), self.cell.size)

    def in_sight(self) -> range:
        first, end = (self.bar.value() - self._margin) // self._pitch, (self.bar.value() + self._length) / self._pitch
        return range(max(0, first * self.per_line), min(len(self._listing.shown), math.ceil(end) * self.per_line))

    def look_of(self, position: int) -> Look:
        return look_of(self._listing, self._pictures, position, self._listing.shown[position] is self._hovered)

    @property
    def _pitch(self) -> int:
        return self.cell.size.height() if self._grid else self.cell.size.width()

    @property
    def _length(self) -> int:
        return self.viewport().height() if self._grid else self.viewport().width()

    def _repaint(self) -> None:
        self.viewport().update()

    def _is_outdated(self, position: int) -> bool:
        drawn = self._drawn.get(self._listing.shown[position])
        return not drawn or drawn[0] != self.look_of(position)

    def _refresh(self) -> None:
        """Repaints the cells that have changed, and asks for what they lack."""
        if not self.isVisible():
            return
        sight, end = self.in_sight(), time.monotonic() + DRAWING_S
        for position in sight:
            if time.monotonic() > end or self._is_outdated(position):
                self.viewport().update(self.place_of(position))
        self._ask_for(sight)

    def _refresh_soon(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start()

    def _lay_out(self) -> None:
        """The columns fill the width, and what was in sight stays so."""
        listing, sight, size = self._listing, self.in_sight(), FILMSTRIP_CELL
        following = listing.current and listing.positions.get(listing.current) in sight
        if self._grid:
            room = max(SMALLEST_CELL, self.viewport().width() - 2 * self._margin)
            self.per_line = max(1, min(round(room / self._wanted_width), room // SMALLEST_CELL))
            size = QSize(room // self.per_line, round(0.8 * room / self.per_line) + FOOTER)
        self.cell, self._drawn = Cell(size, self.font(), self.devicePixelRatioF()), {}
        self._set_range()
        self.bar.setValue(sight.start // self.per_line * self._pitch)
        if following:
            self._follow_current()
        self._repaint()

    def _set_range(self) -> None:
        lines = math.ceil(len(self._listing.shown) / self.per_line)
        self.bar.setRange(0, max(0, lines * self._pitch + 2 * self._margin - self._length))
        self.bar.setPageStep(self._length)
        self.bar.setEnabled(self.bar.maximum() > 0)
        self.bar.setSingleStep(self._pitch // 4)

    def _follow_listing(self) -> None:
        """It scrolls when the user has changed the arrangement, and not when more has been read."""
        listing = self._listing
        self._set_range()
        if (arrangement := (listing.filter, listing.order, listing.stacked)) != self._arrangement:
            self._arrangement = arrangement
            self._follow_current()
        if listing.shown is not self._shown:
            self._shown = listing.shown
            self._repaint()
        self._refresh()

    def _follow_current(self) -> None:
        if (current := self._listing.current) and current in self._listing.positions:
            self._set_range()
            start = self._listing.positions[current] // self.per_line * self._pitch
            # The filmstrip also shows what comes next.
            spare = 0 if self._grid else max(0, min(self._pitch, (self._length - self._pitch) // 2))
            end = start + self._pitch + 2 * self._margin + spare
            self.bar.setValue(min(start - spare, max(self.bar.value(), end - self._length)))
            self.setAccessibleDescription(f"{current.name} {marks_text(current)}")

    def _ask_for(self, sight: range) -> None:
        """What is in sight, and then a little to either side."""
        shown, bursts, spare = self._listing.shown, self._listing.bursts, max(4, 2 * self.per_line)
        seen = shown[sight.start : sight.stop]
        nearby = seen + shown[sight.stop : sight.stop + spare] + shown[max(0, sight.start - spare) : sight.start]
        self._shoot.scanner.hurry(seen)
        self._pictures.want(nearby, self.cell.picture_side)
        if all(map(self._pictures.of, seen)):
            self._listing.sharpness.want(dict.fromkeys(bursts[each] for each in nearby if each in bursts))

    def paintEvent(self, event: QPaintEvent) -> None:
        sight, shown, end = self.in_sight(), self._listing.shown, time.monotonic() + DRAWING_S
        self._drawn = {shown[each]: self._drawn[shown[each]] for each in sight if shown[each] in self._drawn}
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), GROUND)
            for position in sight:
                if event.region().intersects(place := self.place_of(position)):
                    document, in_time = shown[position], not self._drawn or time.monotonic() < end
                    if in_time and self._is_outdated(position):
                        look = self.look_of(position)
                        self._drawn[document] = look, self.cell.draw(look, self._pictures.image(document))
                    if document in self._drawn:
                        painter.drawPixmap(place.topLeft(), self._drawn[document][1])
            if self._grid and not sight:
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, NOTHING_PASSES)
        self._refresh_soon()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().scroll(dx, dy)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange):
            self._lay_out()
        elif event.type() == QEvent.Type.Show:
            self._follow_current()
        return super().viewportEvent(event)
