"""An SQLite file that outlasts its own damage and a full disk."""

import contextlib
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from photosite.store.settings_file import Notify, set_aside

Statement = tuple[str, list[Any]]
"""With the rows of values to run it for."""
# No write waits for the disk. `flush` does, on a thread that has the time.
PRAGMAS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0;"

log = logging.getLogger(__name__)


class Database:
    """Any thread may call it. Where its file cannot be written, it carries on in memory and is not `durable`."""

    def __init__(self, path: Path, schema: str, notify: Notify, rescued_tables: Sequence[str]) -> None:
        """A damaged file is set aside, and `notify` is told on whichever thread has met the damage."""
        self._path, self._schema, self._notify, self._rescued_tables = path, schema, notify, rescued_tables
        self._lock, self.durable = threading.RLock(), True
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = _connect(path)
            self._use(self._with_schema)
        except OSError, sqlite3.Error:
            log.exception("%s cannot be opened", path)
            self._connection, self.durable = self._with_schema(_connect(":memory:")), False

    def flush(self) -> None:
        """Makes all that has been written outlast a power cut. It waits for the disk, and holds up no other call."""
        with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(self._path)) as connection:
            connection.execute("PRAGMA wal_checkpoint")

    def close(self) -> None:
        self._connection.close()

    def _read(self, query: str, *values: object) -> list[Any]:
        return self._use(lambda connection: connection.execute(query, values).fetchall())

    def _write(self, *statements: Statement) -> None:
        """All or none of them."""
        with self._lock:
            try:
                self._use(lambda connection: _transact(connection, statements))
            except sqlite3.Error:
                log.exception("%s cannot be written", self._path)
                in_memory = self._with_schema(_connect(":memory:"))
                with contextlib.suppress(sqlite3.Error):
                    self._connection.backup(in_memory)
                self._connection, self.durable = in_memory, False
                _transact(in_memory, statements)

    def _use[T](self, action: Callable[[sqlite3.Connection], T]) -> T:
        with self._lock:
            try:
                return action(self._connection)
            except sqlite3.DatabaseError as error:
                if type(error) is not sqlite3.DatabaseError:  # Its subclasses are for a full disk, a lock and the like.
                    raise
                self._replace_damaged(error)
                return action(self._connection)

    def _replace_damaged(self, error: Exception) -> None:
        rescued = []
        with contextlib.suppress(sqlite3.DatabaseError):
            for table in self._rescued_tables:
                cursor = self._connection.execute(f"SELECT * FROM {table}")
                cells = ",".join("?" * len(cursor.description))
                rescued.append((f"INSERT OR IGNORE INTO {table} VALUES ({cells})", cursor.fetchall()))
        self._connection.close()
        set_aside(self._path, error, self._notify)
        self._connection = self._with_schema(_connect(self._path))
        _transact(self._connection, rescued)

    def _with_schema(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        connection.executescript(PRAGMAS + self._schema)
        return connection


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, check_same_thread=False, isolation_level="IMMEDIATE")


def _transact(connection: sqlite3.Connection, statements: Iterable[Statement]) -> None:
    with connection:
        for statement, rows in statements:
            connection.executemany(statement, rows)
