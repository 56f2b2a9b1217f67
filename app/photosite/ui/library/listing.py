"""Which of the open photos are shown, in what order, and which are selected. Every view shows this one listing."""

import itertools
import os
from collections.abc import Iterable

from PySide6.QtCore import QObject, QTimer, Signal

from photosite.store.document import Document
from photosite.store.merged_frames import named_path
from photosite.ui.library.bursts import Burst, Sharpness, find_bursts
from photosite.ui.library.filters import Filter
from photosite.ui.library.shoot import Shoot

BY_NAME, BY_TIME, NEWEST_FIRST = ORDERS = ("name", "time", "newest")
# News of more photos than these waits for a timer, which gathers it.
MOST_AT_ONCE = 50
GATHER_MS = 400


class Listing(QObject):
    arranged = Signal()
    """`shown`, or what is known of its bursts, is another now."""
    chosen = Signal(object)
    """With the photo that is current now, or None."""
    selected = Signal()

    def __init__(self, shoot: Shoot) -> None:
        super().__init__(shoot)
        self.everything: list[Document] = []
        """With virtual copies, and without the frames that are merged into another."""
        self.shown: list[Document] = []
        self.positions: dict[Document, int] = {}
        self.current: Document | None = None
        self.selection: set[Document] = set()
        self.filter, self.order, self.stacked = Filter(), BY_NAME, False
        self.comparing = False
        """Then moving on replaces only the current photo in the selection, and actions apply to that alone."""
        self.bursts: dict[Document, Burst] = {}
        self.sharpness = Sharpness(self)
        self._shoot = shoot
        self._anchor: Document | None = None
        self._unfolded: set[Document] = set()
        self._with_copies: set[Document] = set()
        self._merged: set[Document] = set()
        self._later = QTimer(self, singleShot=True, interval=GATHER_MS)
        self._later.timeout.connect(self._arrange_in_two_turns)
        shoot.listed.connect(self.arrange)
        shoot.changed.connect(self._follow_change)
        shoot.scanned.connect(self._arrange_later)
        shoot.revisited.connect(self._show_one_of)
        self.sharpness.measured.connect(self._follow_sharpness)

    def start(self, first: Document | None) -> None:
        """On a shoot that has just been opened."""
        self.filter, self._unfolded, self.selection = Filter(), set(), set()
        self.sharpness.forget()
        self._put_in_order()
        self._choose_shown(first)

    def arrange(self) -> None:
        self._put_in_order()
        self._choose_shown(self.current)

    def set_filter(self, wanted: Filter) -> None:
        self.filter = wanted
        self._choose_shown(self.current)

    def set_order(self, order: str) -> None:
        self.order = order
        self.arrange()

    def set_stacked(self, stacked: bool) -> None:
        self.stacked, self._unfolded = stacked, set()
        self._choose_shown(self.current, keep_on_top=False)

    def set_comparing(self, comparing: bool) -> None:
        self.comparing = comparing
        self.select(self.selection, self.current)

    def is_folded(self, burst: Burst) -> bool:
        return self.stacked and burst.frames[0] not in self._unfolded

    def toggle_fold(self, burst: Burst) -> None:
        self._unfolded ^= {burst.frames[0]}
        self._choose_shown(self.current, keep_on_top=self.current not in burst.frames)

    def select(self, documents: Iterable[Document], current: Document | None) -> None:
        """The current photo is always among the selected."""
        self.selection = {each for each in (*documents, current) if each and each in self.positions}
        in_order = sorted(self.selection, key=self.positions.__getitem__)
        self._shoot.selected = [current] if self.comparing and current else in_order
        if current is not self.current:
            self.current = current
            self.chosen.emit(current)
        self.selected.emit()

    def go_to(self, document: Document | None) -> None:
        self._anchor, kept = document, self.selection if self.comparing else set()
        self.select(kept if document in kept else [each for each in kept if each is not self.current], document)

    def extend_to(self, document: Document) -> None:
        ends = [self.positions[each] for each in (self._anchor, document) if each and each in self.positions]
        self.select(self.shown[min(ends) : max(ends) + 1], document)

    def toggle(self, document: Document) -> None:
        self._anchor = document
        if document not in self.selection:
            self.select(self.selection, document)
        elif rest := self.selection - {document}:
            self.select(rest, self.current if self.current in rest else min(rest, key=self.positions.__getitem__))

    def beside(self, by: int) -> Document | None:
        """Where a step leads. Of two that are compared one stays, and among more it moves from one to the next."""
        if not self.current:
            return None
        here = self.positions[self.current]
        if not self.comparing:
            return self.shown[here + by] if 0 <= here + by < len(self.shown) else None
        ahead = self.shown[here + 1 :] if by > 0 else self.shown[:here][::-1]
        return next((each for each in ahead if (each in self.selection) == (len(self.selection) > 2)), None)

    def step(self, by: int) -> None:
        if document := self.beside(by):
            self.go_to(document)

    def _put_in_order(self) -> None:
        originals = self._shoot.documents
        by_time = sorted(originals, key=lambda each: each.shot.time or float("inf"))
        ordered = {BY_NAME: originals, BY_TIME: by_time, NEWEST_FIRST: by_time[::-1]}[self.order]
        self._with_copies = {each for each in originals if each.value("copies")}
        if self._with_copies:
            ordered = [v for each in ordered for v in (each.versions() if each in self._with_copies else (each,))]
        self._merged = {each for each in ordered if each.value("frames")}
        if frames := {named_path(each.raw, frame) for each in self._merged for frame in each.value("frames")}:
            kept = self._merged | {self.current}
            ordered = [each for each in ordered if each in kept or each.raw not in frames]
            by_time = [each for each in by_time if each in kept or each.raw not in frames]
        self.everything, self.bursts = list(ordered), find_bursts(by_time)

    def _choose_shown(self, wanted: Document | None, *, keep_on_top: bool = True) -> None:
        """If the wanted photo is not shown, the nearest that is takes its place."""
        earlier, paths = self.shown, self._shoot.folders.paths
        shown = self.filter.apply(self.everything, os.fspath(paths[0]) if len(paths) == 1 else "")
        if self.stacked:
            tops = self._tops(shown, wanted if keep_on_top else None)
            shown = [each for each in shown if tops.get(self.bursts.get(each), each) is each]
            wanted = wanted and tops.get(self.bursts.get(wanted), wanted)
        if shown != earlier:
            self.shown, self.positions = shown, dict(zip(shown, itertools.count()))
        current = wanted if wanted in self.positions else self._nearest(wanted, earlier)
        self.select(self.selection if self.comparing or current in self.selection else (), current)
        self.arranged.emit()

    def _tops(self, passing: list[Document], kept: Document | None) -> dict[Burst | None, Document]:
        """The frame that stands for each folded burst: the user's choice, or else the sharpest."""
        frames: dict[Burst, list[Document]] = {}
        for each in passing:
            if (burst := self.bursts.get(each)) and self.is_folded(burst):
                frames.setdefault(burst, []).append(each)

        def top(burst: Burst) -> Document:
            best = self.sharpness.sharpest(burst)
            return max(frames[burst], key=lambda it: (it is kept, it.value("pick"), it.value("rating"), it is best))

        return {burst: top(burst) for burst in frames}

    def _nearest(self, gone: Document | None, earlier: list[Document]) -> Document | None:
        if gone and gone.copy and not gone.exists and gone.original in self.positions:
            return gone.original
        if gone and gone not in self.everything:
            name = gone.raw.name
            if successor := next((it for it in self.shown if it.raw.name == name and it.raw == gone.raw), None):
                return successor
        around = next((each for each in (self.everything, earlier) if gone in each), [])
        here = around.index(gone) if gone and around else 0
        nearby = itertools.chain(around[here:], reversed(around[:here]), self.shown)
        return next((each for each in nearby if each in self.positions), None)

    def _follow_change(self, documents: list[Document]) -> None:
        """Each step of a slider comes here, so it looks at no other photo unless it must."""
        if len(documents) > MOST_AT_ONCE:
            self._arrange_later()
        elif any(self._alters_the_list(each) for each in documents):
            self.arrange()
        elif self.filter.apply(documents) != [each for each in documents if each in self.positions] or (
            self.stacked and documents != [self.current]
        ):
            self._choose_shown(self.current)

    def _alters_the_list(self, document: Document) -> bool:
        if bool(document.value("frames")) != (document in self._merged) or not document.exists:
            return True
        versions = document.versions()
        if (len(versions) > 1) != (document.original in self._with_copies):
            return True
        return len(versions) > 1 and versions != [each for each in self.everything if each.original is versions[0]]

    def _follow_sharpness(self) -> None:
        if self.stacked:
            self._arrange_later()

    def _arrange_later(self) -> None:
        if not self._later.isActive():
            self._later.start(GATHER_MS if len(self.everything) > MOST_AT_ONCE else 0)

    def _arrange_in_two_turns(self) -> None:
        self._put_in_order()
        QTimer.singleShot(1, self, lambda: self._choose_shown(self.current))

    def _show_one_of(self, documents: list[Document]) -> None:
        """Undo may reach back to another photo; show it, so that nothing changes unseen."""
        if self.current not in documents and (shown := [each for each in documents if each in self.positions]):
            self.go_to(shown[0])
