"""What stands around the photo: a list at the left, pages of controls at the right, and the strip that chooses them."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QSplitter, QStackedWidget, QToolButton, QWidget

from photosite.ui.widgets.layouts import chain_focus, column, holder, row, scrolling
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.plain import Label, icon, tool_button

ADJUST = "adjust"
LEFT, CENTRE, RIGHT = range(3)
FIRST_WIDTHS = (204, 330)


def page_of(title: str, content: QWidget, *beside_title: QWidget) -> QScrollArea:
    """Gives controls a heading, and lets them scroll."""
    body = column(row(Label(title, "pageTitle", wrap=False), None, *beside_title), content, None, margin=12, spacing=10)
    return scrolling(holder(body))


class Workspace(QWidget):
    page_chosen = Signal(str)
    """By a click on the strip. The page is shown by then."""

    def __init__(self, memory: Memory) -> None:
        super().__init__()
        self.page = ADJUST
        self.buttons: dict[str, QToolButton] = {}
        self.above_pages = column(spacing=0)
        self._memory, self._bare, self._kept_page = memory, False, ""
        self._pages: dict[str, QWidget] = {}
        self._stack, self._centre, self._page_buttons = QStackedWidget(), column(spacing=0), column(spacing=4)
        self._left, self._above = QSplitter(Qt.Orientation.Vertical, handleWidth=1), holder(self.above_pages)
        self._right = holder(column(self._above, self._stack, spacing=0))
        self._left.setMinimumWidth(180)
        self._left.setMaximumWidth(400)
        self._right.setMinimumWidth(300)
        self._right.setMaximumWidth(620)

        self.left_button = _strip_button("Presets and history (F7)", "tool-presets")
        self.left_button.setChecked(memory.recall("left_shown", bool, True))
        self.left_button.toggled.connect(partial(memory.keep, "left_shown"))
        self.left_button.toggled.connect(self._show_parts)
        self._strip = holder(column(self._page_buttons, None, self.left_button, margin=4), "strip")

        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for part in (self._left, holder(self._centre), self._right):
            self.splitter.addWidget(part)
        self.splitter.setStretchFactor(CENTRE, 1)
        self._widths = memory.recall("side_widths", _two_widths, FIRST_WIDTHS)
        self.splitter.splitterMoved.connect(self._keep_widths)
        self.setLayout(row(self.splitter, self._strip, spacing=0))
        self._show_parts()

    def surround(self, centre: QWidget) -> None:
        self._centre.addWidget(centre)
        self._show_parts()
        chain_focus(self._centre)
        chain_focus(self._right.layout())

    def fill_left(self, upper: QWidget, lower: QWidget) -> None:
        self._left.addWidget(upper)
        self._left.addWidget(lower)
        self._left.setSizes([620, 380])

    def add_page(self, name: str, title: str, icon_name: str, page: QWidget) -> None:
        """`title` is the tip of its button."""
        self._pages[name] = page
        self._stack.addWidget(page)
        self.buttons[name] = _strip_button(title, icon_name)
        self.buttons[name].clicked.connect(lambda: self._choose(name))
        self._page_buttons.addWidget(self.buttons[name])
        self._show_parts()

    def show_page(self, name: str) -> None:
        self.page = name
        self._show_parts()

    def set_bare(self, bare: bool, but: str = "") -> None:
        """Leaves only the centre, and the page that `but` names."""
        self._bare, self._kept_page = bare, but
        self._show_parts()

    def showEvent(self, event: QShowEvent) -> None:
        left, right = self._widths
        self.splitter.setSizes([left, max(1, self.splitter.width() - left - right - 2), right])

    def _choose(self, name: str) -> None:
        """A second click on a page's button leaves the page."""
        self.show_page(ADJUST if name == self.page else name)
        self.page_chosen.emit(self.page)

    def _show_parts(self) -> None:
        self._left.setVisible(not self._bare and self.left_button.isChecked())
        self._right.setVisible(not self._bare or bool(self._kept_page))
        self._above.setVisible(not self._bare)
        self._strip.setVisible(not self._bare)
        if page := self._pages.get(self._kept_page if self._bare else self.page):
            self._stack.setCurrentWidget(page)
        for name, button in self.buttons.items():
            button.setChecked(name == self.page)

    def _keep_widths(self) -> None:
        sizes = self.splitter.sizes()
        self._widths = sizes[LEFT] or self._widths[0], sizes[RIGHT] or self._widths[1]
        self._memory.keep("side_widths", self._widths)


def _strip_button(title: str, icon_name: str) -> QToolButton:
    return tool_button(title.partition(" (")[0], icon(icon_name), title, checkable=True, side=20)


def _two_widths(stored: list[int]) -> tuple[int, int]:
    left, right = (min(max(int(width), 1), 1000) for width in stored)
    return left, right
