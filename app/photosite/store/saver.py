"""Moves changes from the journal into their sidecars, on a thread of its own."""

import contextlib
import logging
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from filelock import BaseFileLock, FileLock

from photosite import folders
from photosite.errors import PhotositeError
from photosite.store.changes import apply_changes
from photosite.store.journal import Journal, PhotoKey, journal_path
from photosite.store.photo_record import open_sidecar
from photosite.store.settings_file import Notify
from photosite.store.shared_sidecar import share_notes
from photosite.store.sidecar import sidecar_path

# Between two writes of a sidecar while its slider is dragged.
PAUSE_S = 0.15
RETRY_S = 2
# A large sidecar takes the interpreter from the window, so it is written less often: at most this share of the time.
BUSIEST_SHARE = 0.1
CLOSING_PATIENCE_S = 1
# A change to fewer photos is over before its progress could be read.
FEWEST_WITH_PROGRESS = 50

log = logging.getLogger(__name__)


def save(journal: Journal, photo: PhotoKey, share: Notify | None = None) -> str:
    """Writes what waits for a photo. Returns the problem, if there is one.

    With `share`, IMG.xmp is written too, and a failure of that goes there: the change itself is safe by then.
    """
    try:
        with _turn_among_windows():
            found, sidecar = open_sidecar(photo)
            waiting = journal.waiting(found)
            before = sidecar.state
            state, outcomes = apply_changes(before, waiting.changes, partial(journal.outcome, found))
            sidecar.write(state)
            journal.finish(found, waiting.last_number, outcomes)
            if share and state != before:
                try:
                    share_notes(photo.raw, before, state)
                except PhotositeError as error:
                    share(f"{error}, and is left as it is.")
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
            stack.enter_context(_lock_of(journal_path()))
        yield


@cache
def _lock_of(journal: Path) -> BaseFileLock:
    return FileLock(journal.with_suffix(".lock"))


class Saver:
    """It saves all that waits, whichever window it came from. `on_held` gets the photos that could not be saved."""

    def __init__(
        self,
        journal: Journal,
        on_held: Callable[[dict[PhotoKey, str]], None],
        on_progress: Callable[[int, int], None] | None = None,
        on_notice: Notify = log.error,
        *,
        shares_notes: bool = False,
    ) -> None:
        """`on_progress` gets how many photos of a large change have been saved, and how many there are."""
        self._journal, self._on_held, self._on_progress, self._on_notice = journal, on_held, on_progress, on_notice
        self.shares_notes = shares_notes
        self._woken, self._closing, self._stopped = threading.Event(), threading.Event(), threading.Event()
        self._pause_s, self._last_number = PAUSE_S, 0
        self._due: dict[PhotoKey, None] = {}
        """The last is saved first."""
        self._held: dict[PhotoKey, str] = {}
        # A drive that hangs must not keep the program from ending.
        self._thread = threading.Thread(target=self._run, name="saver", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def finish(self, patience_s: float | None = None) -> bool:
        """Returns whether everything has had its turn. The rest stays in the journal."""
        self._closing.set()
        self.wake()
        self._thread.join(patience_s)
        self._stopped.set()
        return not self._thread.is_alive()

    def close(self, patience_s: float | None = None) -> None:
        """Without a patience, it leaves what would take long to a process of its own."""
        if patience_s is not None or not self._journal.durable:
            self.finish(patience_s)
        elif not self.finish(CLOSING_PATIENCE_S):
            self._journal.flush()
            _save_in_another_process()

    def _run(self) -> None:
        self._journal.forget_old_outcomes()
        retry_at = 0.0
        while not self._stopped.is_set():
            last, started_at = self._closing.is_set(), time.monotonic()
            self._woken.clear()
            if last or started_at >= retry_at:
                self._take_all()
            else:
                self._take_new()
            start = time.thread_time()
            self._save_due()
            if last or started_at >= retry_at:  # A whole card may be locked.
                took_s = time.thread_time() - start if self._held else 0
                retry_at = time.monotonic() + max(RETRY_S, took_s / BUSIEST_SHARE)
            if not self._stopped.is_set():
                self._on_held(dict(self._held))
            if last:
                return
            self._closing.wait(started_at + self._pause_s - time.monotonic())
            self._woken.wait(RETRY_S)

    def _take_all(self) -> None:
        """Those that have failed before go last, since a drive may be slow to refuse."""
        self._last_number = self._journal.last_number()
        photos = self._journal.photos()
        self._held = {photo: problem for photo, problem in photos.items() if problem}
        self._due = dict.fromkeys(sorted(photos, key=self._held.__contains__)[::-1])

    def _take_new(self) -> None:
        """A new change goes ahead of a long paste."""
        number = self._journal.last_number()
        for photo in reversed(self._journal.photos(self._last_number)):
            self._due.pop(photo, None)
            self._due[photo] = None
        self._last_number = max(number, self._last_number)

    def _save_due(self) -> None:
        saved, reported, warned, looked_at = 0, False, bool(self._held), time.monotonic()
        while self._due and not self._stopped.is_set():
            photo, start = self._due.popitem()[0], time.thread_time()
            retried = self._held.pop(photo, "")
            if problem := save(self._journal, photo, self._on_notice if self.shares_notes else None):
                self._held[photo] = problem
            self._pause_s = max(PAUSE_S, (time.thread_time() - start) / BUSIEST_SHARE)
            saved += not retried
            if time.monotonic() > looked_at + self._pause_s and self._due:
                self._journal.flush()
                self._take_new()
                looked_at = time.monotonic()
                if self._held and not warned:
                    self._on_held(dict(self._held))
                    warned = True
                left = len(self._due.keys() - self._held.keys()) if self._held else len(self._due)
                if self._on_progress and left and saved + left >= FEWEST_WITH_PROGRESS:
                    self._on_progress(saved, saved + left)
                    reported = True
        if saved or self._held:
            self._journal.flush()
        if self._on_progress and reported and not self._stopped.is_set():
            self._on_progress(saved, saved)


def _save_in_another_process() -> None:
    program = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-m", "photosite"]
    nowhere = subprocess.DEVNULL
    with contextlib.suppress(OSError):  # The next window saves them, then.
        subprocess.Popen(
            [*program, "save"],
            cwd=folders.user_data(),  # A card that is some process's folder cannot be ejected.
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
