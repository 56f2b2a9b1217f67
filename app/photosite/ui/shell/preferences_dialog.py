"""The dialog for the preferences."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from photosite import folders
from photosite.store.cache import Cache
from photosite.store.preferences import Preferences
from photosite.ui.widgets.dialog import Dialog, typed_path
from photosite.ui.widgets.plain import ComboBox, button, check_box


class PreferencesDialog(Dialog):
    def __init__(self, parent: QWidget, preferences: Preferences, devices: list[str]) -> None:
        super().__init__(parent, "Preferences", "Save")
        self._preferences = preferences
        self.budget = QDoubleSpinBox(maximum=10_000, decimals=1, suffix=" GB", value=preferences.cache_gigabytes)
        self.budget.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.add("Cache size", self.budget, button("Empty the Cache", lambda: Cache.of(preferences).trim(0)))
        self.cache_folder = self.add_path("Cache folder", preferences.cache_folder)
        self.cache_folder.setPlaceholderText(str(folders.user_cache()))
        self.device = ComboBox("", {"Automatic": ""} | {name: name for name in devices})
        self.device.choose(preferences.device)
        self.add("Remove noise on", self.device)
        self.profile = self.add_path("Display profile", preferences.display_profile, "ICC profiles (*.icc *.icm)")
        self.profile.setPlaceholderText("sRGB")
        self.sharing = check_box(
            "Also write stars, labels and keywords to IMG.xmp",
            "That is where Lightroom and Bridge look. All else in the file is kept.",
            checked=preferences.lightroom_sidecars,
        )
        self.add("Other programs", self.sharing)

    def preferences(self) -> Preferences:
        folder, profile = typed_path(self.cache_folder), typed_path(self.profile)
        return replace(
            self._preferences,
            cache_gigabytes=self.budget.value(),
            cache_folder=folder and str(Path(folder).absolute()),
            device=self.device.currentData(),
            display_profile=profile,
            lightroom_sidecars=self.sharing.isChecked(),
        )
