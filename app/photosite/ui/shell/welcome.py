"""What the window shows before anything is open."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.layouts import column, holder, row
from photosite.ui.widgets.plain import Label, button


def welcome_page(actions: Actions) -> QWidget:
    logo = Label()
    logo.setPixmap(QIcon("icons:photosite.svg").pixmap(88))
    lines = (logo, Label("Photosite", "title"), Label("Open a raw file or a folder, or drop one here.", "quiet"))
    for line in lines:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    choices = {"Open…": "open", "Open Folder…": "open_folder", "Try a High-ISO Sample": "sample"}
    buttons = [button(text, actions[name].trigger) for text, name in choices.items()]
    buttons[0].setObjectName("primary")
    return holder(column(None, *lines, row(None, *buttons, None, margin=14, spacing=10), None, spacing=10), "welcome")
