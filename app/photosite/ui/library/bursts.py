"""Frames that were shot in one go, and which of them is sharpest."""

from collections.abc import Iterable
from dataclasses import dataclass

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
        self._queue.want([frame for burst in bursts for frame in burst.frames if frame not in self._figures])

    def forget(self) -> None:
        self._queue.want([])
        self._figures = {}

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
