"""Many photos, one after another. While one is in the network, the next is decoded and the last is written."""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Literal

from photosite import cores
from photosite.errors import PhotositeError, explain
from photosite.export.opening import open_edited
from photosite.export.settings import ExportSettings
from photosite.raw.files import SUFFIXES
from photosite.raw.isolation import Decoder
from photosite.store.atomic import sweep_abandoned, write_atomically
from photosite.store.sidecar import Sidecar

IS_EXPORT = "photosite.raw.exif:is_photosite_export"
# A compressed raw decodes on one core, which would hold up the network on many.
CORES_PER_DECODER, MOST_DECODERS = 4, 4


@dataclass(frozen=True)
class Outcome:
    raw: Path
    target: Path
    state: Literal["written", "skipped", "failed"]
    messages: tuple[str, ...] = ()


@dataclass
class Batch:
    raws: Sequence[Path]
    settings: ExportSettings
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """Adjustments that replace the sidecars'."""
    sidecars: Mapping[Path, Sidecar] = field(default_factory=dict)
    """Edits as the editor held them when the batch was made, in place of what is on disk."""
    niceness: int = 0
    cancelled: threading.Event = field(default_factory=threading.Event)

    def run(
        self, decoder: Decoder, on_outcome: Callable[[Outcome], None], on_progress: Callable[[float], object]
    ) -> None:
        """`on_progress` gets the number of photos developed so far, fractions included."""
        self.settings.folder.mkdir(parents=True, exist_ok=True)
        sweep_abandoned(self.settings.folder)
        jobs = []
        for raw, target in zip(self.raws, self.settings.targets(self.raws), strict=True):
            if outcome := self._refusal(decoder, raw, target):
                on_outcome(outcome)
            else:
                jobs.append((raw, target))
        if jobs:
            settled = len(self.raws) - len(jobs)
            self._export(jobs, decoder, on_outcome, partial(_offset, on_progress, settled))

    def _refusal(self, decoder: Decoder, raw: Path, target: Path) -> Outcome | None:
        try:
            raw.stat()
            if not target.exists():
                return None
            # A DNG in the way may be someone's only copy of a photograph.
            if target.samefile(raw) or (
                target.resolve().suffix.lower() in SUFFIXES and not decoder.call(IS_EXPORT, target)
            ):
                raise PhotositeError(f"{target} is a raw file, which Photosite never replaces")
        except (OSError, PhotositeError) as error:
            return Outcome(raw, target, "failed", (explain(raw, error),))
        return None if self.settings.overwrite else Outcome(raw, target, "skipped")

    def _export(
        self,
        jobs: list[tuple[Path, Path]],
        decoder: Decoder,
        on_outcome: Callable[[Outcome], None],
        on_progress: Callable[[float], object],
    ) -> None:
        ahead = min(len(jobs), -(-cores.COUNT // CORES_PER_DECODER), MOST_DECODERS)
        with ExitStack() as stack:
            decoders = cycle([decoder, *(stack.enter_context(closing(Decoder())) for _ in range(ahead - 1))])
            reader = stack.enter_context(ThreadPoolExecutor(ahead, "reader"))
            writer = stack.enter_context(ThreadPoolExecutor(1, "writer"))
            reads = (
                reader.submit(open_edited, raw, next(decoders).decode, self.overrides, self.sidecars.get(raw))
                for raw, _ in jobs
            )
            upcoming = deque(islice(reads, ahead))
            # Imported here, so that the graphics stack loads while the first file is being decoded.
            from photosite.export.exporter import CancelledError, Exporter
            from photosite.render.gpu import Gpu

            exporter = Exporter(Gpu(), self.settings, self.cancelled, self.niceness)
            writing: Future[None] | None = None
            for index, (raw, target) in enumerate(jobs):
                if self.cancelled.is_set():
                    break
                upcoming.extend(islice(reads, 1))
                try:
                    photo, sidecar = upcoming.popleft().result()
                    encode = exporter.develop(photo, sidecar, partial(_offset, on_progress, index))
                except CancelledError:
                    break
                except Exception as error:
                    on_outcome(Outcome(raw, target, "failed", (explain(raw, error),)))
                else:
                    if writing:
                        writing.result()
                    notices = tuple(f"{raw}: {notice}" for notice in (*photo.notices, *exporter.incidents))
                    exporter.incidents.clear()
                    writing = writer.submit(self._write, encode, Outcome(raw, target, "written", notices), on_outcome)
                    del photo, encode
                on_progress(index + 1)

    def _write(self, encode: Callable[[], bytes], outcome: Outcome, on_outcome: Callable[[Outcome], None]) -> None:
        try:
            write_atomically(outcome.target, encode(), replace=self.settings.overwrite)
        except FileExistsError:  # Another process got there first.
            outcome = replace(outcome, state="skipped")
        except Exception as error:
            outcome = replace(outcome, state="failed", messages=(explain(outcome.raw, error),))
        on_outcome(outcome)


def _offset(on_progress: Callable[[float], object], earlier: int, done: float) -> None:
    on_progress(earlier + done)
