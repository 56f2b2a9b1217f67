"""Tells of changes that wait for their sidecars."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QPlainTextEdit, QToolButton

from photosite.ui.library.shoot import Shoot
from photosite.ui.widgets.dialog import Dialog, confirmed
from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.plain import Label, button


def problem_text(shoot: Shoot) -> str:
    """What is wrong with saving or reading the current photo's edit, or else with saving another open photo's."""
    current = shoot.current
    keys = (each.key for each in filter(None, [current, *shoot.documents] if shoot.held else []))
    held = next((shoot.held[key] for key in keys if key in shoot.held), "")
    if current and current.problem and current.key not in shoot.held:
        unread = "Its edit is shown as far as it is known, and it cannot be exported."
        return f"{current.problem}. {unread}"
    if not held:
        return ""
    if shoot.at_risk:
        return f"{held}. Your changes are in memory only; Photosite keeps trying to save them."
    return f"{held}. Your changes are kept in Photosite's own folder until they can be saved."


class SavingNotices(QObject):
    """Says each problem once."""

    def __init__(self, shoot: Shoot, say: Callable[[str], None]) -> None:
        super().__init__(shoot)
        self._shoot, self._say, self._said = shoot, say, ""
        shoot.changed.connect(self._follow)
        shoot.held_changed.connect(self._follow)
        shoot.changed_elsewhere.connect(lambda it: say(f"Another program or window changed the edit of {it.name}."))

    def say_afresh(self) -> None:
        self._said = ""
        self._follow()

    def _follow(self) -> None:
        if (text := problem_text(self._shoot)) != self._said:
            self._said = text
            self._say(text)


class HeldButton(QToolButton):
    def __init__(self, shoot: Shoot) -> None:
        super().__init__()
        self._shoot = shoot
        self.setObjectName("held")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip("Changes that could not be written beside their photos yet")
        self.clicked.connect(self._show_list)
        shoot.held_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        count = len(self._shoot.held)
        self.setText(f"{count} photos wait to be saved" if count > 1 else "1 photo waits to be saved")
        self.setAccessibleName(self.text())
        self.setVisible(count > 0)

    def _show_list(self) -> None:
        dialog = Dialog(self.window(), "Changes That Wait", "Close", cancel=False)
        lines = QPlainTextEdit(
            "\n".join(f"{key.raw}\n    {why}" for key, why in self._shoot.held.items()), readOnly=True
        )
        lines.setMinimumSize(620, 240)
        dialog.add_wide("Photos", lines)
        note = Label("They apply as usual, and move into their sidecars as soon as that is possible.", "quiet")
        dialog.form.addRow(row(note, button("Discard Them…", lambda: self._discard(dialog))))
        dialog.ask()

    def _discard(self, dialog: Dialog) -> None:
        if confirmed(dialog, "Discard", "The changes that wait will be lost for good.", "Discard"):
            self._shoot.discard_held()
            dialog.accept()
