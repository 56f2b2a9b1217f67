"""The three views of the open photos, what stands around each, and what the actions do in it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QStackedWidget, QWidget

from photosite.preview.render_thread import RenderThread
from photosite.store.document import Document
from photosite.ui.develop.view import DevelopView
from photosite.ui.develop.workspace import page_of
from photosite.ui.library.culling import Culling
from photosite.ui.library.details import Details
from photosite.ui.library.filter_bar import FilterBar
from photosite.ui.library.listing import Listing
from photosite.ui.library.pictures import Pictures
from photosite.ui.library.tile_area import FIRST_CELL, NOTHING_PASSES
from photosite.ui.library.tiles import Tiles
from photosite.ui.shell.bars import ToolBar
from photosite.ui.shell.compare import Compare
from photosite.ui.shell.export_queue import ExportQueue
from photosite.ui.shell.neighbours import Neighbours
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.layouts import column, holder
from photosite.ui.widgets.memory import Memory

GRID, EDIT, COMPARE = "grid", "edit", "compare"
INFO_PAGE = "info"
# These lead to the Edit view from the others.
TOOLS = (
    "crop", "level", "guides", "heal", "pick", "mix", "masks", "choose_lens", "sidebar",
    "new_object", "new_brush", "new_linear", "new_radial", "new_luminance", "new_colour",
)  # fmt: skip
WITHIN_TOOLS = ("swap_crop", "remove_spot", "overlay", "smaller_brush", "larger_brush", "erase", "leave_tool")
ON_THE_PICTURE = ("fit", "actual_size", "toggle_zoom", "before", "split", "warn_of_clipping")


class Views(QObject):
    photo_only_changed = Signal(bool)

    def __init__(
        self,
        view: DevelopView,
        listing: Listing,
        render_thread: RenderThread,
        exports: ExportQueue,
        actions: Actions,
        memory: Memory,
    ) -> None:
        super().__init__(view)
        self.name, self.photo_only, self._had_sample = EDIT, False, False
        self._view, self._listing, self._actions, self._memory = view, listing, actions, memory
        self._when_shown: Callable[[], object] | None = None
        self._add_actions()
        shoot = view.shoot
        self.pictures, self.culling = Pictures(shoot, view.display), Culling(shoot, listing, actions, memory)
        self.grid, self.filmstrip = (Tiles(shoot, listing, self.pictures, self.culling, grid=g) for g in (True, False))
        self.compare = Compare(view, listing, self.pictures, render_thread, actions)
        self.neighbours = Neighbours(view, listing, exports)
        self.filter_bar, self.toolbar = FilterBar(listing, actions, memory), ToolBar(actions, listing)
        self.details = Details(shoot, listing)
        self._pages: dict[str, QWidget] = {GRID: self.grid, EDIT: view.canvas, COMPARE: self.compare}
        self._stack = QStackedWidget()
        for page in self._pages.values():
            self._stack.addWidget(page)
        self.stage = holder(column(self._stack))
        """What notices float over. In the stack itself, each page that comes would cover them."""
        view.workspace.add_page(INFO_PAGE, "Info and keywords (Ctrl+I)", "tool-info", page_of("Info", self.details))
        workspace = view.surround(holder(column(self.stage, self.toolbar, self.filmstrip, spacing=0)))
        self.widget = holder(column(self.filter_bar, workspace, spacing=0))
        # A click on anything that takes no keys gives them back to the photos.
        self.widget.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.filmstrip.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._connect()
        self.toolbar.size_slider.setValue(memory.recall("thumbnail_size", int, FIRST_CELL))
        self.show(EDIT)

    def _add_actions(self) -> None:
        add, group = partial(self._actions.add, always=True), QActionGroup(self)
        for name, text, key in ((GRID, "&Grid", "G"), (EDIT, "&Edit", "D"), (COMPARE, "Co&mpare", "C")):
            group.addAction(add(f"view_{name}", text, partial(self.show, name), key)).setCheckable(True)
        add("filter_bar", "Filter Ba&r", self._show_parts, "Ctrl+Shift+F").setCheckable(True)
        add("search", "Searc&h", self._search, "Ctrl+F")
        self._actions.add("info", "I&nfo and Keywords", self._show_info, "Ctrl+I")
        self._actions.add("photo_only", "&Photo Only", lambda: self.set_photo_only(not self.photo_only), "F")

    def _connect(self) -> None:
        view, listing, toolbar = self._view, self._listing, self.toolbar
        for signal in (listing.selected, view.shoot.changed, view.shoot.scanned):
            signal.connect(toolbar.follow)
        listing.arranged.connect(self._show_parts)
        for tiles in (self.grid, self.filmstrip):
            tiles.opened.connect(partial(self.show, EDIT))
        view.canvas.stepped.connect(listing.step)
        view.miniature_shown.connect(self.pictures.take_developed)
        view.shown.connect(self._follow_frame)
        self.compare.zoomed.connect(self._show_zoom)
        toolbar.size_slider.valueChanged.connect(self.grid.set_cell_width)
        self._actions.starting.connect(self.details.metadata.finish_typing)
        self._actions["leave_tool"].triggered.connect(self._escape)

    def start(self, name: str) -> None:
        """For photos that have just been opened."""
        self.pictures.forget()
        self.filter_bar.reset()
        self.set_photo_only(False)
        self.show(name)
        self._view.use_tool(None)
        self.widget.setFocus()

    def split_for_sample(self, is_sample: bool) -> None:
        """The split that came with the sample goes with it."""
        if (is_sample or self._had_sample) and self._view.split != is_sample:
            self._actions["split"].setChecked(is_sample)
            self._actions.declared["split"]()
        self._had_sample = is_sample

    def show(self, name: str) -> None:
        listing, earlier = self._listing, self.name
        self.finish_typing()
        if name == COMPARE and len(listing.selection) == 1:
            listing.select(filter(None, [listing.beside(1) or listing.beside(-1)]), listing.current)
        elif earlier == COMPARE and name == EDIT:
            listing.select((), listing.current)
        if name == GRID:
            self.set_photo_only(False)
            self._view.canvas.viewport.chosen_zoom = None  # The grid shows whole photos, so one opens from it whole.
        elif earlier == GRID:
            self._actions["filter_bar"].setChecked(bool(listing.filter))
        self.name = name
        self._actions[f"view_{name}"].setChecked(True)
        self._actions.instead = self._actions_in(name)
        self._stack.setCurrentWidget(self._pages[name])
        self._show_parts()
        if name != earlier:
            self.open(listing.current)
            listing.set_comparing(name == COMPARE)
        self.widget.setFocusProxy(self._pages[name])
        self.widget.setFocus()

    def open(self, document: Document | None) -> None:
        """The photo is decoded only for the Edit view."""
        view, self._when_shown = self._view, None
        self.pictures.developed = document = document if self.name == EDIT else None
        if document:
            view.open(document, self.pictures.image(document), self.neighbours.stand_in(document))
        elif self.name == EDIT or view.document:
            searching = self.filter_bar.text.hasFocus()
            view.open(None, None)
            if searching:  # or the rest of the word would be taken for shortcuts
                self.filter_bar.text.setFocus()
            view.canvas.clear(message=NOTHING_PASSES if self.name == EDIT and self._listing.everything else "")

    def set_photo_only(self, photo_only: bool) -> None:
        if photo_only != self.photo_only:
            if photo_only and self.name == GRID:
                self.show(EDIT)
            self.photo_only = photo_only
            self._view.use_tool(None)
            self._show_parts()
            self.photo_only_changed.emit(photo_only)
            self.widget.setFocus()

    def finish_typing(self) -> None:
        self._view.finish_typing()
        self.details.metadata.finish_typing()

    def shut_down(self) -> None:
        self._memory.keep("thumbnail_size", self.toolbar.size_slider.value())
        for part in (self.neighbours, self.pictures, self._view):
            part.shut_down()
        self._listing.sharpness.close()

    def _actions_in(self, name: str) -> dict[str, Callable[[], object]]:
        if name == EDIT:
            return {}
        instead: dict[str, Callable[[], object]] = dict.fromkeys(WITHIN_TOOLS, lambda: None)
        needing_edit_view = TOOLS + ON_THE_PICTURE if name == GRID else TOOLS
        instead |= {each: partial(self._edit_and_run, each) for each in needing_edit_view}
        instead["merge"] = self._merge_and_edit
        if name == COMPARE:
            return instead | self.compare.zoom_actions()
        size, steps = self.toolbar.size_slider, self.toolbar.size_slider.SliderAction
        instead["zoom_in"] = partial(size.triggerAction, steps.SliderPageStepAdd)
        instead["zoom_out"] = partial(size.triggerAction, steps.SliderPageStepSub)
        return instead

    def _edit_and_run(self, name: str) -> None:
        self.show(EDIT)
        if name in ON_THE_PICTURE:
            self._actions.declared[name]()
        else:
            self._when_shown = self._actions.declared[name]

    def _merge_and_edit(self) -> None:
        """Frames are merged while their photo is on screen."""
        self._listing.set_comparing(False)
        self._actions.declared["merge"]()
        self.show(EDIT)

    def _show_parts(self) -> None:
        grid, around, several = self.name == GRID, not self.photo_only, len(self._listing.everything) > 1
        self.filter_bar.setVisible(around and (grid or self._actions["filter_bar"].isChecked()))
        self.toolbar.setVisible(around)
        self.toolbar.for_grid.setVisible(grid)
        self.toolbar.for_photos.setVisible(not grid)
        self.filmstrip.setVisible(around and several and not grid)
        self._view.workspace.set_bare(self.photo_only or self.name != EDIT, but=INFO_PAGE if grid else "")

    def _follow_frame(self) -> None:
        self._show_zoom(self._view.canvas.viewport.zoom)
        if run := self._when_shown:
            self._when_shown = None
            run()

    def _show_zoom(self, zoom: float) -> None:
        self.toolbar.zoom.setText(f"{zoom:.0%}")

    def _search(self) -> None:
        self.set_photo_only(False)
        if self.name != GRID:
            self._actions["filter_bar"].setChecked(True)
            self._show_parts()
        self.filter_bar.text.setFocus()
        self.filter_bar.text.selectAll()

    def _show_info(self) -> None:
        self.set_photo_only(False)
        if self.name == EDIT:
            self._view.workspace.buttons[INFO_PAGE].click()
        else:
            self.show(GRID)

    def _escape(self) -> None:
        self.set_photo_only(False)
        self.widget.setFocus()
