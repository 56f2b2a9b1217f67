"""Writes a DNG: a mosaic or linear RGB, with its colour data."""

import io
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
import tifffile

from photosite.colorimetry import xy_from_kelvin
from photosite.raw import dng_colour, opcodes
from photosite.raw.capture import CameraColour, Description, HsvTable
from photosite.raw.metadata import Metadata

Tag = Any
"""As tifffile takes it: name or code, type, count, values."""
ILLUMINANT_FROM_KELVIN = {2850: 17, 2925: 16, 3200: 24, 3525: 15, 4150: 14, 5000: 23, 5500: 20, 6500: 21, 7500: 22}


def rationals(name: str | int, values: Any, *, signed: bool = True) -> Tag:
    flat = np.ravel(values)
    return name, "2i" if signed else "2I", flat.size, [part for x in flat for part in (round(x * 10**6), 10**6)]


def encode(
    counts: np.ndarray,
    pattern: np.ndarray | None,
    levels: tuple[int, int],
    description: Description,
    metadata: Metadata,
    *,
    preview: np.ndarray | None = None,
    extra_tags: Sequence[Tag] = (),
    **options: Any,
) -> bytes:
    """`extra_tags` go with the raw image and replace those of the same name; `options` go to tifffile."""
    file_tags, image_tags = _file_tags(description, metadata, counts), _image_tags(counts, pattern, levels, description)
    if preview is None:
        file_tags, image_tags = [], file_tags + image_tags
    image_tags = list(
        {
            tifffile.TIFF.TAGS[tag[0]] if isinstance(tag[0], str) else tag[0]: tag for tag in (*image_tags, *extra_tags)
        }.values()
    )
    common: dict[str, Any] = {"metadata": None, "software": False}
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        if preview is not None:
            writer.write(preview, photometric="rgb", subfiletype=1, subifds=1, extratags=file_tags, **common)
        kind = "linear_raw" if pattern is None else "cfa"
        layout: dict[str, Any] = {"planarconfig": "contig"} if counts.ndim == 3 else {}
        writer.write(counts, photometric=kind, subfiletype=0, extratags=image_tags, **common, **layout, **options)
    return file.getvalue()


def _file_tags(description: Description, metadata: Metadata, counts: np.ndarray) -> list[Tag]:
    colour = description.colour
    needed_version = 4 if counts.dtype.kind == "f" else 3 if description.lens_opcodes else 2
    tags: list[Tag] = [
        ("DNGVersion", "B", 4, (1, 4, 0, 0)),
        ("DNGBackwardVersion", "B", 4, (1, needed_version, 0, 0)),
        ("Make", "s", 0, (metadata.make or "Unknown").encode()),
        ("Model", "s", 0, (metadata.model or "Unknown").encode()),
        ("UniqueCameraModel", "s", 0, (metadata.camera or "Unknown").encode()),
        ("Orientation", "H", 1, description.orientation),
        rationals("BaselineExposure", colour.baseline_exposure_ev + colour.exposure_offset_ev),
    ]
    if colour.neutral is not None:
        tags.append(rationals("AsShotNeutral", colour.neutral / colour.neutral.max(), signed=False))
    if metadata.iso:
        tags.append(("ISOSpeedRatings", "H", 1, min(round(metadata.iso), 65535)))
    tags += _profile_tags(colour)
    return tags


def _profile_tags(colour: CameraColour) -> list[Tag]:
    def floats(code: int, values: np.ndarray) -> Tag:
        return code, "f", values.size, values.ravel().tolist()

    def table_tags(table: HsvTable | None, dims: int, data: int, encoding: int) -> list[Tag]:
        if table is None:
            return []
        values, hues, saturations, _ = table.entries.shape
        return [
            (dims, "I", 3, (hues, saturations, values)),
            floats(data, table.entries),
            (encoding, "I", 1, int(table.encoded)),
        ]

    tags = table_tags(colour.look, dng_colour.LOOK_DIMS, dng_colour.LOOK_DATA, dng_colour.LOOK_ENCODING)
    for calibration, codes in zip(colour.calibrations, dng_colour.ILLUMINANT_TAGS, strict=False):
        light, light_data, matrix, individual, forward, hue_sat = codes
        kelvin = min(ILLUMINANT_FROM_KELVIN, key=lambda known: abs(known - calibration.kelvin))
        tags.append((light, "H", 1, dng_colour.OTHER_LIGHT if calibration.tint else ILLUMINANT_FROM_KELVIN[kelvin]))
        if calibration.tint:
            x, y = xy_from_kelvin(calibration.kelvin, calibration.tint)
            tags.append(_blob(light_data, struct.pack("=H4I", 0, round(x * 10**6), 10**6, round(y * 10**6), 10**6)))
        tags += [
            rationals(matrix, calibration.colour_matrix),
            rationals(individual, calibration.individual_from_reference),
        ]
        if calibration.forward_matrix is not None:
            tags.append(rationals(forward, calibration.forward_matrix))
        tags += table_tags(calibration.hue_sat_map, dng_colour.HUE_SAT_DIMS, hue_sat, dng_colour.HUE_SAT_ENCODING)
    if colour.tone_curve is not None:
        tags.append(floats(dng_colour.TONE_CURVE, colour.tone_curve))
    if gain := colour.gain_table:
        layout = "=" + dng_colour.GAIN_TABLE_HEADER + dng_colour.GAIN_TABLE_MORE
        rows, columns, levels = gain.gains.shape
        more = dng_colour.GAIN_TYPES.index("f4"), gain.gamma, 1, 1
        header = struct.pack(
            layout, rows, columns, *gain.spacing[::-1], *gain.origin[::-1], levels, *gain.weights, *more
        )
        tags.append(_blob(dng_colour.GAIN_TABLE_MAP_2, header + gain.gains.astype(np.float32).tobytes()))
    return list({tag[0]: tag for tag in tags}.values())


def _blob(name: str | int, data: bytes) -> Tag:
    return name, tifffile.DATATYPE.UNDEFINED, len(data), data


def _image_tags(
    counts: np.ndarray, pattern: np.ndarray | None, levels: tuple[int, int], description: Description
) -> list[Tag]:
    samples = counts.shape[2] if counts.ndim == 3 else 1
    tags: list[Tag] = [
        ("BlackLevel", "I", samples, [levels[0]] * samples),
        ("WhiteLevel", "I", samples, [levels[1]] * samples),
        ("DefaultCropOrigin", "I", 2, description.crop[:2]),
        ("DefaultCropSize", "I", 2, description.crop[2:]),
    ]
    if pattern is not None:
        tags += [("CFARepeatPatternDim", "H", 2, pattern.shape), (33422, "B", pattern.size, pattern.ravel().tolist())]
    if description.lens_opcodes:
        tags.append(_blob("OpcodeList3", opcodes.serialise(description.lens_opcodes)))
    if chosen := description.chosen:
        (left, top), (right, bottom) = (
            np.subtract([chosen[:2], (chosen.right, chosen.bottom)], description.crop[:2]) / description.crop[2:]
        ).clip(0, 1)
        tags.append(rationals("DefaultUserCrop", (top, left, bottom, right), signed=False))
    if description.noise_profile:
        tags.append(("NoiseProfile", "d", 2, description.noise_profile))
    return tags
