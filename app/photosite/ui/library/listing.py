"""Which of the open photos are shown, in what order, and which are selected. Every view shows this one listing."""

import itertools
import math
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator

from PySide6.QtCore import QObject, QTimer, Signal

from photosite.store.document import Document
from photosite.store.merged_frames import named_path
from photosite.ui.library.bursts import Burst, BurstFinder, Sharpness
from photosite.ui.library.filters import Filter
from photosite.ui.library.shoot import Shoot

BY_NAME, BY_TIME, NEWEST_FIRST = ORDERS = ("name", "time", "newest")
# News of more photos than these waits for a timer, which gathers it.
MOST_AT_ONCE = 50
GATHER_MS = 400
PART, TURN_S = 1000, 0.008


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
        self._later.timeout.connect(self._arrange_afresh)
        self._steps: Iterator[None] | None = None
        self._order_is_due = False
        self._next_turn = QTimer(self, singleShot=True, interval=1)
        self._next_turn.timeout.connect(self._take_turn)
        shoot.listed.connect(self.arrange)
        shoot.changed.connect(self._follow_change)
        shoot.scanned.connect(self._arrange_later)
        shoot.revisited.connect(self._show_one_of)
        self.sharpness.measured.connect(self._follow_sharpness)

    def start(self, first: Document | None) -> None:
        """On a shoot that has just been opened, of which nothing has been read."""
        self.filter, self._unfolded, self.bursts, self._steps = Filter(), set(), {}, None
        self._with_copies, self._merged, self._order_is_due = set(), set(), True
        self.sharpness.forget()
        self.everything = list(self._shoot.documents)
        self._show(self.everything)
        self.select((), first)
        self._anchor = first
        self.arranged.emit()

    def arrange(self) -> None:
        self._order_is_due = True
        self._begin(at_once=True)

    def set_filter(self, wanted: Filter) -> None:
        self.filter = wanted
        self._begin()

    def set_order(self, order: str) -> None:
        self.order, self._order_is_due = order, True
        self._begin()

    def set_stacked(self, stacked: bool) -> None:
        self.stacked, self._unfolded = stacked, set()
        self._begin(keep_on_top=False)

    def set_comparing(self, comparing: bool) -> None:
        self.comparing = comparing
        self.select(self.selection, self.current)

    def is_folded(self, burst: Burst) -> bool:
        return self.stacked and burst.frames[0] not in self._unfolded

    def toggle_fold(self, burst: Burst) -> None:
        self._unfolded ^= {burst.frames[0]}
        self._begin(keep_on_top=self.current not in burst.frames)

    def select(self, documents: Iterable[Document], current: Document | None) -> None:
        """The current photo is always among the selected."""
        self.selection = self.positions.keys() & itertools.chain(documents, [current])
        if self.comparing or len(self.selection) == 1:
            self._shoot.selected = [current] if current else []
        else:
            self._shoot.selected = [each for each in self.shown if each in self.selection]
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

    def _begin(self, *, at_once: bool = False, keep_on_top: bool = True) -> None:
        """A large shoot is arranged in several turns of the event loop, and shows as it was until the last."""
        self._steps = self._arrange(keep_on_top)
        self._take_turn(at_once=at_once or len(self._shoot.documents) <= PART)

    def _take_turn(self, *, at_once: bool = False) -> None:
        end = time.monotonic() + TURN_S
        for _ in self._steps or ():
            if not at_once and time.monotonic() > end:
                self._next_turn.start()
                return

    def _arrange(self, keep_on_top: bool) -> Iterator[None]:
        if self._order_is_due:
            yield from self._put_in_order()
        paths, shown = self._shoot.folders.paths, []
        for part in _parts(self.everything):
            shown += self.filter.apply(part, os.fspath(paths[0]) if len(paths) == 1 else "")
            yield
        tops: dict[Burst | None, Document] = {}
        if self.stacked:
            for part in _parts(shown):
                self._find_tops(part, self.current if keep_on_top else None, tops)
                yield
            shown = [each for each in shown if tops.get(self.bursts.get(each), each) is each]
            yield
        self.sharpness.later = deque(filter(None, tops))
        self._steps, earlier = None, self.shown
        wanted = self.current and tops.get(self.bursts.get(self.current), self.current)
        if shown != earlier or not wanted:
            self._show(shown)
            current = wanted if wanted in self.positions else self._nearest(wanted, earlier)
            self.select(self.selection if self.comparing or current in self.selection else (), current)
        self.arranged.emit()

    def _put_in_order(self) -> Iterator[None]:
        originals, ordered = self._shoot.documents, []
        times = [each.shot.time or math.inf for each in originals]
        yield
        by_time = [originals[index] for index in sorted(range(len(times)), key=times.__getitem__)]
        with_copies: set[Document] = set()
        merged: set[Document] = set()
        for part in _parts({BY_NAME: originals, BY_TIME: by_time, NEWEST_FIRST: by_time[::-1]}[self.order]):
            with_copies.update(each for each in part if each.value("copies"))
            versions = [it for each in part for it in (each.versions() if each in with_copies else (each,))]
            merged.update(each for each in versions if each.value("frames"))
            ordered += versions
            yield
        if frames := {named_path(each.raw, frame) for each in merged for frame in each.value("frames")}:
            hidden = {each for each in originals if each.raw in frames} - merged - {self.current}
            ordered, by_time = ([each for each in them if each not in hidden] for them in (ordered, by_time))
        finder = BurstFinder()
        for part in _parts(by_time):
            yield
            finder.take(part)
        self.everything, self.bursts, self._order_is_due = ordered, finder.bursts, False
        self._with_copies, self._merged = with_copies, merged

    def _show(self, shown: list[Document]) -> None:
        self.shown, self.positions = shown, dict(zip(shown, itertools.count()))

    def _find_tops(self, passing: list[Document], kept: Document | None, tops: dict[Burst | None, Document]) -> None:
        """The frame that stands for each folded burst: the user's choice, or else the sharpest."""

        def merit(frame: Document, burst: Burst) -> tuple[bool, bool, int, bool]:
            return frame is kept, frame.value("pick"), frame.value("rating"), frame is self.sharpness.sharpest(burst)

        for each in passing:
            if (burst := self.bursts.get(each)) and self.is_folded(burst):
                top = tops.setdefault(burst, each)
                if top is not each and merit(each, burst) > merit(top, burst):
                    tops[burst] = each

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
        if len(documents) > MOST_AT_ONCE or self._steps:
            self._arrange_later()
        elif any(self._alters_the_list(each) for each in documents):
            self.arrange()
        elif self.filter.apply(documents) != [each for each in documents if each in self.positions] or (
            self.stacked and documents != [self.current]
        ):
            self._begin(at_once=True)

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

    def _arrange_afresh(self) -> None:
        if self._steps:
            self._arrange_later()
        else:
            self._order_is_due = True
            self._begin()

    def _show_one_of(self, documents: list[Document]) -> None:
        """Undo may reach back to another photo; show it, so that nothing changes unseen."""
        if self.current not in documents and (shown := [each for each in documents if each in self.positions]):
            self.go_to(shown[0])


def _parts(documents: list[Document]) -> Iterator[list[Document]]:
    return (documents[start : start + PART] for start in range(0, len(documents), PART))
