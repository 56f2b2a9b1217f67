"""The strip of thumbnails."""

from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QImage, QPainter, QWheelEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from photosite.edit.edit import REJECTED
from photosite.preview.thumbnails import Thumbnails
from photosite.store.document import Document
from photosite.ui.widgets.plain import image_of, plain_tip
from photosite.ui.widgets.relay import Relay

Index = QModelIndex | QPersistentModelIndex
CELL = QSize(112, 92)
KEPT_THUMBNAILS = 150
# The lowest and the highest rating to show.
FILTERS = {
    "All photos": (REJECTED, 5),
    "Not rejected": (0, 5),
    "Unrated": (0, 0),
    **{"★" * stars + " or more" * (stars < 5): (stars, 5) for stars in range(1, 6)},
    "Rejected": (REJECTED, REJECTED),
}


def rating_text(rating: int) -> str:
    return "Rejected" if rating == REJECTED else "★" * rating


class Photos(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.documents: list[Document] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.documents)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        document = self.documents[index.row()]
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return f"{document.raw.name} {rating_text(document.rating)}"
        return plain_tip(document.raw.name) if role == Qt.ItemDataRole.ToolTipRole else None


class Cell(QStyledItemDelegate):
    def __init__(self, strip: "Filmstrip") -> None:
        super().__init__(strip)
        self._strip = strip

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        strip, cell = self._strip, option.rect.adjusted(1, 2, -1, -1)
        document, selected = strip.photos.documents[index.row()], option.state & QStyle.StateFlag.State_Selected
        painter.save()
        painter.fillRect(
            cell, QColor("#6a6a6a" if index == strip.currentIndex() else "#484848" if selected else "#2b2b2b")
        )
        room = cell.adjusted(5, 5, -5, -18)
        painter.setOpacity(0.35 if document.rating == REJECTED else 1)
        painter.setPen(QColor("#dcdcdc"))
        if image := strip.thumbnail(document):
            target = QRect(room.topLeft(), image.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
            target.moveCenter(room.center())
            size, smooth = target.size() * strip.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
            painter.drawImage(target, image.scaled(size, mode=smooth))
        elif document in strip.images:
            painter.drawText(room, Qt.AlignmentFlag.AlignCenter, "Unreadable")
        painter.setOpacity(1 if document.rating else 0.65)
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        painter.setFont(font)
        name = painter.fontMetrics().elidedText(document.raw.stem, Qt.TextElideMode.ElideLeft, room.width())
        caption = QRect(cell.left(), room.bottom(), cell.width(), cell.bottom() - room.bottom())
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, rating_text(document.rating) or name)
        painter.restore()


class Filmstrip(QListView):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.photos = Photos()
        self.images: dict[Document, QImage | None] = {}
        self._thumbnails = Thumbnails(Relay(self).to(self._take_thumbnail))
        self._asker = QTimer(self, singleShot=True, interval=30)
        self._asker.timeout.connect(self._ask_for_visible)
        self.setModel(self.photos)
        self.setItemDelegate(Cell(self))
        self.setAccessibleName("Filmstrip")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setUniformItemSizes(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(CELL.height() + 10)

    def show_documents(self, documents: list[Document], current: Document | None) -> None:
        """Those that were selected stay so."""
        selected = set(self.selection())
        self.photos.beginResetModel()
        self.photos.documents = documents
        self.photos.endResetModel()
        if documents:
            self.go_to(documents.index(current) if current in documents else 0)
            if current in selected:
                still = QItemSelection()
                for row in (row for row, document in enumerate(documents) if document in selected):
                    still.select(self.photos.index(row), self.photos.index(row))
                self.selectionModel().select(still, QItemSelectionModel.SelectionFlag.Select)
        else:
            self.chosen.emit(None)

    def go_to(self, position: int) -> None:
        if 0 <= position < len(self.photos.documents):
            flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.selectionModel().setCurrentIndex(self.photos.index(position), flag)

    def step(self, by: int) -> None:
        self.go_to(self.currentIndex().row() + by)

    def selection(self) -> list[Document]:
        rows = {index.row() for index in (*self.selectedIndexes(), self.currentIndex()) if index.isValid()}
        return [self.photos.documents[row] for row in sorted(rows)]

    def thumbnail(self, document: Document) -> QImage | None:
        if document not in self.images and not self._asker.isActive():
            self._asker.start()
        return self.images.get(document)

    def retry_thumbnails(self, documents: list[Document]) -> None:
        """Those that could not be read may have come back."""
        for document in documents:
            if document in self.images and self.images[document] is None:
                del self.images[document]
        self.viewport().update()

    def shut_down(self) -> None:
        self._asker.blockSignals(True)
        self._thumbnails.close()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid():
            self.chosen.emit(self.photos.documents[current.row()])

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.horizontalScrollBar()
        bar.setValue(bar.value() - event.angleDelta().x() - event.angleDelta().y())

    def _ask_for_visible(self) -> None:
        first, count = self.horizontalScrollBar().value() // CELL.width(), self.width() // CELL.width() + 2
        documents = self.photos.documents
        nearby = documents[first : first + count + 4] + documents[max(0, first - 4) : first]
        self._thumbnails.want([document for document in nearby if document not in self.images])

    def _take_thumbnail(self, document: Document, pixels: np.ndarray | None) -> None:
        self.images[document] = None if pixels is None else image_of(pixels)
        if len(self.images) > KEPT_THUMBNAILS:
            del self.images[next(iter(self.images))]
        self.viewport().update()
