"""The grid and the filmstrip, with what the mouse and the keys do in them."""

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from photosite.store.document import Document
from photosite.ui.library.culling import Culling
from photosite.ui.library.listing import Listing
from photosite.ui.library.looks import tip_of
from photosite.ui.library.pictures import Pictures
from photosite.ui.library.shoot import Shoot
from photosite.ui.library.tile_area import TileArea
from photosite.ui.widgets.gesture import ARROWS

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


class Tiles(TileArea):
    opened = Signal()
    """The current photo, by a double click or Enter."""
    menu_wanted = Signal(QPoint)

    def __init__(self, shoot: Shoot, listing: Listing, pictures: Pictures, culling: Culling, *, grid: bool) -> None:
        super().__init__(shoot, listing, pictures, grid=grid)
        self._culling = culling
        self.setMouseTracking(True)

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

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(None)
        elif isinstance(event, QHelpEvent):
            document = self._under(event.pos())[0]
            QToolTip.showText(event.globalPos(), tip_of(self._listing, document) if document else "", self)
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
