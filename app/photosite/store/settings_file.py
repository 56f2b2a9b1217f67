"""Settings that are stored as JSON. A damaged file is set aside, so that the program starts and nothing is lost."""

import contextlib
import json
import logging
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from photosite.store.atomic import write_atomically

T = TypeVar("T")
Notify = Callable[[str], object]
"""Takes a sentence for the user."""
DAMAGE = (ValueError, TypeError, KeyError, AttributeError, RecursionError)


def read_settings(path: Path, parse: Callable[[Any], T], notify: Notify) -> T | None:
    try:
        return parse(json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        logging.getLogger(__name__).exception("%s cannot be read", path)
        notify(f"{path} cannot be read ({error.strerror}), and is not used.")
    except DAMAGE as error:
        set_aside(path, error, notify)
    return None


def write_settings(path: Path, plain: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(plain, indent=2).encode())


def set_aside(path: Path, error: Exception, notify: Notify) -> Path:
    logging.getLogger(__name__).error("%s is damaged", path, exc_info=error)
    names = (path.with_name(f"{path.name}.damaged{f'-{number}' * (number > 1)}") for number in count(1))
    aside, outcome = next(name for name in names if not name.exists()), "is not used"
    with contextlib.suppress(OSError):
        path.rename(aside)
        outcome = f"was set aside as {aside.name}"
    notify(f"{path} is damaged ({error}), and {outcome}.")
    return aside
