"""An opened raw: its repaired mosaic, its noise, its colour and its lens."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from photosite.colorimetry import kelvin_from_xy
from photosite.edit.adjustments import CONTROLS
from photosite.edit.controls import Number
from photosite.edit.edit import Edit
from photosite.learned.manifest import models_for, models_notice
from photosite.noise.model import NoiseModel
from photosite.noise.sources import find_noise
from photosite.photo.colour import CameraProfile
from photosite.photo.grids import on_grid, resample_grid
from photosite.photo.lens import Lens, find_lens
from photosite.photo.warp import Warp
from photosite.raw.capture import Decoded, Description
from photosite.raw.levels import normalise
from photosite.raw.metadata import Metadata
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import name_of
from photosite.raw.repair import steps
from photosite.rect import Rect

OVERVIEW_SIDE = 400


@dataclass(frozen=True, eq=False)
class Photo:
    path: Path
    digest: str
    metadata: Metadata
    description: Description
    mosaic: Mosaic
    noise: NoiseModel
    repaired: int | None
    """How many photosites were replaced; None if repair was off."""
    notices: tuple[str, ...]

    @staticmethod
    def of(path: Path, decoded: Decoded, *, repair: bool = True) -> "Photo":
        description = decoded.capture.description
        mosaic, masked_variance = normalise(decoded.capture)
        noise, notices = find_noise(mosaic, decoded.metadata, description.noise_profile, masked_variance)
        balance = CameraProfile(description.colour).balance
        repaired = steps.repair(mosaic, noise.gain, noise.read_variance, balance) if repair else None
        if not description.colour.calibrations and mosaic.samples.shape[2:] != (1,):
            notices.append("No colour matrix is known for this camera, so its colours will be dull or off.")
        if models_notice():
            notices.append(models_notice())
        return Photo(path, decoded.digest, decoded.metadata, description, mosaic, noise, repaired, tuple(notices))

    @cached_property
    def profile(self) -> CameraProfile:
        return CameraProfile(self.description.colour)

    @cached_property
    def lens(self) -> Lens:
        return find_lens(self.description, self.metadata, self.mosaic.frame)

    @property
    def why_not_learned(self) -> str:
        """Empty if the network can take the photo."""
        if self.mosaic.pattern is None:
            kind = "monochrome" if self.mosaic.samples.shape[2] == 1 else "already demosaiced"
            return f"This file is {kind}, so the network has no mosaic to work on."
        if not models_for(self.mosaic.pattern):
            return f"There is no model for this sensor's pattern ({name_of(self.mosaic.pattern)})."
        return ""

    @cached_property
    def can_saturate(self) -> bool:
        """False for a merged HDR file, whose highlights go on above white."""
        return self.mosaic.pattern is not None or bool(self.mosaic.samples[::4, ::4].max() <= 1)

    @cached_property
    def _small(self) -> np.ndarray:
        frame = self.mosaic.frame
        step = max(1, round(max(frame.width, frame.height) / self.mosaic.period / OVERVIEW_SIDE / 2))
        sites = self.mosaic.binned(frame, step)
        sites = np.pad(sites, ((0, len(sites) % 2), (0, sites.shape[1] % 2), (0, 0)), "edge")
        return (sites[::2, ::2] + sites[1::2, ::2] + sites[::2, 1::2] + sites[1::2, 1::2]) * (self.profile.balance / 4)

    def overview(self, correct_lens: bool = True) -> np.ndarray:
        """The whole sensor, small, balanced and evenly lit."""
        rgb, shading = self._small, self.shading(correct_lens)
        return rgb if shading is None else rgb * resample_grid(shading, *rgb.shape[:2])

    def shading(self, correct_lens: bool) -> np.ndarray | None:
        flat_field = self.description.optics.flat_field
        vignetting = self.lens.optics.vignetting if correct_lens else None
        if flat_field is None or vignetting is None:
            return vignetting if flat_field is None else flat_field
        return flat_field * resample_grid(vignetting, *flat_field.shape[:2])

    def grey_balance(self, edit: Edit, region: Rect) -> dict[str, float] | None:
        """The temperature and tint that make a region of the picture grey; None if it is too dark or blown."""
        area = self.warp(edit).sensor_bounds(region)
        step = max(1, max(area.width, area.height) // 400)
        rgb = self.mosaic.binned(area.grown(4), step).reshape(-1, 3)
        usable = rgb[rgb.max(1) < 0.98]
        if len(usable) < len(rgb) / 2 or usable.mean(0).min() < 1e-4:
            return None
        neutral, shading = usable.mean(0), self.shading(correct_lens=False)
        if shading is not None:
            neutral *= on_grid(shading, np.add([area[:2]], np.divide(area[2:], 2)) / self.mosaic.frame[2:])[0]
        kelvin, tint = kelvin_from_xy(self.profile.white_of(neutral))
        kelvins, tints = CONTROLS["temperature"], CONTROLS["tint"]
        assert isinstance(kelvins, Number) and isinstance(tints, Number)
        return {"temperature": round(kelvins.clamp(kelvin), -1), "tint": round(tints.clamp(tint))}

    def warp(self, edit: Edit) -> Warp:
        return Warp.of(self.mosaic.frame, self.description.crop, self.description.orientation, edit, self.lens)
