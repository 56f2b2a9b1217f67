"""Frames that were shot in one go, and which of them is sharpest."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from PySide6.QtCore import QObject, Signal

from photosite.preview.work_queue import WorkQueue
from photosite.raw.isolation import Decoder
from photosite.store.document import Document
from photosite.ui.widgets.relay import Relay

# Many cameras record whole seconds only.
LONGEST_GAP_S = 1.0
MOST_FRAMES = 100
NICENESS = 15


@dataclass(frozen=True, eq=False)
class Burst:
    frames: list[Document]


class BurstFinder:
    """Each camera has its own bursts, though two may fire at once."""

    def __init__(self) -> None:
        self.bursts: dict[Document, Burst] = {}
        self._latest: dict[str, Document] = {}

    def take(self, by_time: Iterable[Document]) -> None:
        for document in by_time:
            shot = document.shot
            earlier, self._latest[shot.camera] = self._latest.get(shot.camera), document
            if earlier and shot.time and shot.time - earlier.shot.time <= LONGEST_GAP_S:
                burst = self.bursts.get(earlier) or self.bursts.setdefault(earlier, Burst([earlier]))
                if len(burst.frames) < MOST_FRAMES:
                    burst.frames.append(document)
                    self.bursts[document] = burst


class Sharpness(QObject):
    measured = Signal(object)
    """With a frame."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.later: deque[Burst] = deque()
        """To be measured when those in sight have been."""
        self._figures: dict[Document, float] = {}
        self._report = Relay(self).to(self._take)
        self._queue = WorkQueue("sharpness", NICENESS, self._measure)

    def sharpest(self, burst: Burst) -> Document | None:
        """None until all its frames have been measured."""
        figures = self._figures
        if all(frame in figures for frame in burst.frames):
            best = max(burst.frames, key=figures.__getitem__)
            return best if figures[best] > 0 else None
        return None

    def want(self, bursts: Iterable[Burst]) -> None:
        """Each result leads here again, so a few of `later` at a time are enough."""
        while self.later and all(frame in self._figures for frame in self.later[0].frames):
            self.later.popleft()
        frames = (frame for burst in (*bursts, *islice(self.later, 2)) for frame in burst.frames)
        self._queue.want(dict.fromkeys(frame for frame in frames if frame not in self._figures))

    def forget(self) -> None:
        self._queue.want([])
        self._figures, self.later = {}, deque()

    def close(self) -> None:
        self._queue.close()

    def _measure(self, decoder: Decoder, frame: Document) -> None:
        figure = 0.0
        try:
            figure = decoder.call("photosite.raw.sharpness:sharpness", frame.raw)
        finally:
            self._report(frame, figure)

    def _take(self, frame: Document, figure: float) -> None:
        self._figures[frame] = figure
        self.measured.emit(frame)
