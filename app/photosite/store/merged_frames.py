"""Names the frames of a merge for the sidecar, and finds them again."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from photosite.edit.frames import MOST_FRAMES, MergedFrame
from photosite.errors import PhotositeError, UnreachableError
from photosite.store.fingerprint import fingerprint, fingerprint_if_there


class ForeignFrameError(PhotositeError):
    """A frame is there, and does not belong in the merge."""


def frames_to_merge(first: Path, others: Sequence[Path]) -> tuple[MergedFrame, ...]:
    """The `frames` of the first raw's edit."""
    if not 2 <= len(others) + 1 <= MOST_FRAMES:
        raise PhotositeError(f"a merge takes 2 to {MOST_FRAMES} frames, not {len(others) + 1}")
    raws: dict[str, Path] = {}
    frames = []
    for number, raw in enumerate([first, *others], 1):
        try:
            found, size = fingerprint(raw), raw.stat().st_size
        except OSError as error:
            raise UnreachableError(f"{raw} cannot be read ({error.strerror})") from error
        if found in raws:
            raise PhotositeError(f"{raw.name} is the same frame as {raws[found].name}")
        raws[found] = raw
        frames.append(MergedFrame(id=f"{number:02}", file=_path_from(first.parent, raw), fingerprint=found, size=size))
    return tuple(frames[1:])


def named_path(first: Path, frame: MergedFrame) -> Path:
    """Where the frame was, seen from the first raw. It reads nothing."""
    return Path(os.path.normpath(first.parent / frame.file))


def find_frame(first: Path, frame: MergedFrame) -> Path:
    """Under its name; or, if it has been renamed or moved in with the first raw, by its content."""
    path = named_path(first, frame)
    found = fingerprint_if_there(path) if path.is_file() else ""
    if found and found == frame.fingerprint:
        return path
    for folder in dict.fromkeys([path.parent, first.parent]):
        with contextlib.suppress(OSError):
            for other in folder.iterdir():
                alike = other.suffix.lower() == path.suffix.lower() and other.is_file()
                if alike and other.stat().st_size == frame.size and fingerprint_if_there(other) == frame.fingerprint:
                    return other
    fault = "has changed since it was merged" if found else "cannot be read" if path.exists() else "is missing"
    raise UnreachableError(f"the frame {frame.file} {fault}")


def file_versions(first: Path, frames: Sequence[MergedFrame]) -> list[object]:
    """It changes when a frame goes, comes back or is written to."""

    def version(path: Path) -> object:
        with contextlib.suppress(OSError):
            return path.stat().st_size, path.stat().st_mtime_ns
        return None

    return [version(named_path(first, frame)) for frame in frames]


def _path_from(folder: Path, raw: Path) -> str:
    try:
        return Path(os.path.relpath(raw, folder)).as_posix()
    except ValueError:  # It is on another of Windows's drives.
        return raw.absolute().as_posix()
