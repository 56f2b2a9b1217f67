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


def cheapest_cover(wanted: np.ndarray, overhead: float) -> list[Rect]:
    """Rectangles over the true cells. Each costs as if it were `overhead` cells wider and higher."""
    if not wanted.any():
        return []
    ys, xs = np.nonzero(wanted)
    box = Rect.between(int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1)
    inside, least, halves = wanted[box.slices], (box.width + overhead) * (box.height + overhead), []
    for by_rows, lines in ((True, inside), (False, inside.T)):
        costs = _costs_so_far(lines, overhead)[:-1] + _costs_so_far(lines[::-1], overhead)[-2::-1]
        if costs.min(initial=least) < least:
            least, count = costs.min(), int(costs.argmin()) + 1
            first = box._replace(height=count) if by_rows else box._replace(width=count)
            halves = [first, *box.without(first)]
    parts = [
        rect.moved(half.left, half.top) for half in halves for rect in cheapest_cover(wanted[half.slices], overhead)
    ]
    return parts or [box]


def _costs_so_far(lines: np.ndarray, overhead: float) -> np.ndarray:
    """Of one rectangle over the first line, the first two, and so on."""
    seen, used = np.logical_or.accumulate(lines), lines.any(1)
    widths = lines.shape[1] - seen.argmax(1) - seen[:, ::-1].argmax(1)
    heights = np.maximum.accumulate(used * np.arange(1, len(lines) + 1))
    return (widths + overhead) * (heights + overhead)
