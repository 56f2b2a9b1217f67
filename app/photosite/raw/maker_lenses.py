"""The lens corrections that makers embed in their raws, as the opcodes that a DNG would have for them.

A radius is a share of the distance from the picture's centre to its corner. The layouts and units are those that
darktable and ExifTool document.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from photosite.raw.exif_tags import ExifTags
from photosite.raw.opcodes import Opcode, radial_vignetting, radial_warp
from photosite.rect import Rect

RADII = np.linspace(0, 1, 41)[1:]
FUJIFILM_CROP_MODES, FUJIFILM_CROP = (2, 4), 1.25


class Radial(NamedTuple):
    """At each of RADII."""

    stretch: np.ndarray
    """Radii × RGB: where the lens put a point, over where it belongs."""
    gain: np.ndarray | None = None


def embedded_lens(tags: ExifTags, crop: Rect, frame: Rect) -> tuple[Opcode, ...]:
    readers: list[Callable[[ExifTags, float], Radial | None]] = [_sony, _fujifilm, _olympus, _panasonic]
    radius = float(np.hypot(*crop[2:]) / 2)
    radial = next(filter(None, (read(tags, radius) for read in readers)), None)
    if radial is None or not (np.isfinite(radial.stretch).all() and abs(radial.stretch - 1).max() < 0.5):
        return ()
    centre = (crop.left + crop.width / 2, crop.top + crop.height / 2)
    warp = radial_warp(frame, centre, RADII * radius, radial.stretch)
    if radial.gain is None or not (abs(np.log2(radial.gain.clip(1e-9))) < 5).all():
        return (warp,)
    return warp, radial_vignetting(frame, centre, RADII * radius, radial.gain)


def _stretch(green: np.ndarray, red: np.ndarray | float = 0, blue: np.ndarray | float = 0) -> np.ndarray:
    return np.stack([green * (1 + red), green, green * (1 + blue)], 1)


def _sony(tags: ExifTags, _: float) -> Radial | None:
    """Each list begins with its length."""
    distortion, colour, fall_off = (
        tags.numbers(f"Exif.SubImage1.{name}CorrParams") for name in ("Distortion", "ChromaticAberration", "Vignetting")
    )
    count = int(distortion[0]) if distortion.size else 0
    has_room = 1 < count < min(distortion.size, fall_off.size, colour.size / 2)
    if not has_room or (fall_off[0], colour[0]) != (count, 2 * count):
        return None

    def at_radii(values: np.ndarray) -> np.ndarray:
        return np.interp(RADII, (np.arange(count) + 0.5) / (count - 1), values[1 : count + 1])

    stretch = _stretch(1 + at_radii(distortion) / 2**14, at_radii(colour) / 2**21, at_radii(colour[count:]) / 2**21)
    # This unit agrees with lensfun's measurement of an E 55-210mm: a gain of 1.62 in the corner, against 1.71.
    return Radial(stretch, np.exp2(np.exp2(at_radii(fall_off) / 2**13) - 1))


def _fujifilm(tags: ExifTags, _: float) -> Radial | None:
    """Each list has a scale, radii on the sensor, and a value for each. That of the colours has two."""
    distortion, colour, fall_off = (
        tags.numbers(f"Exif.Fujifilm.{name}Params")
        for name in ("GeometricDistortion", "ChromaticAberration", "Vignetting")
    )
    if (distortion.size, colour.size, fall_off.size) not in ((19, 29, 19), (23, 31, 23)):
        return None
    scale = FUJIFILM_CROP if tags.number("Exif.Fujifilm.CropMode") in FUJIFILM_CROP_MODES else 1

    def at(radii: np.ndarray, values: np.ndarray, column: int, columns: int, centre: float) -> np.ndarray:
        count = (len(values) - 1) // (columns + 1)
        knots, own = values[1 : count + 1] * scale, values[1 + column * count :][:count]
        return np.interp(radii, np.r_[0, knots], np.r_[centre, own])

    recorded = RADII
    for _step in range(6):
        recorded = RADII * (1 + at(recorded, distortion, 1, 1, 0) / 100)
    stretch = _stretch(recorded / RADII, at(recorded, colour, 1, 2, 0), at(recorded, colour, 2, 2, 0))
    return Radial(stretch, 100 / at(RADII, fall_off, 1, 1, 100).clip(1))


def _olympus(tags: ExifTags, _: float) -> Radial | None:
    distortion, colour = tags.numbers("Exif.OlympusIp.0x150a"), tags.numbers("Exif.OlympusIp.0x150c")
    if distortion.size != 4 or not distortion[:3].any():  # as with a lens that the camera does not know
        return None
    green = distortion[3] * np.polyval([*distortion[2::-1], 1], (RADII * distortion[3]) ** 2)
    red, blue = (
        np.polyval(terms[::-1], (RADII * green) ** 2)
        for terms in (colour if colour.size == 6 else np.zeros(6)).reshape(2, 3)
    )
    return Radial(_stretch(green, red, blue))


def _panasonic(tags: ExifTags, radius: float) -> Radial | None:
    """A polynomial from where the lens put a point to where it belongs, in units of a radius that it states."""
    words = tags.numbers("Exif.PanasonicRaw.0x0119").astype(np.uint8)
    if words.size != 32 or not words[14] & 0xF:
        return None
    words = words.view("<i2")
    terms, unit = words[[11, 4, 8]] / (32768.0 + words[5]), float(words[12]) if words[12] > 0 else radius
    green = np.ones_like(RADII)
    for _ in range(12):
        green = 1 / np.polyval([*terms, 1], (green * RADII * radius / unit) ** 2)
    return Radial(_stretch(green))
