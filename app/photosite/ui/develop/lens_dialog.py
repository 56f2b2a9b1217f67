"""Asks which of lensfun's lenses took a photo, and updates the database on request."""

import contextlib
import threading
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QListWidget, QWidget

from photosite.errors import explain
from photosite.photo import lens_database
from photosite.photo.photo_lenses import PhotoLenses
from photosite.ui.widgets.dialog import Dialog
from photosite.ui.widgets.layouts import holder, row
from photosite.ui.widgets.plain import Label, button
from photosite.ui.widgets.relay import Relay

AUTOMATIC = "Leave it to Photosite"


class LensDialog(Dialog):
    def __init__(self, parent: QWidget, lenses: PhotoLenses, current: str) -> None:
        super().__init__(parent, "Choose the Lens", "Choose")
        self._lenses, self._current, self._relay = lenses, current, Relay(self)
        self.search, self.names = QLineEdit(), QListWidget()
        self.status = Label(f"The choice holds for every photo from “{lenses.key}”.", "quiet")
        download = button("Download the Current Database", self._download, lens_database.URL)
        self._updates = holder(row(download, button("Take It from a Folder…", self._ask_for_folder)))
        self.add("Search", self.search)
        self.add_wide("Lenses", self.names)
        self.form.addRow(self.status)
        self.form.addRow(self._updates)
        self.names.setMinimumSize(480, 280)
        self.names.itemDoubleClicked.connect(self.accept)
        self.search.textChanged.connect(self._list)
        self._read()

    def chosen(self) -> str:
        """As an edit's `lens_profile`."""
        entry = self._entries.get(self.names.currentItem().text())
        return self._lenses.packed(entry) if entry else ""

    def _read(self) -> None:
        self._entries = {entry.model: entry for entry in self._lenses.candidates()}
        self._list()

    def _list(self) -> None:
        words = self.search.text().lower().split()
        names = [name for name in self._entries if all(word in name.lower() for word in words)]
        self.names.clear()
        self.names.addItems([AUTOMATIC, *names])
        self.names.setCurrentRow(
            names.index(self._current) + 1 if self._current in names else int(bool(words and names))
        )

    def _download(self) -> None:
        self._update(lens_database.download)

    def _ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Folder of lensfun's XML Files"):
            self._update(lambda: lens_database.install_from(Path(folder)))

    def _update(self, install: Callable[[], int]) -> None:
        def work() -> None:
            try:
                outcome = f"The database now has {install()} lenses."
            except Exception as error:
                outcome = explain(Path("The lens database"), error)
            with contextlib.suppress(RuntimeError):  # The dialog has been closed.
                self._relay.to(self._finish_update)(outcome)

        self._updates.setEnabled(False)
        self.status.setText("Updating the database…")
        threading.Thread(target=work, name="lens database", daemon=True).start()

    def _finish_update(self, outcome: str) -> None:
        self._updates.setEnabled(True)
        self.status.setText(outcome)
        self._read()
