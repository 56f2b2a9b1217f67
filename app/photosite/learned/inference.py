"""One frame as the network is to see it."""

import threading
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from photosite.learned import runtime
from photosite.learned.engine import Engine
from photosite.learned.points import BrightPoints
from photosite.learned.smooth_parts import SmoothParts, blend
from photosite.learned.survey import CELL, Survey
from photosite.learned.tiling import cheap_cover, part_in_view, plan_tiles
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.rect import Rect

# Raise this when a file would reach the network as other numbers: decoding, levels, repair or tiling. So too
# when highlights.wgsl changes, since the cache's half-size tiles have been through it.
PREPROCESSING_VERSION = 6
# Most layers see little of the halo, so it costs as if a part were wider by this share of one side's.
HALO_COST = 0.8


@dataclass(frozen=True, eq=False)
class Inference:
    """All that the network's result depends on."""

    engine: Engine
    mosaic: Mosaic
    mosaic_id: str
    balance: np.ndarray
    noise: NoiseModel
    spares_smooth_parts: bool = True
    """Whether the model's half-size companion, if it has one, takes them."""
    overlooked: float = 0
    """Detail counts as smooth if this much more gain in the noise would hide it."""
    _surveying: threading.Lock = field(default_factory=threading.Lock, init=False)

    @property
    def identity(self) -> str:
        noise = f"{self.noise.gain:.6g} {self.noise.read_variance:.6g}"
        models = " ".join(model.digest for model in (self.engine.model, self.engine.model.half_size) if model)
        return f"{PREPROCESSING_VERSION} {self.mosaic_id} {models} {noise} {self.balance.round(4)} {self.overlooked}"

    def changed(self, **fields: Any) -> Inference:
        """For the same frame, noise and tiling, so what has been found in it is not looked for again."""
        other = replace(self, **fields)
        with self._surveying:
            vars(other)["_points"] = self._points
            if other.spares_smooth_parts:
                vars(other)["_survey"] = self._survey
        return other

    def tiles_in(self, area: Rect) -> list[Rect]:
        return [tile for tile in plan_tiles(self.mosaic, self.engine.model) if tile & area]

    def compute(self, tile: Rect, stop: runtime.RunOptions | None = None) -> np.ndarray:
        """Linear camera RGB with an alpha of 1, as float16, for the part of `tile` that is inside the frame."""
        with self._surveying:
            points, smooth_parts = self._points, self._smooth_parts
        if smooth_parts:
            area = part_in_view(smooth_parts.cover, tile, CELL)
            pixels = self._blended(smooth_parts, area, stop)
        else:
            area, pixels = tile, self._run(self.engine, tile, stop)
        kept = tile & self.mosaic.frame
        pixels = np.ascontiguousarray(pixels[kept.moved(-area.left, -area.top).slices])
        points.add_to(pixels, kept)
        return pixels

    def _blended(self, smooth_parts: SmoothParts, area: Rect, stop: runtime.RunOptions | None) -> np.ndarray:
        corners, half_size = smooth_parts.corners_of(area), self.engine.half_size
        if corners.all() or not corners.any():
            return self._run(self.engine if corners.any() else half_size, area, stop)
        detailed, smooth = np.empty((2, area.height, area.width, 4), np.float16)
        for engine, wanted, pixels in (
            (self.engine, corners.any((2, 3)), detailed),
            (half_size, ~corners.all((2, 3)), smooth),
        ):
            # A GPU gets the whole tile, since it prepares anew for each shape of input.
            to_cover = np.asarray(wanted) if engine.choose() == runtime.CPU else np.ones_like(wanted)
            for cells in cheap_cover(to_cover, round(HALO_COST * engine.model.halo / CELL)):
                part = Rect(*(CELL * side for side in cells))
                pixels[part.slices] = self._run(engine, part.moved(area.left, area.top), stop)
        blend(detailed, smooth, corners)
        return detailed

    def _run(self, engine: Engine, part: Rect, stop: runtime.RunOptions | None) -> np.ndarray:
        seen = part.grown(engine.model.halo)
        window = self.mosaic.window(seen)
        self._points.take_from(window, seen)
        pixels = engine.infer(window, self.balance, self.noise, stop)
        rim = (len(pixels) - part.height) // 2  # A model may return more than was asked.
        return pixels[Rect(rim, rim, part.width, part.height).slices]

    @cached_property
    def _points(self) -> BrightPoints:
        return BrightPoints.find(self.mosaic, self.noise, self.balance)

    @cached_property
    def _survey(self) -> Survey:
        return Survey.of(self.mosaic, Rect.around(self.tiles_in(self.mosaic.frame)))

    @cached_property
    def _smooth_parts(self) -> SmoothParts | None:
        if not (self.spares_smooth_parts and self.engine.model.half_size):
            return None
        return SmoothParts.find(self._survey, replace(self.noise, gain=self.noise.gain + self.overlooked))
