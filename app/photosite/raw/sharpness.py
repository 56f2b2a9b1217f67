"""How sharp a frame is where it is sharpest. The figure means something only beside those of the same burst."""

from pathlib import Path

import numpy as np

from photosite.raw.decode import decode
from photosite.raw.levels import normalise
from photosite.raw.thumbnail import embedded_picture

# A smaller picture hides a slight miss of the focus, and the raw is measured in its place.
LEAST_SIDE = 1400
TILE = 48
# The subject may be all that is in focus, and it is taken to fill this share of the frame.
SUBJECT_SHARE = 0.04


def sharpness(path: Path) -> float:
    found = embedded_picture(path, LEAST_SIDE)
    if found and max(found[0].size) >= LEAST_SIDE:
        found[0].draft("L", (LEAST_SIDE, LEAST_SIDE * 2 // 3))
        return sharpness_of(np.asarray(found[0].convert("L"), np.float32))
    mosaic = normalise(decode(path).capture)[0]
    # The root makes the noise alike in light and dark parts.
    return sharpness_of(np.sqrt(mosaic.binned(mosaic.frame, 1).mean(2).clip(0) + 0.002))


def sharpness_of(grey: np.ndarray) -> float:
    """Fine detail beyond the noise, against the picture's contrast, so that a brighter frame gains nothing."""
    soft = _soften(grey)
    detail = (soft[1:-1, 1:-1] - _soften(soft)) ** 2
    if min(detail.shape) < TILE:
        return 0
    rows, columns = (side // TILE for side in detail.shape)
    tiles = np.sort(detail[: rows * TILE, : columns * TILE].reshape(rows, TILE, columns, TILE).mean((1, 3)), axis=None)
    subject, noise = tiles[-max(1, round(SUBJECT_SHARE * len(tiles))) :].mean(), tiles[len(tiles) // 10]
    return float((subject - noise) / (soft[::4, ::4].var() + 1e-9))


def _soften(grey: np.ndarray) -> np.ndarray:
    across = grey[:, :-2] + 2 * grey[:, 1:-1] + grey[:, 2:]
    return (across[:-2] + 2 * across[1:-1] + across[2:]) / 16
