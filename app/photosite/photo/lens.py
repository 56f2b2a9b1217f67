"""The lens's corrections: the file's own if it has any, otherwise lensfun's."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import lensfunpy
import numpy as np

from photosite.photo.grids import resample_grid
from photosite.raw.capture import Description, Optics
from photosite.raw.metadata import Metadata
from photosite.rect import Rect

GRID_COLUMNS = 193


@dataclass(frozen=True, eq=False)
class Lens:
    name: str
    """Empty if there is no profile for it."""
    optics: Optics

    @cached_property
    def spread(self) -> int:
        """How far from a straight line it may take a pixel: by its colour, and by bending a region's outline."""
        displacement = self.optics.displacement
        if displacement is None:
            return 0
        return int(abs(displacement - displacement[:, :, 1:2]).max() + abs(displacement).max() / 16 + 2)


def find_lens(description: Description, metadata: Metadata, frame: Rect) -> Lens:
    optics = description.optics
    if optics.vignetting is not None or optics.displacement is not None:
        lens = Lens(f"{metadata.lens or 'Profile'} (from the file)", optics)
    else:
        lens = _from_lensfun(metadata, frame, optics)
    if lens.optics.displacement is None:
        return lens
    return replace(lens, optics=replace(lens.optics, displacement=_filling(lens.optics.displacement, frame)))


@cache
def _database() -> lensfunpy.Database:
    # Only the bundled lenses, so that an edit looks the same on every machine.
    return lensfunpy.Database(load_common=False)


def _match(metadata: Metadata) -> tuple[lensfunpy.Camera, lensfunpy.Lens] | None:
    if not (metadata.make and metadata.model and metadata.focal_length_mm):
        return None
    for body in _database().find_cameras(metadata.make, metadata.model)[:1]:
        camera = _as_shot(body, metadata)
        # lensfun names the mount of a fixed lens in lower case.
        if camera.mount[:1].islower():
            lenses = [lens for lens in _database().lenses if camera.mount in lens.mounts]
        else:
            lenses = _database().find_lenses(camera, None, metadata.lens) if metadata.lens else []
        for lens in lenses:
            if camera.mount[:1].islower() or lens.min_focal - 1 <= metadata.focal_length_mm <= lens.max_focal + 1:
                return camera, lens
    return None


def _from_lensfun(metadata: Metadata, frame: Rect, optics: Optics) -> Lens:
    match = _match(metadata)
    if match is None:
        return Lens("", optics)
    camera, lens = match
    columns, rows = GRID_COLUMNS, max(2, round((GRID_COLUMNS - 1) * frame.height / frame.width) + 1)
    modifier = lensfunpy.Modifier(lens, camera.crop_factor, columns, rows)
    flags = lensfunpy.ModifyFlags.TCA | lensfunpy.ModifyFlags.DISTORTION
    if metadata.f_number and optics.flat_field is None:
        flags |= lensfunpy.ModifyFlags.VIGNETTING
    modifier.initialize(
        metadata.focal_length_mm,
        metadata.f_number or 8,
        scale=1,
        targeom=lens.type,
        pixel_format=np.float32,
        flags=flags,
    )
    gains = np.ones((rows, columns, 3), np.float32)
    if modifier.apply_color_modification(gains):
        optics = replace(optics, vignetting=gains)
    positions = modifier.apply_subpixel_geometry_distortion()
    if positions is not None:
        cells = np.indices((rows, columns))[::-1].transpose(1, 2, 0)[:, :, None]
        optics = replace(optics, displacement=(positions - cells) * frame.width / (columns - 1))
    return Lens(lens.model, optics)


def _as_shot(body: lensfunpy.Camera, metadata: Metadata) -> lensfunpy.Camera:
    """The body; or, if it was using only the middle of its sensor, a sibling whose sensor is that size."""
    crop_factor = metadata.equivalent_focal_length_mm / metadata.focal_length_mm
    if not 1.15 < crop_factor / body.crop_factor < 2.2:
        return body
    siblings = [camera for camera in _database().cameras if camera.mount == body.mount]
    return min(siblings, key=lambda camera: abs(camera.crop_factor - crop_factor))


def _filling(displacement: np.ndarray, frame: Rect) -> np.ndarray:
    """The displacement, enlarged about the centre until no part of the picture comes from outside the sensor."""
    rows, columns = displacement.shape[:2]
    half = np.array([frame.width, frame.height]) / 2
    ideal = (np.stack(np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows)), -1) * half)[:, :, None]
    zoom, fitted = 1.0, displacement
    for _ in range(4):
        zoom = min(1, zoom / (abs(ideal + fitted) / half).max())
        fitted = (zoom - 1) * ideal + resample_grid(displacement, rows, columns, zoom)
    return fitted
