"""The log of failures, with their tracebacks."""

import logging
import sys
import threading
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from photosite import __version__, folders

LARGEST_BYTES = 500_000
"""Of the log, and of the one older log that is kept."""


def log_path() -> Path:
    return folders.user_data() / "photosite.log"


class _Handler(RotatingFileHandler):
    def _open(self) -> Any:
        Path(self.baseFilename).parent.mkdir(parents=True, exist_ok=True)
        return super()._open()

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        self.close()  # On Windows, no other process could set a full log aside while this one had it open.

    def handleError(self, record: logging.LogRecord) -> None:
        """A log that cannot be written must not add to the failure that it was to record."""


def start_log() -> None:
    """The file is made when there is something to put into it."""
    handler = _Handler(log_path(), "a", LARGEST_BYTES, 1, "utf-8", delay=True, errors="backslashreplace")
    handler.setFormatter(logging.Formatter(f"%(asctime)s Photosite {__version__} %(threadName)s: %(message)s"))
    logger = logging.getLogger("photosite")
    for earlier in logger.handlers:
        earlier.close()
    logger.handlers = [handler]


def log_uncaught_errors() -> None:
    def record(*error: Any) -> None:
        logging.getLogger("photosite").error("Uncaught error", exc_info=error)
        sys.__excepthook__(*error)

    sys.excepthook = record
    threading.excepthook = lambda thread: record(thread.exc_type, thread.exc_value, thread.exc_traceback)
