"""Many photos, one after another. While one is in the network, the next is decoded and the last is written."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Literal, NamedTuple

from photosite import cores
from photosite.errors import explain
from photosite.export.destination import Destination, Target
from photosite.export.order import Order
from photosite.export.settings import ExportSettings
from photosite.raw.isolation import Decoder
from photosite.store.atomic import sweep_abandoned, write_atomically
from photosite.store.cache import Cache

# A compressed raw decodes on one core, which would hold up the network on many.
CORES_PER_DECODER, MOST_DECODERS = 4, 4


@dataclass(frozen=True)
class Outcome:
    raw: Path
    target: Path
    state: Literal["written", "skipped", "outdated", "failed"]
    messages: tuple[str, ...] = ()


class _Job(NamedTuple):
    raw: Path
    order: Order
    target: Target
    alternatives: Iterator[Path]


@dataclass
class Batch:
    raws: Sequence[Path]
    settings: ExportSettings
    order_for: Callable[[Path], Order]
    cache: Cache | None = None
    device: str = ""
    niceness: int = 0
    cancelled: threading.Event = field(default_factory=threading.Event)

    def run(
        self, decoder: Decoder, on_outcome: Callable[[Outcome], None], on_progress: Callable[[float], object]
    ) -> None:
        """`on_progress` gets the number of photos developed so far, fractions included."""
        settings = self.settings
        settings.folder.mkdir(parents=True, exist_ok=True)
        sweep_abandoned(settings.folder)
        jobs, names = [], settings.targets(self.raws)
        destination = Destination(settings, decoder, names)
        for raw, wanted in zip(self.raws, names, strict=True):
            if self.cancelled.is_set():
                return
            try:
                order, alternatives = self.order_for(raw), settings.alternatives(raw, wanted, len(self.raws))
                target = destination.target(order, wanted, alternatives)
            except Exception as error:
                on_outcome(Outcome(raw, wanted, "failed", (explain(raw, error),)))
                continue
            if settings.overwrite or target.found == "nothing":
                jobs.append(_Job(raw, order, target, alternatives))
            elif target.found == "same":
                on_outcome(Outcome(raw, target.path, "skipped"))
            else:
                message = f"{raw}: {target.path} is out of date, since it was not made with these settings"
                on_outcome(Outcome(raw, target.path, "outdated", (message,)))
        if jobs:
            write = partial(_write, destination, on_outcome)
            self._export(jobs, decoder, write, on_outcome, partial(_offset, on_progress, len(self.raws) - len(jobs)))

    def _export(
        self,
        jobs: list[_Job],
        decoder: Decoder,
        write: Callable[[_Job, Callable[[], bytes], tuple[str, ...]], None],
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
            from photosite.export.exporter import Exporter
            from photosite.export.parts import CancelledError, PartRenderer
            from photosite.render.devices import open_gpu

            parts = PartRenderer(open_gpu(), self.cache, self.device, self.niceness, self.cancelled)
            exporter = Exporter(parts, self.settings)
            writing: Future[None] | None = None
            for index, job in enumerate(jobs):
                if self.cancelled.is_set():
                    break
                upcoming.extend(islice(reads, 1))
                try:
                    photo, edit = upcoming.popleft().result()
                    progress = partial(_offset, on_progress, index)
                    encode = exporter.develop(photo, edit, job.order.state.rating, job.target.record, progress)
                except CancelledError:
                    break
                except Exception as error:
                    on_outcome(Outcome(job.raw, job.target.path, "failed", (explain(job.raw, error),)))
                else:
                    if writing:
                        writing.result()
                    notices = tuple(f"{job.raw}: {notice}" for notice in (*photo.notices, *parts.take_incidents()))
                    writing = writer.submit(write, job, encode, notices)
                    del photo, encode
                on_progress(index + 1)


def _write(
    destination: Destination,
    on_outcome: Callable[[Outcome], None],
    job: _Job,
    encode: Callable[[], bytes],
    notices: tuple[str, ...],
) -> None:
    path = job.target.path
    try:
        data, outcome = encode(), None
        while not outcome:
            try:
                write_atomically(path, data, replace=job.target.found != "nothing")
                outcome = Outcome(job.raw, path, "written", notices)
            except FileExistsError:  # Another process got there first, with this photo or with its namesake.
                if destination.read_record(path) == job.target.record:
                    outcome = Outcome(job.raw, path, "skipped")
                else:
                    path = destination.free_name(job.alternatives)
    except Exception as error:
        outcome = Outcome(job.raw, path, "failed", (explain(job.raw, error),))
    on_outcome(outcome)


def _offset(on_progress: Callable[[float], object], earlier: int, done: float) -> None:
    on_progress(earlier + done)
