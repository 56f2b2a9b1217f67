"""Asks which of a photo's settings to copy, or to keep in a preset."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from photosite.edit.adjustments import CROP
from photosite.edit.controls import controls_of
from photosite.edit.edit import MASKS, Edit
from photosite.edit.paths import Values
from photosite.edit.spots import HEALING
from photosite.store.presets import CARRIED
from photosite.ui.widgets.dialog import Dialog
from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.plain import button

# Each of these means nothing without the setting that it goes with.
GOES_WITH = {"look": "profile", "lens_profile": "lens_correction", "crop_inscribed": "crop", "framing": "crop"}
SETTINGS = {name: each for name, each in controls_of(Edit).items() if each.group in CARRIED and name not in GOES_WITH}
USUAL = {name for name, each in SETTINGS.items() if each.group not in (CROP, HEALING, MASKS)}
ON, OFF = Qt.CheckState.Checked, Qt.CheckState.Unchecked


def changed_settings(edit: Edit) -> set[str]:
    return edit.differences(Edit()).keys() & SETTINGS.keys()


class SettingsDialog(Dialog):
    def __init__(
        self, parent: QWidget, title: str, verb: str, edit: Edit, chosen: Collection[str], *, named: bool = False
    ) -> None:
        super().__init__(parent, title, verb)
        self._edit, self.name, self.tree = edit, QLineEdit(), QTreeWidget()
        if named:
            self.add("Name", self.name)
            self.confirm.setEnabled(False)
            self.name.textChanged.connect(lambda text: self.confirm.setEnabled(bool(text.strip())))
        self.tree.ensurePolished()  # or the rows would be measured without the theme
        self._items: dict[str, QTreeWidgetItem] = {}
        for group in CARRIED:
            self._add_group(group)
        self.tree.setHeaderHidden(True)
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.tree.setMinimumSize(330, (self.fontMetrics().height() + 8) * (len(CARRIED) + 1))
        self.add_wide("Settings", self.tree)
        choices: dict[str, Collection[str]] = {"All": SETTINGS.keys(), "None": set(), "Changed": changed_settings(edit)}
        self.form.addRow(row(*(button(text, partial(self.choose, names)) for text, names in choices.items())))
        self.choose(chosen)
        (self.name if named else self.tree).setFocus()

    def choose(self, names: Collection[str]) -> None:
        for name, item in self._items.items():
            item.setCheckState(0, ON if name in names else OFF)

    def chosen(self) -> set[str]:
        return {name for name, item in self._items.items() if item.checkState(0) == ON}

    def values(self) -> Values:
        """Masks and spots go one by one, so that they join those of the photo that they come to."""
        chosen = self.chosen()
        values = {name: getattr(self._edit, name) for name in controls_of(Edit) if GOES_WITH.get(name, name) in chosen}
        for name in ("masks", "spots"):
            values |= {f"{name}/{item.id}": item for item in values.pop(name, ())}
        return values

    def _add_group(self, group: str) -> None:
        heading, names = QTreeWidgetItem(self.tree, [group]), [name for name, x in SETTINGS.items() if x.group == group]
        if len(names) == 1:
            self._items[names[0]] = heading
            return
        heading.setFlags(heading.flags() | Qt.ItemFlag.ItemIsAutoTristate)
        self._items |= {name: QTreeWidgetItem(heading, [SETTINGS[name].label]) for name in names}
