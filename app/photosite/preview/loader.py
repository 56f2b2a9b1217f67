"""Opens photos in the background, and prepares the next one when there is nothing else to do."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from photosite.edit.edit import Edit
from photosite.errors import explain
from photosite.raw.isolation import Decoder
from photosite.store.preferences import Preferences

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

KEPT_PHOTOS = 3
KEPT_BYTES = 600 * 2**20
IDLE_NICENESS = 19


class Loader:
    def __init__(self, on_open: "Callable[[Photo], None]", on_failure: Callable[[Path, str], None]) -> None:
        self._on_open, self._on_failure = on_open, on_failure
        self._decoder = Decoder()
        self._thread = ThreadPoolExecutor(1, "loader")
        self._recent: dict[object, Photo] = {}
        self._superseded = threading.Event()

    def open(self, path: Path, edit: Edit) -> None:
        self._start(self._open, path, edit)

    def prepare(self, path: Path, edit: Edit) -> None:
        """Decodes the photo and runs the network on it, into the cache, until something else is asked for."""
        self._start(self._prepare, path, edit)

    def rest(self) -> None:
        self._superseded.set()

    def close(self) -> None:
        self.rest()
        self._thread.shutdown(cancel_futures=True)
        self._decoder.close()

    def _start(self, task: Callable[[Path, Edit, threading.Event], None], path: Path, edit: Edit) -> None:
        self.rest()
        self._superseded = superseded = threading.Event()
        self._thread.submit(lambda: None if superseded.is_set() else task(path, edit, superseded))

    def _open(self, path: Path, edit: Edit, superseded: threading.Event) -> None:
        try:
            photo = self._load(path, edit)
        except Exception as error:
            self._on_failure(path, explain(path, error))
        else:
            if not superseded.is_set():
                self._on_open(photo)

    def _prepare(self, path: Path, edit: Edit, superseded: threading.Event) -> None:
        from photosite.learned.job import Job
        from photosite.photo.network_input import inference_for
        from photosite.store.cache import Cache

        # Whatever is wrong with it will be reported when the photo is opened.
        with contextlib.suppress(Exception):
            photo = self._load(path, edit)
            if inference := inference_for(photo, edit, Preferences.load().device):
                with Cache.configured().using(inference.identity, batch=False) as store:
                    job = Job(inference, store, lambda *_: None, lambda _: superseded.set(), niceness=IDLE_NICENESS)
                    superseded.wait()
                    job.cancel()
                    job.join()

    def _load(self, path: Path, edit: Edit) -> "Photo":
        status = path.stat()
        key = (path, status.st_mtime_ns, status.st_size, edit.repair)
        photo = self._recent.pop(key, None)
        if photo is None:
            decoded = self._decoder.decode(path)
            from photosite.photo.photo import Photo

            photo = Photo.of(path, decoded, repair=edit.repair)
            _ = photo.lens, photo.profile  # here, rather than on the window's thread
        self._recent[key] = photo
        while len(self._recent) > 1 and (
            len(self._recent) > KEPT_PHOTOS
            or sum(kept.mosaic.samples.nbytes for kept in self._recent.values()) > KEPT_BYTES
        ):
            del self._recent[next(iter(self._recent))]
        return photo
