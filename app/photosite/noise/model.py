"""The noise of a sensor at one ISO."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import numpy as np

Source = Literal["table", "profile", "estimate"]
SOURCE_NAMES: dict[Source, str] = {
    "table": "the camera's calibration table",
    "profile": "the DNG's noise profile",
    "estimate": "an estimate on this frame",
}


@dataclass(frozen=True)
class NoiseModel:
    """On the mosaic's scale from 0 to 1, a sample of level x has the variance gain · x + read_variance."""

    source: Source
    gain: float
    read_variance: float

    def variance_at[Level: (float, np.ndarray)](self, level: Level) -> Level:
        return self.gain * level + self.read_variance

    def scaled(self, sigma_factor: float) -> NoiseModel:
        return replace(self, gain=self.gain * sigma_factor**2, read_variance=self.read_variance * sigma_factor**2)
