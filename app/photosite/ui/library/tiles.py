"""The grid and the filmstrip.

Qt's list views would call into Python for each of 20,000 photos. These look only at those in sight.
"""

import math
import time

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from photosite.store.document import Document
from photosite.ui.library.cell import CURRENT, FOOTER, GROUND, HOVERED, PLAIN, SELECTED, Cell, Look
from photosite.ui.library.culling import Culling
from photosite.ui.library.listing import Listing
from photosite.ui.library.pictures import Pictures
from photosite.ui.library.shoot import Shoot
from photosite.ui.library.words import counted, marks_text, time_text
from photosite.ui.widgets.gesture import ARROWS
from photosite.ui.widgets.plain import plain_tip

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
FILMSTRIP_CELL = QSize(132, 100)
SMALLEST_CELL, FIRST_CELL, LARGEST_CELL = 124, 190, 520
GRID_MARGIN = 6
# Cells that are not drawn in this time wait for the next refresh.
DRAWING_S = 0.008
GATHER_MS = 15
NOTHING_PASSES = "No photo matches the filter."


class Tiles(QAbstractScrollArea):
    """Photos in lines, which are rows in the grid and single photos in the filmstrip."""

    opened = Signal()
    """The current photo, by a double click or Enter."""
    menu_wanted = Signal(QPoint)

    def __init__(self, shoot: Shoot, listing: Listing, pictures: Pictures, culling: Culling, *, grid: bool) -> None:
        super().__init__()
        self._shoot, self._listing, self._pictures, self._culling, self._grid = shoot, listing, pictures, culling, grid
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
        self.setMouseTracking(True)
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
        listing = self._listing
        document = listing.shown[position]
        state, kept, burst = document.known, self._pictures.of(document), listing.bursts.get(document)
        badges = (
            ("badge-sharpest", "", burst and listing.sharpness.sharpest(burst) is document),
            ("badge-edited", "", document.edited),
            ("badge-notes", "", state.keywords or state.title or state.caption),
            ("badge-copy", str(document.number), document.copy),
            ("badge-merged", str(len(state.frames) + 1), state.frames),
        )
        place, joined = "", (False, False)
        if burst and listing.is_folded(burst):
            place = str(len(burst.frames))
        elif burst:
            place = f"{burst.frames.index(document) + 1}/{len(burst.frames)}"
            joined = self._is_in(position - 1, burst), self._is_in(position + 1, burst)
        hovered = document is self._hovered
        selected = CURRENT if document is listing.current else SELECTED if document in listing.selection else ""
        return Look(
            document.raw.stem,
            kept and kept.image and (kept.image.cacheKey(), state.quarter_turns, state.flipped),
            bool(kept and not kept.image),
            state.rating,
            state.pick,
            state.label,
            tuple((name, text) for name, text, applies in badges if applies),
            place,
            joined,
            selected or (HOVERED if hovered else PLAIN),
            hovered,
        )

    @property
    def _pitch(self) -> int:
        return self.cell.size.height() if self._grid else self.cell.size.width()

    @property
    def _length(self) -> int:
        return self.viewport().height() if self._grid else self.viewport().width()

    def _is_in(self, position: int, burst: object) -> bool:
        shown = self._listing.shown
        return 0 <= position < len(shown) and self._listing.bursts.get(shown[position]) is burst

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

    def _under(self, point: QPoint) -> tuple[Document | None, QPoint]:
        """The photo, and the point within its cell."""
        for position in self.in_sight():
            if (place := self.place_of(position)).contains(point):
                return self._listing.shown[position], point - place.topLeft()
        return None, point

    def _hover(self, document: Document | None) -> None:
        if document is not self._hovered:
            self._hovered = document
            self._refresh()

    def _tip(self, document: Document) -> str:
        shot, burst, frames = document.shot, self._listing.bursts.get(document), document.value("frames")
        lines = [document.name, marks_text(document), time_text(shot.time), shot.exposure, shot.lens]
        if burst:
            sharpest = self._listing.sharpness.sharpest(burst) is document
            lines.append(f"{'The sharpest' if sharpest else 'One'} of a burst of {len(burst.frames)}")
        lines += [f"Merged from {counted(len(frames) + 1, 'frame')}"] * bool(frames) + ["Edited"] * document.edited
        return plain_tip("\n".join(filter(None, lines)))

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
        elif event.type() == QEvent.Type.Leave:
            self._hover(None)
        elif isinstance(event, QHelpEvent):
            document = self._under(event.pos())[0]
            QToolTip.showText(event.globalPos(), self._tip(document) if document else "", self)
            return True
        return super().viewportEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._under(event.position().toPoint())[0])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        (document, point), listing = self._under(event.position().toPoint()), self._listing
        if not document or event.button() != Qt.MouseButton.LeftButton:
            return
        # As in any file manager, what is done to a selected photo is done to all that are selected.
        targets = self._shoot.selection() if document in self._shoot.selection() else [document]
        if event.modifiers() & SHIFT:
            listing.extend_to(document)
        elif event.modifiers() & CONTROL:
            listing.toggle(document)
        elif stars := self.cell.stars_at(point):
            self._culling.rate(targets, 0 if stars == document.value("rating") else stars)
        elif self.cell.flag.contains(point):
            self._culling.toggle_flag(targets, document)
        elif self.cell.burst.contains(point) and (burst := listing.bursts.get(document)):
            if listing.stacked:
                listing.toggle_fold(burst)
            else:
                listing.select(burst.frames, document)
        else:
            listing.go_to(document)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        document, point = self._under(event.position().toPoint())
        if document and document is self._listing.current and not (event.modifiers() or self.cell.stars_at(point)):
            self.opened.emit()
        else:
            self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        listing = self._listing
        if event.reason() == QContextMenuEvent.Reason.Mouse and (document := self._under(event.pos())[0]):
            if document in listing.selection:
                listing.select(listing.selection, document)
            else:
                listing.go_to(document)
        self.menu_wanted.emit(event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        moved = event.pixelDelta() if not event.pixelDelta().isNull() else event.angleDelta()
        self.bar.setValue(self.bar.value() - moved.x() - moved.y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        listing, key, page = self._listing, Qt.Key(event.key()), max(1, self._length // self._pitch) * self.per_line
        everything = len(listing.shown)
        jumps = {Qt.Key.Key_PageUp: -page, Qt.Key.Key_PageDown: page, Qt.Key.Key_Home: -everything}
        jumps |= {Qt.Key.Key_End: everything} | {arrow: x + y * self.per_line for arrow, (x, y) in ARROWS.items()}
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        elif key not in jumps or not listing.current:
            super().keyPressEvent(event)
        elif listing.comparing and key in ARROWS:
            listing.step(jumps[key])
        else:
            document = listing.shown[min(max(0, listing.positions[listing.current] + jumps[key]), everything - 1)]
            (listing.extend_to if event.modifiers() & SHIFT else listing.go_to)(document)
