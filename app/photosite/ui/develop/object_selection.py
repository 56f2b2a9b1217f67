"""Selects objects by clicks, off the window's thread; and installs the model when the user agrees."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from photosite.edit.masks import Object
from photosite.edit.paths import Values
from photosite.errors import explain
from photosite.learned import object_model
from photosite.learned.object_model import BOX_START, Click
from photosite.photo.strokes import packed_points, points_of
from photosite.process_settings import release_free_memory
from photosite.ui.widgets.dialog import Dialog
from photosite.ui.widgets.plain import Label, button
from photosite.ui.widgets.relay import Relay

if TYPE_CHECKING:
    from photosite.photo.objects import ObjectFinder
    from photosite.photo.photo import Photo

OFFER = (
    "Selecting objects needs Meta's model SAM 2.1 tiny, which has 156 MB and the Apache 2.0 licence. Photosite can "
    "download it from huggingface.co. Your photos stay on this computer."
)


class ModelDialog(Dialog):
    """It is accepted once the model is installed."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Select Objects", "Download")
        self.status, self._relay = Label(OFFER), Relay(self)
        self._from_folder = button("Take It from a Folder…", self._ask_for_folder)
        self.form.addRow(self.status)
        self.form.addRow(self._from_folder)
        self.setMinimumWidth(420)

    def accept(self) -> None:
        """Cancel deletes the dialog, and the next report of progress then ends the download."""
        report = self._relay.to(lambda share: self.status.setText(f"Downloading the model: {share:.0%}"))
        self.install(Path("The model"), lambda: object_model.download(report))

    def install(self, source: Path, work: Callable[[], None]) -> None:
        def run() -> None:
            with contextlib.suppress(RuntimeError):  # The dialog has been closed.
                try:
                    work()
                    self._relay.to(self.done)(1)
                except Exception as error:
                    self._relay.to(self._show_state)(explain(source, error), True)

        self._show_state("Installing the model…", False)
        threading.Thread(target=run, name="object model", daemon=True).start()

    def _ask_for_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, f"Folder with {object_model.WEIGHTS}"):
            self.install(Path(name), lambda: object_model.install_from(Path(name)))

    def _show_state(self, text: str, idle: bool) -> None:
        self.status.setText(text)
        self.confirm.setEnabled(idle)
        self._from_folder.setEnabled(idle)


def has_model(parent: QWidget) -> bool:
    """If it is not installed, the user is asked."""
    return object_model.weights_path().exists() or ModelDialog(parent).ask()


class ObjectSelection(QObject):
    noticed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._relay, self._thread = Relay(self), ThreadPoolExecutor(1, "objects")
        self._prepared: tuple[Photo, ObjectFinder] | None = None
        self._used = False
        self._waiting: dict[str, list[Click]] = {}

    def prepare(self, photo: Photo) -> None:
        self._submit(photo, lambda finder: None)

    def click(self, photo: Photo, part: Object, more: list[Click], on_found: Callable[[Values], None]) -> None:
        """A new box replaces the clicks so far. Clicks may come faster than their answers."""
        stored = [(x, y, round(label)) for x, y, label in points_of(part.clicks)[:-1].tolist()] if part.clicks else []
        earlier = [] if more[0][2] == BOX_START else self._waiting.get(part.id, stored)
        self._waiting[part.id] = clicks = earlier + more

        def deliver(outline: str) -> None:
            if self._waiting.get(part.id) is clicks:
                del self._waiting[part.id]
            on_found({"clicks": packed_points(np.array(clicks)), "outline": outline})

        self._submit(photo, lambda finder: self._relay.to(deliver)(finder.packed_outline(clicks)))

    def forget(self) -> None:
        """Frees the photo and what the model has seen of it, once the clicks so far have their answers."""
        self._waiting = {}
        if self._used:
            self._used = False
            self._thread.submit(setattr, self, "_prepared", None)

    def shut_down(self) -> None:
        self._used = False
        self._thread.shutdown(cancel_futures=True)

    def _submit(self, photo: Photo, work: Callable[[ObjectFinder], None]) -> None:
        def run() -> None:
            from photosite.photo.objects import ObjectFinder

            say = self._relay.to(self.noticed.emit)
            try:
                if self._prepared is None or self._prepared[0] is not photo:
                    say("Looking for objects in the photo…")
                    self._prepared = photo, ObjectFinder(photo)
                    release_free_memory()
                    say("")
                work(self._prepared[1])
            except Exception as error:
                say(explain(photo.path, error))

        self._used = True
        self._thread.submit(run)
