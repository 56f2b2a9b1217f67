"""Where the actions stand in the menus."""

from collections.abc import Sequence
from typing import TypeAlias

from PySide6.QtWidgets import QMenu, QMenuBar

from photosite.ui.widgets.actions import Actions

Entries: TypeAlias = "Sequence[str | tuple[str, Entries]]"
LINE = "-"
RATINGS = ("Rati&ng", [*(f"rate_{stars}" for stars in range(6)), "reject"])
MENUS: Entries = [
    ("&File", ["open", "open_folder", "recent", "sample", LINE, "export", LINE, "quit"]),
    ("&Edit", ["undo", "redo", LINE, "copy", "paste", "presets", "reset", LINE, "select_all", LINE, "preferences"]),
    ("&Photo", [
        "previous", "next", LINE, "learned", "choose_lens", LINE,
        "pick", "as_shot", "auto_balance", "auto", "reset_light", LINE,
        "crop", "rotate_left", "rotate_right", "flip", "reset_crop", LINE,
        "heal", "remove_spot", "leave_tool", LINE, RATINGS,
    ]),
    ("&Mask", [
        "new_object", "new_brush", "new_linear", "new_radial", "new_luminance", "new_colour", LINE, "overlay", LINE,
        "smaller_brush", "larger_brush", "erase",
    ]),
    ("&View", [
        "fit", "actual_size", "toggle_zoom", "zoom_in", "zoom_out", LINE, "before", "split", "warn_of_clipping", LINE,
        "full_screen",
    ]),
    ("&Help", ["log", "about"]),
]  # fmt: skip


def fill_menu(menu: QMenu | QMenuBar, actions: Actions, entries: Entries = MENUS) -> None:
    for entry in entries:
        if isinstance(entry, tuple):
            menu.addMenu(submenu := QMenu(entry[0], menu))
            fill_menu(submenu, actions, entry[1])
        elif entry == LINE:
            menu.addSeparator()
        else:
            menu.addAction(actions[entry])
