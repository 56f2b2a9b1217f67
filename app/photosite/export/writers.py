"""Pixels become the bytes of a file."""

import io
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import tifffile
from PIL import Image

from photosite import cores, folders
from photosite.photo.grids import resample_grid
from photosite.photo.photo import Photo
from photosite.raw import dng_writer
from photosite.raw.capture import Description
from photosite.rect import Rect

# From this quality up, colour keeps its full resolution.
FULL_CHROMA_QUALITY = 90
# Restart markers count to eight, so a strip holds a multiple of eight rows of blocks.
JPEG_STRIP_ROWS = 256
TIFF_STRIP_ROWS = 64
START_OF_FRAME, START_OF_SCAN, LAST_RESTART, END_OF_IMAGE = 0xC0, 0xDA, b"\xff\xd7", b"\xff\xd9"
# Black is 0, since darktable ignores the black level of a linear DNG.
DNG_WHITE = 65535

type AddMetadata = Callable[[bytes], bytes]


def icc_profile(space: str) -> bytes:
    return (folders.bundled("resources") / "profiles" / f"{space}.icc").read_bytes()


class Jpeg:
    """Strips are encoded apart, on all cores, and joined at restart markers, where a JPEG's coder starts afresh."""

    def __init__(self, space: str, quality: int) -> None:
        self._space, self._quality = space, quality
        self._scans: dict[int, list[bytes]] = {}
        self._width = self._height = 0

    def add(self, top: int, band: np.ndarray) -> None:
        """Takes bands of RGBX in any order. `top` is a multiple of JPEG_STRIP_ROWS."""
        self._scans[top] = cores.over_bands(len(band), lambda rows: self._encode(band[rows])[1], JPEG_STRIP_ROWS)
        self._width, self._height = band.shape[1], self._height + len(band)

    def finish(self) -> bytes:
        header = bytearray(self._encode(np.zeros((1, self._width, 4), np.uint8), icc_profile(self._space))[0])
        height_at = _segments(header)[START_OF_FRAME].start + 5
        header[height_at : height_at + 2] = self._height.to_bytes(2)
        scans = (scan for top in sorted(self._scans) for scan in self._scans[top])
        return b"".join([header, LAST_RESTART.join(scans), END_OF_IMAGE])

    def _encode(self, strip: np.ndarray, profile: bytes | None = None) -> tuple[bytes, bytes]:
        """Its header and its scan."""
        quality, file = self._quality, io.BytesIO()
        subsampling = "4:4:4" if quality >= FULL_CHROMA_QUALITY else "4:2:0"
        image = Image.frombuffer("RGBX", strip.shape[1::-1], strip, "raw", "RGBX", 0, 1)
        image.save(file, "JPEG", quality=quality, subsampling=subsampling, restart_marker_rows=1, icc_profile=profile)
        data = file.getvalue()
        scan = _segments(data)[START_OF_SCAN].stop
        return data[:scan], data[scan : -len(END_OF_IMAGE)]


def _segments(data: bytes | bytearray) -> dict[int, slice]:
    """Where each marker's segment lies, up to the scan's."""
    found, start = {}, 2
    while START_OF_SCAN not in found:
        found[data[start + 1]] = segment = slice(start, start + 2 + int.from_bytes(data[start + 2 : start + 4]))
        start = segment.stop
    return found


def tiff(pixels: np.ndarray, add_metadata: AddMetadata, space: str | None) -> bytes:
    """Exiv2 would copy the pixels several times, so it gets one column, and the strips are put in afterwards."""
    file, profile = io.BytesIO(), icc_profile(space) if space else None
    options: dict[str, Any] = {"photometric": "rgb", "metadata": None, "software": False, "resolution": (300, 300)}
    tifffile.imwrite(file, pixels[:, :1], iccprofile=profile, rowsperstrip=TIFF_STRIP_ROWS, **options)
    file = io.BytesIO(add_metadata(file.getvalue()))
    starts = np.arange(0, pixels.nbytes, TIFF_STRIP_ROWS * pixels[0].nbytes)
    with tifffile.TiffFile(file) as parsed:
        tags = parsed.pages.first.tags
        tags["ImageWidth"].overwrite(pixels.shape[1], dtype="I")
        tags["StripByteCounts"].overwrite(np.diff(starts, append=pixels.nbytes).tolist(), dtype="I")
        # Once to take up the room, and once with the places that follow from that.
        offsets = tags["StripOffsets"].overwrite(starts.tolist(), dtype="I")
        file.write(bytes(-file.seek(0, io.SEEK_END) % 4))
        offsets.overwrite((starts + file.tell()).tolist())
    return b"".join([file.getvalue(), np.ascontiguousarray(pixels).data])


def flat_fielded(photo: Photo, camera_rgb: np.ndarray, rect: Rect) -> np.ndarray:
    """A part of a linear DNG. A flat field is applied, since few converters would."""
    frame, flat_field = photo.mosaic.frame, photo.description.optics.flat_field
    if flat_field is not None:
        rows = resample_grid(flat_field, frame.height, flat_field.shape[1])[rect.top : rect.bottom]
        camera_rgb = camera_rgb * resample_grid(rows, len(rows), frame.width)[:, rect.left : rect.right]
    return camera_rgb


def dng_counts(camera_rgb: np.ndarray) -> np.ndarray:
    return (camera_rgb * DNG_WHITE + 0.5).clip(0, DNG_WHITE).astype(np.uint16)


def dng_white(counts: np.ndarray) -> int:
    """A wide bracket is stored in floating point."""
    return DNG_WHITE if counts.dtype == np.uint16 else 1


def linear_dng(photo: Photo, counts: np.ndarray, preview: np.ndarray) -> bytes:
    original = photo.description
    colour = replace(original.colour, calibrations=photo.profile.calibrations, neutral=photo.profile.as_shot_neutral)
    # Its pixels are not corrected for the lens, so the file's own corrections go with them.
    chosen = original.chosen or (original.whole and original.crop)
    description = Description(
        original.whole or original.crop, original.orientation, colour, lens_opcodes=original.lens_opcodes, chosen=chosen
    )
    return dng_writer.encode(counts, None, (0, dng_white(counts)), description, photo.metadata, preview=preview)
