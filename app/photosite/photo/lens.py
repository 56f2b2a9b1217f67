"""The lens's corrections, as an edit asks for them."""

from dataclasses import dataclass, replace
from functools import cached_property

import lensfunpy
import numpy as np

from photosite.edit.edit import Edit
from photosite.photo.grids import on_grid, resample_grid
from photosite.raw.capture import Optics
from photosite.raw.metadata import Metadata
from photosite.rect import Rect

GRID_COLUMNS = 193
PLAIN_GRID = (65, 97)
# At 100, the Distortion slider moves the corners by this share of their distance from the centre.
STRONGEST_DISTORTION = 0.15
# In pixels. Less cannot be seen.
LEAST_SHIFT = 0.05


@dataclass(frozen=True, eq=False)
class Lens:
    name: str
    """Empty if there is no profile for it."""
    optics: Optics
    entry: lensfunpy.Lens | None = None
    """In lensfun's database, if it came from there."""

    @cached_property
    def lateral_colour(self) -> np.ndarray | None:
        """How far red and then blue lie from green, if they do."""
        if self.optics.displacement is None:
            return None
        red, green, blue = np.moveaxis(self.optics.displacement, 2, 0)
        shifts = np.concatenate([red - green, blue - green], -1)
        return shifts if abs(shifts).max() > LEAST_SHIFT else None

    @cached_property
    def shading(self) -> np.ndarray | None:
        flat_field, vignetting = self.optics.flat_field, self.optics.vignetting
        if flat_field is None or vignetting is None:
            return vignetting if flat_field is None else flat_field
        return flat_field * resample_grid(vignetting, *flat_field.shape[:2])

    @cached_property
    def spread(self) -> int:
        """How far from a straight line it may take a pixel: by its colour, and by bending a region's outline."""
        if self.optics.displacement is None:
            return 0
        lateral = 0 if self.lateral_colour is None else abs(self.lateral_colour).max()
        return int(lateral + abs(self.optics.displacement).max() / 16 + 2)


def from_lensfun(entry: lensfunpy.Lens, metadata: Metadata, crop_factor: float, frame: Rect, optics: Optics) -> Lens:
    columns, rows = GRID_COLUMNS, max(2, round((GRID_COLUMNS - 1) * frame.height / frame.width) + 1)
    modifier = lensfunpy.Modifier(entry, crop_factor, columns, rows)
    flags = lensfunpy.ModifyFlags.TCA | lensfunpy.ModifyFlags.DISTORTION
    if metadata.f_number and optics.flat_field is None:
        flags |= lensfunpy.ModifyFlags.VIGNETTING
    focal_length, aperture = metadata.focal_length_mm or entry.min_focal, metadata.f_number or 8
    modifier.initialize(focal_length, aperture, scale=1, targeom=entry.type, pixel_format=np.float32, flags=flags)
    gains, positions = np.ones((rows, columns, 3), np.float32), modifier.apply_subpixel_geometry_distortion()
    optics = Optics(optics.flat_field, gains if modifier.apply_color_modification(gains) else None)
    if positions is not None:
        cells = np.indices((rows, columns))[::-1].transpose(1, 2, 0)[:, :, None]
        optics = replace(optics, displacement=(positions - cells) * frame.width / (columns - 1))
    return Lens(entry.model, optics, entry)


def adjusted(profile: Lens, edit: Edit, frame: Rect, lateral_scales: np.ndarray | None) -> Lens:
    """With the edit's amounts, its own distortion, and lateral colour that was measured in the picture."""
    optics = profile.optics if edit.lens_correction else Optics(profile.optics.flat_field)
    vignetting = (
        None if optics.vignetting is None or not edit.lens_fall_off else optics.vignetting ** (edit.lens_fall_off / 100)
    )
    displacement = optics.displacement
    if displacement is not None:
        displacement = displacement + (edit.lens_distortion / 100 - 1) * displacement[:, :, 1:2]
    if edit.distortion or lateral_scales is not None:
        displacement = np.zeros((*PLAIN_GRID, 3, 2)) if displacement is None else displacement
        ideal = _from_centre(displacement, frame)
        squared = (ideal**2).sum(-1, keepdims=True) / (ideal[0, 0] ** 2).sum()
        displacement = displacement - ideal * squared * (edit.distortion / 100 * STRONGEST_DISTORTION)
        if lateral_scales is not None:
            displacement = displacement + (ideal + displacement) * lateral_scales[:, None]
    if displacement is not None:
        displacement = _filling(displacement, frame) if abs(displacement).max() > LEAST_SHIFT else None
    return replace(profile, optics=Optics(optics.flat_field, vignetting, displacement))


def _from_centre(grid: np.ndarray, frame: Rect) -> np.ndarray:
    across, down = np.linspace(-0.5, 0.5, grid.shape[1]), np.linspace(-0.5, 0.5, len(grid))
    return (np.stack(np.meshgrid(across, down), -1) * frame[2:])[:, :, None]


def _filling(displacement: np.ndarray, frame: Rect) -> np.ndarray:
    """The displacement, enlarged about the centre until no part of the picture comes from outside the sensor."""
    ideal, zoom = _from_centre(displacement, frame), 1.0
    outline = np.concatenate([ideal[0], ideal[-1], ideal[:, 0], ideal[:, -1]])
    for _ in range(4):
        recorded = zoom * outline + on_grid(displacement, zoom * outline[:, 0] / frame[2:] + 0.5)
        zoom = min(1, zoom / (2 * abs(recorded) / frame[2:]).max())
    return (zoom - 1) * ideal + resample_grid(displacement, len(displacement), displacement.shape[1], zoom)
