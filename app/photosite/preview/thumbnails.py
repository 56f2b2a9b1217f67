"""Reads embedded previews in the background, in the order asked for."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from photosite import cores
from photosite.raw.isolation import Decoder
from photosite.store.document import Document
from photosite.store.fingerprint import fingerprint

# Behind the photo being opened, and ahead of the network. The decoder's process inherits it.
NICENESS = 8


class Thumbnails:
    def __init__(self, on_ready: Callable[[Document, np.ndarray | None], None]) -> None:
        self._on_ready = on_ready
        self._waiting: list[Document] = []
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "thumbnails", cores.give_way, (NICENESS,))
        self._decoder: Decoder | None = None

    def want(self, documents: list[Document]) -> None:
        """Replaces whatever was wanted before: that has scrolled out of sight."""
        with self._lock:
            self._waiting = list(documents)
        self._thread.submit(self._work)

    def close(self) -> None:
        with self._lock:
            self._waiting = []
        self._thread.shutdown()
        if self._decoder:
            self._decoder.close()

    def _work(self) -> None:
        while document := self._next():
            self._decoder = self._decoder or Decoder()
            pixels = None
            try:
                document.identify()
                if fingerprint(document.raw) == document.key.fingerprint:
                    pixels = self._decoder.call("photosite.raw.thumbnail:thumbnail", document.raw)
            except Exception:  # Opening the file will tell the user what is wrong with it.
                logging.getLogger(__name__).exception("%s has no thumbnail", document.raw)
            self._on_ready(document, pixels)

    def _next(self) -> Document | None:
        with self._lock:
            return self._waiting.pop(0) if self._waiting else None
