"""The mosaic in blocks, for faults that are too faint or too wide to show in single photosites."""

import numpy as np

from photosite import cores
from photosite.raw.mosaic import Mosaic

BLOCK = 12
"""A multiple of every pattern's period."""
BLOCKS_AT_ONCE = 8
SATURATION_MARGIN = 0.1


def block_means(mosaic: Mosaic) -> np.ndarray:
    """Rows × columns × period × period: the mean of each place in the pattern, in each whole block."""
    period, (rows, columns) = mosaic.period, (side // BLOCK for side in mosaic.samples.shape)
    share = np.tile(np.eye(period, dtype=np.float32), (BLOCK // period, 1)) * (period / BLOCK) ** 2

    def means(band: slice) -> np.ndarray:
        part = mosaic.samples[band.start * BLOCK : band.stop * BLOCK]
        lines = part.reshape(-1, BLOCK // period, period, part.shape[1]).sum(1)[..., : columns * BLOCK]
        return (lines.reshape(-1, BLOCK) @ share).reshape(-1, period, columns, period).swapaxes(1, 2)

    return np.concatenate(cores.over_bands(rows, means, BLOCKS_AT_ONCE))


def colour_means(mosaic: Mosaic, means: np.ndarray) -> np.ndarray:
    """From `block_means` to rows × columns × RGB."""
    assert mosaic.pattern is not None
    members = np.eye(3, dtype=np.float32)[mosaic.pattern.ravel()]
    return (means.reshape(-1, len(members)) @ (members / members.sum(0))).reshape(*means.shape[:2], 3)


def smoothed(grid: np.ndarray, step: int = 1) -> np.ndarray:
    """By the weights 1, 2, 1 along the last two axes, with taps `step` apart."""
    for axis in (-1, -2):
        index = np.arange(grid.shape[axis])
        grid = (grid.take(index - step, axis, mode="clip") + grid.take(index + step, axis, mode="clip") + 2 * grid) / 4
    return grid


def between_centres(count: int, spacing: float, length: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each of `length` pixels: the cells before and after it, and the share of the second."""
    at = ((np.arange(length) + 0.5) / spacing - 0.5).clip(0, count - 1)
    before = at.astype(int)
    return before, np.minimum(before + 1, count - 1), (at - before).astype(np.float32)


def apply_field(mosaic: Mosaic, field: np.ndarray, spacing: int, operation: np.ufunc, neutral: float) -> None:
    """Combines the samples with a coarse field shaped like `block_means`, interpolated between its cells' centres.

    A saturated sample stays so, or the highlights would not be recognised.
    """
    (height, width), period = mosaic.samples.shape, mosaic.period
    above, below, down = between_centres(len(field), spacing, height)
    left, right, across = between_centres(field.shape[1], spacing, width)
    flat, phase = field.astype(np.float32).swapaxes(1, 2).reshape(len(field), period, -1), np.arange(width) % period
    left, right = left * period + phase, right * period + phase

    def apply(rows: slice) -> None:
        first = above[rows.start]
        cells = flat[first : below[rows.stop - 1] + 1]
        if (cells == neutral).all():
            return
        lines = cells.take(left, 2)
        lines += (cells.take(right, 2) - lines) * across
        ys = np.arange(rows.start, rows.stop)
        weights = np.zeros((len(ys), len(cells), period), np.float32)
        weights[ys - rows.start, above[rows] - first, ys % period] = 1 - down[rows]
        weights[ys - rows.start, below[rows] - first, ys % period] += down[rows]
        band = mosaic.samples[rows]
        changed = operation(band, weights.reshape(len(ys), -1) @ lines.reshape(-1, width))
        band[...] = changed if band.max() < 1 - SATURATION_MARGIN else np.where(band < 1, changed.clip(None, 1), 1)

    cores.over_bands(height, apply, 48)
