"""Every change goes into this database at once, and stays until it is in its photo's sidecar.

So a change outlasts a kill, a locked card or a drive that is away, and all windows see the same changes waiting.
"""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from photosite import folders
from photosite.edit.edit import State
from photosite.edit.paths import Values, from_plain, to_plain
from photosite.errors import PhotositeError
from photosite.store.changes import Change, Outcome
from photosite.store.database import Database, Statement
from photosite.store.settings_file import Notify, read_settings

OUTCOMES_KEPT_S = 365 * 24 * 3600
SCHEMA = """
CREATE TABLE IF NOT EXISTS changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT, raw BLOB, fingerprint TEXT,
    id TEXT, settings TEXT, undoes TEXT, problem TEXT DEFAULT ''
);
CREATE INDEX IF NOT EXISTS changes_by_raw ON changes (raw);
CREATE INDEX IF NOT EXISTS changes_by_fingerprint ON changes (fingerprint);
CREATE TABLE IF NOT EXISTS outcomes (
    id TEXT, fingerprint TEXT, raw BLOB, before TEXT, after TEXT, time REAL, PRIMARY KEY (id, fingerprint, raw)
);
CREATE INDEX IF NOT EXISTS outcomes_by_fingerprint ON outcomes (fingerprint);
CREATE INDEX IF NOT EXISTS outcomes_by_time ON outcomes (time);
CREATE TABLE IF NOT EXISTS names (id TEXT PRIMARY KEY, name TEXT, undoes TEXT, time REAL);
-- The settings of a change to many photos are here once, and their rows in `changes` hold the reference.
CREATE TABLE IF NOT EXISTS shared (reference TEXT PRIMARY KEY, settings TEXT);
"""
OF_PHOTO = "raw = ? AND fingerprint IN (?, '')"


class PhotoKey(NamedTuple):
    raw: Path
    fingerprint: str
    """Empty if the raw has not been read, and then the path alone must do."""

    @property
    def columns(self) -> tuple[bytes, str]:
        return os.fsencode(self.raw), self.fingerprint


class Waiting(NamedTuple):
    changes: list[Change]
    last_number: int


def journal_path() -> Path:
    return folders.user_data() / "held-edits" / "journal.sqlite"


