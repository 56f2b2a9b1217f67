"""The main window: which photos are open, and which of them is shown."""

import contextlib
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMainWindow, QStackedWidget

from photosite.edit.edit import REJECTED, Edit
from photosite.edit.paths import Values
from photosite.errors import PhotositeError, explain
from photosite.export.settings import ExportSettings
from photosite.preview.render_thread import RenderThread
from photosite.raw.files import SUFFIXES, expand
from photosite.store.cache import Cache
from photosite.store.document import Document
from photosite.store.journal import Journal
from photosite.store.lens_choices import lens_choices
from photosite.store.preferences import Preferences, preferences_path
from photosite.ui.develop.view import DevelopView
from photosite.ui.library.filmstrip import FILTERS, Filmstrip, rating_text
from photosite.ui.library.shoot import Shoot
from photosite.ui.shell.bars import NoticeBar, ToolBar
from photosite.ui.shell.export_queue import ExportQueue
from photosite.ui.shell.held import HeldButton, problem_text
from photosite.ui.shell.help import show_about, show_log
from photosite.ui.shell.menus import fill_menu
from photosite.ui.shell.preferences_dialog import PreferencesDialog
from photosite.ui.shell.recent import Recent
from photosite.ui.shell.settings_clipboard import SettingsClipboard
from photosite.ui.shell.welcome import welcome_page
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.dialog import confirmed
from photosite.ui.widgets.layouts import chain_focus, column, holder
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.relay import Relay

