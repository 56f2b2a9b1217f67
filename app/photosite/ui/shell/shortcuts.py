"""The sheet of shortcuts, which is made from the menus and so is never out of date."""

from PySide6.QtWidgets import QBoxLayout, QWidget

from photosite.ui.shell.menus import MENUS, names_in
from photosite.ui.widgets.actions import Actions, keys_text, plain_text
from photosite.ui.widgets.dialog import Dialog
from photosite.ui.widgets.layouts import column, row
from photosite.ui.widgets.plain import Label

OTHER = "Mouse and Arrows"
COLUMNS = (("File", "Edit", "Help"), ("Photo", OTHER), ("Develop", "Mask"), ("View",))
# Keys that run on, as one line in the place of the first.
SERIES = {"rate_": ("Stars", "0 – 5"), "label_": ("Red, Yellow, Green, Blue", "6 – 9")}
WITHOUT_MENU = [
    ("Select a range", "Shift+click"),
    ("Select one more", "Ctrl+click"),
    ("Edit the photo", "Enter"),
    ("Pan", "Shift+arrows"),
    ("Move the split", "Ctrl+arrows"),
    ("Drag a slider finely", "Shift+drag"),
    ("Reset a slider", "Double-click"),
]


def shortcuts_by_menu(actions: Actions) -> dict[str, list[tuple[str, str]]]:
    def line(name: str) -> tuple[str, str]:
        series = (each for start, each in SERIES.items() if name.startswith(start))
        text = name.title() if name in ("undo", "redo") else plain_text(actions[name])
        return next(series, (text, keys_text(actions[name])))

    groups = {title.replace("&", ""): dict.fromkeys(map(line, names_in(entries))) for title, entries in MENUS}
    return {title: [each for each in lines if each[1]] for title, lines in groups.items()} | {OTHER: WITHOUT_MENU}


def show_shortcuts(parent: QWidget, actions: Actions) -> None:
    groups = shortcuts_by_menu(actions)

    def table(title: str) -> QBoxLayout:
        lines = (row(Label(text, wrap=False), None, Label(keys, "key", wrap=False)) for text, keys in groups[title])
        return column(Label(title, "listHeading", wrap=False), *lines, spacing=4)

    dialog = Dialog(parent, "Shortcuts", "Close", cancel=False)
    dialog.form.addRow(row(*(column(*map(table, titles), None, spacing=18) for titles in COLUMNS), spacing=36))
    dialog.ask()
