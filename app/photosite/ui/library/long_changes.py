"""Changes to many photos, made a few at a time so that the window stays responsive."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from photosite.edit.edit import Edit
from photosite.edit.paths import Values
from photosite.errors import explain
from photosite.preview.work_queue import WorkQueue
from photosite.raw.isolation import Decoder
from photosite.store.changes import Change
from photosite.store.document import Document, record, record_each
from photosite.store.journal import Journal
from photosite.ui.library.words import counted, naming
from photosite.ui.widgets.relay import Relay

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

Measure = Callable[["Photo", Edit], Values | None]

TURN_S = 0.01
AT_ONCE, READ_AT_ONCE = 50, 8
NICENESS = 10


@dataclass(eq=False)
class Job:
    change: Change
    documents: Sequence[Document]
    values_of: Callable[[Document], Values] | None = None
    measure: Measure | None = None
    done: int = 0
    failures: list[str] = field(default_factory=list)


class LongChanges(QObject):
    recorded = Signal(object)
    """With the documents."""
    progressed = Signal(str, int, int)
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, parent: QObject, journal: Journal) -> None:
        super().__init__(parent)
        self._journal, self._report = journal, Relay(self).to(self._take_measure)
        self._jobs: deque[Job] = deque()
        self._measuring: list[Job] = []
        self._queue = WorkQueue("measuring", NICENESS, self._measure)
        self._next_turn = QTimer(self, singleShot=True, interval=1)
        self._next_turn.timeout.connect(self._take_turn)

    def record(
        self, change: Change, documents: Sequence[Document], values_of: Callable[[Document], Values] | None = None
    ) -> None:
        """In the order of asking, except that a change to one photo never waits."""
        job = Job(change, documents, values_of)
        if len(documents) == 1:
            self._jobs.appendleft(job)
        else:
            self._jobs.append(job)
        self._take_turn()

    def measure(self, change: Change, documents: Sequence[Document], measure: Measure) -> None:
        self._measuring.append(job := Job(change, documents, measure=measure))
        self._queue.add((job, document) for document in documents)
        self.progressed.emit(change.name, 0, len(documents))

    def stop_measuring(self, change_id: str = "") -> None:
        """For that change, or for all."""
        self._measuring = [job for job in self._measuring if change_id and job.change.id != change_id]
        if not (self._measuring or self._jobs):
            self.progressed.emit("", 0, 0)

    def finish_recording(self) -> None:
        while self._jobs:
            self._take_turn()

    def finish(self) -> None:
        self.finish_recording()
        self.stop_measuring()

    def close(self) -> None:
        self.finish()
        self._queue.close()

    def _take_turn(self) -> None:
        end = time.monotonic() + TURN_S
        recorded: list[Document] = []
        while self._jobs and time.monotonic() < end:
            job = self._jobs[0]
            part = job.documents[job.done : job.done + (READ_AT_ONCE if job.values_of else AT_ONCE)]
            if job.values_of:
                record_each(self._journal, job.change.id, {each: job.values_of(each) for each in part}, job.change.name)
            else:
                record(self._journal, part, job.change)
            job.done += len(part)
            recorded += part
            if job.done == len(job.documents):
                self._jobs.popleft()
            if len(job.documents) > AT_ONCE:
                self.progressed.emit(job.change.name, job.done, len(job.documents))
        if self._jobs:
            self._next_turn.start()
        self.recorded.emit(recorded)

    def _measure(self, decoder: Decoder, work: tuple[Job, Document]) -> None:
        from photosite.photo.photo import Photo

        job, document = work
        if job in self._measuring and job.measure:
            try:
                edit = document.edit
                photo = Photo.of(document.raw, decoder.decode(document.raw), repair=edit.repair)
                self._report(job, document, job.measure(photo, edit), "it has nothing to judge by")
            except Exception as error:
                self._report(job, document, None, explain(document.raw, error))

    def _take_measure(self, job: Job, document: Document, values: Values | None, why_none: str) -> None:
        if job not in self._measuring:
            return
        job.done += 1
        if values:
            self.record(replace(job.change, values=values), [document])
        else:
            job.failures.append(why_none if document.raw.name in why_none else f"{document.name}: {why_none}")
        self.progressed.emit(job.change.name, job.done, len(job.documents))
        if job.done == len(job.documents):
            self._measuring.remove(job)
            if job.failures:
                self.failed.emit(f"{job.change.name} left {counted(len(job.failures))} unchanged. {job.failures[0]}")
            else:
                self.said.emit(f"{job.change.name}: {naming(job.documents)}")
