"""Carries settings from one photo to others: by copy and paste, or as named presets."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import (
    QLineEdit,
    QMenu,
    QWidget,
)

from photosite.edit.adjustments import CROP, GROUPS
from photosite.edit.edit import MASKS, Edit
from photosite.edit.spots import HEALING
from photosite.errors import PhotositeError, explain
from photosite.store.presets import Presets, presets_path
from photosite.ui.widgets.dialog import Dialog
from photosite.ui.widgets.plain import check_box, plain_menu_text


class GroupsDialog(Dialog):
    """Asks which groups of settings to take, and for a preset its name."""

    def __init__(self, parent: QWidget, title: str, verb: str, *, named: bool = False) -> None:
        super().__init__(parent, title, verb)
        self.name = QLineEdit()
        if named:
            self.add("Name", self.name)
            self.confirm.setEnabled(False)
            self.name.textChanged.connect(lambda text: self.confirm.setEnabled(bool(text.strip())))
        self.boxes = {
            group: check_box(group, group not in (CROP, HEALING, MASKS)) for group in (*GROUPS, HEALING, MASKS)
        }
        for box in self.boxes.values():
            self.add("", box)
        self.setMinimumWidth(300)

    def groups(self) -> set[str]:
        return {group for group, box in self.boxes.items() if box.isChecked()}


class SettingsClipboard:
    def __init__(
        self,
        parent: QWidget,
        current_edit: Callable[[], Edit],
        edit_as_shown: Callable[[], Edit],
        apply: Callable[[str, dict[str, Any]], None],
        notify: Callable[[str], None],
    ) -> None:
        self._parent, self._current_edit, self._apply, self._notify = parent, current_edit, apply, notify
        self._edit_as_shown, self._presets = edit_as_shown, Presets(notify)
        self._copied: dict[str, Any] = {}
        self.presets_menu = QMenu("Prese&ts", parent)
        self.presets_menu.aboutToShow.connect(lambda: self._guarded(self._list_presets))

    def copy(self) -> None:
        dialog = GroupsDialog(self._parent, "Copy Settings", "Copy")
        if dialog.ask():
            self._copied = self._edit_as_shown().of_groups(dialog.groups())

    def paste(self) -> None:
        self._apply("Paste Settings", self._copied)

    def _list_presets(self) -> None:
        menu = self.presets_menu
        menu.clear()
        menu.addAction("&Save Settings as Preset…", partial(self._guarded, self._save_preset))
        names, deletions = self._presets.names(), menu.addMenu("&Delete")
        deletions.setEnabled(bool(names))
        menu.addSeparator()
        for name in names:
            menu.addAction(plain_menu_text(name), partial(self._guarded, partial(self._apply_preset, name)))
            deletions.addAction(plain_menu_text(name), partial(self._guarded, partial(self._presets.delete, name)))

    def _apply_preset(self, name: str) -> None:
        self._apply("Preset", self._presets.values(name))

    def _save_preset(self) -> None:
        dialog = GroupsDialog(self._parent, "Save Preset", "Save", named=True)
        taken = self._presets.names()
        dialog.name.textChanged.connect(
            lambda text: dialog.confirm.setText("Replace" if text.strip() in taken else "Save")
        )
        if dialog.ask():
            self._presets.save(dialog.name.text().strip(), self._current_edit().of_groups(dialog.groups()))

    def _guarded(self, action: Callable[[], None]) -> None:
        try:
            action()
        except PhotositeError as error:
            self._notify(str(error))
        except OSError as error:
            self._notify(explain(presets_path(), error))
