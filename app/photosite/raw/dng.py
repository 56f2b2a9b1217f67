"""DNG, read by its specification (1.7): LibRaw lacks JPEG XL, floats, opcodes and most of the colour tags."""

import io
import math

import numpy as np
import tifffile

from photosite import cores
from photosite.errors import PhotositeError
from photosite.raw import opcodes
from photosite.raw.capture import (
    Capture,
    Description,
    check_size,
    marked_sites,
    masked_columns,
)
from photosite.raw.dng_colour import read_colour
from photosite.raw.dng_tags import Tags
from photosite.raw.pattern import repeated
from photosite.rect import Rect

DNG_VERSION, COLUMN_INTERLEAVE_FACTOR = 50706, 52547
RAW_KINDS = (tifffile.PHOTOMETRIC.CFA, tifffile.PHOTOMETRIC.LINEAR_RAW)
# Noise keeps a photograph from compressing much further than 50 to 1. A small test chart may.
MOST_SAMPLES_PER_BYTE, ANY_RATIO_SAMPLES = 1000, 25_000_000
VC_5 = 9


def is_dng(data: bytes) -> bool:
    if data[:4] not in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
        return False
    order: opcodes.ByteOrder = "little" if data[:2] == b"II" else "big"
    # Makers' TIFF dialects upset tifffile, so look for the one tag by hand.
    offset_size, count_size, entry_size = (4, 2, 12) if b"*" in data[2:4] else (8, 8, 20)
    start = int.from_bytes(data[offset_size : 2 * offset_size], order) + count_size
    count = min(int.from_bytes(data[start - count_size : start], order), 1000)
    entries = range(start, start + count * entry_size, entry_size)
    return any(int.from_bytes(data[entry : entry + 2], order) == DNG_VERSION for entry in entries)


def read(data: bytes) -> Capture:
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        first = file.pages.first
        pages = [page.aspage() for page in (first, *(first.pages or ()), *file.pages[1:8])]
        page = next((page for page in pages if page.subfiletype == 0 and page.photometric in RAW_KINDS), None)
        if page is None:
            raise PhotositeError("it is a DNG whose raw image is missing or cut off")
        if page.compression == VC_5:
            raise PhotositeError(
                "it is a GoPro GPR file, whose compression Photosite cannot read. Convert it to DNG first"
            )
        check_size(page.imagewidth, page.imagelength)
        if page.samplesperpixel not in (1, 3):
            raise PhotositeError(f"it has {page.samplesperpixel} samples a pixel, and Photosite reads one or three")
        _check_data(page, len(data))
        return _capture(page, Tags(page, first))


def _check_data(page: tifffile.TiffPage, file_size: int) -> None:
    """tifffile would fill in what is missing with zeros."""
    offsets, sizes = np.array(page.dataoffsets), np.array(page.databytecounts)
    if max(offsets + sizes) > file_size:
        raise PhotositeError("it is cut short: the file ends before its picture does")
    packed = page.compression != tifffile.COMPRESSION.NONE
    least_bytes = (
        (page.size - ANY_RATIO_SAMPLES) / MOST_SAMPLES_PER_BYTE if packed else page.size * page.bitspersample / 8
    )
    if (
        len(offsets) < math.prod(page.chunked)
        or not (offsets * sizes).all()
        or min(sizes.sum(), file_size) < least_bytes
    ):
        size = f"{page.imagewidth} × {page.imagelength}"
        raise PhotositeError(f"it is damaged: it claims to be {size} pixels, and does not hold the data for them")


