"""Failures that are the user's to know about, as opposed to bugs."""

import logging
from pathlib import Path

# A program that only imports Photosite decides for itself where its log goes.
logging.getLogger("photosite").addHandler(logging.NullHandler())


class PhotositeError(Exception):
    """Its text is a sentence for the user, giving the cause."""


class UnreachableError(PhotositeError):
    """The file may be as it was, but it is not there now."""


def explain(path: Path, error: BaseException) -> str:
    """One line that names the file and the cause. The traceback goes to the log."""
    logging.getLogger(__name__).error("%s", path, exc_info=error)
    if isinstance(error, OSError) and error.strerror:
        elsewhere = error.filename and Path(error.filename) != path
        return f"{path}: {error.strerror}" + (f" ({error.filename})" if elsewhere else "")
    if isinstance(error, PhotositeError):
        return f"{path}: {error}"
    if isinstance(error, MemoryError):
        return f"{path}: there is not enough memory"
    return f"{path}: unexpected {type(error).__name__}: {error}"
