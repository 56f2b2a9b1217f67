"""Decoders are C code fed with files from anywhere, so they run in a process that can crash alone."""

import faulthandler
import gc
import multiprocessing
import os
import pickle
import signal
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from photosite.errors import PhotositeError

if TYPE_CHECKING:
    from photosite.raw.capture import Decoded

DECODE = "photosite.raw.decode:decode"
PATIENCE_S = 180


class Decoder:
    """One helper process, for one file at a time. It starts at once, so as to be ready when needed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._start()

    def _start(self) -> None:
        # LibRaw can deadlock after a fork.
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self._process.submit(_prepare)

    def decode(self, path: Path) -> "Decoded":
        return self.call(DECODE, path)

    def call(self, function: str, path: Path) -> Any:
        """Functions go by name, which spares this process from importing the decoders."""
        with self._lock, tempfile.TemporaryDirectory(prefix="photosite-") as scratch:
            # Through a file: a pipe would queue for the interpreter lock after every 64 kB.
            reply = Path(scratch, "reply")
            try:
                self._process.submit(_call, function, path.absolute(), reply).result()
            except BrokenProcessPool as error:
                self._start()
                raise PhotositeError("it is damaged in a way that crashed the decoder") from error
            with reply.open("rb") as file:
                return pickle.load(file)

    def close(self) -> None:
        # Without the wait, Python's own clean-up at exit races with this one and prints a traceback.
        self._process.shutdown(cancel_futures=True)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # LibRaw prints what it also raises.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()
    resolve_name(DECODE)
    gc.freeze()
    gc.enable()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(name: str, path: Path, reply: Path) -> None:
    function: Callable[[Path], object] = resolve_name(name)
    faulthandler.dump_traceback_later(PATIENCE_S, exit=True)  # A decoder that hangs is made to crash.
    try:
        with reply.open("wb") as file:
            pickle.dump(function(path), file, pickle.HIGHEST_PROTOCOL)
    finally:
        faulthandler.cancel_dump_traceback_later()
