"""Large simulated raws to time things on."""

from functools import cache
from pathlib import Path

import numpy as np

from photosite.raw.pattern import BAYER
from photosite.simulate.sample import harbour
from photosite.simulate.sensor import Sensor


@cache
def _counts(pattern: bytes) -> np.ndarray:
    colours = np.frombuffer(pattern, int)
    side = round(len(colours) ** 0.5)
    return Sensor(pattern=colours.reshape(side, side)).expose(harbour()[:1596])


def frame(path: Path, megapixels: float, pattern: np.ndarray = BAYER, variant: int = 0) -> Path:
    """A 3:2 frame at ISO 6400. Variants differ, so that none finds another's result in the cache."""
    height = round((megapixels * 1e6 / 1.5) ** 0.5)
    cell, width = np.roll(_counts(pattern.tobytes()), 12 * variant, 1), height * 3 // 2
    counts = np.tile(cell, (-(-height // len(cell)), -(-width // cell.shape[1])))[:height, :width]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(Sensor(pattern=pattern).dng(counts))
    return path
