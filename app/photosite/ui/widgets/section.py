"""A part of a panel that folds away."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from photosite.ui.widgets.layouts import column, holder, row
from photosite.ui.widgets.memory import Memory


class Section(QWidget):
    def __init__(self, title: str, memory: Memory, switch: QWidget | None = None) -> None:
        super().__init__()
        self.body = column(spacing=3)
        self.body.setContentsMargins(12, 0, 10, 10)
        self._content, self._key = holder(self.body), f"sections/{title}"
        self.header = QToolButton()
        self.header.setText(title)
        self.header.setCheckable(True)
        self.header.setObjectName("section")
        self.header.setAccessibleName(f"{title} section")
        self.header.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        heading = holder(row(self.header, *([switch] if switch else [])), "heading")
        self.setLayout(column(heading, self._content, spacing=0))
        self.header.setChecked(bool(memory.settings().value(self._key, True, bool)))
        self._unfold(self.header.isChecked())
        self.header.toggled.connect(self._unfold)
        self.header.toggled.connect(lambda unfolded: memory.settings().setValue(self._key, unfolded))

    def _unfold(self, unfolded: bool) -> None:
        self._content.setVisible(unfolded)
        self.header.setIcon(QIcon(f"icons:{'unfolded' if unfolded else 'folded'}.svg"))
