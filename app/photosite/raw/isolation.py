"""Decoders are C code fed with files from anywhere, so they run in a process that can crash alone."""

import atexit
import faulthandler
import gc
import multiprocessing
import os
import pickle
import signal
import socket
import struct
import threading
import traceback
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from photosite.errors import PhotositeError
from photosite.process_settings import set_up_decoder, supply_streams

if TYPE_CHECKING:
    from photosite.raw.capture import Decoded

DECODE = "photosite.raw.decode:decode"
PATIENCE_S = 180
COUNT = struct.Struct("Q")
# By SIGKILL and SIGTERM.
KILLED = (-9, -15)

# A helper prints a traceback if the program ends while a background thread is starting it.
_starting = threading.Lock()
atexit.register(_starting.acquire)


class _KilledError(PhotositeError):
    pass


class Decoder:
    """One helper process, for one file at a time. It starts at once, so as to be ready when needed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._start()

    def decode(self, path: Path) -> Decoded:
        return self.call(DECODE, path)

    def call(self, function: str, path: Path, *arguments: object) -> Any:
        """Functions go by name, which spares this process from importing the decoders."""
        with self._lock:
            try:
                reply = self._ask(function, path, *arguments)
            except _KilledError:  # That says nothing of the file.
                reply = self._ask(function, path, *arguments)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _ask(self, function: str, path: Path, *arguments: object) -> Any:
        if not self._process.is_alive():
            self._start()
        try:
            _send(self._channel, (function, path.absolute(), *arguments))
            return _receive(self._channel)
        except ConnectionError as error:
            self._process.join(1)
            status = self._process.exitcode
            self._stop()
            if status in KILLED:
                raise _KilledError("the system stopped the decoder, perhaps for lack of memory") from error
            raise PhotositeError("it is damaged in a way that crashed the decoder") from error
        except BaseException:
            self._stop()  # The rest of this reply must not pass for the next.
            raise

    def _start(self) -> None:
        self._channel, far_end = socket.socketpair()
        with far_end, _starting:
            # LibRaw can deadlock after a fork.
            self._process = multiprocessing.get_context("spawn").Process(target=_serve, args=[far_end], daemon=True)
            self._process.start()

    def _stop(self) -> None:
        self._channel.close()
        self._process.kill()
        self._process.join()


def _serve(channel: socket.socket) -> None:
    """Until the other end closes, as it also does when its process is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    supply_streams()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # LibRaw prints what it also raises.
    set_up_decoder()
    resolve_name(DECODE)
    gc.freeze()
    while True:
        _send(channel, _answer(*_receive(channel)))
        gc.collect()  # tifffile leaves cycles that hold the whole file, and too few objects to start a collection.


def _answer(function: str, path: Path, *arguments: object) -> object:
    faulthandler.dump_traceback_later(PATIENCE_S, exit=True, file=2)  # A decoder that hangs is made to crash.
    try:
        return resolve_name(function)(path, *arguments)
    except Exception as error:
        error.add_note(traceback.format_exc())  # which a pickle would lose
        return error
    finally:
        faulthandler.cancel_dump_traceback_later()


def _send(channel: socket.socket, message: object) -> None:
    """Arrays follow the pickle as they lie in memory, uncopied."""
    arrays: list[pickle.PickleBuffer] = []
    parts = [memoryview(pickle.dumps(message, 5, buffer_callback=arrays.append)), *(array.raw() for array in arrays)]
    channel.sendall(COUNT.pack(len(parts)))
    for part in parts:
        channel.sendall(COUNT.pack(len(part)))
        channel.sendall(part)


def _receive(channel: socket.socket) -> Any:
    def read(size: int) -> bytearray:
        rest = memoryview(data := bytearray(size))
        while rest:
            # In one call: multiprocessing's own pipes queue for the interpreter lock after every 64 kB.
            if not (count := channel.recv_into(rest, 0, socket.MSG_WAITALL)):
                raise ConnectionAbortedError
            rest = rest[count:]
        return data

    def read_count() -> int:
        return COUNT.unpack(read(COUNT.size))[0]

    message, *arrays = (read(read_count()) for _ in range(read_count()))
    return pickle.loads(message, buffers=arrays)
