"""Photographs a known scene."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from photosite.colorimetry import SRGB
from photosite.raw import dng_writer
from photosite.raw.capture import Calibration, CameraColour, Description
from photosite.raw.metadata import Metadata
from photosite.raw.pattern import BAYER, repeated
from photosite.rect import Rect

BALANCE = np.array([2.1, 1, 1.5])
CAMERA_FROM_SRGB = np.array([[0.64, 0.29, 0.07], [0.11, 0.71, 0.18], [0.03, 0.27, 0.70]]) / BALANCE[:, None]
COLOUR = CameraColour((Calibration(6504, CAMERA_FROM_SRGB @ np.linalg.inv(SRGB.xyz_from_rgb)),), 1 / BALANCE)


@dataclass(frozen=True)
class Sensor:
    """A full-frame body with shot and read noise."""

    iso: float = 6400
    pattern: np.ndarray = field(default_factory=lambda: BAYER)
    black: int = 2048
    white: int = 16383

    @property
    def gain(self) -> float:
        return self.iso * 1.3e-7

    @property
    def read_variance(self) -> float:
        return (2 * self.gain) ** 2 + 2.5e-4**2

    def expose(self, scene: np.ndarray, seed: int = 0) -> np.ndarray:
        """Counts for a scene in linear sRGB, whose 1 is the white level."""
        colours = repeated(self.pattern, *scene.shape[:2])
        light = np.einsum("yxc,yxc->yx", scene, CAMERA_FROM_SRGB.astype(np.float32)[colours]).clip(0, 4)
        rng = np.random.default_rng(seed)
        noisy = rng.normal(rng.poisson(light / self.gain) * self.gain, self.read_variance**0.5)
        return np.rint(noisy * (self.white - self.black) + self.black).clip(0, self.white).astype(np.uint16)

    def dng(self, counts: np.ndarray, described: dict[str, Any] | None = None, **options: Any) -> bytes:
        """`described` replaces fields of the Description; `options` go to the writer."""
        description = Description(Rect(0, 0, *counts.shape[1::-1]), 1, COLOUR)
        description = replace(replace(description, noise_profile=(self.gain, self.read_variance)), **described or {})
        metadata = Metadata(make="Photosite", model="Simulated Sensor", iso=self.iso)
        pattern = self.pattern if counts.ndim == 2 else None
        return dng_writer.encode(counts, pattern, (self.black, self.white), description, metadata, **options)
