"""The classical demosaic, made for each part of the frame when it is first needed."""

from typing import Any

import numpy as np

from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, phase_of, repeated, shifted
from photosite.rect import Rect
from photosite.render.gpu import Gpu, Shader
from photosite.render.pyramid import LOWEST_REBUILT, Pyramid

# By first level, as multiples of every pattern's period. A reduced view needs every tile, so there fewer are quicker.
TILE_SIDES = (516, 1032)
HALO = 6
# Samples lie from DARKEST to 1, so multiples of the step can mark their colours.
DARKEST, COLOUR_STEP = -1, 3
TILES_IN_FLIGHT = 8
# How much brighter than any sample an interpolated channel may come out.
MOST_OVERSHOOT = 1.5


class ClassicalPyramid(Pyramid):
    """Only a mosaic can start at level 1."""

    def __init__(
        self, gpu: Gpu, mosaic: Mosaic, balance: np.ndarray, highlight_balance: np.ndarray | None, first_level: int
    ) -> None:
        super().__init__(gpu, mosaic.frame, highlight_balance)
        if first_level:
            self._reductions[1] = gpu.texture(*mosaic.frame.halved(1)[2:])
        self._mosaic, self._balance, self._first_level = mosaic, balance, first_level
        self._missing = mosaic.frame.tiles(TILE_SIDES[first_level], TILE_SIDES[first_level])

    def fill(self, needed: Rect) -> None:
        for count, tile in enumerate([tile for tile in self._missing if tile & needed], 1):
            if self._mosaic.pattern is None:
                rgb = self._mosaic.window(tile) * np.ones(3, np.float32)
                self._put_tile(0, tile, self.gpu.texture_of(rgb), rgb.max() > LOWEST_REBUILT)
            else:
                self._demosaic(tile, shifted(self._mosaic.pattern, -HALO, -HALO))
            self._missing.remove(tile)
            if count % TILES_IN_FLIGHT == 0:
                self.gpu.finish()

    def _demosaic(self, tile: Rect, pattern: np.ndarray) -> None:
        gpu, window, red_site = self.gpu, tile.grown(HALO), phase_of(BAYER, pattern)
        samples = self._mosaic.window(window)
        values: dict[str, Any] = {"balance": self._balance, "halo": HALO}
        has_highlights = samples.max() > LOWEST_REBUILT / MOST_OVERSHOOT
        if red_site:
            kind, texel = "bayer", "rg32uint"
            values["red_site"] = red_site[::-1]
        else:
            kind, texel = "any", "rgba32uint"
            values["colour_step"] = COLOUR_STEP
            samples.clip(DARKEST, None, samples)
            samples += repeated(COLOUR_STEP * pattern.astype(np.float32), window.height, window.width)
        inputs = {"mosaic": gpu.texture_of(samples)}
        rgb = gpu.texture(*tile.halved(self._first_level)[2:])
        if self._first_level:
            gpu.run(Shader(f"{kind}_half"), rgb, inputs, values)
        else:
            greens = gpu.texture(window.width, window.height, texel)
            gpu.run(Shader(f"{kind}_green"), greens, inputs, values)
            gpu.run(Shader(f"{kind}_colour"), rgb, {"greens": greens}, values)
        self._put_tile(self._first_level, tile, rgb, has_highlights)
