"""Reads embedded previews in the background, in the order asked for."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from photosite import cores
from photosite.raw.isolation import Decoder

# Behind the photo being opened, and ahead of the network. The decoder's process inherits it.
NICENESS = 8


class Thumbnails:
    def __init__(self, on_ready: Callable[[Path, np.ndarray | None], None]) -> None:
        self._on_ready = on_ready
        self._waiting: list[Path] = []
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "thumbnails", cores.give_way, (NICENESS,))
        self._decoder: Decoder | None = None

    def want(self, paths: list[Path]) -> None:
        """Replaces whatever was wanted before: that has scrolled out of sight."""
        with self._lock:
            self._waiting = list(paths)
        self._thread.submit(self._work)

    def close(self) -> None:
        with self._lock:
            self._waiting = []
        self._thread.shutdown()
        if self._decoder:
            self._decoder.close()

    def _work(self) -> None:
        while path := self._next():
            self._decoder = self._decoder or Decoder()
            pixels = None
            with contextlib.suppress(Exception):  # Opening the file will tell what is wrong with it.
                pixels = self._decoder.call("photosite.raw.thumbnail:thumbnail", path)
            self._on_ready(path, pixels)

    def _next(self) -> Path | None:
        with self._lock:
            return self._waiting.pop(0) if self._waiting else None
