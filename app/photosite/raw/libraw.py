"""Every maker's own format, through LibRaw."""

import io
from dataclasses import replace

import numpy as np
import rawpy

from photosite.colorimetry import REC2020, SRGB
from photosite.errors import PhotositeError
from photosite.raw.capture import (
    Calibration,
    CameraColour,
    Capture,
    Description,
    check_size,
    marked_sites,
    masked_columns,
)
from photosite.raw.metadata import Metadata
from photosite.rect import Rect

ORIENTATION_FROM_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
D65_KELVIN = 6504
# These files, which include some of Leica's, have a zero for each bad photosite.
PANASONIC_SIGNATURE = b"IIU\0"
WAY_OUT = "If it is from a new camera, convert it to DNG first"
CUT_SHORT = "it is cut short, damaged or not a raw file"


def read(data: bytes, stated_end: int = 0) -> Capture:
    """`stated_end` is where the file's own tags say that its data ends. Some makers overstate it."""
    capture = _unpack(data)
    # Past the end of a file, some of LibRaw's decoders silently repeat their last row. So does a blown sky, but only
    # a picture that was cut off changes when more bytes follow.
    if stated_end > len(data) or np.array_equal(capture.counts[-1], capture.counts[-3]):
        padding = np.random.default_rng(0).bytes(2**20)
        if not np.array_equal(capture.counts, _unpack(data + padding).counts):
            raise PhotositeError(CUT_SHORT)
    if data.startswith(PANASONIC_SIGNATURE) and capture.pattern is not None:
        return replace(capture, bad_sites=marked_sites(capture.counts == 0))
    return capture


def _unpack(data: bytes) -> Capture:
    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(io.BytesIO(data))
            raw.unpack()
            check_size(raw.sizes.width, raw.sizes.height)
            return _mosaic(raw) if _is_plain_mosaic(raw) else _developed(raw)
    except (rawpy.LibRawFileUnsupportedError, rawpy.LibRawNotImplementedError, rawpy.NotSupportedError) as error:
        raise PhotositeError(f"it is not in a raw format that Photosite knows. {WAY_OUT}") from error
    except rawpy.LibRawTooBigError as error:
        raise PhotositeError("it claims to be larger than any sensor") from error
    except rawpy.LibRawError as error:
        raise PhotositeError(CUT_SHORT) from error


def _is_plain_mosaic(raw: rawpy.RawPy) -> bool:
    sizes = raw.sizes
    return (
        raw.raw_type == rawpy.RawType.Flat
        and raw.num_colors == 3
        and raw.color_desc.startswith(b"RGB")
        and raw.raw_image_visible.shape == (sizes.height, sizes.width)  # not so on Fujifilm's diagonal sensors
        and sizes.pixel_aspect == 1
        and len(np.asarray(raw.raw_pattern)) <= 6
    )


def _mosaic(raw: rawpy.RawPy) -> Capture:
    sizes = raw.sizes
    active = Rect(sizes.left_margin, sizes.top_margin, sizes.width, sizes.height)
    whole = Rect(0, 0, active.width, active.height)
    crop = Rect(sizes.crop_left_margin, sizes.crop_top_margin, sizes.crop_width, sizes.crop_height)
    # LibRaw counts the pattern and the crop from the buffer's corner, and calls the second green colour 3.
    # `raw_pattern` itself reads outside LibRaw's X-Trans table when a margin is over 6, so take only its size.
    period = range(len(np.asarray(raw.raw_pattern)))
    colours = np.array([[raw.raw_color(active.top + y, active.left + x) for x in period] for y in period])
    if {0, 1, 2} != set(np.where(colours == 3, 1, colours).flat):
        raise PhotositeError("it is damaged: its colour filter lacks red, green or blue")
    return Capture(
        counts=raw.raw_image_visible.copy(),
        pattern=np.where(colours == 3, 1, colours),
        black=np.array(raw.black_level_per_channel, np.float32)[colours],
        white=raw.white_level,
        description=Description(
            crop.moved(-active.left, -active.top) & whole or whole, ORIENTATION_FROM_FLIP[sizes.flip], _colour(raw)
        ),
        masked=masked_columns(raw.raw_image, active),
        stated_white=min(raw.camera_white_level_per_channel or [0]),
        shot=_shot(raw),
    )


def _shot(raw: rawpy.RawPy) -> Metadata:
    return Metadata(
        lens=raw.lens.model,
        iso=raw.other.iso_speed,
        exposure_s=raw.other.shutter_speed,
        f_number=round(raw.other.aperture, 1),
        focal_length_mm=round(raw.other.focal_length, 1),
    )


def _colour(raw: rawpy.RawPy) -> CameraColour:
    balance = np.array(raw.camera_whitebalance[:3])
    camera_from_xyz = raw.rgb_xyz_matrix[:3].astype(float)
    srgb_from_balanced = raw.color_matrix[:, :3]
    if not camera_from_xyz.any() and srgb_from_balanced.any():
        camera_from_xyz = np.linalg.inv(SRGB.xyz_from_rgb @ srgb_from_balanced * raw.daylight_whitebalance[:3])
    return CameraColour(
        (Calibration(D65_KELVIN, camera_from_xyz),) if camera_from_xyz.any() else (),
        neutral=1 / balance if (balance > 0).all() else None,
    )


def _developed(raw: rawpy.RawPy) -> Capture:
    """sRAW, Foveon, monochrome and four-colour sensors. LibRaw knows which of them are balanced already."""
    orientation = ORIENTATION_FROM_FLIP[raw.sizes.flip]
    pixels = raw.postprocess(
        output_color=rawpy.ColorSpace.Rec2020,
        use_camera_wb=True,
        gamma=(1, 1),
        no_auto_bright=True,
        output_bps=16,
        user_flip=0,
    )
    calibration = Calibration(D65_KELVIN, np.linalg.inv(REC2020.xyz_from_rgb))
    colour = CameraColour((calibration,), np.ones(3))
    description = Description(Rect(0, 0, pixels.shape[1], pixels.shape[0]), orientation, colour)
    return Capture(pixels, None, np.zeros((1, 1, 1), np.float32), 65535, description)
