"""A form with a button that confirms it."""

import os

from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from photosite.ui.widgets.layouts import column, row
from photosite.ui.widgets.plain import Label, button, select_on_focus


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str, *, cancel: bool = True) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.form = QFormLayout()
        self.confirm, self.decline, buttons = QPushButton(verb, self), QPushButton("Cancel", self), QDialogButtonBox()
        buttons.addButton(self.confirm, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(self.decline, QDialogButtonBox.ButtonRole.RejectRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.confirm.setDefault(True)
        self.decline.setVisible(cancel)
        self.setLayout(column(self.form, None, buttons, margin=18, spacing=12))

    def ask(self) -> bool:
        """Whether it was confirmed. Its fields can be read until the event loop runs again."""
        confirmed = bool(self.exec())
        self.deleteLater()
        return confirmed

    def add(self, label: str, field: QWidget, *beside: QWidget) -> None:
        field.setAccessibleName(label or field.property("text"))
        if isinstance(field, QAbstractSpinBox):
            select_on_focus(field)
        self.form.addRow(label, row(field, *beside) if beside else field)
        if self.form.rowCount() == 1:  # On a button, a typed space would close the dialog, and the rest rate photos.
            field.setFocus()

    def add_wide(self, name: str, field: QWidget) -> None:
        field.setAccessibleName(name)
        self.form.addRow(field)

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


def typed_path(field: QLineEdit) -> str:
    """Not by Path.expanduser, which raises on a half-typed ~name. Explorer copies a path with quotes."""
    return os.path.expanduser(field.text().strip().strip('"'))  # noqa: PTH111


def confirmed(parent: QWidget, title: str, question: str, verb: str) -> bool:
    """For what cannot be undone, so Enter declines."""
    dialog = Dialog(parent, title, verb)
    dialog.form.addRow(Label(question))
    dialog.setMinimumWidth(440)
    dialog.decline.setDefault(True)
    dialog.decline.setFocus()
    return dialog.ask()
