import argparse
import contextlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from photosite.edit.edit import Edit
from photosite.errors import PhotositeError, explain
from photosite.noise.model import SOURCE_NAMES
from photosite.photo.photo import Photo
from photosite.raw.isolation import Decoder
from photosite.raw.pattern import name_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("raw", metavar="RAW", type=Path)
    parser.add_argument("--json", action="store_true", help="for scripts")


def run(options: argparse.Namespace) -> int:
    with contextlib.closing(Decoder()) as decoder:
        try:
            photo = Photo.of(options.raw, decoder.decode(options.raw))
        except Exception as error:
            raise PhotositeError(explain(options.raw, error)) from error
    print(json.dumps(_facts(photo), indent=2) if options.json else _summary(photo))
    return 0


def _facts(photo: Photo) -> dict[str, Any]:
    metadata, picture = photo.metadata, photo.warp(Edit())
    return {
        "file": str(photo.path),
        **{name: value or None for name, value in asdict(metadata).items() if name not in ("exif", "pixels_per_mm")},
        "width": picture.width,
        "height": picture.height,
        "sensor_width": photo.mosaic.frame.width,
        "sensor_height": photo.mosaic.frame.height,
        "orientation": photo.description.orientation,
        "pattern": name_of(photo.mosaic.pattern),
        "white_balance": photo.profile.balance.round(4).tolist(),
        "lens_profile": photo.lens(Edit()).name or None,
        "noise": asdict(photo.noise),
        "repaired_photosites": photo.repaired,
        "learned": not photo.why_not_learned,
        "notices": list(photo.notices),
    }


def _summary(photo: Photo) -> str:
    metadata, picture, noise = photo.metadata, photo.warp(Edit()), photo.noise
    lines = [
        ("File", photo.path),
        ("Camera", metadata.camera),
        ("Lens", metadata.lens),
        ("Lens profile", photo.lens(Edit()).name),
        ("Taken", metadata.taken),
        ("Exposure", metadata.exposure),
        ("Size", f"{picture.width} × {picture.height}"),
        ("Pattern", name_of(photo.mosaic.pattern)),
        ("White balance", f"{photo.profile.as_shot[0]:.0f} K, tint {photo.profile.as_shot[1]:+.0f}"),
        ("Noise", f"gain {noise.gain:.3g}, read variance {noise.read_variance:.3g}, from {SOURCE_NAMES[noise.source]}"),
        ("Repaired", f"{photo.repaired} hot or dead photosites"),
        *(("Notice", notice) for notice in (photo.why_not_learned, *photo.notices)),
    ]
    return "\n".join(f"{label:<15}{text}" for label, text in lines if text)
