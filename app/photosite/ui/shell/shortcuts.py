"""The sheet of shortcuts, which is made from the menus and so is never out of date."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from photosite.ui.shell.menus import MENUS, names_in
from photosite.ui.widgets.actions import Actions, keys_text, plain_text
from photosite.ui.widgets.dialog import Dialog
from photosite.ui.widgets.plain import Label

COLUMNS = 4
# Keys that run on, as one line in the place of the first.
SERIES = {"rate_": ("Stars", "0 – 5"), "label_": ("Red, Yellow, Green, Blue", "6 – 9")}
WITHOUT_MENU = [
    ("Select a range", "Shift+click"),
    ("Select one more", "Ctrl+click"),
    ("Edit the photo", "Enter"),
    ("Pan", "Shift+arrows"),
    ("Move the split", "Ctrl+arrows"),
    ("Reset a slider", "Double-click"),
]


def shortcuts_by_menu(actions: Actions) -> dict[str, list[tuple[str, str]]]:
    def line(name: str) -> tuple[str, str]:
        series = (each for start, each in SERIES.items() if name.startswith(start))
        text = name.title() if name in ("undo", "redo") else plain_text(actions[name])
        return next(series, (text, keys_text(actions[name])))

    groups = {title.replace("&", ""): dict.fromkeys(map(line, names_in(entries))) for title, entries in MENUS}
    return {title: [each for each in lines if each[1]] for title, lines in groups.items()} | {"Other": WITHOUT_MENU}


def show_shortcuts(parent: QWidget, actions: Actions) -> None:
    groups, table = shortcuts_by_menu(actions), QGridLayout()
    table.setVerticalSpacing(4)
    table.setHorizontalSpacing(12)
    rows, column, line = math.ceil(sum(len(lines) + 2 for lines in groups.values()) / COLUMNS) + 2, 0, 0
    for title, lines in groups.items():
        if line and line + len(lines) >= rows:
            table.setColumnMinimumWidth(column + 2, 10)
            column, line = column + 3, 0
        table.addWidget(Label(title, "listHeading", wrap=False), line, column)
        for offset, (text, keys) in enumerate(lines, 1):
            table.addWidget(Label(text, wrap=False), line + offset, column)
            table.addWidget(Label(keys, "key", wrap=False), line + offset, column + 1, Qt.AlignmentFlag.AlignRight)
        table.addWidget(Label(" "), line + len(lines) + 1, column)
        line += len(lines) + 2
    dialog = Dialog(parent, "Shortcuts", "Close", cancel=False)
    dialog.setObjectName("shortcuts")
    dialog.form.addRow(table)
    dialog.ask()
