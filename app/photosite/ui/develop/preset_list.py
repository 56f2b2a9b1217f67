"""The presets beside the picture and in the menu: trying, applying, saving and importing them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMenu, QPlainTextEdit, QToolButton, QWidget

from photosite.edit.blending import blended
from photosite.edit.controls import Slider
from photosite.edit.edit import Edit
from photosite.edit.paths import Values, value_at, with_values
from photosite.errors import PhotositeError, explain
from photosite.store.presets import ImportReport, Presets, presets_path
from photosite.ui.develop.preview_list import KEY, PreviewList
from photosite.ui.develop.settings_dialog import USUAL, SettingsDialog, changed_settings
from photosite.ui.widgets.dialog import Dialog, confirmed
from photosite.ui.widgets.gesture import Gesture
from photosite.ui.widgets.layouts import column, row
from photosite.ui.widgets.plain import Label, icon, leave_field, plain_menu_text, plain_tip, tool_button
from photosite.ui.widgets.slider import SliderRow

if TYPE_CHECKING:
    from photosite.ui.develop.view import DevelopView

AMOUNT = Slider("Presets", "Amount", "How much of the preset to apply", 0, 200)
# A longer list gets a field to search it, and is too long for the menu.
SHORT_LIST = 30


@dataclass(frozen=True)
class Applied:
    """A preset whose amount can be changed, for as long as the photo has the values that it set."""

    name: str
    values: Values
    base: Edit
    amount: float
    result: Values


class PresetList(QWidget):
    def __init__(self, view: DevelopView) -> None:
        super().__init__()
        self._view, self._presets = view, Presets(view.noticed.emit)
        self._applied: Applied | None = None
        self._listed: object = None
        self.list, self.amount, self.search = PreviewList("Presets"), SliderRow(AMOUNT), QLineEdit()
        self.list.previewed.connect(self._preview)
        self.list.chosen.connect(lambda name: self._guarded(partial(self.apply, name)))
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._offer_deletion)
        self.amount.changed.connect(self._set_amount)
        self.search.setPlaceholderText("Search")
        self.search.setAccessibleName("Search the presets")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(lambda: leave_field(self.search))
        self.search.hide()

        self.menu = QMenu("Prese&ts", view.workspace)
        self.menu.aboutToShow.connect(self._fill_menu)
        add, choices = tool_button("Save or import presets", icon("tool-add")), QMenu(self)
        self._add_commands(choices)
        add.setMenu(choices)
        add.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        add.setObjectName("addPreset")
        heading, amount = row(Label("Presets", "pageTitle"), None, add), row(self.amount)
        for each in (heading, amount):
            each.setContentsMargins(6, 2, 0, 0)
        self.setLayout(column(heading, self.search, self.list, amount, margin=6, spacing=4))
        view.opened.connect(self._start_over)
        view.shoot.changed.connect(self._show_applied)

    def apply(self, name: str) -> None:
        values, base = self._presets.values(name), self._view.edit
        if earlier := self._still_applied():  # At half its amount, this one should not show half of that one.
            base = with_values(base, {path: value_at(earlier.base, path) for path in earlier.values.keys() & values})
        self._applied = Applied(name, values, base, 100, values)
        self._view.shoot.change_selection(f"Preset: {name}", values)
        self._show_applied()

    def import_files(self, paths: list[Path]) -> ImportReport:
        report = self._presets.import_files(paths)
        self._list()
        return report

    def _start_over(self, document: object) -> None:
        self._applied = None
        self.list.end_preview()
        self.setEnabled(document is not None)
        if document:
            self._list()
        self._show_applied()

    def _list(self) -> None:
        own, supplied = self._presets.names(), self._presets.supplied()
        if (own, supplied) == self._listed:
            return
        self._listed = own, supplied
        self.list.clear()
        for heading, names in (("Yours", own), ("Photosite's", supplied)):
            if own and names:
                self.list.add(heading)
            for name in names:
                self.list.add(name, name).setToolTip(plain_tip(name) if len(name) > 22 else "")
        self.search.setVisible(len(own) + len(supplied) > SHORT_LIST or bool(self.search.text()))
        self._filter()

    def _filter(self) -> None:
        words = self.search.text().casefold().split()
        for item in self.list.rows():
            item.setHidden(not all(word in (item.data(KEY) or "").casefold() for word in words))

    def _preview(self, name: str | None) -> None:
        try:
            self._view.preview(name or "", self._presets.values(name) if name else {})
        except PhotositeError:  # A click says why.
            self._view.preview("", {})

    def _still_applied(self) -> Applied | None:
        document, applied = self._view.document, self._applied
        return applied if applied and document and document.has(applied.result) else None

    def _show_applied(self) -> None:
        applied = self._still_applied()
        self.amount.setEnabled(applied is not None)
        self.amount.show_value(applied.amount if applied else 100, 100)
        self.list.mark(applied and applied.name)

    def _set_amount(self, amount: float | None, gesture: Gesture | None) -> None:
        if (applied := self._still_applied()) and (photo := self._view.photo):
            amount = 100 if amount is None else amount
            as_shot = dict(zip(("temperature", "tint"), photo.profile.as_shot, strict=True))
            result = blended(applied.base, applied.values, amount / 100, as_shot)
            self._applied = replace(applied, amount=amount, result=result)
            self._view.change(f"{applied.name}: Amount", result, gesture)
        self._show_applied()

    def _add_commands(self, menu: QMenu) -> None:
        menu.addAction("&Save Settings as Preset…", partial(self._guarded, self._save))
        menu.addAction("&Import Lightroom Presets…", partial(self._guarded, self._ask_for_files))

    def _fill_menu(self) -> None:
        self.menu.clear()
        self._add_commands(self.menu)
        self._list()
        for names in (self._presets.supplied(), self._presets.names()):
            self.menu.addSeparator()
            for name in names if len(names) <= SHORT_LIST else ():
                self.menu.addAction(plain_menu_text(name), partial(self._guarded, partial(self.apply, name)))

    def _save(self) -> None:
        edit, taken = self._view.edit, self._presets.names()
        chosen = changed_settings(edit) & USUAL or USUAL
        dialog = SettingsDialog(self._view.workspace, "Save Preset", "Save", edit, chosen, named=True)
        dialog.name.textChanged.connect(
            lambda text: dialog.confirm.setText("Replace" if text.strip() in taken else "Save")
        )
        if dialog.ask():
            self._presets.save(dialog.name.text().strip(), dialog.values())
            self._list()

    def _ask_for_files(self) -> None:
        kinds = "Lightroom presets (*.xmp *.XMP);;All files (*)"
        if names := QFileDialog.getOpenFileNames(self._view.workspace, "Import Lightroom Presets", "", kinds)[0]:
            dialog = Dialog(self._view.workspace, "Import Lightroom Presets", "OK", cancel=False)
            text = QPlainTextEdit(report_text(self.import_files([Path(name) for name in names])), readOnly=True)
            text.setMinimumSize(560, 220)
            dialog.add_wide("What was imported", text)
            dialog.ask()

    def _offer_deletion(self, point: QPoint) -> None:
        if (item := self.list.itemAt(point)) and (name := item.data(KEY)) in self._presets.names():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("&Delete…", partial(self._guarded, partial(self._delete, name)))
            menu.popup(self.list.viewport().mapToGlobal(point))

    def _delete(self, name: str) -> None:
        if confirmed(
            self._view.workspace, "Delete Preset", f"Delete “{name}”? Photos keep what it gave them.", "Delete"
        ):
            self._presets.delete(name)
            self._list()

    def _guarded(self, action: Callable[[], None]) -> None:
        self._view.finish_typing()
        try:
            action()
        except PhotositeError as error:
            self._view.noticed.emit(str(error))
        except OSError as error:
            self._view.noticed.emit(explain(presets_path(), error))


def report_text(report: ImportReport) -> str:
    count = len(report.names)
    lines = [f"“{report.names[0]}” was imported." if count == 1 else f"{count or 'No'} presets were imported."]
    if report.faults:
        lines += ["", "These files could not be used:", *(f"• {fault}" for fault in report.faults)]
    if report.left_out:
        lines += ["", "These settings have no counterpart in Photosite, and were left out:"]
    for setting, names in report.left_out.items():
        where = f", in {', '.join(names)}" if count > 1 else ""
        lines.append(f"• {setting[0].upper()}{setting[1:]}{where}")
    return "\n".join(lines)
