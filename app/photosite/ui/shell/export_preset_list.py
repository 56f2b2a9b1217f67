"""The export dialog's list of presets. A click shows one, and ticks choose those to export with."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from photosite.errors import PhotositeError, explain
from photosite.export.presets import ExportPresets, export_presets_path
from photosite.export.settings import ExportSettings
from photosite.ui.widgets.dialog import Dialog, confirmed
from photosite.ui.widgets.layouts import column, row
from photosite.ui.widgets.plain import Label, button

WIDTH = 176
HINTS = {
    False: "Tick several to export them at once, each to a folder of its own.",
    True: "The ticked presets are exported. Untick them to change the settings.",
}


class PresetList(QWidget):
    chosen = Signal(str)
    ticks_changed = Signal()
    failed = Signal(str)

    def __init__(self, presets: ExportPresets, current: Callable[[], ExportSettings]) -> None:
        super().__init__()
        self._presets, self._current = presets, current
        self.list = QListWidget()
        self.list.setAccessibleName("Presets")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._delete = button("Delete", self._ask_to_delete, "Only your own presets can be deleted")
        save = button("Save…", self._ask_to_save, "Keep these settings, but for the folder and the name, as a preset")
        self._hint = Label(HINTS[False], "quiet")
        self._hint.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 2)
        self.setLayout(column(Label("Presets", "group"), self.list, self._hint, row(save, self._delete), spacing=7))
        self.setFixedWidth(WIDTH)
        self._fill([])
        self.ticks_changed.connect(lambda: self._hint.setText(HINTS[bool(self.ticked())]))
        self.list.itemSelectionChanged.connect(self._follow_selection)
        self.list.itemChanged.connect(self._follow_tick)

    def ticked(self) -> list[str]:
        return [item.text() for item in self._items() if item.checkState() == Qt.CheckState.Checked]

    def tick(self, names: list[str]) -> None:
        for item in self._items():
            item.setCheckState(Qt.CheckState.Checked if item.text() in names else Qt.CheckState.Unchecked)

    def select(self, name: str) -> None:
        for item in self._items():
            item.setSelected(item.text() == name)

    def selected(self) -> str:
        return next((item.text() for item in self.list.selectedItems()), "")

    def _items(self) -> list[QListWidgetItem]:
        return [self.list.item(index) for index in range(self.list.count())]

    def _fill(self, ticked: list[str]) -> None:
        self.list.clear()
        self.list.addItems(self._presets.names())
        for item in self._items():
            item.setSizeHint(QSize(0, 2 * self.fontMetrics().height() - 4))
        self.tick(ticked)
        self._delete.setEnabled(False)

    def _follow_selection(self) -> None:
        self._delete.setEnabled(self._presets.is_own(name := self.selected()))
        if name:
            self.chosen.emit(name)

    def _follow_tick(self, item: QListWidgetItem) -> None:
        if item.checkState() == Qt.CheckState.Checked:
            self.select(item.text())
        self.ticks_changed.emit()

    def _ask_to_save(self) -> None:
        dialog, field, settings = Dialog(self, "Save Export Preset", "Save"), QLineEdit(), self._current()
        dialog.add("Name", field)
        dialog.form.addRow(note := Label(role="quiet"))
        taken = {name.casefold() for name in self._presets.names()}
        field.textChanged.connect(
            lambda text: note.setText(
                "It replaces the preset of this name." if text.strip().casefold() in taken else ""
            )
        )
        if dialog.ask() and (name := field.text().strip()):
            self._store(lambda: self._presets.save(name, settings), name)

    def _ask_to_delete(self) -> None:
        name = self.selected()
        if confirmed(self, "Delete Export Preset", f"“{name}” will be deleted for good.", "Delete"):
            self._store(lambda: self._presets.delete(name), "")

    def _store(self, change: Callable[[], None], then_selected: str) -> None:
        try:
            change()
        except OSError as error:
            self.failed.emit(explain(export_presets_path(), error))
        except PhotositeError as error:
            self.failed.emit(str(error))
        else:
            self._fill(self.ticked())
            self.select(then_selected)
            self.ticks_changed.emit()
