"""The network's result at half size in the cache. A fitted view needs no more, and it is a quarter as much to load."""

from collections.abc import Iterable

import numpy as np

from photosite import cores
from photosite.rect import Rect
from photosite.render.pyramid import Pyramid
from photosite.render.sources import Sources
from photosite.store.cache import Entry

BAND_ROWS = 128


def recall(sources: Sources, entry: Entry) -> Pyramid | None:
    """A pyramid that starts at level 1, if the entry has all of it."""
    frame = sources.photo.mosaic.frame
    half = frame.halved(1)

    if not is_kept(entry, frame):
        return None
    whole = sources.gpu.texture(half.width, half.height)

    def load(rows: slice) -> bool:
        band = _band(half, rows)
        if (pixels := entry.halved.read(band)) is not None:
            sources.gpu.paste({band: sources.gpu.texture_of(pixels)}, whole, half)
        return pixels is not None

    if not all(cores.over_bands(half.height, load, BAND_ROWS)):
        return None
    pyramid = sources.empty_pyramid()
    pyramid.put_halved(whole)
    return pyramid


def keep(pyramid: Pyramid, entry: Entry) -> None:
    """Stores what the entry lacks of a complete pyramid."""
    half = pyramid.frame.halved(1)
    if is_kept(entry, pyramid.frame):
        return
    whole = {half: pyramid.source(1, pyramid.frame).texture}

    def store(rows: slice) -> None:
        band = _band(half, rows)
        pixels = np.empty((band.height, band.width, 4), np.float16)
        pyramid.gpu.download(pyramid.gpu.joined(whole, band), pixels)
        entry.halved.write(band, pixels)

    cores.over_bands(half.height, store, BAND_ROWS)


def is_kept(entry: Entry, frame: Rect) -> bool:
    half = frame.halved(1)
    return all(entry.halved.has(band) for band in half.tiles(half.width, BAND_ROWS))


class Keeper:
    """Keeps the half size of a pyramid whose tiles are freed along the way."""

    def __init__(self, pyramid: Pyramid, entry: Entry, tiles: Iterable[Rect]) -> None:
        self._pyramid, self._entry = pyramid, entry
        self._awaited = {tile & pyramid.frame for tile in tiles}

    @property
    def needed(self) -> list[Rect]:
        """What must not be freed yet. A pixel at half size can lie across two tiles."""
        return [tile.grown(1) for tile in self._awaited]

    def take(self, arrived: list[Rect]) -> None:
        if arrived:
            self._pyramid.source(1, self._pyramid.frame)
            self._awaited.difference_update(arrived)
            if not self._awaited:
                keep(self._pyramid, self._entry)


def _band(half: Rect, rows: slice) -> Rect:
    return Rect.between(0, rows.start, half.width, rows.stop)
