"""The dialog for exporting."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from photosite.colorimetry import OUTPUT_SPACES
from photosite.export.settings import ExportSettings
from photosite.ui.widgets.dialog import Dialog, typed_path
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.plain import ComboBox, Label, check_box

FORMATS = {"JPEG": "jpeg", "TIFF": "tiff", "Linear DNG": "dng", "Camera TIFF (linear, float)": "camera-tiff"}


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, raws: list[Path], memory: Memory) -> None:
        super().__init__(parent, f"Export {len(raws)} Photos" if len(raws) > 1 else "Export Photo", "Export")
        self._raws, self._memory = raws, memory
        last = memory.recall("export", _stored_settings, _stored_settings({}))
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
        self.overwrite = check_box("Replace earlier exports of these photos")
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
            self._raws[0].parent / typed_path(self.folder),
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
        self._memory.keep("export", asdict(settings) | {"folder": str(folder)})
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


def _stored_settings(stored: dict[str, Any]) -> ExportSettings:
    plain = ExportSettings(Path(stored.get("folder", "Export")), long_edge=int(stored.get("long_edge") or 0) or None)
    rest: dict[str, Any] = {
        name: type(value)(stored.get(name, value))
        for name, value in vars(plain).items()
        if isinstance(value, str | int) and name != "long_edge"
    }
    return replace(plain, **rest)
