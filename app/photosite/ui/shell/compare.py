"""The selected photos side by side, with zoom and pan locked."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QSizeF, Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from photosite.preview.render_thread import RenderThread
from photosite.store.document import Document
from photosite.ui.develop.canvas import Canvas
from photosite.ui.develop.feed import CanvasFeed
from photosite.ui.develop.view import DevelopView
from photosite.ui.library.listing import Listing
from photosite.ui.library.marks import Marks
from photosite.ui.library.pictures import Pictures
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.layouts import column, row
from photosite.ui.widgets.plain import OneLine
from photosite.ui.widgets.relay import Relay

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

# Each takes as much memory as the photo being edited. Of more, the four around the current one are shown.
MOST_PANES = 4


class Pane(QFrame):
    touched = Signal()

    def __init__(self, render_thread: RenderThread, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("pane")
        self.document: Document | None = None
        self.feed, self.caption, self.marks = CanvasFeed(self, render_thread), OneLine(keep_end=False), Marks(actions)
        self.canvas = self.feed.canvas
        self.canvas.setMinimumSize(120, 90)
        self.canvas.installEventFilter(self)
        self.marks.acting.connect(self.touched)
        footer = row(self.caption, self.marks, margin=4)
        footer.setStretch(0, 1)
        footer.setContentsMargins(10, 2, 6, 2)
        self.setLayout(layout := column(self.canvas, footer, spacing=0))
        layout.setStretch(0, 1)

    def set_active(self, active: bool) -> None:
        if self.property("active") != active:
            self.setProperty("active", active)
            self.style().polish(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self.touched.emit()
        return False


class Compare(QWidget):
    zoomed = Signal(float)

    def __init__(
        self, view: DevelopView, listing: Listing, pictures: Pictures, render_thread: RenderThread, actions: Actions
    ) -> None:
        super().__init__()
        self.panes: list[Pane] = []
        self._view, self._listing, self._pictures, self._relay = view, listing, pictures, Relay(self)
        self._spare: list[Pane] = []
        """Kept, since the render thread may still be calling them."""
        self._new_pane = partial(Pane, render_thread, actions)
        self._place: tuple[float | None, tuple[float, float]] = None, (0.5, 0.5)
        self._layout = QGridLayout(self)
        self._layout.setContentsMargins(4, 4, 4, 4)
        self._layout.setSpacing(4)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for signal in (view.shoot.changed, listing.sharpness.measured):
            signal.connect(self.refresh)
        listing.selected.connect(self.follow_selection)
        for name in ("before", "split", "warn_of_clipping"):
            actions[name].triggered.connect(self.refresh)

    @property
    def active(self) -> Pane | None:
        return next((pane for pane in self.panes if pane.document is self._listing.current), None)

    def zoom_actions(self) -> dict[str, Callable[[], object]]:
        def on_canvas(zoom: Callable[[Canvas], None]) -> Callable[[], object]:
            def run() -> None:
                if pane := next((each for each in self.panes if each.canvas.underMouse()), self.active):
                    zoom(pane.canvas)

            return run

        return {
            "fit": on_canvas(lambda canvas: canvas.zoom_to(None)),
            "actual_size": on_canvas(lambda canvas: canvas.zoom_to(1)),
            "toggle_zoom": on_canvas(Canvas.toggle_zoom),
            "zoom_in": on_canvas(lambda canvas: canvas.zoom_to(canvas.viewport.next_stop(True))),
            "zoom_out": on_canvas(lambda canvas: canvas.zoom_to(canvas.viewport.next_stop(False))),
        }

    def follow_selection(self) -> None:
        """A photo keeps its pane for as long as it is shown."""
        wanted = self._wanted()
        if not self.panes:
            self._place = self._view.canvas.viewport.chosen_zoom, self._view.canvas.viewport.focus
        if len(wanted) != len(self.panes):
            self._make_panes(wanted)
        new = [each for each in wanted if all(pane.document is not each for pane in self.panes)]
        for pane in self.panes:
            if pane.document not in wanted:
                self._open(pane, new.pop(0))
        if active := self.active:
            self.setFocusProxy(active.canvas)
        self.refresh()

    def refresh(self) -> None:
        view, listing = self._view, self._listing
        for pane in self.panes:
            if not (document := pane.document):
                continue
            burst, viewport = listing.bursts.get(document), pane.canvas.viewport
            sharpest = "Sharpest of its burst" if burst and listing.sharpness.sharpest(burst) is document else ""
            pane.caption.setText("  ·  ".join(filter(None, [document.name, sharpest, document.shot.exposure])))
            pane.marks.show_marks(document)
            pane.set_active(document is listing.current)
            viewport.chosen_zoom, viewport.focus = self._place
            if photo := pane.feed.photo:
                warp = photo.warp(edit := document.edit)
                viewport.picture = QSizeF(warp.width, warp.height)
                pane.feed.ask_for(view.plain_request(photo, edit, viewport.view(warp)))
                if document is listing.current:
                    self.zoomed.emit(viewport.zoom)
            pane.canvas.update()

    def _wanted(self) -> list[Document]:
        listing = self._listing
        if not (listing.comparing and listing.current):
            return []
        selected = sorted(listing.selection, key=listing.positions.__getitem__)
        first = selected.index(listing.current) // MOST_PANES * MOST_PANES
        return selected[max(0, min(first, len(selected) - MOST_PANES)) :][:MOST_PANES]

    def _make_panes(self, wanted: list[Document]) -> None:
        had_focus = self.isAncestorOf(self.window().focusWidget() or self.window())
        kept = {pane.document: pane for pane in self.panes}
        self.panes = [kept.pop(each) if each in kept else self._add_pane() for each in wanted]
        columns = 2 if len(wanted) == MOST_PANES else MOST_PANES
        for index, pane in enumerate(self.panes):
            self._layout.addWidget(pane, *divmod(index, columns))
        if had_focus and self.panes:
            self.panes[0].canvas.setFocus()
        for pane in kept.values():
            pane.document = None
            pane.feed.put_away()
            pane.hide()
            self._spare.append(pane)

    def _add_pane(self) -> Pane:
        if self._spare:
            pane = self._spare.pop()
            pane.canvas.clear()
            pane.show()
            return pane
        pane = self._new_pane()
        pane.feed.display = self._view.display
        pane.feed.noticed.connect(self._view.noticed)
        pane.canvas.view_changed.connect(partial(self._lock_to, pane))
        pane.canvas.stepped.connect(self._listing.step)
        pane.touched.connect(lambda: self._listing.select(self._listing.selection, pane.document))
        return pane

    def _open(self, pane: Pane, document: Document) -> None:
        pane.document = document
        pane.feed.put_away()
        pane.canvas.viewport.chosen_zoom, pane.canvas.viewport.focus = self._place
        pane.canvas.await_photo(self._pictures.image(document), None)
        take = self._relay.to(partial(self._take_photo, pane, document))
        self._view.opener.loader.fetch(document.key, document.edit, lambda: pane.document is document, take)

    def _take_photo(self, pane: Pane, document: Document, photo: Photo | None, problem: str) -> None:
        if pane.document is document:
            pane.feed.photo = photo
            if problem:
                pane.canvas.clear(message=f"Cannot open {document.raw.name}\n\n{problem}")
            self.refresh()

    def _lock_to(self, pane: Pane) -> None:
        if pane.feed.photo:
            self._place = pane.canvas.viewport.chosen_zoom, pane.canvas.viewport.focus
        self.refresh()
