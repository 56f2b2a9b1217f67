"""Coarse grids whose outermost points lie on the corners of the sensor."""

import numpy as np


def resample_grid(grid: np.ndarray, rows: int, columns: int, zoom: float = 1) -> np.ndarray:
    """Bilinear, corner to corner, of the middle `zoom` of the grid."""
    for count in (rows, columns):
        at = (np.linspace(-zoom, zoom, count) + 1) / 2 * (len(grid) - 1)
        below = at.astype(int)
        share = (at - below).reshape(-1, *[1] * (grid.ndim - 1))
        grid = (grid[below] * (1 - share) + grid.take(below + 1, 0, mode="clip") * share).swapaxes(0, 1)
    return grid


def on_grid(grid: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Bilinear, at rows of (x, y) in shares of the sensor. Its twin for shaders is in warp.wgsl."""
    last = np.array(grid.shape[1::-1]) - 1
    at = shares.clip(0, 1) * last
    first = np.minimum(at.astype(int), last - 1)
    (x, y), (across, down) = first.T, (at - first).T.reshape(2, -1, *[1] * (grid.ndim - 2))
    above, below = (grid[row, x] * (1 - across) + grid[row, x + 1] * across for row in (y, y + 1))
    return above * (1 - down) + below * down
