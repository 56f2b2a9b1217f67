"""One frame as the network is to see it."""

import threading
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from photosite.learned import runtime
from photosite.learned.detail import DetailMap
from photosite.learned.engine import Engine
from photosite.learned.points import BrightPoints
from photosite.learned.tiling import plan_tiles
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.rect import Rect

# Raise this when a file would reach the network as other numbers: decoding, levels, repair or tiling. So too
# when highlights.wgsl changes, since the cache's half-size tiles have been through it.
PREPROCESSING_VERSION = 3


@dataclass(frozen=True, eq=False)
class Inference:
    """All that the network's result depends on."""

    engine: Engine
    mosaic: Mosaic
    mosaic_id: str
    balance: np.ndarray
    noise: NoiseModel
    small_engine: Engine | None = None
    """For the smooth parts of the frame."""
    _preparing: threading.Lock = field(default_factory=threading.Lock, init=False)

    @property
    def identity(self) -> str:
        noise = f"{self.noise.gain:.6g} {self.noise.read_variance:.6g}"
        models = " ".join(engine.model.digest for engine in (self.engine, self.small_engine) if engine)
        return f"{PREPROCESSING_VERSION} {self.mosaic_id} {models} {noise} {self.balance.round(4)}"

    def with_engine(self, engine: Engine) -> "Inference":
        """For a model of the same stride. What has been found in the frame is not looked for again."""
        other = replace(self, engine=engine)
        with self._preparing:
            vars(other).update(_points=self._points, _detail=self._detail)
        return other

    def tiles_in(self, area: Rect) -> list[Rect]:
        return [tile for tile in plan_tiles(self.mosaic, self.engine.model) if tile & area]

    def compute(self, tile: Rect, stop: runtime.RunOptions | None = None) -> np.ndarray:
        """Linear camera RGB with an alpha of 1, as float16, for the part of `tile` that is inside the frame."""
        with self._preparing:
            points, detail = self._points, self._detail
        inside = tile & self.mosaic.frame
        large, small = detail.split(tile) if detail else (tile, [])
        if not small:
            pixels = self._run(self.engine, tile, stop)
        elif not large:
            pixels = self._run(self.small_engine, tile, stop)
        else:
            pixels = self._blended(tile, large, small, stop)
        pixels = np.ascontiguousarray(pixels[inside.moved(-tile.left, -tile.top).slices])
        points.add_to(pixels, inside)
        return pixels

    def _run(self, engine: Engine | None, rect: Rect, stop: runtime.RunOptions | None) -> np.ndarray:
        assert engine
        seen = rect.grown(engine.model.halo)
        window = self.mosaic.window(seen)
        self._points.take_from(window, seen)
        pixels = engine.infer(window, self.balance, self.noise, stop)
        rim = (len(pixels) - rect.height) // 2
        return pixels[Rect(rim, rim, rect.width, rect.height).slices]

    def _blended(self, tile: Rect, large: Rect, small: list[Rect], stop: runtime.RunOptions | None) -> np.ndarray:
        assert self._detail
        pixels = np.empty((tile.height, tile.width, 4), np.float16)
        pixels[large.moved(-tile.left, -tile.top).slices] = self._run(self.engine, large, stop)
        for part in small:
            smooth = self._run(self.small_engine, part, stop)
            if both := part & large:
                fading = smooth[both.moved(-part.left, -part.top).slices]
                detailed = pixels[both.moved(-tile.left, -tile.top).slices]
                share = self._detail.share_in(both)
                fading[...] = fading * (1 - share) + detailed * share
            pixels[part.moved(-tile.left, -tile.top).slices] = smooth
        return pixels

    @cached_property
    def _detail(self) -> DetailMap | None:
        return DetailMap.of(self.mosaic, self.noise, self.tiles_in(self.mosaic.frame)) if self.small_engine else None

    @cached_property
    def _points(self) -> BrightPoints:
        return BrightPoints.find(self.mosaic, self.noise, self.balance)
