"""A list whose rows are shown on the photo while the pointer or the keyboard rests on them."""

from PySide6.QtCore import QEvent, QItemSelectionModel, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

KEY = Qt.ItemDataRole.UserRole
# The pointer may only be on its way across the list.
REST_MS = 70


class PreviewList(QListWidget):
    """A row stands for its KEY, and one with none is a heading. Only `mark` selects a row."""

    previewed = Signal(object)
    """With a row's key, or None for the end of the preview."""
    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setObjectName("previews")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self._pointed_at: object = None
        self._timer = QTimer(self, singleShot=True, interval=REST_MS)
        self._timer.timeout.connect(lambda: self.previewed.emit(self._pointed_at))
        self.itemClicked.connect(self._choose)

    def add(self, text: str, key: object = None) -> QListWidgetItem:
        item = QListWidgetItem(text, self)
        item.setData(KEY, key)
        if key is None:
            item.setFlags(Qt.ItemFlag.NoItemFlags)
        return item

    def rows(self) -> list[QListWidgetItem]:
        return [self.item(number) for number in range(self.count())]

    def mark(self, key: object) -> None:
        if [item.data(KEY) for item in self.selectedItems()] != ([] if key is None else [key]):
            for item in self.rows():
                item.setSelected(key is not None and item.data(KEY) == key)

    def end_preview(self) -> None:
        self._timer.stop()
        if self._pointed_at is not None:
            self._pointed_at = None
            self.previewed.emit(None)

    def selectionCommand(self, *_: object) -> QItemSelectionModel.SelectionFlag:
        return QItemSelectionModel.SelectionFlag.NoUpdate

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._point_at(self.itemAt(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentItem())
        else:
            super().keyPressEvent(event)
            self._point_at(self.currentItem())

    def leaveEvent(self, event: QEvent) -> None:
        self.end_preview()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.end_preview()

    def hideEvent(self, event: QHideEvent) -> None:
        self.end_preview()

    def _point_at(self, item: QListWidgetItem | None) -> None:
        """What is marked is on the photo already."""
        key = item.data(KEY) if item and not item.isSelected() else None
        if key is None:
            self.end_preview()
        elif key != self._pointed_at:
            self._pointed_at = key
            self._timer.start()

    def _choose(self, item: QListWidgetItem | None) -> None:
        if item and (key := item.data(KEY)) is not None:
            self.chosen.emit(key)
            self.end_preview()
