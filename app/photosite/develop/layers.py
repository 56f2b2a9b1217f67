"""A photo's two demosaics, held on the graphics device and filled tile by tile."""

import numpy as np

from photosite.develop.gpu import Gpu, Texture, Values
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, phase_of, repeated, shifted
from photosite.rect import Rect

CLASSICAL_TILE = 1032  # a multiple of every pattern's period
CLASSICAL_HALO = 4


class Layer:
    """Linear camera RGB at full size and at halves of it. Alpha is 0 where nothing has arrived."""

    def __init__(self, gpu: Gpu, frame: Rect, highlights: Values) -> None:
        self._gpu, self._highlights = gpu, highlights
        self._levels = [gpu.texture(frame.width, frame.height)]
        self._stale: list[list[Rect]] = [[]]
        self.filled: list[Rect] = []

    @property
    def full_size(self) -> Texture:
        return self._levels[0]

    def put(self, rect: Rect, pixels: np.ndarray) -> None:
        self._gpu.upload(self.full_size, rect, pixels)
        self.mark_filled(rect)

    def mark_filled(self, rect: Rect) -> None:
        self.filled.append(rect)
        for stale in self._stale[1:]:
            stale.append(rect)

    def tiles_in(self, rect: Rect) -> int:
        """It changes whenever the pixels in `rect` do."""
        return sum(bool(tile & rect) for tile in self.filled)

    def covers(self, rect: Rect) -> bool:
        overlaps = (tile & rect for tile in set(self.filled))
        return sum(overlap.width * overlap.height for overlap in overlaps) == rect.width * rect.height

    def level(self, index: int) -> Texture:
        """Smaller levels are made, and brought up to date, only when asked for."""
        if index == 0:
            return self.full_size
        larger = self.level(index - 1)
        if index == len(self._levels):
            self._levels.append(self._gpu.texture(-(-larger.width // 2), -(-larger.height // 2)))
            self._stale.append(list(self.filled))
        values = {**self._highlights, "source_size": larger.size[:2]}
        if index > 1:
            values["rebuild_highlights"] = False
        stale = self._stale[index]
        # On the small levels, one pass over all is quicker than a pass for each tile.
        for rect in [_bounds(stale)] if stale and index > 2 else stale:
            region = Rect.between(
                rect.left >> index, rect.top >> index, -(-rect.right >> index), -(-rect.bottom >> index)
            )
            self._gpu.run("halve", self._levels[index], {"source": larger}, values, region)
        stale.clear()
        return self._levels[index]


def _bounds(rects: list[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*((r.left, r.top, r.right, r.bottom) for r in rects), strict=True)
    return Rect.between(min(lefts), min(tops), max(rights), max(bottoms))


class ClassicalLayer(Layer):
    """Demosaics each part when it is first needed."""

    def __init__(self, gpu: Gpu, mosaic: Mosaic, balance: np.ndarray, highlights: Values) -> None:
        super().__init__(gpu, mosaic.frame, highlights)
        self._mosaic, self._balance = mosaic, balance
        self.missing = mosaic.frame.tiles(CLASSICAL_TILE, CLASSICAL_TILE)

    def fill(self, needed: Rect) -> None:
        for tile in [tile for tile in self.missing if tile & needed]:
            if self._mosaic.pattern is None:
                self.put(tile, self._mosaic.window(tile) * np.ones(3, np.float32))
            else:
                self._demosaic(tile, shifted(self._mosaic.pattern, -CLASSICAL_HALO, -CLASSICAL_HALO))
                self.mark_filled(tile)
            self.missing.remove(tile)
            if len(self.missing) % 8 == 0:
                self._gpu.finish()

    def _demosaic(self, tile: Rect, pattern: np.ndarray) -> None:
        gpu, window = self._gpu, tile.grown(CLASSICAL_HALO)
        inputs = {"mosaic": gpu.texture_of(self._mosaic.window(window))}
        values = {"balance": self._balance, "origin": (window.left, window.top)}
        if red_site := phase_of(BAYER, pattern):
            kind, greens = "bayer", gpu.texture(window.width, window.height, "rg32float")
            values |= {"red_site": red_site[::-1]}
        else:
            kind, greens = "any", gpu.texture(window.width, window.height, "rgba32float")
            inputs["colours"] = gpu.texture_of(repeated(pattern.astype(np.float32), window.height, window.width))
            values |= {"reach": 1 if len(pattern) == 6 else 2}
        gpu.run(f"{kind}_green", greens, inputs, values)
        gpu.run(f"{kind}_colour", self.full_size, {"greens": greens}, values, tile)
