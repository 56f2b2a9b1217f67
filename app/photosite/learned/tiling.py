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

    def round_up(length: int, unit: int = (model.half_size or model).stride) -> int:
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


def cheap_cover(wanted: np.ndarray, overhead: int) -> list[Rect]:
    """Rectangles over the true cells, in bands of rows. Each costs as if it were `overhead` cells wider and higher."""
    widened = np.zeros((len(wanted), wanted.shape[1] + overhead), bool)
    for shift in range(overhead + 1):
        widened[:, shift : shift + wanted.shape[1]] |= wanted
    counts, edges = np.pad(widened.cumsum(0), ((1, 0), (0, 0))), np.arange(len(wanted) + 1)
    used = counts[:, None] > counts  # By the bottom and the top of a band, its columns.
    costs = used.sum(2) * (edges[:, None] - edges + overhead)
    least, tops = np.zeros_like(edges), np.zeros_like(edges)
    for bottom in range(1, len(edges)):
        totals = least[:bottom] + costs[bottom, :bottom]
        least[bottom] = totals[top := int(totals.argmin())]
        tops[bottom] = top

    rects, bottom = [], len(wanted)
    while bottom:
        top = int(tops[bottom])
        for left, right in np.flatnonzero(np.diff(used[bottom, top], prepend=0, append=0)).reshape(-1, 2).tolist():
            rows = top + np.flatnonzero(widened[top:bottom, left:right].any(1))
            rects.append(Rect.between(left, int(rows[0]), right - overhead, int(rows[-1]) + 1))
        bottom = top
    return rects
