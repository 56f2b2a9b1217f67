"""The dialog for the preferences."""

from pathlib import Path

from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QWidget,
)

from photosite import folders
from photosite.store.cache import Cache
from photosite.store.preferences import Preferences
from photosite.ui.widgets.dialog import Dialog, typed_path
from photosite.ui.widgets.plain import ComboBox, button


class PreferencesDialog(Dialog):
    def __init__(self, parent: QWidget, preferences: Preferences, devices: list[str]) -> None:
        super().__init__(parent, "Preferences", "Save")
        self.budget = QDoubleSpinBox(maximum=10_000, decimals=1, suffix=" GB", value=preferences.cache_gigabytes)
        self.add("Cache size", self.budget, button("Empty the cache", lambda: Cache.of(preferences).trim(0)))
        self.cache_folder = self.add_path("Cache folder", preferences.cache_folder)
        self.cache_folder.setPlaceholderText(str(folders.user_cache()))
        self.device = ComboBox("", {"Automatic": ""} | {name: name for name in devices})
        self.device.choose(preferences.device)
        self.add("Run the network on", self.device)
        self.profile = self.add_path("Display profile", preferences.display_profile, "ICC profiles (*.icc *.icm)")
        self.profile.setPlaceholderText("sRGB")

    def preferences(self) -> Preferences:
        folder, profile = typed_path(self.cache_folder), typed_path(self.profile)
        return Preferences(
            self.budget.value(), folder and str(Path(folder).absolute()), self.device.currentData(), profile
        )
