"""A picture on the graphics device, filled tile by tile."""

import numpy as np

from photosite.develop.gpu import Gpu, Texture, Values
from photosite.rect import Rect


class Layer:
    """Linear camera RGB at one size and at halves of it. Alpha is 0 where nothing has arrived.

    Level 0 is the sensor's size, and rectangles are always in its pixels. Highlights are rebuilt from level 1 on.
    """

    def __init__(self, gpu: Gpu, frame: Rect, highlights: Values, first_level: int = 0) -> None:
        self.gpu, self.frame, self.highlights = gpu, frame, highlights
        self.filled: list[Rect] = []
        self._levels = {first_level: gpu.texture(*frame.halved(first_level)[2:])}
        self._stale: dict[int, list[Rect]] = {}

    def put(self, rect: Rect, pixels: np.ndarray) -> None:
        self.gpu.upload(self.level(0), rect, pixels)
        self.mark_filled(rect)

    def mark_filled(self, rect: Rect) -> None:
        self.filled.append(rect)
        for stale in self._stale.values():
            stale.append(rect)

    def tiles_in(self, rect: Rect) -> int:
        """It changes whenever the pixels in `rect` do."""
        return sum(bool(tile & rect) for tile in self.filled)

    def covers(self, rect: Rect) -> bool:
        overlaps = (tile & rect for tile in set(self.filled))
        return sum(overlap.width * overlap.height for overlap in overlaps) == rect.width * rect.height

    def level(self, index: int) -> Texture:
        """Smaller levels are made, and brought up to date, only when asked for."""
        if index not in self._levels:
            self._levels[index], self._stale[index] = self.gpu.texture(*self.frame.halved(index)[2:]), list(self.filled)
        if stale := self._stale.get(index):
            larger = self.level(index - 1)
            values = {**self.highlights, "source_size": larger.size[:2]}
            if index > 1:
                values["rebuild_highlights"] = False
            # On the small levels, one pass over all is quicker than a pass for each tile.
            for rect in [self.frame] if index > 2 else stale:
                self.gpu.run("halve", self._levels[index], {"source": larger}, values, rect.halved(index))
            stale.clear()
        return self._levels[index]