class Journal(Database):
    def __init__(self, notify: Notify) -> None:
        super().__init__(journal_path(), SCHEMA, notify, rescued_tables=("shared", "changes"))
        self._take_over_format_1()

    @staticmethod
    def if_present(notify: Notify) -> Journal | None:
        """For those who only read."""
        return Journal(notify) if journal_path().parent.exists() else None

    def add(self, photos: Sequence[PhotoKey], change: Change) -> None:
        self.add_each([(photos, change)])

    def add_each(self, changes: Iterable[tuple[Sequence[PhotoKey], Change]]) -> None:
        """All or none of them. A later step of a gesture replaces the one that still waits."""
        statements: list[Statement] = []
        under_way: dict[str, bool] = {}
        for photos, change in changes:
            settings = json.dumps(to_plain(State, change.values))
            if len(photos) > 1:
                text, settings = settings, "#" + hashlib.sha256(settings.encode()).hexdigest()[:24]
                statements.append(("INSERT OR IGNORE INTO shared VALUES (?, ?)", [(settings, text)]))
            rows = [(*photo.columns, change.id, settings, change.undoes) for photo in photos]
            if change.id not in under_way:
                under_way[change.id] = bool(self._read("SELECT 1 FROM changes WHERE id = ? LIMIT 1", change.id))
                named = change.id, change.name.encode(errors="replace").decode(), change.undoes, time.time()
                statements.append(("INSERT OR IGNORE INTO names VALUES (?, ?, ?, ?)", [named]))
            if under_way[change.id]:
                statements.append(
                    ("DELETE FROM changes WHERE raw = ? AND id = ?", [(row[0], change.id) for row in rows])
                )
            statements.append(("INSERT INTO changes (raw, fingerprint, id, settings, undoes) VALUES (?,?,?,?,?)", rows))
        self._write(*statements)

    def waiting(self, photo: PhotoKey) -> Waiting:
        query = f"""SELECT number, id, coalesce(shared.settings, changes.settings), undoes
            FROM changes LEFT JOIN shared ON reference = changes.settings WHERE {OF_PHOTO} ORDER BY number"""
        rows = self._read(query, *photo.columns)
        try:
            changes = [Change(id_, _values(text), undoes) for _, id_, text, undoes in rows]
        except ValueError as error:
            raise PhotositeError(
                f"a change to {photo.raw.name} that waits to be saved cannot be used: {error}"
            ) from error
        return Waiting(changes, rows[-1][0] if rows else 0)

    def problem(self, photo: PhotoKey) -> str:
        """Why the last try to save its changes failed."""
        return self._read(f"SELECT max(problem) FROM changes WHERE {OF_PHOTO}", *photo.columns)[0][0] or ""

    def photos(self, after: int = 0) -> dict[PhotoKey, str]:
        """Those with changes that wait, the latest first, each with the problem that holds it up."""
        query = "SELECT raw, fingerprint, problem FROM changes WHERE number > ? ORDER BY number DESC"
        found: dict[PhotoKey, str] = {}
        for raw, fingerprint, problem in self._read(query, after):
            photo = PhotoKey(Path(os.fsdecode(raw)), fingerprint)
            found[photo] = found.get(photo) or problem
        return found

    def last_number(self) -> int:
        """Later changes have higher ones."""
        return self._read("SELECT max(number) FROM changes")[0][0] or 0

    def other_paths(self, photo: PhotoKey) -> list[Path]:
        """Under which changes to the same content wait."""
        rows = self._read("SELECT DISTINCT raw FROM changes WHERE raw != ? AND fingerprint = ?", *photo.columns)
        return [Path(os.fsdecode(raw)) for (raw,) in rows]

    def move(self, old_path: Path, photo: PhotoKey) -> None:
        update = "UPDATE changes SET raw = ?1, problem = '' WHERE fingerprint = ?2 AND raw = ?3"
        self._write((update, [(*photo.columns, os.fsencode(old_path))]))

    def outcome(self, photo: PhotoKey, change_id: str) -> Outcome | None:
        query = "SELECT before, after FROM outcomes WHERE id = ?3 AND fingerprint = ?2 ORDER BY raw = ?1 DESC LIMIT 1"
        for row in self._read(query, *photo.columns, change_id):
            return Outcome(*map(_values, row))
        return None

    def outcomes(self, photo: PhotoKey, most: int) -> dict[str, Outcome]:
        """The latest, by their changes' ids, the oldest first. They follow a raw that has moved, but not a backup."""
        query = "SELECT id, raw, before, after FROM outcomes WHERE fingerprint = ? ORDER BY time DESC, id DESC LIMIT ?"
        rows, found = self._read(query, photo.fingerprint, most), {}
        own = {raw for raw in {row[1] for row in rows} if not _is_another_file(raw, photo.raw)}
        for change_id, raw, *texts in reversed(rows):
            if raw in own:
                with contextlib.suppress(ValueError):  # A later version made it.
                    found[change_id] = Outcome(*map(_values, texts))
        return found

    def name_and_undone(self, change_id: str) -> tuple[str, str]:
        return next(iter(self._read("SELECT name, undoes FROM names WHERE id = ?", change_id)), ("", ""))

    def finish(self, photo: PhotoKey, last_number: int, outcomes: Mapping[str, Outcome]) -> None:
        """The changes are in the sidecar. What they replaced is kept, so that any window can undo its own."""
        rows = [
            (
                change_id,
                *photo.columns,
                *(json.dumps(to_plain(State, each)) for each in outcome.effective),
                time.time(),
            )
            for change_id, outcome in outcomes.items()
        ]
        self._write(
            (f"DELETE FROM changes WHERE {OF_PHOTO} AND number <= ?", [(*photo.columns, last_number)]),
            ("REPLACE INTO outcomes (id, raw, fingerprint, before, after, time) VALUES (?, ?, ?, ?, ?, ?)", rows),
        )

    def note_problem(self, photo: PhotoKey, problem: str) -> None:
        text = problem.encode(errors="replace").decode()
        self._write(
            (f"UPDATE changes SET problem = ? WHERE {OF_PHOTO} AND problem != ?", [(text, *photo.columns, text)])
        )

    def discard(self, photos: Iterable[PhotoKey]) -> None:
        self._write(("DELETE FROM changes WHERE raw = ? AND fingerprint = ?", [photo.columns for photo in photos]))

    def forget_old_outcomes(self) -> None:
        oldest = [(time.time() - OUTCOMES_KEPT_S,)]
        self._write(
            ("DELETE FROM outcomes WHERE time < ?", oldest),
            ("DELETE FROM names WHERE time < ?", oldest),
            ("DELETE FROM shared WHERE reference NOT IN (SELECT settings FROM changes)", [()]),
        )

    def _take_over_format_1(self) -> None:
        """It had a JSON file for each photo, and knew the photo by its path alone."""

        def parse(held: Any) -> tuple[Path, Change]:
            rating = {} if held["rating"] is None else {"rating": str(held["rating"])}
            crop = {"crop_inscribed": "True", "framing": "recorded"} if "crop" in held["changes"] else {}
            return Path(held["raw"]), Change(file.stem, from_plain(State, held["changes"] | rating | crop))

        for file in self._path.parent.glob("*.json"):
            if held := read_settings(file, parse, self._notify):
                self.add([PhotoKey(held[0], "")], held[1])
                if self.durable:
                    self.flush()
                    file.unlink(missing_ok=True)


def _is_another_file(path: bytes, raw: Path) -> bool:
    """Not if it has gone, or is the same path in other capitals."""
    with contextlib.suppress(OSError):
        return not raw.samefile(os.fsdecode(path))
    return False


@lru_cache(8)
def _values(text: str) -> Values:
    return from_plain(State, json.loads(text))
