"""A camera profile, from a DNG or a DCP file (DNG specification 1.7, chapters 4 and 6)."""

import io
import struct
from dataclasses import replace

import numpy as np
import tifffile

from photosite.colorimetry import kelvin_from_xy
from photosite.errors import PhotositeError
from photosite.raw.capture import Calibration, CameraColour, GainTable, HsvTable
from photosite.raw.dng_tags import Tags

# EXIF's LightSource codes.
KELVIN_FROM_ILLUMINANT = {
    1: 5500, 2: 4150, 3: 2850, 4: 5500, 9: 5500, 10: 6500, 11: 7500, 12: 6400, 13: 5050, 14: 4150, 15: 3525,
    16: 2925, 17: 2850, 18: 5500, 19: 6500, 20: 5500, 21: 6500, 22: 7500, 23: 5000, 24: 3200,
}  # fmt: skip
OTHER_LIGHT = 255
# For each illuminant: its code, its data, the colour, calibration and forward matrices, and the hue and saturation map.
ILLUMINANT_TAGS = (
    (50778, 52533, 50721, 50723, 50964, 50938),
    (50779, 52534, 50722, 50724, 50965, 50939),
    (52529, 52535, 52531, 52530, 52532, 52537),
)
HUE_SAT_DIMS, HUE_SAT_ENCODING = 50937, 51107
LOOK_DIMS, LOOK_DATA, LOOK_ENCODING = 50981, 50982, 51108
TONE_CURVE, EXPOSURE_OFFSET = 50940, 51109
GAIN_TABLE_MAP, GAIN_TABLE_MAP_2 = 52525, 52544
GAIN_TABLE_HEADER, GAIN_TABLE_MORE, GAIN_TYPES = "2I4dI5f", "I3f", ("u1", "u2", "f2", "f4")
DCP_SIGNATURES = {b"IIRC": b"II*\0", b"MMCR": b"MM\0*"}
LARGEST_TABLE_SIDE = 2000


def read_colour(tags: Tags) -> CameraColour:
    analog_balance = np.diag(np.resize(tags.numbers("AnalogBalance", 1), 3))
    calibrations = []
    for light, light_data, colour, individual, forward, hue_sat in ILLUMINANT_TAGS:
        if (colour_matrix := tags.matrix(colour)) is not None:
            own = tags.matrix(individual)
            kelvin, tint = _illuminant(tags, light, light_data)
            table = _hsv_table(tags, HUE_SAT_DIMS, hue_sat, HUE_SAT_ENCODING)
            individual_from_reference = analog_balance if own is None else analog_balance @ own
            calibrations.append(
                Calibration(kelvin, colour_matrix, tags.matrix(forward), individual_from_reference, table, tint)
            )
    neutral, white, curve = tags.numbers("AsShotNeutral"), tags.numbers("AsShotWhiteXY"), tags.numbers(TONE_CURVE)
    is_curve = curve.size >= 4 and curve.size % 2 == 0 and np.isfinite(curve).all() and (np.diff(curve[::2]) > 0).all()
    return CameraColour(
        tuple(sorted(calibrations, key=lambda calibration: calibration.kelvin)),
        neutral if neutral.size == 3 and (neutral > 0).all() else None,
        (white[0], white[1]) if white.size == 2 and (white > 0).all() else None,
        float(tags.numbers("BaselineExposure", 0)[0]),
        float(tags.numbers(EXPOSURE_OFFSET, 0)[0]),
        _hsv_table(tags, LOOK_DIMS, LOOK_DATA, LOOK_ENCODING),
        curve.reshape(-1, 2) if is_curve else None,
        _gain_table(tags),
    )


def read_dcp(data: bytes) -> CameraColour:
    """It is a TIFF without a picture, under a signature of its own."""
    if data[:4] not in DCP_SIGNATURES:
        raise PhotositeError("it is not a DNG camera profile")
    try:
        with tifffile.TiffFile(io.BytesIO(DCP_SIGNATURES[data[:4]] + data[4:])) as file:
            page = file.pages.first
            # tifffile passes over a tag whose values lie beyond the end, and a table would go missing unseen.
            is_whole = struct.unpack_from(file.byteorder + "H", data, page.offset) == (len(page.tags),)
            colour = read_colour(Tags(page))
    except Exception as error:
        raise PhotositeError("it is damaged") from error
    if not is_whole:
        raise PhotositeError("it is damaged or cut short")
    if not colour.calibrations:
        raise PhotositeError("it has no colour matrix")
    return colour


def with_profile(own: CameraColour, profile: CameraColour) -> CameraColour:
    """What describes the shot, and this very body, stays the photo's."""
    individuals = [each.individual_from_reference for each in own.calibrations] or [np.eye(3)]
    calibrations = tuple(
        replace(each, individual_from_reference=individuals[min(index, len(individuals) - 1)])
        for index, each in enumerate(profile.calibrations)
    )
    shot = {name: getattr(own, name) for name in ("neutral", "white_xy", "baseline_exposure_ev")}
    return replace(profile, calibrations=calibrations, gain_table=profile.gain_table or own.gain_table, **shot)


def _illuminant(tags: Tags, code_tag: int, data_tag: int) -> tuple[float, float]:
    code, data = tags.integers(code_tag, 0)[0], tags.blob(data_tag)
    if code == OTHER_LIGHT and len(data) >= 18:
        is_spectrum, *parts = struct.unpack_from(tags.byte_order + "H4I", data)
        if not is_spectrum and all(parts):
            return kelvin_from_xy((parts[0] / parts[1], parts[2] / parts[3]))
    return KELVIN_FROM_ILLUMINANT.get(code, 5000), 0


def _hsv_table(tags: Tags, dims_tag: int, data_tag: int, encoding_tag: int) -> HsvTable | None:
    (hues, saturations, values), data = [*tags.integers(dims_tag), 0, 0, 1][:3], tags.numbers(data_tag)
    shape = (max(values, 1), hues, saturations, 3)
    if not data.size or data.size != np.prod(shape) or max(shape) > LARGEST_TABLE_SIDE or not np.isfinite(data).all():
        return None
    return HsvTable(data.reshape(shape).astype(np.float32), tags.integers(encoding_tag, 0) == [1])


def _gain_table(tags: Tags) -> GainTable | None:
    second = tags.blob(GAIN_TABLE_MAP_2)
    if not (data := second or tags.blob(GAIN_TABLE_MAP)):
        return None
    header = struct.Struct(tags.byte_order + GAIN_TABLE_HEADER + GAIN_TABLE_MORE * bool(second))
    rows, columns, down, across, top, left, points, *rest = header.unpack_from(data)
    kind, gamma, least, most = rest[5:] or (3, 1, 0, 1)
    gains = np.frombuffer(data, tags.byte_order + GAIN_TYPES[kind], rows * columns * points, header.size)
    if gains.dtype.kind == "u":
        gains = least + gains / np.iinfo(gains.dtype).max * (most - least)
    if max(rows, columns, points) > LARGEST_TABLE_SIDE:
        raise PhotositeError(f"its gain table has more than {LARGEST_TABLE_SIDE} points a side")
    return GainTable(
        gains.reshape(rows, columns, points).astype(np.float32), (left, top), (across, down), tuple(rest[:5]), gamma
    )
