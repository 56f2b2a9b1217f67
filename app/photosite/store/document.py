"""A photo's state: its sidecar, with the changes that still wait in the journal."""

import contextlib
import logging
from functools import partial
from pathlib import Path

from photosite.edit.edit import Edit, State
from photosite.edit.paths import value_at
from photosite.errors import PhotositeError, UnreachableError
from photosite.store.changes import Change, Outcome, apply_changes
from photosite.store.fingerprint import fingerprint, fingerprint_if_there
from photosite.store.journal import Journal, PhotoKey
from photosite.store.sidecar import Sidecar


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


class Document:
    """Reads nothing until it is asked. Only `identify` may be called from another thread than its owner's."""

    def __init__(self, raw: Path, journal: Journal | None) -> None:
        self.key = PhotoKey(raw.absolute(), "")
        self.reachable = True
        self.problem = ""
        """Why `state` may not be the whole of the edit."""
        self._journal = journal
        self._state: State | None = None
        self._stale = True
        self._outcomes: dict[str, Outcome] = {}

    @property
    def raw(self) -> Path:
        return self.key.raw

    @property
    def state(self) -> State:
        if self._stale:
            self.reload()
        assert self._state
        return self._state

    @property
    def edit(self) -> Edit:
        return self.state.edit

    @property
    def rating(self) -> int:
        return self.state.rating

    def checked(self) -> State:
        """The state as it is now, for an export."""
        self.reload()
        if self.problem:
            raise PhotositeError(self.problem)
        return self.state

    def identify(self) -> None:
        """Learns the photo's content, and takes over changes to it that wait under a path where it no longer is."""
        if not self.key.fingerprint:
            self.key = PhotoKey(self.raw, fingerprint_if_there(self.raw))
        if self._journal and self.key.fingerprint:
            for path in self._journal.other_paths(self.key):
                here = fingerprint_if_there(self.raw) == self.key.fingerprint
                if here and (fingerprint_if_there(path) != self.key.fingerprint or _same_file(path, self.raw)):
                    self._journal.move(path, self.key)

    def show(self, change: Change) -> None:
        """Follows a change that is in the journal now, without reading anything."""
        if self._state:
            self._state, outcomes = apply_changes(self._state, [change], self._outcomes.get)
            self._outcomes |= outcomes
        # What an undo restores is what was really there, which only the journal knows.
        self._stale |= bool(change.undoes)

    def has(self, values: dict[str, object]) -> bool:
        return all(value_at(self.state, path) == value for path, value in values.items())

    def forget(self) -> None:
        """It may have changed on disk."""
        self._stale = True

    def reload(self) -> bool:
        """Returns whether it has changed. What cannot be read keeps the state that it was last seen in."""
        before, self._stale = self._state, False
        self.identify()
        journal, changes = self._journal, []
        earlier = partial(journal.outcome, self.key) if journal else self._outcomes.get
        try:
            # The journal first: a change leaves it only once it is in the sidecar.
            changes = journal.waiting(self.key).changes if journal else []
            sidecar = open_sidecar(self.key)[1]
        except PhotositeError as error:
            if str(error) != self.problem:
                logging.getLogger(__name__).exception("%s", self.raw)
            self.problem, self.reachable = str(error), not isinstance(error, UnreachableError)
            self._state = before or apply_changes(State(), changes, earlier)[0]
        else:
            self.problem, self.reachable = sidecar.omission, True
            self._state = apply_changes(sidecar.state, changes, earlier)[0]
        return before is not None and self._state != before


def _same_file(first: Path, second: Path) -> bool:
    with contextlib.suppress(OSError):
        return first.samefile(second)
    return False