def _capture(page: tifffile.TiffPage, tags: Tags) -> Capture:
    buffer = _stored_samples(page, tags)
    stored_opcodes = opcodes.parse(tags.blob("OpcodeList1"))
    marks = opcodes.declared_defects(stored_opcodes, buffer[..., 0])
    buffer = _linearised(buffer, stored_opcodes, tags)
    top, left, bottom, right = tags.integers("ActiveArea", 0, 0, *buffer.shape[:2])
    active = Rect.between(left, top, right, bottom) & Rect(0, 0, page.imagewidth, page.imagelength)
    check_size(active.width, active.height)
    counts = buffer[active.slices]
    pattern = _pattern(tags) if page.photometric == tifffile.PHOTOMETRIC.CFA else None
    black = _black(tags, counts.shape)
    white = tags.numbers("WhiteLevel", 1 if page.sampleformat == 3 else 2**page.bitspersample - 1)
    masked = masked_columns(buffer[..., 0], active) if pattern is not None else None

    linear_opcodes = opcodes.parse(tags.blob("OpcodeList2"))
    if opcodes.remaps_values(linear_opcodes) or np.ptp(white):
        counts = ((counts - repeated(black, active.height, active.width)) / (white - black.max())).astype(np.float32)
        opcodes.remap_values(linear_opcodes, counts, table_unit=1 / 65535)
        black, white, masked = np.zeros((1, 1, 1), np.float32), np.ones(1), None

    whole = Rect(0, 0, active.width, active.height)
    crop = Rect(*tags.integers("DefaultCropOrigin", 0, 0), *tags.integers("DefaultCropSize", *whole[2:]))
    orientation = tags.integers("Orientation", 1)[0]
    crop, rgb_opcodes = crop & whole or whole, opcodes.parse(tags.blob("OpcodeList3"))
    description = Description(
        crop,
        orientation if 1 <= orientation <= 8 else 1,
        read_colour(tags),
        opcodes.optics(linear_opcodes, rgb_opcodes, whole, pattern),
        _noise_profile(tags),
        tuple(opcode for opcode in (*linear_opcodes, *rgb_opcodes) if opcode.kind in opcodes.LENS_KINDS),
        chosen=_user_crop(tags, crop),
    )
    if pattern is None:
        return Capture(counts, None, black, float(white[0]), description)
    bad_sites = None if marks is None else marked_sites(marks[active.slices])
    return Capture(counts[..., 0], pattern, black[..., 0], float(white[0]), description, masked, bad_sites)


def _stored_samples(page: tifffile.TiffPage, tags: Tags) -> np.ndarray:
    """Rows × columns × samples, in order."""
    planes = page.asarray(squeeze=False, maxworkers=cores.COUNT)[:, 0]
    samples = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
    for axis, fields in enumerate(tags.integers("RowInterleaveFactor", 1) + tags.integers(COLUMN_INTERLEAVE_FACTOR, 1)):
        if fields > 1:
            stored_order = np.argsort(np.arange(samples.shape[axis]) % fields, kind="stable")
            samples = samples.take(np.argsort(stored_order), axis)
    return samples


def _linearised(samples: np.ndarray, stored_opcodes: list[opcodes.Opcode], tags: Tags) -> np.ndarray:
    if samples.dtype.kind == "f":
        return np.nan_to_num(samples.astype(np.float32), nan=0, posinf=65504, neginf=0)
    opcodes.remap_values(stored_opcodes, samples, table_unit=1)
    table = tags.numbers("LinearizationTable").astype(np.uint16)
    return table.take(samples, mode="clip") if table.size else samples


def _pattern(tags: Tags) -> np.ndarray:
    plane_colours = np.array(tags.integers("CFAPlaneColor", 0, 1, 2))
    pattern = np.reshape(tags.integers("CFAPattern"), tags.integers("CFARepeatPatternDim", 2, 2))
    if set(plane_colours) != {0, 1, 2} or set(pattern.flat) != {0, 1, 2} or tags.integers("CFALayout", 1) != [1]:
        raise NotImplementedError("a colour filter other than a square grid of red, green and blue")
    if any(12 % side for side in pattern.shape):
        raise NotImplementedError("a colour filter with an unusual period")
    side = np.lcm(*pattern.shape)
    pattern = repeated(pattern, side, side)
    return pattern[:2, :2] if np.array_equal(repeated(pattern[:2, :2], side, side), pattern) else pattern


def _black(tags: Tags, shape: tuple[int, ...]) -> np.ndarray:
    levels = tags.numbers("BlackLevel", 0)
    period = tags.integers("BlackLevelRepeatDim", 1, 1) if levels.size > 1 else (1, 1)
    black = levels.reshape(*period, -1).astype(np.float32)
    by_row, by_column = (tags.numbers(f"BlackLevelDelta{axis}", 0).astype(np.float32) for axis in "VH")
    if by_row.any() or by_column.any():
        black = repeated(black, *shape[:2]) + by_row[:, None, None] + by_column[:, None]
    return black


def _user_crop(tags: Tags, crop: Rect) -> Rect | None:
    shares = tags.numbers("DefaultUserCrop")
    if shares.size != 4:
        return None
    top, left, bottom, right = np.rint(shares.clip(0, 1) * (crop[3:1:-1] * 2)).astype(int).tolist()
    chosen = Rect.between(left, top, right, bottom).moved(crop.left, crop.top)
    return chosen if chosen and chosen != crop else None


def _noise_profile(tags: Tags) -> tuple[float, float] | None:
    pairs = tags.numbers("NoiseProfile")
    return (float(pairs[::2].mean()), float(pairs[1::2].mean())) if pairs.size >= 2 else None
