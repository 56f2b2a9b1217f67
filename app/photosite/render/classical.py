"""The classical demosaic, made for each part of the frame when it is first needed."""

from typing import Any

import numpy as np

from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, phase_of, repeated, shifted
from photosite.rect import Rect
from photosite.render.gpu import Gpu, Shader, Texture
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
        rgb = gpu.texture(*tile.halved(self._first_level)[2:])
        values: dict[str, Any] = {"balance": self._balance, "halo": HALO}
        if red_site and not self._first_level:
            self._demosaic_bayer(tile, window.moved(*red_site[::-1]), rgb)
            return
        samples = self._mosaic.window(window)
        has_highlights = samples.max() > LOWEST_REBUILT / MOST_OVERSHOOT
        if red_site:
            values["red_site"] = red_site[::-1]
        else:
            values["colour_step"] = COLOUR_STEP
            samples.clip(DARKEST, None, samples)
            samples += repeated(COLOUR_STEP * pattern.astype(np.float32), window.height, window.width)
        inputs = {"mosaic": gpu.texture_of(samples)}
        if self._first_level:
            gpu.run(Shader("bayer_half" if red_site else "any_half"), rgb, inputs, values)
        else:
            greens = gpu.texture(window.width, window.height, "rgba32uint")
            gpu.run(Shader("any_green"), greens, inputs, values)
            gpu.run(Shader("any_colour"), rgb, {"greens": greens}, values)
        self._put_tile(self._first_level, tile, rgb, has_highlights)

    def _demosaic_bayer(self, tile: Rect, window: Rect, rgb: Texture) -> None:
        """`window` starts at a red photosite. Working on whole blocks takes a third as many reads."""
        gpu, (columns, rows) = self.gpu, (side // 2 for side in window[2:])
        samples = self._mosaic.window(window._replace(width=2 * columns, height=2 * rows))
        pairs, blocks = gpu.texture_of_pairs(samples), gpu.texture(columns, rows)
        values = {"balance": self._balance, "corner": (tile.left - window.left, tile.top - window.top)}
        gpu.run(Shader("bayer_green"), blocks, {"pairs": pairs}, values)
        gpu.run(Shader("bayer_colour"), rgb, {"pairs": pairs, "blocks": blocks}, values)
        self._put_tile(0, tile, rgb, samples.max() > LOWEST_REBUILT / MOST_OVERSHOOT)
