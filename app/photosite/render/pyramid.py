"""A demosaiced sensor on the graphics device, filled tile by tile."""

from collections.abc import Collection

import numpy as np

from photosite.rect import Rect
from photosite.render.gpu import Gpu, Shader, Texture
from photosite.render.passes import Image

# highlights.wgsl leaves a pixel alone if no channel is above this.
LOWEST_REBUILT = 0.9


class Pyramid:
    """Linear camera RGB at the sensor's size, which is level 0, and at halves of it.

    Alpha is 0 where nothing has arrived, and rectangles are in the sensor's pixels. Level 0 stays in tiles: clearing
    one texture of that size takes longer than drawing a view. Given `highlight_balance`, which is the white balance,
    each tile has its highlights rebuilt as it comes in.
    """

    def __init__(self, gpu: Gpu, frame: Rect, highlight_balance: np.ndarray | None) -> None:
        self.gpu, self.frame = gpu, frame
        self._highlight_balance = highlight_balance
        self._filled: list[Rect] = []
        self._tiles: dict[Rect, Texture] = {}
        self._joined: Image | None = None
        self._reductions: dict[int, Texture] = {}
        self._stale: dict[int, list[Rect]] = {}

    def put(self, rect: Rect, pixels: np.ndarray) -> None:
        """Takes float16 RGBA."""
        # By the bits, since NumPy's float16 arithmetic is slow.
        brightest = pixels.view(np.int16).max(0)[:, :3].max().view(np.float16)
        self._put_tile(0, rect, self.gpu.texture_of(pixels), bool(brightest > LOWEST_REBUILT))

    def put_halved(self, texture: Texture) -> None:
        """All of level 1 as `source` gave it, for a pyramid that has no level 0."""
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

    def source(self, level: int, area: Rect) -> Image:
        """An image that holds `area`. Its own rectangle is in the level's pixels."""
        if level:
            return Image(self._reduction(level), self.frame.halved(level), self.tiles_in(area))
        if self._joined is None or self._joined.rect & area != area:
            self._joined = Image(self.gpu.joined(self._tiles, area), area)
        return self._joined

    def keep_only(self, areas: Collection[Rect]) -> None:
        """Frees the full-size tiles that lie outside all of `areas`. They do not come back."""
        self._tiles = {tile: texture for tile, texture in self._tiles.items() if any(tile & area for area in areas)}

    def keep_reductions_only(self) -> None:
        """For views that need no full size. A tile must stay if a pixel at half size lies across its edge."""
        self._reduction(1)
        self._tiles = {tile: texture for tile, texture in self._tiles.items() if self._has_odd_edge(tile)}

    def _has_odd_edge(self, tile: Rect) -> bool:
        ends = (tile.right % self.frame.width, tile.bottom % self.frame.height)
        return any(edge % 2 for edge in (tile.left, tile.top, *ends))

    def _put_tile(self, level: int, rect: Rect, texture: Texture, has_highlights: bool) -> None:
        if has_highlights and self._highlight_balance is not None:
            source, texture = texture, self.gpu.texture(*texture.size[:2])
            self.gpu.run(Shader("highlights"), texture, {"source": source}, {"balance": self._highlight_balance})
        if level:
            self.gpu.paste({rect.halved(level): texture}, self._reductions[level], self.frame.halved(level))
        else:
            # Where tiles overlap, the later one shows.
            self._tiles = {tile: older for tile, older in self._tiles.items() if tile & rect != tile} | {rect: texture}
            if self._joined and self._joined.rect & rect:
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
            larger = Image(self._tiles.get(area) or self.gpu.joined(self._tiles, area), area)
        else:
            larger = self.source(level - 1, self.frame)
        values = {"source_origin": larger.rect[:2], "source_size": larger.rect[2:]}
        self.gpu.run(Shader("halve"), self._reductions[level], {"source": larger.texture}, values, region)
