"""A picture on the graphics device, filled tile by tile."""

from collections.abc import Collection

import numpy as np

from photosite.rect import Rect
from photosite.render.gpu import Gpu, Texture, Values


class Pyramid:
    """Linear camera RGB at the sensor's size, which is level 0, and at halves of it.

    Alpha is 0 where nothing has arrived, and rectangles are always in the sensor's pixels. Highlights are rebuilt from
    level 1 on. Level 0 stays in tiles: clearing one texture of that size takes longer than drawing a view.
    """

    def __init__(self, gpu: Gpu, frame: Rect, highlights: Values) -> None:
        self.gpu, self.frame, self.highlights = gpu, frame, highlights
        self._filled: list[Rect] = []
        self._tiles: dict[Rect, Texture] = {}
        self._joined: tuple[Rect, Texture] | None = None
        self._reductions: dict[int, Texture] = {}
        self._stale: dict[int, list[Rect]] = {}

    def put(self, rect: Rect, pixels: np.ndarray) -> None:
        self._put_tile(rect, self.gpu.texture_of(pixels))

    def put_halved(self, texture: Texture) -> None:
        """All of level 1, for a layer that has no level 0."""
        self._reductions[1] = texture
        self._mark_filled(self.frame)

    def tiles_in(self, rect: Rect) -> int:
        """It changes whenever the pixels in `rect` do."""
        return sum(bool(tile & rect) for tile in self._filled)

    def covers(self, rect: Rect) -> bool:
        gaps = [rect]
        for tile in filter(rect.__and__, self._filled):
            gaps = [piece for gap in gaps for piece in gap.without(tile)]
        return not any(gaps)

    def source(self, level: int, area: Rect) -> tuple[Texture, Values]:
        """A texture that holds `area`, and where it lies in its level."""
        if level:
            return _placed(self._reduction(level), self.frame)
        if self._joined is None or self._joined[0] & area != area:
            self._joined = area, self.gpu.joined(self._tiles, area)
        return _placed(self._joined[1], self._joined[0])

    def keep_only(self, areas: Collection[Rect]) -> None:
        """Frees the full-size tiles that lie outside all of `areas`. They do not come back."""
        self._tiles = {tile: texture for tile, texture in self._tiles.items() if any(tile & area for area in areas)}

    def _put_tile(self, rect: Rect, texture: Texture) -> None:
        # Where tiles overlap, the later one shows.
        self._tiles = {tile: older for tile, older in self._tiles.items() if tile & rect != tile} | {rect: texture}
        if self._joined and self._joined[0] & rect:
            self._joined = None
        self._mark_filled(rect)

    def _mark_filled(self, rect: Rect) -> None:
        self._filled.append(rect)
        for stale in self._stale.values():
            stale.append(rect)

    def _reduction(self, level: int) -> Texture:
        """Made, and brought up to date, only when asked for."""
        if level not in self._reductions:
            self._reductions[level] = self.gpu.texture(*self.frame.halved(level)[2:])
            self._stale[level] = list(self._filled)
        if stale := self._stale.get(level):
            # On the small levels, one pass over all is quicker than a pass for each tile.
            for rect in [self.frame] if level > 2 else stale:
                self._halve(level, rect.halved(level))
            stale.clear()
        return self._reductions[level]

    def _halve(self, level: int, region: Rect) -> None:
        if level == 1:
            area = Rect(*(2 * side for side in region)) & self.frame
            larger, values = _placed(self._tiles.get(area) or self.gpu.joined(self._tiles, area), area)
        else:
            larger, place = self.source(level - 1, self.frame)
            values = {**place, "rebuild_highlights": False}
        self.gpu.run("halve", self._reductions[level], {"source": larger}, {**self.highlights, **values}, region)


def _placed(texture: Texture, area: Rect) -> tuple[Texture, Values]:
    return texture, {"source_origin": (area.left, area.top), "source_size": texture.size[:2]}
