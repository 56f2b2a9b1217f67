"""Carries settings from one photo to others."""

from photosite.edit.paths import Values
from photosite.ui.develop.settings_dialog import USUAL, SettingsDialog
from photosite.ui.develop.view import DevelopView


class Clipboard:
    def __init__(self, view: DevelopView) -> None:
        self._view, self.presets_menu = view, view.presets.menu
        self._chosen = USUAL
        self._copied: Values = {}

    def copy(self) -> None:
        dialog = SettingsDialog(self._view.workspace, "Copy Settings", "Copy", self._view.edit_as_shown(), self._chosen)
        if dialog.ask():
            self._chosen, self._copied = dialog.chosen(), dialog.values()

    def paste(self) -> None:
        if self._copied:
            self._view.shoot.change_selection("Paste Settings", self._copied)
        else:
            self._view.shoot.said.emit("No settings have been copied.")
