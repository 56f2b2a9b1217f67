"""Pixels become the bytes of a file."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import tifffile
from PIL import Image

from photosite import folders
from photosite.develop.lens import resample_grid
from photosite.develop.photo import Photo
from photosite.raw import dng_writer
from photosite.raw.capture import Description
from photosite.rect import Rect

# From this quality up, colour keeps its full resolution.
FULL_CHROMA_QUALITY = 90
# Room below black, so that the noise that is left in the shadows keeps its mean.
DNG_BLACK = 512
DNG_WHITE = 65535


def icc_profile(space: str) -> bytes:
    return (folders.bundled("resources") / "profiles" / f"{space}.icc").read_bytes()


def jpeg(pixels: np.ndarray, space: str | None, quality: int) -> bytes:
    """Takes four channels, which Pillow can use without a copy."""
    file, subsampling = io.BytesIO(), "4:4:4" if quality >= FULL_CHROMA_QUALITY else "4:2:0"
    image = Image.frombuffer("RGBX", pixels.shape[1::-1], pixels, "raw", "RGBX", 0, 1)
    image.save(file, "JPEG", quality=quality, subsampling=subsampling, icc_profile=space and icc_profile(space))
    return file.getvalue()


def tiff(pixels: np.ndarray, space: str | None) -> bytes:
    file = io.BytesIO()
    options: dict[str, Any] = {"photometric": "rgb", "metadata": None, "software": False, "rowsperstrip": 64}
    tifffile.imwrite(file, pixels, iccprofile=icc_profile(space) if space else None, resolution=(300, 300), **options)
    return file.getvalue()


def dng_counts(photo: Photo, camera_rgb: np.ndarray, rect: Rect) -> np.ndarray:
    """A part of a linear DNG. A flat field is applied, since few converters would."""
    frame, flat_field = photo.mosaic.frame, photo.description.optics.flat_field
    if flat_field is not None:
        rows = resample_grid(flat_field, frame.height, flat_field.shape[1])[rect.top : rect.bottom]
        camera_rgb = camera_rgb * resample_grid(rows, len(rows), frame.width)[:, rect.left : rect.right]
    return (camera_rgb * (DNG_WHITE - DNG_BLACK) + (DNG_BLACK + 0.5)).clip(0, DNG_WHITE).astype(np.uint16)


def linear_dng(photo: Photo, counts: np.ndarray, preview: np.ndarray) -> bytes:
    original = photo.description
    colour = replace(original.colour, calibrations=photo.profile.calibrations, neutral=photo.profile.as_shot_neutral)
    description = Description(original.crop, original.orientation, colour)
    return dng_writer.encode(counts, None, (DNG_BLACK, DNG_WHITE), description, photo.metadata, preview=preview)
