"""The parts of the window around the photo: the welcome page, the notice bar and the tool bar."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QWidget

from photosite.ui.library.filmstrip import FILTERS
from photosite.ui.widgets.plain import ComboBox, Label, button, column, holder, row


def welcome_page(actions: dict[str, QAction]) -> QWidget:
    logo = Label()
    logo.setPixmap(QIcon("icons:photosite.svg").pixmap(88))
    lines = (logo, Label("Photosite", "title"), Label("Open a raw file or a folder, or drop one here.", "quiet"))
    for line in lines:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    choices = {"Open…": "open", "Open Folder…": "open_folder", "Try a High-ISO Sample": "sample"}
    buttons = [button(text, actions[name].trigger) for text, name in choices.items()]
    buttons[0].setObjectName("primary")
    return holder(column(None, *lines, row(None, *buttons, None, margin=14, spacing=10), None, spacing=10), "welcome")


class NoticeBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.label = Label()
        self.label.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(row(self.label, button("Dismiss", self.hide), margin=8))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def say(self, text: str) -> None:
        self.label.setText(text)
        self.setAccessibleName(text)
        self.setVisible(bool(text))


class ToolBar(QFrame):
    def __init__(self, actions: dict[str, QAction], exports: QWidget) -> None:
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
