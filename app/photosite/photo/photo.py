"""An opened raw: its repaired mosaic, its noise, its colour and its lens."""

import copy
import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from photosite.edit.adjustments import CAMERA, STANDARD
from photosite.edit.edit import Edit
from photosite.errors import PhotositeError
from photosite.learned.manifest import models_for, models_notice
from photosite.noise.model import NoiseModel
from photosite.noise.sources import find_noise
from photosite.photo.colour import CameraProfile
from photosite.photo.grids import on_grid, resample_grid
from photosite.photo.lens import Lens
from photosite.photo.photo_lenses import PhotoLenses
from photosite.photo.warp import Warp
from photosite.photo.white_balance import likely_neutral
from photosite.raw.capture import Decoded, Description
from photosite.raw.levels import normalise
from photosite.raw.metadata import Metadata
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import name_of
from photosite.raw.repair import steps
from photosite.rect import Rect
from photosite.store.profile_files import PROFILES, split_reference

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
    _dcp_profiles: dict[str, CameraProfile] = field(default_factory=dict, init=False)

    @staticmethod
    def of(path: Path, decoded: Decoded, *, repair: bool = True) -> Photo:
        description = decoded.capture.description
        mosaic, masked_variance, gain = normalise(decoded.capture)
        # A frame with blown highlights, by which a lower white is found, must be no brighter than the next.
        baseline_ev = description.colour.baseline_exposure_ev - math.log2(gain)
        description = replace(description, colour=replace(description.colour, baseline_exposure_ev=baseline_ev))
        noise, notices = find_noise(mosaic, decoded.metadata, description.noise_profile, masked_variance)
        notices += description.notices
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

    def profile_named(self, name: str) -> CameraProfile:
        """`name` is an edit's `profile`."""
        if name in (STANDARD, CAMERA):
            return self.profile
        if name not in self._dcp_profiles:
            data = PROFILES.read(name)
            from photosite.raw.dng_colour import read_dcp, with_profile

            try:
                self._dcp_profiles[name] = CameraProfile(with_profile(self.description.colour, read_dcp(data)))
            except PhotositeError as error:
                raise PhotositeError(f"the profile {split_reference(name)[0]} cannot be used: {error}") from error
        return self._dcp_profiles[name]

    @cached_property
    def lenses(self) -> PhotoLenses:
        return PhotoLenses(self.description, self.metadata, self.mosaic)

    def lens(self, edit: Edit) -> Lens:
        return self.lenses.for_edit(edit)

    def with_pixels(self, camera_rgb: np.ndarray) -> Photo:
        """A linear photo with this one's colour, and no lens."""
        mosaic = Mosaic(camera_rgb.astype(np.float32), None)
        description = Description(mosaic.frame, 1, self.description.colour)
        return replace(self, mosaic=mosaic, description=description, metadata=Metadata())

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
    def small(self) -> np.ndarray:
        """The whole sensor, some hundreds of pixels across, and balanced."""
        return self._reduced() * self.profile.balance

    def _reduced(self, brightest: float = math.inf) -> np.ndarray:
        """A pixel is NaN if any of the samples that it is the mean of reaches `brightest`."""
        frame = self.mosaic.frame
        step = max(1, round(max(frame.width, frame.height) / self.mosaic.period / OVERVIEW_SIDE / 2))
        sites = self.mosaic.binned(frame, step)
        if brightest < math.inf:
            sites[sites.max(2) >= brightest] = np.nan
        sites = np.pad(sites, ((0, len(sites) % 2), (0, sites.shape[1] % 2), (0, 0)), "edge")
        return (sites[::2, ::2] + sites[1::2, ::2] + sites[::2, 1::2] + sites[1::2, 1::2]) / 4

    def with_highlights(self, highlights: np.ndarray) -> Photo:
        """Adds to `small` what a bracket has above this frame's white. The tools that judge by it need that too."""
        photo = copy.copy(self)
        vars(photo)["small"] = self.small + highlights
        return photo

    def overview(self, lens: Lens) -> np.ndarray:
        """The whole sensor, small, balanced and evenly lit."""
        rgb = self.small
        return rgb if lens.shading is None else rgb * resample_grid(lens.shading, *rgb.shape[:2])

    def colours_in(self, edit: Edit, region: Rect, brightest: float = math.inf) -> np.ndarray:
        """Rows of evenly lit camera RGB from a region of the picture. Those at `brightest` or above are NaN."""
        area, shading = self.warp(edit).sensor_bounds(region), self.lens(edit).shading
        rgb = self.mosaic.binned(area.grown(4), max(1, max(area.width, area.height) // 400)).reshape(-1, 3)
        rgb[rgb.max(1) >= brightest] = np.nan
        if self.can_saturate and brightest > 1:
            rgb = _rebuilt(rgb, self.profile.balance)
        middle = np.add([area[:2]], np.divide(area[2:], 2)) / self.mosaic.frame[2:]
        return rgb if shading is None else rgb * on_grid(shading, middle)[0]

    def grey_balance(self, edit: Edit, region: Rect) -> dict[str, float] | None:
        """The temperature and tint that make a region of the picture grey; None if it is too dark or blown."""
        rgb = self.colours_in(edit, region, 0.98)
        usable = rgb[np.isfinite(rgb[:, 0])]
        if len(usable) < len(rgb) / 2 or usable.mean(0).min() < 1e-4:
            return None
        return self._balance_for(edit, usable.mean(0))

    def automatic_balance(self, edit: Edit) -> dict[str, float] | None:
        rgb, flat_field = self._reduced(0.9), self.description.optics.flat_field
        neutral = likely_neutral(rgb if flat_field is None else rgb * resample_grid(flat_field, *rgb.shape[:2]))
        return None if neutral is None else self._balance_for(edit, neutral)

    def warp(self, edit: Edit) -> Warp:
        description = self.description
        crop = {"camera": description.chosen, "whole": description.whole}.get(edit.framing) or description.crop
        return Warp.of(self.mosaic.frame, crop, description.orientation, edit, self.lens(edit))

    def _balance_for(self, edit: Edit, neutral: np.ndarray) -> dict[str, float]:
        kelvin, tint = self.profile_named(edit.profile).setting_for(neutral)
        return {"temperature": round(kelvin, -1), "tint": round(tint)}


def _rebuilt(rgb: np.ndarray, balance: np.ndarray) -> np.ndarray:
    """Rows of camera RGB with their blown highlights as gpu_shaders/highlights.wgsl makes them."""
    balanced, saturated = rgb * balance, ((rgb - 0.9) / 0.08).clip(0, 1)
    balanced += saturated * ((balanced.sum(1, keepdims=True) - balanced) / 2 - balanced).clip(0)
    unknown = saturated.max(1, keepdims=True) * ((np.sort(rgb)[:, 1:2] - 0.7) / 0.28).clip(0, 1)
    return (balanced + unknown**2 * (balanced.max(1, keepdims=True) - balanced)) / balance
