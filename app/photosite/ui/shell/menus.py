"""Where the actions stand in the menus."""

from collections.abc import Iterator, Sequence

from PySide6.QtWidgets import QMenu, QMenuBar

from photosite.edit.notes import LABELS
from photosite.ui.widgets.actions import Actions

type Entries = Sequence[str | tuple[str, Entries]]
LINE = "-"
MARKS: Entries = [
    ("&Flag", ["flag_pick", "reject", "unflag"]),
    ("&Stars", [f"rate_{stars}" for stars in range(6)]),
    ("&Label", [*(f"label_{label.lower()}" for label in LABELS), "label_none"]),
]
MENUS: Sequence[tuple[str, Entries]] = [
    ("&File", ["open", "open_folder", "recent", "sample", "subfolders", "close", LINE, "export", LINE, "quit"]),
    ("&Edit", [
        "undo", "redo", LINE, "copy", "paste", "presets", "take_over_lightroom", "reset", LINE,
        "select_all", "select_one", LINE, "preferences",
    ]),
    ("&Photo", [
        "previous", "next", LINE, *MARKS, "auto_advance", "info", LINE, "virtual_copy", "remove_copy", LINE,
        "merge", "unmerge", LINE,
        "rotate_left", "rotate_right", "flip", LINE, "show_folder", "trash",
    ]),
    ("&Develop", [
        "learned", "choose_lens", LINE, "pick", "as_shot", "auto_balance", "auto", "reset_light", "mix", LINE,
        "crop", "level", "guides", "swap_crop", "reset_crop", LINE, "heal", "remove_spot", "leave_tool",
    ]),
    ("&Mask", [
        "masks", LINE, "new_object", "new_brush", "new_linear", "new_radial", "new_luminance", "new_colour", LINE,
        "overlay", LINE, "smaller_brush", "larger_brush", "erase",
    ]),
    ("&View", [
        "view_grid", "view_edit", "view_compare", "photo_only", "full_screen", "sidebar", LINE,
        "fit", "actual_size", "toggle_zoom", "zoom_in", "zoom_out", LINE, "before", "split", "warn_of_clipping", LINE,
        "search", "filter_bar", "clear_filter", "stack_bursts",
    ]),
    ("&Help", ["shortcuts", "log", "about"]),
]  # fmt: skip
OF_A_PHOTO: Entries = [
    "view_edit", "view_compare", LINE, *MARKS, LINE, "rotate_left", "rotate_right", LINE,
    "copy", "paste", "presets", "auto", "reset", LINE, "virtual_copy", "remove_copy", "merge", "unmerge", LINE,
    "export", "show_folder", "trash",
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


def names_in(entries: Entries) -> Iterator[str]:
    for entry in entries:
        if isinstance(entry, tuple):
            yield from names_in(entry[1])
        elif entry != LINE:
            yield entry
