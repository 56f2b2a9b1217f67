"""The small picture that a camera or converter has left in a raw."""

import io
from pathlib import Path

import numpy as np
import rawpy
import tifffile
from PIL import Image

from photosite.raw import dng
from photosite.raw.decode import decode
from photosite.raw.levels import normalise
from photosite.raw.libraw import ORIENTATION_FROM_FLIP

SIDE = 320
TRANSPOSITIONS = dict(zip(range(2, 9), (Image.Transpose(code) for code in (0, 3, 1, 5, 4, 6, 2)), strict=True))


def thumbnail(path: Path, side: int = SIDE) -> np.ndarray:
    """Upright 8-bit RGB. It reads no more of the file than it must."""
    image, orientation = embedded_picture(path, side) or _from_samples(path, side)
    image.thumbnail((side, side), reducing_gap=1.2)
    if orientation in TRANSPOSITIONS:
        image = image.transpose(TRANSPOSITIONS[orientation])
    return np.asarray(image.convert("RGB"))


def embedded_picture(path: Path, side: int) -> tuple[Image.Image, int] | None:
    """With its orientation. A DNG's first picture is quickest to read, and serves if it has about that side."""
    with path.open("rb") as file:
        is_dng = dng.is_dng(file.read(65536)) or path.suffix.lower() == ".dng"
    first = _from_dng(path) if is_dng else None
    return first if first and max(first[0].size) >= 0.75 * side else _from_libraw(path) or first


def camera_picture(path: Path) -> np.ndarray | None:
    """The picture that the camera or converter made, small, and lying as the sensor does."""
    if not (found := _from_libraw(path) or (_from_dng(path) if path.suffix.lower() == ".dng" else None)):
        return None
    found[0].thumbnail((SIDE, SIDE))
    return np.asarray(found[0].convert("RGB"))


def _from_dng(path: Path) -> tuple[Image.Image, int] | None:
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        if page.subfiletype != 1 or page.photometric in dng.RAW_KINDS or page.dtype != np.uint8:
            return None
        return Image.fromarray(page.asarray()), int(page.tags.valueof("Orientation", 1))


def _from_libraw(path: Path) -> tuple[Image.Image, int] | None:
    with rawpy.RawPy() as raw:
        try:
            raw.open_file(str(path))
            embedded = raw.extract_thumb()
        except rawpy.LibRawError, UnicodeError:
            return None
        data = embedded.data
        image = Image.open(io.BytesIO(data)) if isinstance(data, bytes) else Image.fromarray(data)
        return image, ORIENTATION_FROM_FLIP[raw.sizes.flip]


def _from_samples(path: Path, side: int) -> tuple[Image.Image, int]:
    """For a file without one: a rough look, enough to tell which photo it is."""
    capture = decode(path).capture
    mosaic, colour = normalise(capture)[0], capture.description.colour
    rgb = mosaic.binned(mosaic.frame, max(1, mosaic.frame.width // mosaic.period // (2 * side)))
    neutral = rgb.mean((0, 1)).clip(1e-6) if colour.neutral is None else colour.neutral
    linear = (rgb * (2 * neutral[1] / neutral)).clip(0, 1)
    return Image.fromarray((255 * linear**0.45).astype(np.uint8)), capture.description.orientation
