"""Rows of phase-detection photosites, which come out a little brighter or darker against the light."""

import numpy as np

from photosite import cores
from photosite.raw.mosaic import Mosaic
from photosite.raw.repair.blocks import between_centres

SEGMENT = 96
LEAST_SIGMAS = 3.5
MOST_SHARE = 0.2
"""Of the light."""
# A scene has a thin level line here and there. A sensor has many, a multiple of this apart.
LEAST_ROWS, ROW_SPACING = 8, 6


def remove_stripes(mosaic: Mosaic, gain: float, read_variance: float) -> None:
    (height, width), segments = mosaic.samples.shape, mosaic.frame.width // SEGMENT
    if mosaic.period != 2 or not segments or height < LEAST_ROWS * ROW_SPACING:
        return
    share = np.tile(np.eye(2, dtype=np.float32), (SEGMENT // 2, 1)) / (SEGMENT // 2)

    def means(rows: slice) -> np.ndarray:
        return mosaic.samples[rows, : segments * SEGMENT].reshape(-1, segments, SEGMENT) @ share

    # Rows × segments × the two colours of the row.
    level = np.concatenate(cores.over_bands(height, means, 256))
    usual = (level[:-4] + level[4:]) / 2
    excess = level[2:-2] - usual
    sigma = np.sqrt((gain * usual.clip(0) + read_variance) * (1.5 / (SEGMENT // 2)))
    size = abs(excess)
    # A lens would spread a line over the rows beside it, and an edge makes the two sides differ.
    beside = np.roll(size, 1, 0) + np.roll(size, -1, 0)
    doubt = beside[..., :1] + beside[..., 1:] + abs(level[:-4] - level[4:]) / 2
    clear = (size > LEAST_SIGMAS * sigma) & (size > doubt - 2 * sigma) & (size < MOST_SHARE * usual)
    evidence = abs((excess * clear / sigma).sum(1)) * (clear.sum(1) >= min(3, segments))
    # The rows of the same colour on both sides seem to depart by half as much, the other way.
    evidence *= evidence >= np.maximum(np.roll(evidence, 2, 0), np.roll(evidence, -2, 0))
    rows, colours = np.nonzero(evidence)
    phases = np.bincount(rows % ROW_SPACING * 2 + colours, minlength=1)
    if phases.max() < max(LEAST_ROWS, len(rows) / 3):
        return

    before, after, across = between_centres(segments, SEGMENT // 2, width // 2)
    regular = phases[rows % ROW_SPACING * 2 + colours] >= phases.max() / 2
    for row, colour in zip(rows[regular], colours[regular], strict=True):
        light = usual[row, :, colour].clip(1e-6)
        found = np.pad((excess[row, :, colour] / light).clip(-MOST_SHARE, MOST_SHARE), 1, "edge")
        gains = 1 / (1 + np.sort([found[:-2], found[1:-1], found[2:]], 0)[1])
        line = mosaic.samples[row + 2, colour::2][: width // 2]
        np.multiply(line, gains[before] * (1 - across) + gains[after] * across, line, where=line < 1)
        np.minimum(line, 1, out=line)
