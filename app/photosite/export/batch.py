"""Many photos, one after another. While one is in the network, the next is decoded and the last is written."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Literal, NamedTuple

from photosite import cores
from photosite.errors import PhotositeError, explain
from photosite.export.destination import Destination, Target
from photosite.export.names import Subject
from photosite.export.order import Order
from photosite.export.settings import ExportSettings
from photosite.raw.header import read_header
from photosite.raw.isolation import Decoder
from photosite.store.atomic import write_atomically
from photosite.store.cache import Cache
from photosite.store.document import Document

# A compressed raw decodes on one core, which would hold up the network on many.
CORES_PER_DECODER, MOST_DECODERS = 4, 4
READ_SHOT = "photosite.raw.exif:read_shot"


@dataclass(frozen=True)
class Outcome:
    """Of one file."""

    raw: Path
    target: Path
    state: Literal["written", "skipped", "outdated", "failed"]
    messages: tuple[str, ...] = ()


class _Job(NamedTuple):
    order: Order
    raw: Path
    targets: dict[Destination, Target]


@dataclass
class Batch:
    """Each of the deliveries gets a file of each photo."""

    photos: Sequence[Document]
    deliveries: Sequence[ExportSettings]
    order_for: Callable[[Document], Order]
    cache: Cache | None = None
    device: str = ""
    niceness: int = 0
    cancelled: threading.Event = field(default_factory=threading.Event)

    def run(
        self, decoder: Decoder, on_outcome: Callable[[Outcome], None], on_progress: Callable[[float], object]
    ) -> None:
        """`on_progress` gets the number of photos developed so far, fractions included."""
        subjects = [Subject(each.named, each.number, self._time_of(each, decoder)) for each in self.photos]
        destinations = [Destination(settings, decoder, subjects) for settings in self.deliveries]
        for destination in destinations:
            destination.open()
        jobs = []
        for index in range(len(subjects)):
            if self.cancelled.is_set():
                return
            if job := self._plan(index, destinations, on_outcome):
                jobs.append(job)
        if jobs:
            self._export(jobs, decoder, on_outcome, partial(_offset, on_progress, len(self.photos) - len(jobs)))

    def _time_of(self, photo: Document, decoder: Decoder) -> float:
        if not any("{date}" in each.name or "{time}" in each.name for each in self.deliveries):
            return 0
        with contextlib.suppress(OSError, PhotositeError):  # Its export will say what is wrong with it.
            return photo.shot.time or read_header(photo.raw).shot.time or decoder.call(READ_SHOT, photo.raw).time
        return 0

    def _plan(self, index: int, destinations: list[Destination], on_outcome: Callable[[Outcome], None]) -> _Job | None:
        """Reports the files that are not to be written."""
        raw, order, targets = self.photos[index].named, None, {}
        for destination in destinations:
            try:
                order = order or self.order_for(self.photos[index])
                target = destination.target(index, order)
            except Exception as error:
                on_outcome(Outcome(raw, destination.wanted[index], "failed", (explain(raw, error),)))
                continue
            if destination.settings.overwrite or target.found == "nothing":
                targets[destination] = target
            elif target.found == "same":
                on_outcome(Outcome(raw, target.path, "skipped"))
            else:
                message = f"{raw}: {target.path} is out of date, since it was not made with these settings"
                on_outcome(Outcome(raw, target.path, "outdated", (message,)))
        return _Job(order, raw, targets) if order and targets else None

    def _export(
        self,
        jobs: list[_Job],
        decoder: Decoder,
        on_outcome: Callable[[Outcome], None],
        on_progress: Callable[[float], object],
    ) -> None:
        ahead = min(len(jobs), -(-cores.COUNT // CORES_PER_DECODER), MOST_DECODERS)
        with ExitStack() as stack:
            decoders = cycle([decoder, *(stack.enter_context(closing(Decoder())) for _ in range(ahead - 1))])
            reader = stack.enter_context(ThreadPoolExecutor(ahead, "reader"))
            writer = stack.enter_context(ThreadPoolExecutor(1, "writer"))
            reads = (reader.submit(job.order.open, next(decoders).decode) for job in jobs)
            upcoming = deque(islice(reads, ahead))
            # Imported here, so that the graphics stack loads while the first file is being decoded.
            from photosite.export.exporter import Exporter, develop
            from photosite.export.parts import CancelledError, PartRenderer
            from photosite.render.devices import open_gpu

            parts = PartRenderer(open_gpu(), self.cache, self.device, self.niceness, self.cancelled)
            writing: Future[None] | None = None
            for index, job in enumerate(jobs):
                if self.cancelled.is_set():
                    break
                upcoming.extend(islice(reads, 1))
                exporters = [Exporter(parts, each.settings, each.watermark) for each in job.targets]
                try:
                    photo, edit = upcoming.popleft().result()
                    encodings = develop(parts, exporters, photo, edit, partial(_offset, on_progress, index))
                except CancelledError:
                    break
                except Exception as error:
                    for target in job.targets.values():
                        on_outcome(Outcome(job.raw, target.path, "failed", (explain(job.raw, error),)))
                else:
                    if writing:
                        writing.result()
                    said = *job.order.notices, *photo.notices, *parts.take_incidents()
                    notices = tuple(f"{job.raw}: {notice}" for notice in said)
                    for exporter, (destination, target) in zip(exporters, job.targets.items(), strict=True):
                        notes = job.order.notes[destination.settings.location]
                        encode = partial(exporter.with_metadata, encodings.pop(0), photo.metadata, target.record, notes)
                        writing = writer.submit(_write, job.raw, destination, target, encode, notices, on_outcome)
                        notices = ()
                    del photo, encode
                on_progress(index + 1)


def _write(
    raw: Path,
    destination: Destination,
    target: Target,
    encode: Callable[[], bytes],
    notices: tuple[str, ...],
    on_outcome: Callable[[Outcome], None],
) -> None:
    path = target.path
    try:
        data, outcome = encode(), None
        while not outcome:
            try:
                write_atomically(path, data, replace=target.found != "nothing")
                outcome = Outcome(raw, path, "written", notices)
            except FileExistsError:  # Another process got there first, with this photo or with its namesake.
                if destination.read_record(path) == target.record:
                    outcome = Outcome(raw, path, "skipped")
                else:
                    path = destination.free_name(target.alternatives)
    except Exception as error:
        outcome = Outcome(raw, path, "failed", (explain(raw, error),))
    on_outcome(outcome)


def _offset(on_progress: Callable[[float], object], earlier: int, done: float) -> None:
    on_progress(earlier + done)
