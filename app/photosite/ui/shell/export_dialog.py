"""The dialog for exporting."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QSizePolicy, QWidget

from photosite.edit.paths import Values
from photosite.errors import PhotositeError
from photosite.export.names import Names, Subject, stem_counts
from photosite.export.presets import ExportPresets, parse_settings
from photosite.export.settings import NAME_FIELDS, SETTINGS, ExportSettings
from photosite.raw.header import read_header
from photosite.store.document import Document
from photosite.store.settings_file import Notify
from photosite.ui.shell.export_fields import Fields, FileFields, WatermarkFields
from photosite.ui.shell.export_preset_list import PresetList
from photosite.ui.widgets.dialog import Dialog, typed_path
from photosite.ui.widgets.layouts import column, row
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.plain import Label, check_box

WIDTH = 880


class ExportDialog(Dialog):
    def __init__(
        self, parent: QWidget, photos: Sequence[Document], memory: Memory, notify: Notify, picture: QImage | None = None
    ) -> None:
        super().__init__(parent, f"Export {len(photos)} Photos" if len(photos) > 1 else "Export Photo", "Export")
        first, self._count, self._memory, self._presets = photos[0], len(photos), memory, ExportPresets(notify)
        self._first = Subject(first.raw, first.number, first.shot.time or read_header(first.raw).shot.time)
        self._stem_counts, self._showing = cache(stem_counts), False
        self.file, self.watermark = FileFields(), WatermarkFields(picture)
        self.presets, self.format = PresetList(self._presets, self.settings), self.file.format
        self.problem = Label(role="problem")
        destination = self._destination_fields()
        self._lay_out(destination)

        last = memory.recall("export", _stored_settings, _stored_settings({}))
        self.folder.setText(str(first.raw.parent / last.folder))
        self.name.setText(last.name)
        self.start_number.setValue(last.start_number)
        self._show(last.values())
        for fields in (self.file, self.watermark):
            fields.changed.connect(self._follow_edit)
        destination.changed.connect(self._follow)
        self.presets.ticks_changed.connect(self._follow)
        self.presets.chosen.connect(self._show_preset)
        self.presets.failed.connect(self.problem.setText)
        self.presets.tick(memory.recall("export_presets", lambda names: list(map(str, names)), []))
        self.folder.setFocus()

    def settings(self) -> ExportSettings:
        """As the fields show them."""
        return ExportSettings(
            self._first.raw.parent / typed_path(self.folder),
            self.overwrite.isChecked(),
            name=self.name.text(),
            start_number=self.start_number.value(),
            **self.file.values(),
            **(self.watermark.values() if self.file.is_picture else {}),
        )

    def deliveries(self) -> list[ExportSettings]:
        return self.settings().for_each(dict(map(self._presets.find, self.presets.ticked()))) or [self.settings()]

    def accept(self) -> None:
        settings, home = self.settings(), self._first.raw.parent
        # A folder beside the raws is remembered as such, to follow the photographer to the next shoot.
        folder = settings.folder.relative_to(home) if settings.folder.is_relative_to(home) else settings.folder
        self._memory.keep("export", settings.values() | self.watermark.values() | {"folder": str(folder)})
        self._memory.keep("export_presets", self.presets.ticked())
        super().accept()

    def _destination_fields(self) -> Fields:
        fields = Fields()
        self.folder, self.name, self.start_number = fields.line(), fields.line(), fields.number("start_number")
        self.example = Label(wrap=False)
        self.example.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.overwrite = check_box("Replace earlier exports of these photos")
        insert, menu = QPushButton("Insert…", autoDefault=False), QMenu(self)
        for field, meaning in NAME_FIELDS.items():
            menu.addAction(f"{meaning}\t{{{field}}}", partial(self._insert, f"{{{field}}}"))
        insert.setMenu(menu)
        insert.setAccessibleName("Insert into the name")
        insert.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        choose = fields.chooser(self.folder, partial(QFileDialog.getExistingDirectory, self, "Folder"))
        fields.heading("Folder and names")
        fields.add("Folder", self.folder, choose)
        fields.add("Name", self.name, insert, Label("  Start at", "quiet", wrap=False), self.start_number)
        fields.add("Example", self.example)
        fields.add("", self.overwrite)
        return fields

    def _lay_out(self, destination: Fields) -> None:
        halves = row(self.file, column(self.watermark, self.watermark.sample), spacing=24)
        halves.setStretch(0, 4)
        halves.setStretch(1, 5)
        self.form.addRow(row(self.presets, column(destination, halves, None), spacing=24))
        self.form.addRow(self.problem)
        self.setMinimumWidth(WIDTH)

    def _insert(self, field: str) -> None:
        self.name.deselect()
        self.name.insert(field)
        self.name.setFocus()

    def _show(self, values: Values) -> None:
        self._showing = True
        self.file.show_values(values)
        self.watermark.show_values(values)
        self._showing = False
        self._follow()

    def _show_preset(self, name: str) -> None:
        try:
            self._show(self._presets.find(name)[1])
        except PhotositeError as error:
            self.problem.setText(str(error))

    def _follow_edit(self) -> None:
        if not self._showing:
            self.presets.select("")
            self._follow()

    def _follow(self) -> None:
        free = not self.presets.ticked()
        self.file.setEnabled(free)
        self.watermark.setEnabled(free and self.file.is_picture)
        self.start_number.setEnabled("{number}" in self.name.text())
        self.example.clear()
        self.problem.setText(problem := self._show_example() or self._show_watermark())
        self.confirm.setEnabled(not problem)

    def _show_example(self) -> str:
        """Returns what is wrong, if anything is."""
        if not self.folder.text().strip():
            return "Choose a folder."
        try:
            SETTINGS["name"].parse(self.name.text())
            paths = [Names(each, self._count, self._stem_counts).wanted([self._first])[0] for each in self.deliveries()]
        except ValueError as error:
            return f"Name takes {error}."
        except PhotositeError as error:
            return str(error)
        self.example.setText(",   ".join(str(path.relative_to(self.settings().folder)) for path in paths))
        return ""

    def _show_watermark(self) -> str:
        settings = self.settings()
        try:
            self.watermark.preview(replace(settings, space="srgb"))
        except PhotositeError as error:
            return f"{str(error)[:1].upper()}{str(error)[1:]}."
        wanted = self.watermark.isEnabled() and self.watermark.kind.currentData()
        return "Give the watermark its text or image." if wanted and not settings.marked else ""


def _stored_settings(stored: dict[str, Any]) -> ExportSettings:
    values = parse_settings({name: value for name, value in stored.items() if name in SETTINGS})
    return ExportSettings(Path(stored.get("folder", "Export")), **values)
