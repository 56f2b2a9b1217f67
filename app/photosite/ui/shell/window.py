"""The main window: which photos are open, and which of them is shown."""

import contextlib
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMessageBox, QStackedWidget

from photosite.errors import PhotositeError, explain
from photosite.export.batch import Batch
from photosite.export.settings import ExportSettings
from photosite.raw.files import SUFFIXES, expand
from photosite.store.document import Document
from photosite.store.preferences import Preferences
from photosite.store.sidecar import REJECTED, Sidecar
from photosite.ui.develop.view import DevelopView
from photosite.ui.library.filmstrip import FILTERS, Filmstrip, rating_text
from photosite.ui.library.shoot import Shoot
from photosite.ui.shell.bars import NoticeBar, ToolBar, welcome_page
from photosite.ui.shell.export_dialog import ExportDialog, PreferencesDialog
from photosite.ui.shell.export_queue import ExportQueue
from photosite.ui.shell.menus import Menus
from photosite.ui.shell.recent import Recent
from photosite.ui.shell.settings_clipboard import SettingsClipboard
from photosite.ui.widgets.plain import Relay, chain_focus, column, holder, remembered, row

EXPORT_NICENESS = 12


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.shoot = Shoot(self)
        self.view = DevelopView(self.shoot)
        self.filmstrip, self.exports, self.notice = Filmstrip(), ExportQueue(), NoticeBar()
        self.recent = Recent(self, self.open_paths)
        self.clipboard = SettingsClipboard(self, lambda: self.view.edit, self.change_selection, self.notice.say)
        self.menus = Menus(self)
        self.toolbar = ToolBar(self.menus.actions, self.exports)
        self._relay = Relay(self)
        self._reported_problem = ""

        self.pages = QStackedWidget()
        self.pages.addWidget(welcome_page(self.menus.actions))
        photo_column = column(self.view.canvas, self.toolbar, self.filmstrip, spacing=0)
        photo_column.setStretch(0, 1)
        self.pages.addWidget(holder(row(photo_column, self.view.panel, spacing=0)))
        layout = column(self.notice, self.pages, spacing=0)
        self.setCentralWidget(holder(layout))
        chain_focus(layout)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize() * 0.9)
        if isinstance(geometry := remembered().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

        self._connect()
        self._show(None)
        self._apply_preferences()

    def _connect(self) -> None:
        self.filmstrip.chosen.connect(self._show)
        self.filmstrip.selectionModel().selectionChanged.connect(self._show_caption)
        self.toolbar.filter.activated.connect(lambda: self._apply_filter(self.shoot.current))
        self.view.canvas.stepped.connect(self.filmstrip.step)
        self.view.panel.commanded.connect(lambda name: self.menus.actions[name].trigger())
        self.view.noticed.connect(self.notice.say)
        self.view.shown.connect(lambda: self.toolbar.zoom.setText(f"{self.view.canvas.viewport.zoom:.0%}"))
        self.view.settled.connect(self._prepare_next)
        self.exports.finished.connect(self.notice.say)
        self.shoot.changed.connect(self._follow_change)
        self.shoot.saved.connect(self._report_problem)
        self.shoot.changed_elsewhere.connect(self._report_outside_change)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """One file comes with the others in its folder, for the arrow keys."""
        paths = [path.absolute() for path in paths]
        try:
            raws = expand(paths)
        except OSError as error:
            self.notice.say(explain(paths[0], error))
            return
        if not raws:
            self.notice.say(f"There are no raw files in {paths[0]}.")
            return
        first = raws[0]
        if paths == [first]:
            with contextlib.suppress(OSError):
                siblings = expand([first.parent])
                raws = siblings if first in siblings else raws
        self.recent.add(paths[0])
        self.shoot.open(raws)
        self.pages.setCurrentIndex(1)
        self.filmstrip.setVisible(len(raws) > 1)
        self.toolbar.filter.setVisible(len(raws) > 1)
        self.toolbar.filter.setCurrentIndex(0)
        self.view.canvas.viewport.chosen_zoom = None
        self._apply_filter(self.shoot.documents[raws.index(first)])
        self.view.use_tool(None)

    def open_sample(self) -> None:
        def make() -> None:
            from photosite.simulate.sample import sample_raw

            try:
                self._relay.to(self.open_paths)([sample_raw()])
            except OSError as error:
                self._relay.to(self.notice.say)(f"The sample could not be written: {error}")

        self.notice.say("Photographing the sample…")
        threading.Thread(target=make, name="sample").start()

    def ask_for_files(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(SUFFIXES))
        kinds, brief = f"Raw files ({patterns});;All files (*)", QFileDialog.Option.HideNameFilterDetails
        if names := QFileDialog.getOpenFileNames(self, "Open", self.recent.last_folder(), kinds, options=brief)[0]:
            self.open_paths([Path(name) for name in names])

    def ask_for_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Open Folder", self.recent.last_folder()):
            self.open_paths([Path(name)])

    def ask_to_export(self) -> None:
        dialog = ExportDialog(self, [document.raw for document in self.filmstrip.selection()])
        if dialog.exec():
            self.export(dialog.settings())

    def export(self, settings: ExportSettings) -> None:
        documents = self.filmstrip.selection()
        for document in documents:
            document.reload()
        # An edit that could not be read, and that the user has not seen, is left for the batch to report.
        known = [each for each in documents if each.unsaved or not each.problem or each is self.shoot.current]
        sidecars = {document.raw: Sidecar(document.edit, document.rating) for document in known}
        self.view.prepare(None)
        self.exports.add(Batch([each.raw for each in documents], settings, sidecars=sidecars, niceness=EXPORT_NICENESS))

    def ask_for_preferences(self) -> None:
        from photosite.learned.runtime import PROVIDERS, why_absent

        dialog = PreferencesDialog(
            self, self._apply_preferences(), [name for name in PROVIDERS if not why_absent(name)]
        )
        if dialog.exec():
            try:
                dialog.preferences().save()
            except OSError as error:
                self.notice.say(f"The preferences could not be saved: {error}")
            self._apply_preferences()

    def change_selection(self, text: str, values: dict[str, Any]) -> None:
        self.shoot.change(text, self.filmstrip.selection(), values)

    def rate(self, rating: int) -> None:
        if rating == REJECTED and all(document.rating == REJECTED for document in self.filmstrip.selection()):
            rating = 0
        self.change_selection("Rating", {"rating": rating})

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _apply_preferences(self) -> Preferences:
        preferences = Preferences()
        try:
            preferences = Preferences.load()
            self.view.display.use_profile(preferences.display_profile)
        except PhotositeError as error:
            self.notice.say(str(error))
        self.view.redraw()
        return preferences

    def _passing_filter(self) -> list[Document]:
        lowest, highest = FILTERS[self.toolbar.filter.currentData()]
        return [document for document in self.shoot.documents if lowest <= document.rating <= highest]

    def _apply_filter(self, wanted: Document | None) -> None:
        """If the wanted photo is filtered out, the next one that is not takes its place."""
        passing, everything = self._passing_filter(), self.shoot.documents
        later = everything[everything.index(wanted) :] if wanted else everything
        self.filmstrip.show_documents(passing, next((each for each in later + passing[-1:] if each in passing), None))

    def _show(self, document: Document | None) -> None:
        if document is None or document is not self.shoot.current:
            self.shoot.current, self._reported_problem = document, ""
            self.notice.say("")
            if document:
                document.reload()
            self.view.open(document, self.filmstrip.images.get(document.raw) if document else None)
            if document is None and self.shoot.documents:
                self.view.canvas.clear(message="No photo has this rating.")
            for action in self.menus.photo_actions:
                action.setEnabled(document is not None)
            self._report_problem()
        self._show_caption()

    def _show_caption(self) -> None:
        document, shown = self.shoot.current, self.filmstrip.photos.documents
        self.setWindowTitle(f"{document.raw.name.replace('[*]', '[*][*]')} – Photosite" if document else "Photosite")
        parts = [document.raw.name, rating_text(document.rating)] if document else []
        if document in shown and len(self.shoot.documents) > 1:
            selected = len(self.filmstrip.selection())
            parts.insert(0, f"{selected} selected" if selected > 1 else f"{shown.index(document) + 1} of {len(shown)}")
        self.toolbar.caption.setText("    ".join(parts))

    def _follow_change(self, documents: list[Document]) -> None:
        # Undo may reach back to another photo; show it, so that nothing changes unseen.
        elsewhere = self.shoot.current not in documents and documents[0].at_risk
        if elsewhere or self._passing_filter() != self.filmstrip.photos.documents:
            self._apply_filter(documents[0] if elsewhere else self.shoot.current)
        self.filmstrip.viewport().update()
        self._show_caption()

    def _prepare_next(self) -> None:
        following = self.filmstrip.photos.documents[self.filmstrip.currentIndex().row() + 1 :]
        if following and not self.exports.batches:
            self.view.prepare(following[0])

    def _report_problem(self) -> None:
        document = next(iter([each for each in self.shoot.at_risk() if each.problem]), self.shoot.current)
        text = ""
        if document and document.problem:
            if document.at_risk:
                outcome = "Your changes are in memory only; Photosite keeps trying to save them."
            elif document.unsaved:
                outcome = "Your changes are kept in Photosite's own folder until it can be."
            else:
                outcome = "It is left as it is, and the photo is shown without it."
            text = f"{document.problem}. {outcome}"
        if text != self._reported_problem:
            self._reported_problem = text
            self.notice.say(text)

    def _report_outside_change(self, document: Document) -> None:
        self.notice.say(
            f"Another program changed the sidecar of {document.raw.name}. Its changes and yours are merged."
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.shoot.save()
        losses = ["Some edits could not be saved anywhere, and will be lost."] * bool(self.shoot.at_risk())
        losses += ["An export is still running, and will be stopped."] * bool(self.exports.batches)
        answers = QMessageBox.StandardButton
        question = " ".join([*losses, "Quit anyway?"])
        if losses and QMessageBox.question(self, "Quit", question, defaultButton=answers.No) != answers.Yes:
            event.ignore()
            return
        remembered().setValue("geometry", self.saveGeometry())
        self.hide()
        self.shoot.current = None
        for part in (self.exports, self.view, self.filmstrip):
            part.shut_down()
