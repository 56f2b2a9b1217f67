"""Cuts a frame into tiles whose results join exactly."""

import numpy as np

from photosite.learned.manifest import Model
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import phase_of
from photosite.rect import Rect

TILE_SIDE = 576


def plan_tiles(mosaic: Mosaic, model: Model, longest_side: int = TILE_SIDE) -> list[Rect]:
    """Tiles of nearly one size, so that none is mostly halo. They may overhang the frame."""
    assert mosaic.pattern is not None
    top, left = phase_of(model.pattern, mosaic.pattern) or (0, 0)
    # It is the corner of the halo that must fall on the start of the model's pattern.
    top, left = (-(-(offset + model.halo) % mosaic.period) for offset in (top, left))

    def round_up(length: int, unit: int = model.stride) -> int:
        return -(-length // unit) * unit

    def even_share(length: int) -> int:
        return round_up(-(-length // (round_up(length, longest_side) // longest_side)))

    cover = Rect(left, top, round_up(mosaic.frame.width - left), round_up(mosaic.frame.height - top))
    return cover.tiles(even_share(cover.width), even_share(cover.height))


def part_in_view(tile: Rect, view: Rect, stride: int) -> Rect:
    """Whole strides of the tile, so that its result is the same as the tile's there."""
    part = (tile & view).moved(-tile.left, -tile.top)
    start, end = (
        (side // stride * stride for side in part[:2]),
        (-(-side // stride) * stride for side in (part.right, part.bottom)),
    )
    return Rect.between(*start, *end).moved(tile.left, tile.top)


def inside_frame(pixels: np.ndarray, tile: Rect, frame: Rect) -> np.ndarray:
    """The part of a tile's result that is kept. The model may return a rim beyond the tile."""
    rim = (len(pixels) - tile.height) // 2
    return np.ascontiguousarray(pixels[(tile & frame).moved(rim - tile.left, rim - tile.top).slices])
