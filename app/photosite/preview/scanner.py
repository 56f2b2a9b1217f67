"""Reads what a library shows of each photo, in the background: when and how it was taken, and its state."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from photosite import cores
from photosite.errors import PhotositeError
from photosite.raw.header import read_header
from photosite.raw.isolation import Decoder
from photosite.store.document import Document

REPORT_EVERY_S = 0.2
NICENESS = 15
READ_SHOT = "photosite.raw.exif:read_shot"


class Scanner:
    def __init__(self, on_read: Callable[[list[Document]], None]) -> None:
        """`on_read` comes on the scanner's thread, and once more when it has ceased to be `busy`."""
        self._on_read = on_read
        self._wanted: Sequence[Document] | None = None
        self._hurried: deque[Document] = deque()
        self._changed = threading.Condition()
        self._closed = self.busy = False
        self._decoder: Decoder | None = None
        # A drive that hangs must not keep the program from ending.
        threading.Thread(target=self._run, name="scanner", daemon=True).start()

    def want(self, documents: Sequence[Document]) -> None:
        """Replaces what was wanted before. What is known already is not read again."""
        with self._changed:
            self._wanted, self.busy = list(documents), True
            self._changed.notify()

    def hurry(self, documents: Sequence[Document]) -> None:
        with self._changed:
            self._hurried = deque(document for document in documents if document.stale)
            self.busy |= bool(self._hurried)
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _run(self) -> None:
        steps: Iterator[tuple[Document, Callable[[], object]]] = iter(())
        read: list[Document] = []
        reported_at = time.monotonic()
        while not self._closed:
            with self._changed:
                if self._wanted is not None:
                    steps, self._wanted = self._steps(self._wanted), None
                hurried = self._hurried.popleft() if self._hurried else None
            step = (hurried, hurried.record.reload) if hurried else next(steps, None)
            if step:
                try:
                    step[1]()
                except Exception:
                    logging.getLogger(__name__).exception("%s", step[0].raw)
                read += step[0].versions()
            else:
                self._release_decoder()
                with self._changed:
                    if self._wanted is not None or self._hurried:
                        continue
                    was_busy, self.busy = self.busy, False
            due = time.monotonic() > reported_at + REPORT_EVERY_S or (hurried and not self._hurried)
            if (due if step else was_busy) and not self._closed:
                self._on_read(read)
                read, reported_at = [], time.monotonic()
            with self._changed:
                self._changed.wait_for(lambda: self.busy or self._closed)
        self._release_decoder()

    def _steps(self, documents: Sequence[Document]) -> Iterator[tuple[Document, Callable[[], object]]]:
        """The quickest first, so that the order by time settles soon."""
        yield from ((each, partial(_read_shot, each)) for each in documents if not each.record.shot)
        yield from ((each, each.record.reload) for each in documents if each.stale)
        for each in documents:
            if not (each.record.makers_asked or (each.shot.lens and each.shot.time and each.shot.iso)):
                yield each, partial(self._ask_makers_notes, each)

    def _ask_makers_notes(self, document: Document) -> None:
        """Older cameras name the lens only there."""
        if not self._decoder:
            # It inherits its priority from a thread, and this one must not hold the interpreter at a low one.
            with ThreadPoolExecutor(1, "scanner", cores.give_way, (NICENESS,)) as starter:
                self._decoder = starter.submit(Decoder).result()
        document.record.makers_asked = True
        try:
            found = self._decoder.call(READ_SHOT, document.raw)
        except OSError, PhotositeError:  # Opening the file will tell the user what is wrong with it.
            return
        document.record.shot = found._replace(**{key: x for key, x in document.shot._asdict().items() if x})

    def _release_decoder(self) -> None:
        if self._decoder:
            self._decoder.close()
        self._decoder = None


def _read_shot(document: Document) -> None:
    document.record.shot = read_header(document.raw).shot
