"""How long each back end takes over a tile on this machine. It is measured once, and remembered."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path

from photosite import folders
from photosite.learned.manifest import Model
from photosite.store.atomic import write_atomically

# The graphics card or its driver may have changed since.
REMEMBERED_S = 30 * 24 * 3600


def remembered(model: Model, back_end: str) -> float | None:
    with contextlib.suppress(OSError, ValueError):
        if time.time() - (file := _file(model, back_end)).stat().st_mtime < REMEMBERED_S:
            return float(file.read_bytes())
    return None


def measure(model: Model, back_end: str, run_tile: Callable[[], object]) -> float:
    """The quickest of three, since the first also prepares the device."""

    def once() -> float:
        start = time.perf_counter()
        run_tile()
        return time.perf_counter() - start

    seconds, file = min(once() for _ in range(3)), _file(model, back_end)
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, str(seconds).encode())
    return seconds


def forget(model: Model) -> None:
    for file in _file(model, "").parent.glob(_file(model, "*").name):
        file.unlink(missing_ok=True)


def _file(model: Model, back_end: str) -> Path:
    return folders.user_cache() / "timings" / f"{model.digest[:16]}-{back_end}"
