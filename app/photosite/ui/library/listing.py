"""Which of the open photos are shown, and in what order. Every view shows this one listing."""

import itertools
import math
import os
import time
from collections import deque
from collections.abc import Iterator

from PySide6.QtCore import QTimer, Signal

from photosite.store.document import Document
from photosite.store.merged_frames import named_path
from photosite.ui.library.bursts import Burst, BurstFinder, Sharpness
from photosite.ui.library.filters import Filter
from photosite.ui.library.selection import Selection
from photosite.ui.library.shoot import Shoot

BY_NAME, BY_TIME, NEWEST_FIRST = ORDERS = ("name", "time", "newest")
# News of more photos than these waits for a timer, which gathers it.
MOST_AT_ONCE = 50
GATHER_MS = 400
# A large shoot is arranged a part at a time, for this long in each turn of the event loop.
PART, TURN_S = 1000, 0.008


class Listing(Selection):
    arranged = Signal()
    """`shown`, or what is known of its bursts, is another now."""

    def __init__(self, shoot: Shoot) -> None:
        super().__init__(shoot)
        self.everything: list[Document] = []
        """With virtual copies, and without the frames that are merged into another."""
        self.filter, self.order, self.stacked = Filter(), BY_NAME, False
        self.bursts: dict[Document, Burst] = {}
        self.sharpness = Sharpness(self)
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

    def is_folded(self, burst: Burst) -> bool:
        return self.stacked and burst.frames[0] not in self._unfolded

    def toggle_fold(self, burst: Burst) -> None:
        self._unfolded ^= {burst.frames[0]}
        self._begin(keep_on_top=self.current not in burst.frames)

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


def _parts(documents: list[Document]) -> Iterator[list[Document]]:
    return (documents[start : start + PART] for start in range(0, len(documents), PART))
