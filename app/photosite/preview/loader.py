"""Opens photos in the background, and prepares the next one when there is nothing else to do."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from photosite.edit.edit import Edit
from photosite.errors import UnreachableError, explain
from photosite.noise.table import tables_version
from photosite.preview.device import Device
from photosite.preview.messages import NetworkSettings
from photosite.raw.isolation import Decoder
from photosite.store.fingerprint import fingerprint
from photosite.store.journal import PhotoKey
from photosite.store.lens_choices import lens_choices

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

# Of the photos that were opened last. Any other is known only for as long as something else holds it.
KEPT_PHOTOS = 2
KEPT_BYTES = 600 * 2**20


class Loader:
    def __init__(self, on_open: Callable[[PhotoKey, Photo], None], on_failure: Callable[[PhotoKey, str], None]) -> None:
        self._on_open, self._on_failure = on_open, on_failure
        self.on_prepared: Callable[[PhotoKey], None] = lambda _: None
        self.device = Device()
        """For all work ahead, which must not hold up the device that draws the photo on screen."""
        self._decoder = Decoder()
        self._thread = ThreadPoolExecutor(1, "loader")
        self._known: WeakValueDictionary[object, Photo] = WeakValueDictionary()
        self._recent: list[Photo] = []
        self._superseded = threading.Event()

    def open(self, key: PhotoKey, edit: Edit) -> None:
        self._start(self._open, key, edit)

    def prepare(self, key: PhotoKey, edit: Edit, network: NetworkSettings) -> None:
        """Decodes the photo and runs the network on it, into the cache, until something else is asked for."""
        self._start(partial(self._prepare, network), key, edit)

    def fetch(
        self, key: PhotoKey, edit: Edit, is_wanted: Callable[[], bool], on_end: Callable[[Photo | None, str], None]
    ) -> None:
        """Opens one more photo, if it is still wanted when its turn comes. `on_end` gets it, or else the reason."""

        def load() -> None:
            try:
                if is_wanted():
                    on_end(self._load(key, edit), "")
            except Exception as error:
                on_end(None, explain(key.raw, error))

        self._thread.submit(load)

    def rest(self) -> None:
        self._superseded.set()

    def close(self) -> None:
        self.rest()
        self._thread.shutdown(cancel_futures=True)
        self._decoder.close()

    def _start(self, task: Callable[[PhotoKey, Edit, threading.Event], None], key: PhotoKey, edit: Edit) -> None:
        self.rest()
        self._superseded = superseded = threading.Event()
        self._thread.submit(lambda: None if superseded.is_set() else task(key, edit, superseded))

    def _open(self, key: PhotoKey, edit: Edit, superseded: threading.Event) -> None:
        try:
            photo = self._load(key, edit)
        except Exception as error:
            self._on_failure(key, explain(key.raw, error))
        else:
            self._recent = [*(each for each in self._recent if each is not photo), photo][-KEPT_PHOTOS:]
            if sum(each.mosaic.samples.nbytes for each in self._recent) > KEPT_BYTES:
                self._recent = [photo]
            if not superseded.is_set():
                self._on_open(key, photo)

    def _prepare(self, network: NetworkSettings, key: PhotoKey, edit: Edit, superseded: threading.Event) -> None:
        from photosite.preview.preparation import prepare  # on this thread, so that the window need not wait

        try:
            prepare(self._load(key, edit), edit, network, self.device, superseded)
            if not superseded.is_set():
                self.on_prepared(key)
        except Exception:  # It will be reported when the photo is opened.
            logging.getLogger(__name__).exception("%s could not be prepared", key.raw)

    def _load(self, photo_key: PhotoKey, edit: Edit) -> Photo:
        path = photo_key.raw
        found = fingerprint(path)
        if photo_key.fingerprint not in ("", found):
            raise UnreachableError("another file has taken its place")
        from photosite.photo import lens_database

        knowledge = tables_version(), lens_database.version(), tuple(lens_choices().items())
        key = (path, found, path.stat().st_mtime_ns, edit.repair, knowledge)
        photo = self._known.get(key)
        if photo is None:
            decoded = self._decoder.decode(path)
            from photosite.photo.photo import Photo

            photo = self._known[key] = Photo.of(path, decoded, repair=edit.repair)
            _ = photo.lens(edit), photo.profile.as_shot  # here, rather than on the window's thread
        return photo
