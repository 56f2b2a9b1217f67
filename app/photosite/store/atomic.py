"""Writes that leave the old file or the new one, never a part of either."""

import contextlib
import os
import secrets
import shutil
import time
from pathlib import Path

PARTIAL_PREFIX = ".photosite-"
PARTIAL_SUFFIX = ".partial"
# No write takes this long, so an older partial file belongs to a process that was killed.
ABANDONED_AFTER_S = 600
PAUSES_S = (0.002, 0.01, 0.05, 0.2)


def write_atomically(path: Path, data: bytes, *, replace: bool = True, durable: bool = True) -> None:
    """Without `replace`, raises FileExistsError if `path` is there, even if it has only just appeared."""
    path = Path(os.path.realpath(path))  # A linked file stays linked.
    partial = path.with_name(f"{PARTIAL_PREFIX}{secrets.token_hex(8)}{PARTIAL_SUFFIX}")
    try:
        with partial.open("xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if replace:
            with contextlib.suppress(OSError):
                shutil.copymode(path, partial)
            _replace(partial, path)
        else:
            _publish_if_absent(partial, path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses while anyone reads the old file, as another thread or a virus scanner may for a moment."""
    for pause_s in PAUSES_S:
        with contextlib.suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(pause_s)
    partial.replace(path)


def _publish_if_absent(partial: Path, path: Path) -> None:
    try:
        path.hardlink_to(partial)
    except OSError as error:  # Memory cards and some shares have no links.
        if path.exists():
            raise FileExistsError(17, "File exists", str(path)) from error
        partial.rename(path)


def sweep_abandoned(folder: Path) -> None:
    for partial in folder.glob(f"{PARTIAL_PREFIX}*{PARTIAL_SUFFIX}"):
        with contextlib.suppress(OSError):
            if partial.stat().st_mtime < time.time() - ABANDONED_AFTER_S:
                partial.unlink()
