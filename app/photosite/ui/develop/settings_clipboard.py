"""Carries settings from one photo to others."""

from photosite.edit.paths import Values
from photosite.ui.develop.settings_dialog import USUAL, SettingsDialog
from photosite.ui.develop.view import DevelopView
from photosite.ui.widgets.actions import Actions


class Clipboard:
    def __init__(self, view: DevelopView, actions: Actions) -> None:
        self._view = view
        self._chosen = USUAL
        self._copied: Values = {}
        actions.add("copy", "&Copy Settings…", self.copy, "Ctrl+Shift+C", "Ctrl+C")
        actions.add("paste", "&Paste Settings", self.paste, "Ctrl+Shift+V", "Ctrl+V")

    def copy(self) -> None:
        dialog = SettingsDialog(self._view.workspace, "Copy Settings", "Copy", self._view.edit_as_shown(), self._chosen)
        if dialog.ask():
            self._chosen, self._copied = dialog.chosen(), dialog.values()

    def paste(self) -> None:
        if self._copied:
            self._view.shoot.change_selection("Paste Settings", self._copied)
        else:
            self._view.shoot.said.emit("No settings have been copied.")
