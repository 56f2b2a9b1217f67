"""What a decoder reads from a file."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from photosite.errors import PhotositeError
from photosite.raw.metadata import Metadata
from photosite.rect import Rect

MOST_MEGAPIXELS = 210
LONGEST_SIDE = 16384
SHORTEST_SIDE = 8
MOST_BAD_SHARE = 0.05


class Opcode(NamedTuple):
    """One of a DNG's."""

    kind: int
    parameters: bytes


@dataclass(frozen=True)
class HsvTable:
    entries: np.ndarray
    """Values × hues × saturations × (hue shift in degrees, saturation scale, value scale), for linear ProPhoto RGB."""
    encoded: bool
    """Whether the values are in sRGB's encoding."""


@dataclass(frozen=True)
class GainTable:
    """A phone's local tone mapping. Places are (x, y), in shares of the active area."""

    gains: np.ndarray
    """Rows × columns × levels."""
    origin: tuple[float, float]
    spacing: tuple[float, float]
    weights: tuple[float, ...]
    """Of red, green, blue, the least and the greatest of them, in the level."""
    gamma: float


@dataclass(frozen=True)
class Calibration:
    """How the camera sees colour under one light. The names follow the DNG specification."""

    kelvin: float
    colour_matrix: np.ndarray
    forward_matrix: np.ndarray | None = None
    individual_from_reference: np.ndarray = field(default_factory=lambda: np.eye(3))
    """AnalogBalance × CameraCalibration."""
    hue_sat_map: HsvTable | None = None
    tint: float = 0


@dataclass(frozen=True)
class CameraColour:
    calibrations: tuple[Calibration, ...] = ()
    neutral: np.ndarray | None = None
    """The camera's response to grey, as shot."""
    white_xy: tuple[float, float] | None = None
    """The same, from files that give the light's chromaticity instead."""
    baseline_exposure_ev: float = 0
    exposure_offset_ev: float = 0
    """This and what follows belong to the profile, as the calibrations do."""
    look: HsvTable | None = None
    tone_curve: np.ndarray | None = None
    """Rows of (scene, display), both linear."""
    gain_table: GainTable | None = None


@dataclass(frozen=True)
class Optics:
    """Corrections that the file prescribes, on grids that run from corner to corner of the active area."""

    flat_field: np.ndarray | None = None
    """RGB gains without which the colour is wrong."""
    vignetting: np.ndarray | None = None
    """RGB gains that undo the lens's fall-off."""
    displacement: np.ndarray | None = None
    """Rows × columns × RGB × (x, y): from where a pixel belongs to where the lens put it, in pixels."""


@dataclass(frozen=True)
class Description:
    """All that a file says of its picture, apart from the samples and their levels."""

    crop: Rect
    orientation: int
    colour: CameraColour
    optics: Optics = Optics()
    noise_profile: tuple[float, float] | None = None
    lens_opcodes: tuple[Opcode, ...] = ()
    """What the vignetting and the displacement of `optics` were made from."""
    chosen: Rect | None = None
    """The aspect ratio that was chosen in the camera, if `crop` is not that."""
    whole: Rect | None = None
    """All that the sensor saw, if `crop` is not that."""
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Capture:
    counts: np.ndarray
    """The active area: rows × columns for a mosaic, otherwise rows × columns × 1 or 3."""
    pattern: np.ndarray | None
    """One period of the colour filter from the active area's corner: 0 red, 1 green, 2 blue."""
    black: np.ndarray
    """One period of the black level, from the same corner."""
    white: float
    description: Description
    masked: np.ndarray | None = None
    """Covered columns left of the active area, in phase with it."""
    bad_sites: np.ndarray | None = None
    """The photosites that the file declares defective, as indices into the flattened `counts`."""
    stated_white: float = 0
    """The white level that a maker's file gives, which may be truer than `white`."""
    shot: Metadata = field(default_factory=Metadata)
    """What the decoder knows of the shooting data."""


@dataclass(frozen=True)
class Decoded:
    capture: Capture
    metadata: Metadata
    digest: str
    """The SHA-256 of the file."""


def check_size(width: int, height: int) -> None:
    if max(width, height) > LONGEST_SIDE or width * height > MOST_MEGAPIXELS * 1e6:
        raise PhotositeError(
            f"it claims to be {width} × {height} pixels, and the limit is {MOST_MEGAPIXELS} megapixels "
            f"and {LONGEST_SIDE} a side"
        )
    if min(width, height) < SHORTEST_SIDE:
        raise PhotositeError(f"it claims to be {width} × {height} pixels, and the least is {SHORTEST_SIDE} a side")


def marked_sites(marks: np.ndarray) -> np.ndarray | None:
    """Where a camera marks bad photosites by zero, a black shadow can be zero too, and then the marks mean nothing."""
    return np.flatnonzero(marks) if np.count_nonzero(marks) < MOST_BAD_SHARE * marks.size else None


def masked_columns(buffer: np.ndarray, active: Rect) -> np.ndarray | None:
    """Whole periods of the left margin, clear of its outer edge and of light that leaks under the cover."""
    period = 12
    width = (active.left - period - 4) // period * period
    right = active.left - period
    return buffer[active.top : active.bottom, right - width : right].copy() if width > 0 else None
