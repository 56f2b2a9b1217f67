"""Thumbnails, in the background and in the order asked for: the camera's at once, and edited ones as they are made."""

import contextlib
import hashlib
import io
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from photosite import __version__
from photosite.edit.edit import Edit
from photosite.preview.work_queue import WorkQueue
from photosite.raw.isolation import Decoder
from photosite.store.atomic import write_atomically
from photosite.store.cache import THUMBNAILS, Cache
from photosite.store.document import Document
from photosite.store.fingerprint import fingerprint

# Reading goes just behind the photo being opened. Rendering goes behind the network, and ahead of work for later.
READING_NICENESS, RENDERING_NICENESS = 3, 12
RENDERED_SIDE = 640
SHARE_OF_CACHE = 0.04
TRIM_EVERY = 100

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wish:
    document: Document
    edit: Edit | None
    """None for the picture that the camera made."""
    side: int


class Thumbnails:
    """`on_ready` gets what was made, which for an edit that is not in the cache is at first the camera's picture."""

    def __init__(self, on_ready: Callable[[Wish, np.ndarray | None], None]) -> None:
        self.cache: Cache | None = None
        self._on_ready, self._kept = on_ready, 0
        self._keeping = ThreadPoolExecutor(1, "keeping thumbnails")
        self.reading = WorkQueue("thumbnails", READING_NICENESS, self._read)
        self.rendering = WorkQueue("edited thumbnails", RENDERING_NICENESS, self._render)

    def close(self) -> None:
        self.reading.close()
        self.rendering.close()
        self._keeping.shutdown()

    def keep(self, wish: Wish, pixels: np.ndarray) -> None:
        """Puts an edited thumbnail that was made elsewhere into the cache."""
        self._keeping.submit(self._keep, wish, pixels)

    def _keep(self, wish: Wish, pixels: np.ndarray) -> None:
        from PIL import Image

        if file := self._file(wish):
            Image.fromarray(pixels).save(packed := io.BytesIO(), "JPEG", quality=88)
            with contextlib.suppress(OSError):
                file.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(file, packed.getvalue(), durable=False)
                if self._kept % TRIM_EVERY == 0:
                    self._trim(file.parent)
                self._kept += 1

    def _read(self, decoder: Decoder, wish: Wish) -> None:
        wish.document.identify()
        if (pixels := self._recall(wish)) is None:
            wish = replace(wish, edit=None)
            pixels = _call(decoder, "photosite.raw.thumbnail:thumbnail", wish.document, wish.side)
        self._on_ready(wish, pixels)

    def _render(self, decoder: Decoder, wish: Wish) -> None:
        if (pixels := self._recall(wish)) is None:
            function = "photosite.preview.edited_thumbnail:edited_thumbnail"
            if (pixels := _call(decoder, function, wish.document, wish.edit, RENDERED_SIDE)) is not None:
                self._keep(wish, pixels)
        self._on_ready(wish, pixels)

    def _recall(self, wish: Wish) -> np.ndarray | None:
        if file := self._file(wish):
            from PIL import Image

            with contextlib.suppress(OSError), Image.open(file) as image:
                image.thumbnail((wish.side, wish.side))
                file.touch()
                return np.asarray(image.convert("RGB"))
        return None

    def _file(self, wish: Wish) -> Path | None:
        if not (wish.edit and self.cache and self.cache.budget_bytes and wish.document.key.fingerprint):
            return None
        identity = repr((__version__, wish.document.key.fingerprint, wish.edit))
        return self.cache.folder / THUMBNAILS / f"{hashlib.sha256(identity.encode()).hexdigest()[:40]}.jpg"

    def _trim(self, folder: Path) -> None:
        assert self.cache
        room = self.cache.budget_bytes * SHARE_OF_CACHE
        files = {file: file.stat() for file in folder.glob("[0-9a-f]" * 40 + ".jpg")}
        for file in sorted(files, key=lambda file: -files[file].st_mtime):
            room -= files[file].st_size
            if room < 0:
                file.unlink()


def _call(decoder: Decoder, function: str, document: Document, *arguments: object) -> np.ndarray | None:
    try:
        if fingerprint(document.raw) == document.key.fingerprint:
            return decoder.call(function, document.raw, *arguments)
    except Exception:  # Opening the file will tell the user what is wrong with it.
        log.exception("%s has no thumbnail", document.raw)
    return None
