"""Settings that are stored as JSON. A damaged file is set aside, so that the program starts and nothing is lost."""

import contextlib
import json
import logging
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from photosite.store.atomic import write_atomically

Notify = Callable[[str], object]
"""Takes a sentence for the user."""
DAMAGE = (ValueError, TypeError, KeyError, AttributeError, RecursionError)

log = logging.getLogger(__name__)


def read_settings[T](path: Path, parse: Callable[[Any], T], notify: Notify) -> T | None:
    try:
        return _read(path, parse, notify)
    except OSError as error:
        log.exception("%s cannot be read", path)
        notify(f"{path} cannot be read ({error.strerror}), and is not used.")
        return None


def read_entries(path: Path, notify: Notify) -> dict[str, Any]:
    """By their names, and as they are stored, so that a faulty one harms no other."""
    return read_settings(path, named_settings, notify) or {}


def write_entries(path: Path, changed: Mapping[str, object], notify: Notify = log.error) -> None:
    """None removes an entry. The others stay, so a file that cannot be read raises OSError and is not replaced."""
    entries = (_read(path, named_settings, notify) or {}) | dict(changed)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps({name: x for name, x in entries.items() if x is not None}, indent=2).encode())


def named_settings(entry: object) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise ValueError("it is not a set of named settings")
    return entry


def _read[T](path: Path, parse: Callable[[Any], T], notify: Notify) -> T | None:
    try:
        return parse(json.loads(path.read_bytes()))
    except FileNotFoundError, NotADirectoryError:
        pass
    except DAMAGE as error:
        set_aside(path, error, notify)
    return None


def set_aside(path: Path, error: Exception, notify: Notify) -> Path:
    log.error("%s is damaged", path, exc_info=error)
    names = (path.with_name(f"{path.name}.damaged{f'-{number}' * (number > 1)}") for number in count(1))
    aside, outcome = next(name for name in names if not name.exists()), "is not used"
    with contextlib.suppress(OSError):
        path.rename(aside)
        outcome = f"was set aside as {aside.name}"
    notify(f"{path} is damaged ({error}), and {outcome}.")
    return aside
