"""Moves changes from the journal into their sidecars, on a thread of its own."""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial

from filelock import FileLock

from photosite.errors import PhotositeError
from photosite.store.changes import apply_changes
from photosite.store.document import open_sidecar
from photosite.store.journal import Journal, PhotoKey, journal_path
from photosite.store.sidecar import sidecar_path

# Between two writes of a sidecar while its slider is dragged.
PAUSE_S = 0.15
RETRY_S = 2
# A large sidecar takes the interpreter from the window, so it is written less often: at most this share of the time.
BUSIEST_SHARE = 0.1

log = logging.getLogger(__name__)


def save(journal: Journal, photo: PhotoKey) -> str:
    """Writes what waits for a photo. Returns the problem, if there is one."""
    try:
        with _turn_among_windows():
            found, sidecar = open_sidecar(photo)
            waiting = journal.waiting(found)
            state, outcomes = apply_changes(sidecar.state, waiting.changes, partial(journal.outcome, found))
            sidecar.write(state)
            journal.finish(found, waiting.last_number, outcomes)
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) else error
        problem = (
            f"{error}"
            if isinstance(error, PhotositeError)
            else f"{sidecar_path(photo.raw).name} cannot be written ({cause})"
        )
        if journal.problem(photo) != problem:
            log.exception("%s", photo.raw)
        journal.note_problem(photo, problem)
        return problem
    return ""


@contextlib.contextmanager
def _turn_among_windows() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # With no data folder to write in, sidecars are saved all the same.
            stack.enter_context(FileLock(journal_path().with_suffix(".lock")))
        yield


class Saver:
    """It saves all that waits, whichever window it came from. `on_held` gets the photos that could not be saved."""

    def __init__(self, journal: Journal, on_held: Callable[[dict[PhotoKey, str]], None]) -> None:
        self._journal, self._on_held = journal, on_held
        self._woken, self._closing = threading.Event(), threading.Event()
        self._saved_at, self._pause_s, self._deadline = 0.0, PAUSE_S, math.inf
        # A drive that hangs must not keep the program from ending.
        self._thread = threading.Thread(target=self._run, name="saver", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def close(self, patience_s: float | None = None) -> None:
        """What is not saved by then stays in the journal."""
        self._deadline = time.monotonic() + (math.inf if patience_s is None else patience_s)
        self._closing.set()
        self.wake()
        self._thread.join(patience_s)

    def _run(self) -> None:
        self._journal.forget_old_outcomes()
        retry_at = 0.0
        while True:
            last = self._closing.is_set()
            self._woken.clear()
            if retrying := last or time.monotonic() >= retry_at:
                retry_at = time.monotonic() + RETRY_S
            self._save_all(retrying, interruptible=not last)
            if last:
                return
            self._closing.wait(self._saved_at + self._pause_s - time.monotonic())
            self._woken.wait(RETRY_S)

    def _save_all(self, retrying: bool, interruptible: bool) -> None:
        photos, self._saved_at = self._journal.photos(), time.monotonic()
        # A new change goes ahead of a long paste, and of drives that may be slow to refuse.
        for photo in sorted(photos, key=lambda photo: bool(photos[photo])):
            overtaken = interruptible and self._woken.is_set() and time.monotonic() > self._saved_at + PAUSE_S
            if overtaken or time.monotonic() > self._deadline:
                break
            if retrying or not photos[photo]:
                start = time.thread_time()
                photos[photo] = save(self._journal, photo)
                self._pause_s = max(PAUSE_S, (time.thread_time() - start) / BUSIEST_SHARE)
        if photos:
            self._journal.flush()
        self._on_held({photo: problem for photo, problem in photos.items() if problem})
