"""The parts that a panel is made of: sections that fold away, tabs, and a line of text that never grows."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QLayout, QSizePolicy, QToolButton, QWidget

from photosite.ui.widgets import plain
from photosite.ui.widgets.layouts import chain_focus, column, holder, row
from photosite.ui.widgets.memory import Memory


def small_button(name: str, tip: str, icon: str = "", *, checkable: bool = False) -> QToolButton:
    """It shows its icon, or else its name."""
    button = plain.tool_button(name, plain.icon(f"panel-{icon}") if icon else None, checkable=checkable, side=16)
    button.setObjectName("small")
    button.setToolTip(tip)
    return button


class Note(plain.OneLine):
    """A line that never grows. Its whole text is in its tip."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text, "quiet")
        self.setFixedHeight(self.fontMetrics().height() + 1)

    def setText(self, text: str) -> None:
        if text != self.text():
            super().setText(text)
            self.setToolTip(text and plain.plain_tip(text))


class Tabs(QWidget):
    chosen = Signal(int)

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__()
        self.buttons, self._group = [small_button(name, "", checkable=True) for name in names], QButtonGroup(self)
        for index, button in enumerate(self.buttons):
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._group.addButton(button, index)
        self.buttons[0].setChecked(True)
        self._group.idClicked.connect(self.chosen)
        self.setObjectName("tabs")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setLayout(row(*self.buttons, margin=2, spacing=2))

    @property
    def index(self) -> int:
        return self._group.checkedId()


class Fold(QWidget):
    """What its `header` shows and hides. That is built when it is first shown, which keeps the start quick."""

    def __init__(self, title: str, build: Callable[[], QLayout], memory: Memory, *, unfolded: bool = False) -> None:
        super().__init__()
        self._build, key = build, f"sections/{title}"
        self.header = small_button(title, "", checkable=True)
        self.header.setAccessibleName(f"{title} section")
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setChecked(bool(memory.settings().value(key, unfolded, bool)))
        self.header.toggled.connect(self._follow_header)
        self.header.toggled.connect(lambda checked: memory.settings().setValue(key, checked))
        self._follow_header()

    def _follow_header(self) -> None:
        unfolded = self.header.isChecked()
        if unfolded and not self.layout():
            self.setLayout(self._build())
            top: QWidget = self
            while (parent := top.parentWidget()) and parent.layout():
                top = parent
            chain_focus(top.layout())
        if self.parentWidget() or not unfolded:  # or it would be a window
            self.setVisible(unfolded)
        self.header.setIcon(plain.icon("unfolded" if unfolded else "folded"))


class Section(QWidget):
    def __init__(
        self, title: str, build: Callable[[], QLayout], memory: Memory, *beside_title: QWidget, unfolded: bool = False
    ) -> None:
        super().__init__()
        fold = Fold(title, build, memory, unfolded=unfolded)
        fold.setContentsMargins(12, 0, 10, 8)
        self.header, self.reset = fold.header, small_button(f"Reset {title}", f"Reset {title}", "reset")
        self.header.setObjectName("section")
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        heading = row(self.header, self.reset, *beside_title, spacing=2)
        heading.setContentsMargins(2, 0, 8, 0)
        self.setLayout(column(holder(heading, "heading"), fold, spacing=0))
        self.reset.hide()
