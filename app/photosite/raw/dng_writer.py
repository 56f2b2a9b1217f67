"""Writes a DNG: a mosaic or linear RGB, with its colour data."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import tifffile

from photosite.raw.capture import Description
from photosite.raw.metadata import Metadata

Tag = Any
"""As tifffile takes it: name or code, type, count, values."""
ILLUMINANT_FROM_KELVIN = {2850: 17, 2925: 16, 3200: 24, 3525: 15, 4150: 14, 5000: 23, 5500: 20, 6500: 21, 7500: 22}


def rationals(name: str, values: Any, *, signed: bool = True) -> Tag:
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
    file_tags, image_tags = _file_tags(description, metadata), _image_tags(counts, pattern, levels, description)
    if preview is None:
        file_tags, image_tags = [], file_tags + image_tags
    image_tags = list({tag[0]: tag for tag in (*image_tags, *extra_tags)}.values())
    common: dict[str, Any] = {"metadata": None, "software": False}
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        if preview is not None:
            writer.write(preview, photometric="rgb", subfiletype=1, subifds=1, extratags=file_tags, **common)
        kind = "linear_raw" if pattern is None else "cfa"
        layout: dict[str, Any] = {"planarconfig": "contig"} if counts.ndim == 3 else {}
        writer.write(counts, photometric=kind, subfiletype=0, extratags=image_tags, **common, **layout, **options)
    return file.getvalue()


def _file_tags(description: Description, metadata: Metadata) -> list[Tag]:
    colour = description.colour
    tags: list[Tag] = [
        ("DNGVersion", "B", 4, (1, 4, 0, 0)),
        ("DNGBackwardVersion", "B", 4, (1, 2, 0, 0)),
        ("Make", "s", 0, (metadata.make or "Unknown").encode()),
        ("Model", "s", 0, (metadata.model or "Unknown").encode()),
        ("UniqueCameraModel", "s", 0, (metadata.camera or "Unknown").encode()),
        ("Orientation", "H", 1, description.orientation),
        rationals("BaselineExposure", colour.baseline_exposure_ev),
    ]
    if colour.neutral is not None:
        tags.append(rationals("AsShotNeutral", colour.neutral / colour.neutral.max(), signed=False))
    if metadata.iso:
        tags.append(("ISOSpeedRatings", "H", 1, min(round(metadata.iso), 65535)))
    for index, calibration in enumerate(colour.calibrations, 1):
        kelvin = min(ILLUMINANT_FROM_KELVIN, key=lambda known: abs(known - calibration.kelvin))
        tags.append((f"CalibrationIlluminant{index}", "H", 1, ILLUMINANT_FROM_KELVIN[kelvin]))
        tags.append(rationals(f"ColorMatrix{index}", calibration.colour_matrix))
        tags.append(rationals(f"CameraCalibration{index}", calibration.individual_from_reference))
        if calibration.forward_matrix is not None:
            tags.append(rationals(f"ForwardMatrix{index}", calibration.forward_matrix))
    return tags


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
    if description.noise_profile:
        tags.append(("NoiseProfile", "d", 2, description.noise_profile))
    return tags
