"""Arrays that wait on disk, so that a merge's memory does not grow with the number of its frames."""

import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np

from photosite import folders
from photosite.errors import PhotositeError
from photosite.merge.filters import cut, narrowed, widened
from photosite.rect import Rect

ROWS_AT_ONCE = 256


class Scratch:
    """A file without a name, which the system removes however the program ends."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._file = _unnamed_file()

    def keep(self, pixels: np.ndarray, rect: Rect) -> Kept:
        try:
            with self._lock:
                start = self._file.seek(0, 2)
                for top in range(0, len(pixels), ROWS_AT_ONCE):
                    self._file.write(narrowed(pixels[top : top + ROWS_AT_ONCE]).data)
                self._file.flush()
        except OSError as error:
            raise PhotositeError(f"the frames cannot be put aside on disk for merging ({error.strerror})") from error
        return Kept(self, start, pixels.shape, rect)

    def mapped(self, start: int, shape: tuple[int, ...]) -> np.ndarray:
        with self._lock:
            return np.memmap(self._file, np.float16, "r", start, shape)

    def close(self) -> None:
        with self._lock:
            self._file.close()


@dataclass(frozen=True)
class Kept:
    scratch: Scratch
    start: int
    shape: tuple[int, ...]
    rect: Rect

    def read(self, part: Rect) -> np.ndarray:
        """As float32. The file is mapped for this moment only, since mapped pages count as the program's memory."""
        return widened(cut(self.scratch.mapped(self.start, self.shape), self.rect, part))


class LazyTiles:
    """A picture whose tiles are each made once, by the first thread that needs them."""

    def __init__(self, scratch: Scratch, tiles: Sequence[Rect], make: Callable[[Rect], list[np.ndarray]]) -> None:
        """`make` returns the tile's layers."""
        self._scratch, self._make = scratch, make
        self._locks = {tile: threading.Lock() for tile in tiles}
        self._kept: dict[Rect, list[Kept]] = {}

    def read(self, area: Rect) -> list[np.ndarray]:
        tiles = [tile for tile in self._locks if tile & area]
        for waiting in (False, True):  # A thread makes what no other has begun before it waits for any.
            for tile in tiles:
                self._ensure(tile, waiting)
        layers = [np.empty((area.height, area.width, *kept.shape[2:]), np.float32) for kept in self._kept[tiles[0]]]
        for tile in tiles:
            for layer, kept in zip(layers, self._kept[tile], strict=True):
                cut(layer, area, tile & area)[:] = kept.read(tile & area)
        return layers

    def _ensure(self, tile: Rect, waiting: bool) -> None:
        if tile not in self._kept and self._locks[tile].acquire(waiting):
            try:
                if tile not in self._kept:
                    self._kept[tile] = [self._scratch.keep(layer, tile) for layer in self._make(tile)]
            finally:
                self._locks[tile].release()


def _unnamed_file() -> IO[bytes]:
    """Beside the cache if possible, since the system's own folder for such files is often in memory."""
    try:
        folders.user_cache().mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryFile(dir=folders.user_cache())
    except OSError:
        return tempfile.TemporaryFile()
