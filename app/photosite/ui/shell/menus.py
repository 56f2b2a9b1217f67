"""The menus and their shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from photosite import __version__
from photosite.edit.edit import BALANCE, DIAGONAL, GROUPS, LIGHT, Edit
from photosite.photo.warp import mirrored, turned
from photosite.store.sidecar import REJECTED

if TYPE_CHECKING:
    from photosite.ui.shell.window import Window

ABOUT = f"""<h3>Photosite {__version__}</h3><p>A raw editor that demosaics and denoises in one learned step.</p>
<p>Free software under the GNU GPL, version 3 or later. It never writes to a raw and never uses the network.</p>"""


class Menus:
    def __init__(self, window: "Window") -> None:
        self.actions: dict[str, QAction] = {}
        self.photo_actions: list[QAction] = []
        self._window = window
        for title, build in (
            ("&File", self._file),
            ("&Edit", self._edit),
            ("&Photo", self._photo),
            ("&View", self._view),
            ("&Help", self._help),
        ):
            self._menu: QMenu = window.menuBar().addMenu(title)
            build()

    def _add(self, name: str, text: str, run: Callable[[], object], *keys: str, always: bool = False) -> QAction:
        self.actions[name] = action = self._menu.addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: run())
        if not always:
            self.photo_actions.append(action)
        return action

    def _file(self) -> None:
        window = self._window
        self._add("open", "&Open…", window.ask_for_files, "Ctrl+O", always=True)
        self._add("open_folder", "Open &Folder…", window.ask_for_folder, "Ctrl+Shift+O", always=True)
        self._menu.addMenu(window.recent.menu)
        self._add("sample", "Open the &Sample", window.open_sample, always=True)
        self._menu.addSeparator()
        self._add("export", "&Export…", window.ask_to_export, "Ctrl+E")
        self._menu.addSeparator()
        self._add("quit", "&Quit", window.close, "Ctrl+Q", always=True).setMenuRole(QAction.MenuRole.QuitRole)

    def _edit(self) -> None:
        window, history = self._window, self._window.shoot.history
        self.actions["undo"] = history.createUndoAction(window, "&Undo")
        self.actions["redo"] = history.createRedoAction(window, "&Redo")
        self.actions["undo"].setShortcut("Ctrl+Z")
        self.actions["redo"].setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        self._menu.addActions([self.actions["undo"], self.actions["redo"]])
        self._menu.addSeparator()
        self._add("copy", "&Copy Settings…", window.clipboard.copy, "Ctrl+Shift+C", "Ctrl+C")
        self._add("paste", "&Paste Settings", window.clipboard.paste, "Ctrl+Shift+V", "Ctrl+V")
        self.photo_actions.append(self._menu.addMenu(window.clipboard.presets_menu))
        everything = Edit().of_groups(set(GROUPS))
        self._add("reset", "Reset &All Settings", partial(window.change_selection, "Reset", everything), "Ctrl+Shift+R")
        self._menu.addSeparator()
        self._add("select_all", "&Select All Photos", window.filmstrip.selectAll, "Ctrl+A")
        self._menu.addSeparator()
        preferences = self._add("preferences", "Pre&ferences…", window.ask_for_preferences, "Ctrl+,", always=True)
        preferences.setMenuRole(QAction.MenuRole.PreferencesRole)

    def _photo(self) -> None:
        window, view = self._window, self._window.view

        def transform(text: str, change: Callable[[Edit], Edit]) -> Callable[[], None]:
            return lambda: view.change(text, change(view.edit).differences(view.edit))

        def reset(text: str, group: str) -> Callable[[], None]:
            return partial(view.change, text, Edit().of_groups({group}))

        self._add("previous", "&Previous\tLeft", partial(window.filmstrip.step, -1), "Ctrl+PgUp")
        self._add("next", "&Next\tRight", partial(window.filmstrip.step, 1), "Ctrl+PgDown")
        self._menu.addSeparator()
        toggle = transform("Learned Demosaic", lambda edit: edit.changed(learned=not edit.learned))
        self._add("learned", "Switch &Learned Demosaic", toggle, "L")
        self._add("pick", "Pick &Grey", partial(view.toggle_tool, view.picker), "W")
        self._add("as_shot", "White Balance as &Shot", reset("White Balance", BALANCE))
        self._add("auto", "&Auto Light", view.auto_light, "Ctrl+U")
        self._add("reset_light", "Reset L&ight", reset("Reset Light", LIGHT))
        self._menu.addSeparator()
        self._add("crop", "&Crop", partial(view.toggle_tool, view.cropper), "R")
        self._add("rotate_left", "Rotate L&eft", transform("Rotate", partial(turned, clockwise=False)), "Ctrl+[")
        self._add("rotate_right", "Rotate &Right", transform("Rotate", partial(turned, clockwise=True)), "Ctrl+]")
        self._add("flip", "&Flip", transform("Flip", mirrored))
        self._add("reset_crop", "Rese&t Crop", partial(view.change, "Reset Crop", {"crop": DIAGONAL, "angle": 0}))
        self._add("leave_tool", "Put &Down the Tool", partial(view.use_tool, None), "Esc")
        self._menu.addSeparator()
        self._menu = self._menu.addMenu("Rati&ng")
        for stars in range(6):
            self._add(f"rate_{stars}", "★" * stars or "No Stars", partial(window.rate, stars), str(stars))
        self._add("reject", "Reject", partial(window.rate, REJECTED), "X")

    def _view(self) -> None:
        view = self._window.view
        canvas = view.canvas

        def switch(name: str, text: str, *keys: str) -> None:
            def follow() -> None:
                setattr(view, name, self.actions[name].isChecked())
                view.refresh()

            self._add(name, text, follow, *keys).setCheckable(True)

        self._add("fit", "&Fit", partial(canvas.zoom_to, None), "Ctrl+0")
        self._add("actual_size", "&100%", partial(canvas.zoom_to, 1), "Ctrl+1")
        self._add("toggle_zoom", "&Toggle Fit and 100%", canvas.toggle_zoom, "Z")
        self._add("zoom_in", "Zoom &In", lambda: canvas.zoom_to(canvas.viewport.next_stop(True)), "Ctrl++", "Ctrl+=")
        self._add("zoom_out", "Zoom &Out", lambda: canvas.zoom_to(canvas.viewport.next_stop(False)), "Ctrl+-")
        self._menu.addSeparator()
        switch("before", "&Before", "B", "\\")
        switch("split", "Before and After, &Split", "Y")
        switch("warn_of_clipping", "&Clipping Warnings", "J")
        self._menu.addSeparator()
        self._add("full_screen", "F&ull Screen", self._window.toggle_full_screen, "F11", always=True)

    def _help(self) -> None:
        about = partial(QMessageBox.about, self._window, "About Photosite", ABOUT)
        self._add("about", "&About Photosite", about, always=True).setMenuRole(QAction.MenuRole.AboutRole)
