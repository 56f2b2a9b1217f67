"""Carries settings from one photo to others: by copy and paste, or as named presets."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu, QWidget

from photosite.edit.edit import Edit
from photosite.errors import PhotositeError
from photosite.store.presets import load_presets, save_presets
from photosite.ui.shell.export_dialog import GroupsDialog
from photosite.ui.widgets.plain import plain_menu_text


class SettingsClipboard:
    def __init__(
        self,
        parent: QWidget,
        current_edit: Callable[[], Edit],
        apply: Callable[[str, dict[str, Any]], None],
        notify: Callable[[str], None],
    ) -> None:
        self._parent, self._current_edit, self._apply, self._notify = parent, current_edit, apply, notify
        self._copied: dict[str, Any] = {}
        self.presets_menu = QMenu("P&resets", parent)
        self.presets_menu.aboutToShow.connect(lambda: self._guarded(self._list_presets))

    def copy(self) -> None:
        dialog = GroupsDialog(self._parent, "Copy Settings", "Copy")
        if dialog.exec():
            self._copied = self._current_edit().of_groups(dialog.groups())

    def paste(self) -> None:
        self._apply("Paste Settings", self._copied)

    def _list_presets(self) -> None:
        menu = self.presets_menu
        menu.clear()
        menu.addAction("&Save Settings as Preset…", partial(self._guarded, self._save_preset))
        presets, deletions = load_presets(), menu.addMenu("&Delete")
        deletions.setEnabled(bool(presets))
        menu.addSeparator()
        for name, values in sorted(presets.items()):
            menu.addAction(plain_menu_text(name), partial(self._apply, "Preset", values))
            deletions.addAction(plain_menu_text(name), partial(self._guarded, partial(self._delete_preset, name)))

    def _save_preset(self) -> None:
        dialog = GroupsDialog(self._parent, "Save Preset", "Save", named=True)
        taken = load_presets()
        dialog.name.textChanged.connect(
            lambda text: dialog.confirm.setText("Replace" if text.strip() in taken else "Save")
        )
        if dialog.exec():
            save_presets(load_presets() | {dialog.name.text().strip(): self._current_edit().of_groups(dialog.groups())})

    def _delete_preset(self, name: str) -> None:
        save_presets({other: values for other, values in load_presets().items() if other != name})

    def _guarded(self, action: Callable[[], None]) -> None:
        try:
            action()
        except (PhotositeError, OSError) as error:
            self._notify(f"Presets: {error}")
