"""The dialogs for exporting, copying settings and preferences."""

import json
import os
from dataclasses import asdict
from pathlib import Path

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from photosite import folders
from photosite.colorimetry import OUTPUT_SPACES
from photosite.edit.edit import CROP, GROUPS
from photosite.export.settings import ExportSettings
from photosite.store.cache import Cache
from photosite.store.preferences import Preferences
from photosite.ui.widgets.plain import ComboBox, Label, button, check_box, column, remembered, row

FORMATS = {"JPEG": "jpeg", "TIFF": "tiff", "Linear DNG": "dng", "Camera TIFF (linear, float)": "camera-tiff"}


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.form = QFormLayout()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.confirm = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.confirm.setText(verb)
        self.setLayout(column(self.form, None, buttons, margin=18, spacing=12))

    def add(self, label: str, field: QWidget, *beside: QWidget) -> None:
        field.setAccessibleName(label or field.property("text"))
        self.form.addRow(label, row(field, *beside) if beside else field)

    def add_path(self, label: str, text: str, file_filter: str = "") -> QLineEdit:
        field = QLineEdit(text)
        field.setMinimumWidth(300)

        def browse() -> None:
            if file_filter:
                chosen = QFileDialog.getOpenFileName(self, label, field.text(), file_filter)[0]
            else:
                chosen = QFileDialog.getExistingDirectory(self, label, field.text())
            field.setText(chosen or field.text())

        self.add(label, field, button("Choose…", browse))
        return field


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, raws: list[Path]) -> None:
        super().__init__(parent, f"Export {len(raws)} Photos" if len(raws) > 1 else "Export Photo", "Export")
        self._raws = raws
        last = ExportSettings(**{"folder": "Export"} | json.loads(str(remembered().value("export", "{}"))))
        self.folder = self.add_path("Folder", str(raws[0].parent / last.folder))
        self.name, self.example = QLineEdit(last.name), Label(role="quiet")
        self.name.setToolTip("Text, and any of {stem}, {number}, {folder} and {ext}")
        self.format, self.bits = ComboBox("", FORMATS), ComboBox("", {"16 bits": 16, "8 bits": 8})
        self.space = ComboBox("", {space.name: key for key, space in OUTPUT_SPACES.items()})
        self.quality = QSpinBox(minimum=1, maximum=100, value=last.quality)
        self.long_edge = QSpinBox(maximum=65535, singleStep=512, suffix=" pixels")
        self.long_edge.setSpecialValueText("Full size")
        self.long_edge.setValue(last.long_edge or 0)
        self.location = check_box("Keep the GPS location", last.location)
        self.overwrite = check_box("Replace files that are there already")
        for box, value in ((self.format, last.format), (self.bits, last.bits), (self.space, last.space)):
            box.choose(value)
        self.add("Name", self.name)
        self.form.addRow("", self.example)
        self.add("Format", self.format)
        self.add("Quality", self.quality)
        self.add("Depth", self.bits)
        self.add("Colour space", self.space)
        self.add("Long edge", self.long_edge)
        self.add("", self.location)
        self.add("", self.overwrite)
        for signal in (self.format.currentIndexChanged, self.name.textChanged, self.folder.textChanged):
            signal.connect(self._follow_choices)
        self._follow_choices()

    def settings(self) -> ExportSettings:
        return ExportSettings(
            self._raws[0].parent / _typed_path(self.folder),
            self.format.currentData(),
            self.bits.currentData(),
            self.space.currentData(),
            self.quality.value(),
            self.long_edge.value() or None,
            self.name.text(),
            self.location.isChecked(),
            self.overwrite.isChecked(),
        )

    def accept(self) -> None:
        settings, home = self.settings(), self._raws[0].parent
        # A folder beside the raws is remembered as such, to follow the photographer to the next shoot.
        folder = settings.folder.relative_to(home) if settings.folder.is_relative_to(home) else settings.folder
        remembered().setValue("export", json.dumps(asdict(settings) | {"folder": str(folder)}))
        super().accept()

    def _follow_choices(self) -> None:
        kind = self.format.currentData()
        self.form.setRowVisible(self.quality, kind == "jpeg")
        self.form.setRowVisible(self.bits, kind == "tiff")
        for field in (self.space, self.long_edge):
            field.setEnabled(kind in ("jpeg", "tiff"))
        try:
            self.example.setText(self.settings().targets(self._raws[:1])[0].name)
            self.confirm.setEnabled(bool(self.folder.text().strip()))
        except ValueError as error:
            self.example.setText(str(error))
            self.confirm.setEnabled(False)


class GroupsDialog(Dialog):
    """Asks which groups of settings to take, and for a preset its name."""

    def __init__(self, parent: QWidget, title: str, verb: str, *, named: bool = False) -> None:
        super().__init__(parent, title, verb)
        self.name = QLineEdit()
        if named:
            self.add("Name", self.name)
            self.confirm.setEnabled(False)
            self.name.textChanged.connect(lambda text: self.confirm.setEnabled(bool(text.strip())))
        self.boxes = {group: check_box(group, group != CROP) for group in GROUPS}
        for box in self.boxes.values():
            self.add("", box)
        self.setMinimumWidth(300)

    def groups(self) -> set[str]:
        return {group for group, box in self.boxes.items() if box.isChecked()}


class PreferencesDialog(Dialog):
    def __init__(self, parent: QWidget, preferences: Preferences, devices: list[str]) -> None:
        super().__init__(parent, "Preferences", "Save")
        self.budget = QDoubleSpinBox(maximum=10_000, decimals=1, suffix=" GB", value=preferences.cache_gigabytes)
        self.add("Cache size", self.budget, button("Empty the cache", lambda: Cache.configured().trim(0)))
        self.cache_folder = self.add_path("Cache folder", preferences.cache_folder)
        self.cache_folder.setPlaceholderText(str(folders.user_cache()))
        self.device = ComboBox("", {"Automatic": ""} | {name: name for name in devices})
        self.device.choose(preferences.device)
        self.add("Run the network on", self.device)
        self.profile = self.add_path("Display profile", preferences.display_profile, "ICC profiles (*.icc *.icm)")
        self.profile.setPlaceholderText("sRGB")

    def preferences(self) -> Preferences:
        folder, profile = _typed_path(self.cache_folder), _typed_path(self.profile)
        return Preferences(
            self.budget.value(), folder and str(Path(folder).absolute()), self.device.currentData(), profile
        )


def _typed_path(field: QLineEdit) -> str:
    """Not by Path.expanduser, which raises on a half-typed ~name."""
    return os.path.expanduser(field.text().strip())  # noqa: PTH111
