"""A photo as the user knows it: a raw's original version, or one of its virtual copies."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from photosite.edit.edit import Copy, Edit, State, Version
from photosite.edit.masks import new_id
from photosite.edit.paths import Values, value_at
from photosite.errors import PhotositeError
from photosite.raw.header import Shot
from photosite.store.changes import Change
from photosite.store.journal import Journal, PhotoKey
from photosite.store.photo_record import UNTOUCHED, PhotoRecord
from photosite.store.sidecar import Sidecar

if TYPE_CHECKING:
    from photosite.store.history import Step

# More than these are left to be identified in the background, so that a large paste holds nothing up.
MOST_IDENTIFIED_AT_ONCE = 200
NO_SHOT = Shot()


class Document:
    """It reads nothing until it is asked. `known`, `value`, `edited`, `shot` and `versions` never read."""

    def __init__(self, raw: Path, journal: Journal | None) -> None:
        self.copy, self.original = "", self
        """The id of the copy that it is; empty for the original."""
        self.named = raw
        """The path as it was given, for messages."""
        self.record: PhotoRecord = PhotoRecord(raw.absolute(), journal)
        self._copies: dict[str, Document] = {}

    @property
    def key(self) -> PhotoKey:
        """Of the raw, so its copies have the same."""
        return self.record.key

    @property
    def raw(self) -> Path:
        return self.record.key.raw

    @property
    def number(self) -> int:
        """Of the copy; 0 for the original."""
        return 0

    @property
    def name(self) -> str:
        return f"{self.raw.name} (copy {self.number})" if self.copy else self.raw.name

    @property
    def exists(self) -> bool:
        """False for a copy that has been removed."""
        return True

    @property
    def reachable(self) -> bool:
        return self.record.reachable

    @property
    def problem(self) -> str:
        """Why `state` may not be the whole of the edit."""
        return self.record.problem

    @property
    def stale(self) -> bool:
        return self.record.stale

    @property
    def shot(self) -> Shot:
        return self.record.shot or NO_SHOT

    @property
    def known(self) -> State:
        """As it was last seen."""
        return self.record.known

    def value(self, name: str) -> Any:
        """Of `known`, and quick enough to ask of every photo."""
        return self.record.value(name)

    @property
    def edited(self) -> bool:
        return self.known.edit is not UNTOUCHED.edit and self.known.edit != UNTOUCHED.edit

    @property
    def state(self) -> State:
        if self.stale:
            self.record.reload()
        return self.known

    @property
    def edit(self) -> Edit:
        return self.state.edit

    @property
    def rating(self) -> int:
        return self.state.rating

    def versions(self) -> list[Document]:
        """The original and its copies."""
        copies, documents = self.record.value("copies"), self.original._copies
        for copy in copies:
            if copy.id not in documents:
                documents.setdefault(copy.id, _CopyDocument(self.original, copy))
        return [self.original, *(documents[copy.id] for copy in copies)]

    def copying(self) -> Values:
        """The change that makes a virtual copy of it."""
        values, number = self.state.part(Version), max(each.number for each in self.versions()) + 1
        copy = Copy(id=new_id(), number=number, **values)
        return {f"copies/{copy.id}": copy}

    def removal(self) -> Values:
        """The change that removes it, if it is a copy."""
        return {f"copies/{self.copy}": None} if self.copy else {}

    def in_sidecar(self, values: Values) -> Values:
        """Its values under the paths that they have in the raw's whole state."""
        return values

    def checked(self) -> State:
        """The state as it is now, for an export."""
        self.checked_sidecar()
        return self.known

    def checked_sidecar(self) -> Sidecar:
        sidecar = self.record.reload()
        if self.problem or not sidecar:
            raise PhotositeError(self.problem)
        if not self.exists:
            raise PhotositeError(f"its copy {self.number} has been removed")
        return sidecar

    def history(self, most: int = 200) -> list[Step]:
        from photosite.store.history import history

        self.identify()
        return history(self.record.journal, self.key, self.copy, most) if self.record.journal else []

    def identify(self) -> None:
        self.record.identify()

    def show(self, change: Change) -> None:
        self.record.show(replace(change, values=self.in_sidecar(change.values)) if self.copy else change)

    def has(self, values: Values) -> bool:
        if self.stale:
            self.record.reload()
        return all(value_at(self.record.known, path) == value for path, value in self.in_sidecar(values).items())

    def forget(self) -> None:
        """It may have changed on disk."""
        self.record.forget()

    def reload(self) -> bool:
        """Returns whether it has changed since it was last read."""
        before = self.known if self.record.was_read else None
        self.record.reload()
        return before is not None and self.known.part(Version) != before.part(Version)


class _CopyDocument(Document):
    def __init__(self, original: Document, copy: Copy) -> None:
        self.copy, self.original, self.record = copy.id, original, original.record
        self.named = original.named
        self._last_seen = copy, State(**copy.part(Version))

    @property
    def number(self) -> int:
        return self._last_seen[0].number

    @property
    def exists(self) -> bool:
        return value_at(self.record.known, f"copies/{self.copy}") is not None

    @property
    def known(self) -> State:
        copy = value_at(self.record.known, f"copies/{self.copy}")
        if copy and copy is not self._last_seen[0]:
            self._last_seen = copy, State(**copy.part(Version))
        return self._last_seen[1]

    def value(self, name: str) -> Any:
        return getattr(self.known, name)

    def in_sidecar(self, values: Values) -> Values:
        own = f"copies/{self.copy}/"
        return {path if path.startswith("copies/") else own + path: value for path, value in values.items()}


def record(journal: Journal, documents: Sequence[Document], change: Change) -> None:
    """Puts a change into the journal, and shows it in the documents."""
    _record(journal, change, dict.fromkeys(documents, change.values))


def record_each(journal: Journal, change_id: str, values: Mapping[Document, Values], name: str = "") -> None:
    """One change, with other values for each photo."""
    _record(journal, Change(change_id, name=name), values)


def _record(journal: Journal, change: Change, values: Mapping[Document, Values]) -> None:
    # A raw has one row for a change, however many of its versions are in it.
    by_raw: dict[PhotoRecord, Values] = {}
    for document, own in values.items():
        whole, others = document.in_sidecar(own), by_raw.get(document.record)
        by_raw[document.record] = others | whole if others else whole
    for each in [each for each in by_raw if not each.key.fingerprint][:MOST_IDENTIFIED_AT_ONCE]:
        each.identify()
    alike: dict[int, list[PhotoRecord]] = {}
    for each, whole in by_raw.items():
        alike.setdefault(id(whole), []).append(each)
    changes = [(records, replace(change, values=by_raw[records[0]])) for records in alike.values()]
    journal.add_each(([each.key for each in records], own_change) for records, own_change in changes)
    for records, own_change in changes:
        for each in records:
            each.show(own_change)
