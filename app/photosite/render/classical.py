"""The classical demosaic, made for each part of the frame when it is first needed."""

import numpy as np

from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, phase_of, repeated, shifted
from photosite.rect import Rect
from photosite.render.gpu import Gpu, Values
from photosite.render.pyramid import Pyramid

# By first level, as multiples of every pattern's period. A reduced view needs every tile, so there fewer are quicker.
TILE_SIDES = (516, 1032)
HALO = 6
# Samples lie from DARKEST to 1, so multiples of the step can mark their colours.
DARKEST, COLOUR_STEP = -1, 3
TILES_IN_FLIGHT = 8


class ClassicalPyramid(Pyramid):
    """Only a mosaic can start at level 1."""

    def __init__(self, gpu: Gpu, mosaic: Mosaic, highlights: Values, first_level: int) -> None:
        super().__init__(gpu, mosaic.frame, highlights)
        if first_level:
            self._reductions[1] = gpu.texture(*mosaic.frame.halved(1)[2:])
        self._mosaic, self._first_level = mosaic, first_level
        self._missing = mosaic.frame.tiles(TILE_SIDES[first_level], TILE_SIDES[first_level])

    def fill(self, needed: Rect) -> None:
        for count, tile in enumerate([tile for tile in self._missing if tile & needed], 1):
            if self._mosaic.pattern is None:
                self.put(tile, self._mosaic.window(tile) * np.ones(3, np.float32))
            else:
                self._demosaic(tile, shifted(self._mosaic.pattern, -HALO, -HALO))
            self._missing.remove(tile)
            if count % TILES_IN_FLIGHT == 0:
                self.gpu.finish()

    def _demosaic(self, tile: Rect, pattern: np.ndarray) -> None:
        gpu, window, red_site = self.gpu, tile.grown(HALO), phase_of(BAYER, pattern)
        samples, values = self._mosaic.window(window), {**self.highlights, "halo": HALO}
        if red_site:
            kind, texel = "bayer", "rg32float"
            values["red_site"] = red_site[::-1]
        else:
            kind, texel = "any", "rgba32float"
            values["colour_step"] = COLOUR_STEP
            samples.clip(DARKEST, None, samples)
            samples += repeated(COLOUR_STEP * pattern.astype(np.float32), window.height, window.width)
        inputs = {"mosaic": gpu.texture_of(samples)}
        if self._first_level:
            values["origin"] = window.left, window.top
            gpu.run(f"{kind}_half", self._reductions[1], inputs, values, tile.halved(1))
            self._mark_filled(tile)
        else:
            greens, rgb = gpu.texture(window.width, window.height, texel), gpu.texture(tile.width, tile.height)
            gpu.run(f"{kind}_green", greens, inputs, values)
            gpu.run(f"{kind}_colour", rgb, {"greens": greens}, values)
            self._put_tile(tile, rgb)
