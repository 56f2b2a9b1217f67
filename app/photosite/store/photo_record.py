"""What is known of one raw: its sidecar, with the changes that still wait in the journal."""

import contextlib
import logging
import threading
from functools import partial
from pathlib import Path
from typing import Any

from photosite.edit.edit import State
from photosite.errors import PhotositeError, UnreachableError
from photosite.raw.header import Shot
from photosite.store.changes import Change, Outcome, apply_changes
from photosite.store.fingerprint import fingerprint, fingerprint_if_there
from photosite.store.journal import Journal, PhotoKey
from photosite.store.sidecar import Sidecar

UNTOUCHED = State()
# For all records, and never held while a file is read.
_lock = threading.RLock()


def open_sidecar(photo: PhotoKey) -> tuple[PhotoKey, Sidecar]:
    """Only if the raw is there and is that photo, since otherwise a missing sidecar would pass for no edits."""
    try:
        found = fingerprint(photo.raw)
        if photo.fingerprint not in ("", found):
            raise UnreachableError(f"{photo.raw.name} cannot be reached (another file has taken its place)")
        sidecar = Sidecar(photo.raw, found)
        photo.raw.stat()
    except OSError as error:
        raise UnreachableError(f"{photo.raw.name} cannot be reached ({error.strerror})") from error
    return PhotoKey(photo.raw, found), sidecar


class PhotoRecord:
    """Reads nothing until it is asked. Any thread may call it."""

    def __init__(self, raw: Path, journal: Journal | None) -> None:
        self.key = PhotoKey(raw, "")
        self.reachable, self.stale, self.problem = True, True, ""
        self.shot: Shot | None = None
        self.makers_asked = False
        """Whether `shot` has been completed from the maker's notes."""
        self.journal = journal
        self._state: State | None = None
        self._unapplied: tuple[Change, ...] = ()
        self._outcomes: dict[str, Outcome] = {}
        self._version = 0

    @property
    def was_read(self) -> bool:
        return self._state is not None

    @property
    def known(self) -> State:
        with _lock:
            if self._unapplied and self._state:
                self._state, outcomes = apply_changes(self._state, self._unapplied, self._outcomes.get)
                self._outcomes |= {change_id: outcome.effective for change_id, outcome in outcomes.items()}
                self._unapplied = ()
            return self._state or apply_changes(UNTOUCHED, self._unapplied, self._outcomes.get)[0]

    def value(self, name: str) -> Any:
        """As in `known`, but without applying the changes that do not bear on it. An undo counts once it is read."""
        with _lock:
            for change in reversed(self._unapplied):
                if name in change.values:
                    return change.values[name]
                if name in change.lists:
                    return getattr(self.known, name)
            return getattr(self._state or UNTOUCHED, name)

    def identify(self) -> None:
        """Learns the photo's content, and takes over changes to it that wait under a path where it no longer is."""
        raw = self.key.raw
        if not self.key.fingerprint:
            self.key = PhotoKey(raw, fingerprint_if_there(raw))
        if self.journal and self.key.fingerprint:
            for path in self.journal.other_paths(self.key):
                here = fingerprint_if_there(raw) == self.key.fingerprint
                if here and (fingerprint_if_there(path) != self.key.fingerprint or _same_file(path, raw)):
                    self.journal.move(path, self.key)

    def show(self, change: Change) -> None:
        """Follows a change that is in the journal now. It costs next to nothing until the state is asked for."""
        with _lock:
            self._unapplied += (change,)
            self._version += 1
            # What an undo restores is what was really there, which only the journal knows.
            self.stale |= bool(change.undoes)

    def forget(self) -> None:
        with _lock:
            self.stale, self._version = True, self._version + 1

    def reload(self) -> Sidecar | None:
        """What cannot be read keeps the state that it was last seen in."""
        while True:
            version = self._version
            state, sidecar, error = self._read()
            with _lock:
                if version != self._version:
                    continue
                if sidecar or not self._state:
                    # Most of a large folder is untouched, and shares one state.
                    self._state, self._unapplied = UNTOUCHED if state == UNTOUCHED else state, ()
                self.problem = sidecar.omission if sidecar else str(error)
                self.reachable, self.stale = not isinstance(error, UnreachableError), False
                if sidecar and not any(self.shot or ()):
                    self.shot = sidecar.header.shot
                return sidecar

    def _read(self) -> tuple[State, Sidecar | None, PhotositeError | None]:
        self.identify()
        journal, changes = self.journal, []
        earlier = partial(journal.outcome, self.key) if journal else self._outcomes.get
        try:
            # The journal first: a change leaves it only once it is in the sidecar.
            changes = journal.waiting(self.key).changes if journal else []
            sidecar = open_sidecar(self.key)[1]
        except PhotositeError as error:
            if str(error) != self.problem:
                logging.getLogger(__name__).exception("%s", self.key.raw)
            return apply_changes(UNTOUCHED, changes, earlier)[0], None, error
        return apply_changes(sidecar.state, changes, earlier)[0], sidecar, None


def _same_file(first: Path, second: Path) -> bool:
    with contextlib.suppress(OSError):
        return first.samefile(second)
    return False