# After a signal, what is not in its sidecar by then waits in the journal for the next start.
SAVING_PATIENCE_S = 2


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.notice, self.commands, self._relay = NoticeBar(), Actions(self), Relay(self)
        self.memory = Memory(self.notice.keep_saying)
        self.shoot = Shoot(self, Journal(self.notice.keep_saying))
        self._render_thread = RenderThread()
        self.view = DevelopView(self.shoot, self._render_thread, self.commands, self.memory)
        self.filmstrip, self.exports, self.held = Filmstrip(), ExportQueue(), HeldButton(self.shoot)
        self.recent = Recent(self, self.memory, self.open_paths)
        self.clipboard = SettingsClipboard(
            self, lambda: self.view.edit, self.view.edit_as_shown, self.change_selection, self.notice.say
        )
        self._add_program_actions()
        self._add_photo_actions()
        self.toolbar = ToolBar(self.commands, self.exports)
        self._reported_problem, self._signalled, self._closed = "", False, False
        self._lay_out()
        self._connect()
        self._show(None)
        lens_choices(self.notice.keep_saying)
        self._use(Preferences.load(self.notice.keep_saying))

    def _add_program_actions(self) -> None:
        add, roles = partial(self.commands.add, always=True), QAction.MenuRole
        add("open", "&Open…", self.ask_for_files, "Ctrl+O")
        add("open_folder", "Open &Folder…", self.ask_for_folder, "Ctrl+Shift+O")
        add("sample", "Open the &Sample", self.open_sample)
        add("quit", "&Quit", self.close, "Ctrl+Q").setMenuRole(roles.QuitRole)
        add("preferences", "Pre&ferences…", self.ask_for_preferences, "Ctrl+,").setMenuRole(roles.PreferencesRole)
        add("full_screen", "F&ull Screen", self.toggle_full_screen, "F11")
        add("log", "Show the &Log", partial(show_log, self))
        add("about", "&About Photosite", partial(show_about, self)).setMenuRole(roles.AboutRole)
        adopt, history = partial(self.commands.adopt, always=True), self.shoot.history
        adopt("recent", self.recent.menu.menuAction())
        adopt("undo", history.createUndoAction(self, "&Undo"), "Ctrl+Z")
        adopt("redo", history.createRedoAction(self, "&Redo"), "Ctrl+Shift+Z", "Ctrl+Y")

    def _add_photo_actions(self) -> None:
        add = self.commands.add
        add("export", "&Export…", self.ask_to_export, "Ctrl+E")
        add("copy", "&Copy Settings…", self.clipboard.copy, "Ctrl+Shift+C", "Ctrl+C")
        add("paste", "&Paste Settings", self.clipboard.paste, "Ctrl+Shift+V", "Ctrl+V")
        self.commands.adopt("presets", self.clipboard.presets_menu.menuAction())
        add("reset", "Reset &All Settings", partial(self.change_selection, "Reset", vars(Edit())), "Ctrl+Shift+R")
        add("select_all", "&Select All Photos", self.filmstrip.selectAll, "Ctrl+A")
        add("previous", "&Previous\tLeft", partial(self.filmstrip.step, -1), "Ctrl+PgUp")
        add("next", "&Next\tRight", partial(self.filmstrip.step, 1), "Ctrl+PgDown")
        for stars in range(6):
            add(f"rate_{stars}", "★" * stars or "No Stars", partial(self.rate, stars), str(stars))
        add("reject", "Reject", partial(self.rate, REJECTED), "X")

    def _lay_out(self) -> None:
        fill_menu(self.menuBar(), self.commands)
        self.menuBar().setCornerWidget(self.held)
        photo_column = column(self.view.canvas, self.toolbar, self.filmstrip, spacing=0)
        photo_column.setStretch(0, 1)
        editor = self.view.surround(holder(photo_column))
        self.pages = QStackedWidget()
        self.pages.addWidget(welcome_page(self.commands))
        self.pages.addWidget(editor)
        layout = column(self.notice, self.pages, spacing=0)
        self.setCentralWidget(holder(layout))
        chain_focus(layout)
        # A click on anything that takes no keys gives them back to the photo.
        editor.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        editor.setFocusProxy(self.view.canvas)
        self.setAcceptDrops(True)
        self.resize(QApplication.primaryScreen().availableSize() * 0.9)
        if isinstance(geometry := self.memory.settings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def _connect(self) -> None:
        self.filmstrip.chosen.connect(self._show)
        self.filmstrip.selectionModel().selectionChanged.connect(self._show_caption)
        self.toolbar.filter.activated.connect(lambda: self._apply_filter(self.shoot.current))
        self.view.canvas.stepped.connect(self.filmstrip.step)
        self.view.noticed.connect(self.notice.say)
        self.view.shown.connect(lambda: self.toolbar.zoom.setText(f"{self.view.canvas.viewport.zoom:.0%}"))
        self.view.settled.connect(self._prepare_next)
        self.exports.finished.connect(self.notice.say)
        self.exports.offered.connect(self.notice.offer)
        self.shoot.changed.connect(self._follow_change)
        self.shoot.revisited.connect(self._show_one_of)
        self.shoot.listed.connect(self._follow_listing)
        self.shoot.files_changed.connect(lambda documents, _: self.filmstrip.retry_thumbnails(documents))
        self.shoot.held_changed.connect(self._report_problem)
        self.shoot.held_changed.connect(lambda: self.menuBar().setCornerWidget(self.held))  # which lays it out again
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
        first, whole_folders = raws[0], paths if all(path.is_dir() for path in paths) else []
        if paths == [first]:
            with contextlib.suppress(OSError):
                if first in (siblings := expand([first.parent])):
                    raws, whole_folders = siblings, [first.parent]
        self.view.finish_typing()
        self.recent.add(paths[0])
        self.shoot.open(raws, whole_folders)
        self.pages.setCurrentIndex(1)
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
                self._relay.to(self.notice.say)(explain(Path("The sample"), error))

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
        documents = self.filmstrip.selection()
        picture = self.filmstrip.images.get(documents[0])
        if self.exports.ask(documents, self.cache, self.preferences, self.memory, picture):
            self.view.prepare(None)

    def export(self, settings: ExportSettings) -> None:
        self.exports.export(self.filmstrip.selection(), [settings], self.cache, self.preferences)

    def ask_for_preferences(self) -> None:
        from photosite.learned.runtime import PROVIDERS, why_absent

        dialog = PreferencesDialog(self, self.preferences, [name for name in PROVIDERS if not why_absent(name)])
        if dialog.ask():
            self._use(dialog.preferences())
            try:
                self.preferences.save()
            except OSError as error:
                self.notice.say(explain(preferences_path(), error))

    def change_selection(self, text: str, values: Values) -> None:
        self.shoot.change(text, self.filmstrip.selection(), values)

    def rate(self, rating: int) -> None:
        if rating == REJECTED and all(document.rating == REJECTED for document in self.filmstrip.selection()):
            rating = 0
        self.change_selection("Rating", {"rating": rating})

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def quit_at_once(self) -> None:
        """For a signal, which leaves nobody to ask."""
        self._signalled = True
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self.close()

    def _use(self, preferences: Preferences) -> None:
        self.preferences, self.cache = preferences, Cache.of(preferences)
        try:
            self.view.use_preferences(preferences, self.cache)
        except PhotositeError as error:
            self.notice.keep_saying(str(error))

    def _passing_filter(self) -> list[Document]:
        lowest, highest = FILTERS[self.toolbar.filter.currentData()]
        if (lowest, highest) == (REJECTED, 5):  # No sidecar need be read for that.
            return self.shoot.documents
        return [document for document in self.shoot.documents if lowest <= document.rating <= highest]

    def _apply_filter(self, wanted: Document | None) -> None:
        """If the wanted photo is filtered out, the next one that is not takes its place."""
        passing, everything = self._passing_filter(), self.shoot.documents
        later, shown = everything[everything.index(wanted) :] if wanted else everything, set(passing)
        self.filmstrip.show_documents(passing, next((each for each in later + passing[-1:] if each in shown), None))
        self.filmstrip.setVisible(len(everything) > 1)
        self.toolbar.filter.setVisible(len(everything) > 1)

    def _show(self, document: Document | None) -> None:
        if document is None or document is not self.shoot.current:
            self.view.finish_typing()
            self.shoot.current, self._reported_problem = document, ""
            self.notice.say("")
            if document:
                document.reload()
            self.view.open(document, self.filmstrip.images.get(document) if document else None)
            if document is None and self.shoot.documents:
                self.view.canvas.clear(message="No photo has this rating.")
            self.commands.enable_for_photo(document is not None)
            self._report_problem()
        self._show_caption()

    def _show_one_of(self, documents: list[Document]) -> None:
        """Undo may reach back to another photo; show it, so that nothing changes unseen."""
        if self.shoot.current not in documents and documents[0] in self.shoot.documents:
            self._apply_filter(documents[0])

    def _show_caption(self) -> None:
        document, shown = self.shoot.current, self.filmstrip.photos.documents
        self.shoot.selected = self.filmstrip.selection()
        self.setWindowTitle(f"{document.raw.name.replace('[*]', '[*][*]')} – Photosite" if document else "Photosite")
        parts = [document.raw.name, rating_text(document.rating)] if document else []
        if document in shown and len(self.shoot.documents) > 1:
            selected = len(self.filmstrip.selection())
            parts.insert(0, f"{selected} selected" if selected > 1 else f"{shown.index(document) + 1} of {len(shown)}")
        self.toolbar.caption.setText("    ".join(parts))

    def _follow_change(self) -> None:
        if self._passing_filter() != self.filmstrip.photos.documents:
            self._apply_filter(self.shoot.current)
        self.filmstrip.viewport().update()
        self._show_caption()
        self._report_problem()

    def _follow_listing(self) -> None:
        shown = self.shoot.current and self.shoot.current.raw
        self._apply_filter(next((document for document in self.shoot.documents if document.raw == shown), None))

    def _prepare_next(self) -> None:
        following = self.filmstrip.photos.documents[self.filmstrip.currentIndex().row() + 1 :]
        if following and not self.exports.batches:
            self.view.prepare(following[0])

    def _report_problem(self) -> None:
        if (text := problem_text(self.shoot)) != self._reported_problem:
            self._reported_problem = text
            self.notice.say(text)

    def _report_outside_change(self, document: Document) -> None:
        self.notice.say(f"Another program or window changed the edit of {document.raw.name}.")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        self.view.finish_typing()
        losses = ["Some edits could not be saved anywhere, and will be lost."] * bool(
            self.shoot.held and self.shoot.at_risk
        )
        losses += ["An export is still running, and will be stopped."] * bool(self.exports.batches)
        if losses and not self._signalled:
            agreed = confirmed(self, "Quit", " ".join(losses), "Quit Anyway")
            if not (agreed or self._signalled):
                event.ignore()
                return
        self._closed = True
        self.memory.settings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.exports.cancel()
        self.shoot.shut_down(SAVING_PATIENCE_S if self._signalled else None)
        self.shoot.current = None
        self._render_thread.close()
        for part in (self.exports, self.view, self.filmstrip):
            part.shut_down()
