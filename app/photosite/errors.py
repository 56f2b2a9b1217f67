"""Failures that are the user's to know about, as opposed to bugs."""

from pathlib import Path


class PhotositeError(Exception):
    """Its text is a sentence for the user, giving the cause."""


def explain(path: Path, error: BaseException) -> str:
    """One line that names the file and the cause."""
    if isinstance(error, OSError) and error.strerror:
        elsewhere = error.filename and Path(error.filename) != path
        return f"{path}: {error.strerror}" + (f" ({error.filename})" if elsewhere else "")
    if isinstance(error, PhotositeError):
        return f"{path}: {error}"
    if isinstance(error, MemoryError):
        return f"{path}: there is not enough memory"
    return f"{path}: unexpected {type(error).__name__}: {error}"
