"""One frame as the network is to see it."""

import threading
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from photosite.learned import runtime
from photosite.learned.engine import Engine
from photosite.learned.points import BrightPoints
from photosite.learned.tiling import inside_frame, plan_tiles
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
    _finding_points: threading.Lock = field(default_factory=threading.Lock, init=False)

    @property
    def identity(self) -> str:
        noise = f"{self.noise.gain:.6g} {self.noise.read_variance:.6g}"
        return f"{PREPROCESSING_VERSION} {self.mosaic_id} {self.engine.model.digest} {noise} {self.balance.round(4)}"

    def with_engine(self, engine: Engine) -> "Inference":
        """The bright points are not looked for again."""
        other = replace(self, engine=engine)
        with self._finding_points:
            vars(other)["_points"] = self._points
        return other

    def tiles_in(self, area: Rect) -> list[Rect]:
        return [tile for tile in plan_tiles(self.mosaic, self.engine.model) if tile & area]

    def compute(self, tile: Rect, stop: runtime.RunOptions | None = None) -> np.ndarray:
        """Linear camera RGB with an alpha of 1, as float16, for the part of `tile` that is inside the frame."""
        with self._finding_points:
            points = self._points
        seen = tile.grown(self.engine.model.halo)
        window = self.mosaic.window(seen)
        points.take_from(window, seen)
        pixels = inside_frame(self.engine.infer(window, self.balance, self.noise, stop), tile, self.mosaic.frame)
        points.add_to(pixels, tile & self.mosaic.frame)
        return pixels

    @cached_property
    def _points(self) -> BrightPoints:
        return BrightPoints.find(self.mosaic, self.noise, self.balance)
