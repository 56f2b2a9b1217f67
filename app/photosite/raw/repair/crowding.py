"""How many photosites around a suspect stand out too. One among many doubtful ones is likely to be a glint."""

import numpy as np

from photosite.raw.mosaic import Mosaic
from photosite.raw.repair.neighbours import Sites

CELL = 16
# In cells, the sides of the squares that are counted.
SIDES = (3, 9)
# Suspects are counted apart by their odds of being hot, and by whether they are green.
ODDS_STEPS = (-8, -5, -3, -1, 2)
CLASSES = 2 * (len(ODDS_STEPS) + 1)
CROWDING_FEATURES = len(SIDES) * CLASSES


def crowding(mosaic: Mosaic, sites: Sites, odds: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The network's features for those sites that `wanted` picks. A site whose odds are NaN is not counted."""
    assert mosaic.pattern is not None
    y, x = np.divmod(sites, mosaic.frame.width)
    green = mosaic.pattern[y % mosaic.period, x % mosaic.period] == 1
    classes, counted = 2 * np.digitize(odds, ODDS_STEPS) + green, ~np.isnan(odds)
    rows, columns = y // CELL, x // CELL
    counts = np.zeros((*(-(-side // CELL) for side in mosaic.samples.shape), CLASSES), int)
    np.add.at(counts, (rows[counted], columns[counted], classes[counted]), 1)
    totals = np.pad(counts.cumsum(0).cumsum(1), ((1, 0), (1, 0), (0, 0)))
    own = np.eye(CLASSES)[classes[wanted]] * counted[wanted, None]

    def per_cell(side: int) -> np.ndarray:
        (top, bottom), (left, right) = (
            np.add.outer([-(side // 2), side // 2 + 1], cells[wanted]).clip(0, size)
            for cells, size in zip((rows, columns), counts.shape, strict=False)
        )
        inside = totals[bottom, right] - totals[top, right] - totals[bottom, left] + totals[top, left]
        return (inside - own) / ((bottom - top) * (right - left))[:, None]

    return (np.log(8 * np.hstack([per_cell(side) for side in SIDES]) + 0.3) / 2).astype(np.float32)
