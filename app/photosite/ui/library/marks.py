"""Buttons for a photo's flag, stars and label."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QToolButton, QWidget

from photosite.edit.notes import REJECTED
from photosite.store.document import Document
from photosite.ui.library.cell import LABEL_COLOURS
from photosite.ui.widgets.actions import Actions, plain_text, tip_of
from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.plain import icon, tool_button


def mark_button(name: str, picture: QIcon) -> QToolButton:
    widget = tool_button(name, picture, checkable=True, side=16)
    widget.setObjectName("mark")
    return widget


def label_icon(label: str) -> QIcon:
    """A dim dot, which is bright and ringed when it is checked."""
    found = QIcon()
    for state in (QIcon.State.Off, QIcon.State.On):
        pixmap, on = QPixmap(64, 64), state == QIcon.State.On
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if on else 0.55)
            painter.setPen(QPen(Qt.GlobalColor.white, 6) if on else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(LABEL_COLOURS[label]))
            painter.drawEllipse(QPointF(32, 32), *[24 if on else 17] * 2)
        found.addPixmap(pixmap, state=state)
    return found


class Marks(QWidget):
    """They show one photo's, and act on the selection."""

    acting = Signal()
    """Just before one of them does."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._document: Document | None = None
        flags = {"flag_pick": icon("flag-pick"), "reject": icon("flag-reject")}
        stars = {f"rate_{count}": icon("star") for count in range(1, 6)}
        labels = {f"label_{label.lower()}": label_icon(label) for label in LABEL_COLOURS}
        self.buttons = {name: self._button(name, picture) for name, picture in (flags | stars | labels).items()}
        groups = [row(*(self.buttons[name] for name in group), spacing=0) for group in (flags, stars, labels)]
        self.setLayout(row(*groups, spacing=10))

    def show_marks(self, document: Document | None) -> None:
        self._document = document
        rating = document.value("rating") if document else 0
        checked = {f"rate_{count}" for count in range(1, rating + 1)} | ({"reject"} if rating == REJECTED else set())
        if document:
            checked.add(f"label_{document.value('label').lower()}")
            if document.value("pick"):
                checked.add("flag_pick")
        for name, button in self.buttons.items():
            button.setChecked(name in checked)
        self.setEnabled(document is not None)

    def _button(self, name: str, picture: QIcon) -> QToolButton:
        action = self._actions[name]
        button = mark_button(plain_text(action), picture)
        button.setToolTip(tip_of(action))
        button.clicked.connect(lambda: self._click(name))
        return button

    def _click(self, name: str) -> None:
        self.acting.emit()
        again = self._document and name == f"rate_{self._document.value('rating')}"
        self._actions["rate_0" if again else name].trigger()
        self.show_marks(self._document)
