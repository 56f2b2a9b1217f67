"""The bars above and below the photo: for notices, and for tools."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QWidget

from photosite.ui.library.filmstrip import FILTERS
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.plain import ComboBox, Label, button


class NoticeBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._passing = ""
        self._lasting: list[str] = []
        self.label = Label()
        self.label.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offered: Callable[[], object] = self._dismiss
        self.offer_button = button("", lambda: self._offered())
        self.offer_button.hide()
        self.setLayout(row(self.label, self.offer_button, button("Dismiss", self._dismiss), margin=8))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def say(self, text: str) -> None:
        """Replaces what was last said."""
        self._passing = text
        self.offer_button.hide()
        self._show()

    def offer(self, text: str, verb: str, run: Callable[[], object]) -> None:
        """Says it, with a button."""
        self.say(text)
        self._offered = run
        self.offer_button.setText(verb)
        self.offer_button.show()

    def keep_saying(self, text: str) -> None:
        """Until it is dismissed."""
        self._lasting.append(text)
        self._show()

    def _dismiss(self) -> None:
        self._lasting = []
        self.say("")

    def _show(self) -> None:
        text = "\n".join(filter(None, [*self._lasting, self._passing]))
        self.label.setText(text)
        self.setAccessibleName(text)
        self.setVisible(bool(text))


class ToolBar(QFrame):
    def __init__(self, actions: Actions, exports: QWidget) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        self.filter = ComboBox("Show by rating", {name: name for name in FILTERS})
        self.caption, self.zoom = Label(wrap=False), Label(role="quiet", wrap=False)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.zoom.setMinimumWidth(self.fontMetrics().horizontalAdvance("1600%"))
        self.zoom.setAlignment(Qt.AlignmentFlag.AlignCenter)
        names = {
            "fit": "Fit",
            "actual_size": "1:1",
            "before": "Before",
            "split": "Split",
            "warn_of_clipping": "Clipping",
        }
        tools = [_tool_button(actions[name], text) for name, text in names.items()]
        export = button("Export…", actions["export"].trigger, "Export the selected photos (Ctrl+E)")
        export.setObjectName("primary")
        layout = row(self.filter, self.caption, exports, self.zoom, *tools, export, margin=5)
        layout.setStretchFactor(self.caption, 1)
        self.setLayout(layout)


def _tool_button(action: QAction, text: str) -> QToolButton:
    action.setIconText(text)
    action.setToolTip(f"{action.text().replace('&', '')} ({action.shortcut().toString()})")
    tool = QToolButton()
    tool.setDefaultAction(action)
    tool.setAccessibleName(text)
    tool.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return tool
