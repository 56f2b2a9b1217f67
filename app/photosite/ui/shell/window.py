"""The main window: it makes the parts, ties them together, and ends them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QUrl
from PySide6.QtGui import QAction, QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QMenu, QStackedWidget

from photosite.errors import PhotositeError, explain
from photosite.export.settings import ExportSettings
from photosite.preview.render_thread import RenderThread
from photosite.store.cache import Cache
from photosite.store.document import Document
from photosite.store.journal import Journal
from photosite.store.lens_choices import lens_choices
from photosite.store.preferences import Preferences, preferences_path
from photosite.ui.develop.settings_clipboard import Clipboard
from photosite.ui.develop.view import DevelopView
from photosite.ui.library.listing import Listing
from photosite.ui.library.shoot import Shoot
from photosite.ui.library.trash import Trash
from photosite.ui.shell.bars import Header
from photosite.ui.shell.export_queue import ExportQueue
from photosite.ui.shell.held import HeldButton, SavingNotices
from photosite.ui.shell.help import show_about, show_log
from photosite.ui.shell.menus import OF_A_PHOTO, fill_menu
from photosite.ui.shell.notices import Notice, Toast
from photosite.ui.shell.opening import Found, Opening
from photosite.ui.shell.preferences_dialog import PreferencesDialog
from photosite.ui.shell.shortcuts import show_shortcuts
from photosite.ui.shell.views import EDIT, GRID, Views
from photosite.ui.shell.welcome import Welcome
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.dialog import confirmed
from photosite.ui.widgets.layouts import column, holder
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.relay import Relay

# After a signal, what is not in its sidecar by then waits in the journal for the next start.
SAVING_PATIENCE_S = 2
FULL_SCREEN = Qt.WindowState.WindowFullScreen


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.notice, self.toast, self.commands = Notice(), Toast(), Actions(self)
        self.memory = Memory(self.notice.keep_saying)
        self.shoot = shoot = Shoot(self, Journal(Relay(self).to(self.notice.keep_saying)))
        self.listing, self.trash, self._render_thread = Listing(shoot), Trash(self, shoot), RenderThread()
        self.view = DevelopView(shoot, self._render_thread, self.commands, self.memory)
        self.exports, self.held = ExportQueue(), HeldButton(shoot)
        self.opening = Opening(self, shoot, self.commands, self.memory)
        self.views = Views(self.view, self.listing, self._render_thread, self.exports, self.commands, self.memory)
        self.clipboard = Clipboard(self.view, self.commands)
        self._saving_notices = SavingNotices(shoot, self.notice.say)
        self._signalled = self._closed = self._was_full_screen = False
        self._add_actions()
        self._lay_out()
        self._connect()
        self._show(None)
        lens_choices(self.notice.keep_saying)
        self._use(Preferences.load(self.notice.keep_saying))

    def _add_actions(self) -> None:
        self.commands.add("export", "&Export…", self.ask_to_export, "Ctrl+E", "Ctrl+Shift+E")
        self.commands.add("show_folder", "Sh&ow the Folder", self._show_folder)
        add, roles = partial(self.commands.add, always=True), QAction.MenuRole
        add("quit", "&Quit", self.close, "Ctrl+Q").setMenuRole(roles.QuitRole)
        add("preferences", "Pre&ferences…", self.ask_for_preferences, "Ctrl+,").setMenuRole(roles.PreferencesRole)
        add("full_screen", "F&ull Screen", lambda: self.setWindowState(self.windowState() ^ FULL_SCREEN), "F11")
        add("shortcuts", "&Shortcuts", partial(show_shortcuts, self, self.commands), "?", "F1")
        add("log", "Show the &Log", partial(show_log, self))
        add("about", "&About Photosite", partial(show_about, self)).setMenuRole(roles.AboutRole)
        add("trash", "Move Rejects to the &Trash…", self.trash.ask, "Ctrl+Backspace")
        adopt, history = partial(self.commands.adopt, always=True), self.shoot.history
        adopt("undo", history.createUndoAction(self, "&Undo"), "Ctrl+Z")
        adopt("redo", history.createRedoAction(self, "&Redo"), "Ctrl+Shift+Z", "Ctrl+Y")

    def _lay_out(self) -> None:
        self.header, self.photo_menu = Header(self.commands, self.held, self.exports), QMenu(self)
        fill_menu(self.header.menus, self.commands)
        fill_menu(self.photo_menu, self.commands, OF_A_PHOTO)
        self.welcome, self.pages = Welcome(self.commands, self.opening.recent, self.open_paths), QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.pages.addWidget(self.views.widget)
        self.setCentralWidget(holder(column(self.header, self.pages, spacing=0)))
        self._show_page()
        self.setAcceptDrops(True)
        self.resize(QApplication.primaryScreen().availableSize() * 0.9)
        if isinstance(geometry := self.memory.settings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def _connect(self) -> None:
        shoot, views, activity = self.shoot, self.views, self.header.activity
        self.opening.starting.connect(views.pictures.thumbnails.reading.get_ready)
        self.opening.found.connect(self._open)
        self.listing.chosen.connect(self._show)
        shoot.listed.connect(self._show_page)
        shoot.said.connect(self.toast.say)
        for source in (self.opening.noticed, self.view.noticed, self.exports.finished, shoot.noticed):
            source.connect(self.notice.say)
        self.exports.offered.connect(self.notice.keep_offering)
        self.view.offered.connect(self.notice.offer)
        shoot.saving.connect(partial(activity.report, shoot, "Saving"))
        for task in (shoot.long_changes, self.trash):
            task.progressed.connect(partial(activity.report, task))
        for tiles in (views.grid, views.filmstrip):
            tiles.menu_wanted.connect(lambda point: self.photo_menu.popup(point))
        views.photo_only_changed.connect(self._follow_photo_only)

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.opening.open_paths(paths)

    def ask_to_export(self) -> None:
        documents = self.shoot.selection()
        picture = self.views.pictures.srgb_image(documents[0])
        self.shoot.long_changes.finish_recording()
        if self.exports.ask(documents, self.cache, self.preferences, self.memory, picture):
            self.view.opener.stop_preparing()

    def export(self, settings: ExportSettings) -> None:
        self.exports.export(self.shoot.selection(), [settings], self.cache, self.preferences)

    def ask_for_preferences(self) -> None:
        from photosite.learned.runtime import PROVIDERS, why_absent

        dialog = PreferencesDialog(self, self.preferences, [name for name in PROVIDERS if not why_absent(name)])
        if dialog.ask():
            self._use(dialog.preferences())
            try:
                self.preferences.save()
            except OSError as error:
                self.notice.say(explain(preferences_path(), error))

    def quit_at_once(self) -> None:
        """For a signal, which leaves nobody to ask."""
        self._signalled = True
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self.close()

    def _use(self, preferences: Preferences) -> None:
        self.preferences, self.cache = preferences, Cache.of(preferences)
        self.shoot.saver.shares_notes = preferences.lightroom_sidecars
        self.views.pictures.thumbnails.cache = self.cache
        try:
            self.view.use_preferences(preferences, self.cache)
        except PhotositeError as error:
            self.notice.keep_saying(str(error))
        self.views.pictures.changed.emit()
        self.views.compare.refresh()

    def _open(self, found: Found) -> None:
        views, viewport = self.views, self.view.canvas.viewport
        self.listing.select((), None)
        self.shoot.open(found.raws, found.folders)
        views.start(GRID if found.as_grid else EDIT)
        viewport.chosen_zoom = None
        self._show_page()
        self.listing.start(self.shoot.documents[found.first] if found.raws else None)
        if found.is_sample:
            from photosite.simulate.sample import BEST_PLACE

            viewport.chosen_zoom, viewport.focus = 1, BEST_PLACE
            self.toast.say("On the left is an ordinary conversion, and on the right Learned Demosaic. Drag the line.")
        views.split_for_sample(found.is_sample)

    def _show(self, document: Document | None) -> None:
        self.views.finish_typing()
        self.shoot.current = document
        self.notice.say("")
        if document:
            document.reload()
        self.views.open(document)
        self.commands.enable_for_photo(document is not None)
        self._saving_notices.say_afresh()
        self.setWindowTitle(f"{document.name.replace('[*]', '[*][*]')} – Photosite" if document else "Photosite")

    def _show_page(self) -> None:
        some = bool(self.shoot.documents)
        self.pages.setCurrentWidget(self.views.widget if some else self.welcome)
        self.header.show_for_photos(some)
        for floating in (self.notice, self.toast):
            floating.float_over(self.views.stage if some else self.welcome)
        if some and not self.views.widget.isAncestorOf(self.focusWidget() or self):
            self.views.widget.setFocus()

    def _show_folder(self) -> None:
        if current := self.shoot.current:
            QDesktopServices.openUrl(QUrl.fromLocalFile(current.raw.parent))

    def _follow_photo_only(self, photo_only: bool) -> None:
        self.header.setHidden(photo_only)
        if photo_only:
            self._was_full_screen = self.isFullScreen()
            self.toast.say("Press F or Esc to go back")
        if not self._was_full_screen:
            self.setWindowState(self.windowState() | FULL_SCREEN if photo_only else self.windowState() & ~FULL_SCREEN)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        self.views.finish_typing()
        losses = []
        if self.shoot.held and self.shoot.at_risk:
            losses.append("Some edits could not be saved anywhere, and will be lost.")
        if self.exports.batches:
            losses.append("An export is still running, and will be stopped.")
        if losses and not self._signalled:
            agreed = confirmed(self, "Quit", " ".join(losses), "Quit Anyway")
            if not (agreed or self._signalled):
                event.ignore()
                return
        self._closed = True
        self.views.set_photo_only(False)
        self.memory.settings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.exports.cancel()
        self.opening.shut_down()
        self.trash.shut_down()
        self.shoot.shut_down(SAVING_PATIENCE_S if self._signalled else None)
        self.listing.blockSignals(True)
        self.shoot.current = None
        self._render_thread.close()
        self.exports.shut_down()
        self.views.shut_down()
