"""Large simulated raws to time things on."""

import os
import shutil
from functools import cache
from pathlib import Path

import numpy as np

from photosite.raw.pattern import BAYER
from photosite.simulate.sample import harbour
from photosite.simulate.sensor import Sensor
from photosite.store.sidecar import sidecar_path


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


def real_or_simulated(folder: Path, variant: int = 0) -> Path:
    """A copy of the raw that PHOTOSITE_RAW names, with its edit, or else a simulated frame of 20 MP."""
    if "PHOTOSITE_RAW" not in os.environ:
        return frame(folder / f"{variant}.dng", 20, variant=variant)
    real = Path(os.environ["PHOTOSITE_RAW"])
    folder.mkdir(parents=True, exist_ok=True)
    # The cache knows a raw by its bytes, and formats that are built on TIFF ignore those past its end.
    (copy := folder / f"{variant}{real.suffix}").write_bytes(real.read_bytes() + bytes(variant))
    if sidecar_path(real).exists():
        shutil.copyfile(sidecar_path(real), sidecar_path(copy))
    return copy
