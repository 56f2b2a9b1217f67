"""Reads EXIF from a raw, and writes it into an export."""

from dataclasses import asdict, fields
from pathlib import Path

import exiv2
import numpy as np

from photosite import __version__
from photosite.raw.metadata import ExportRecord, Metadata

exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
RECORD_PREFIX = "photositeExport"
exiv2.XmpProperties.registerNs("urn:photosite:export:/", RECORD_PREFIX)

KEPT_IMAGE_TAGS = {"Make", "Model", "DateTime", "Artist", "Copyright", "ImageDescription"}
# These describe the raw's own encoding.
DROPPED_PHOTO_TAGS = {
    "MakerNote", "CFAPattern", "PixelXDimension", "PixelYDimension", "ColorSpace", "InteroperabilityTag",
    "ComponentsConfiguration", "CompressedBitsPerPixel",
}  # fmt: skip
# TIFF/EP files keep these among the image tags, where readers of a JPEG do not look.
MISPLACED_PHOTO_TAGS = {"DateTimeOriginal", "ExposureTime", "FNumber", "FocalLength", "ISOSpeedRatings"}
REQUIRED_TAGS = {
    "Exif.Image.Orientation": "1",
    "Exif.Image.XResolution": "300/1",
    "Exif.Image.YResolution": "300/1",
    "Exif.Image.ResolutionUnit": "2",
    "Exif.Photo.ExifVersion": "48 50 51 50",
}
# The offsets and byte counts of strips and tiles.
DATA_TAGS = (0x111, 0x117, 0x144, 0x145)
SRGB, UNCALIBRATED = 1, 65535


def read_metadata(data: bytes) -> Metadata:
    if (image := _opened(data)) is None:
        return Metadata()  # LibRaw reads formats that exiv2 does not.
    tags = image.exifData()

    def find(key: str) -> exiv2.Exifdatum | None:
        return tags[key] if key in tags else None  # noqa: SIM401

    def text(datum: exiv2.Exifdatum | None) -> str:
        return datum.toString().encode(errors="replace").decode().strip() if datum else ""

    def number(datum: exiv2.Exifdatum | None) -> float:
        numerator, denominator = datum.toRational(0) if datum and datum.count() else (0, 1)
        return max(0, numerator / denominator) if denominator else 0

    lens = exiv2.lensName(tags)
    lens_model = text(find("Exif.Photo.LensModel"))
    iso = exiv2.isoSpeed(tags)
    iso_text = iso.print(tags) if iso else ""  # Makers' notes hold a code; printing decodes it.
    return Metadata(
        make=text(exiv2.make(tags)),
        model=text(exiv2.model(tags)),
        lens=lens_model or (lens.print(tags) if lens else ""),
        taken=text(exiv2.dateTimeOriginal(tags)),
        iso=int(iso_text) if iso_text.isdecimal() else 0,
        exposure_s=number(exiv2.exposureTime(tags)),
        f_number=number(exiv2.fNumber(tags)),
        focal_length_mm=number(exiv2.focalLength(tags)),
        equivalent_focal_length_mm=number(find("Exif.Photo.FocalLengthIn35mmFilm")),
        exif=_kept_tags(tags),
    )


def stated_end(data: bytes) -> int:
    """Of the last strip or tile, in a file that is built like a TIFF."""
    if (image := _opened(data)) is None:
        return 0
    last = {
        datum.key(): datum.toInt64(datum.count() - 1)
        for datum in image.exifData()
        if datum.tag() in DATA_TAGS and datum.count()
    }
    ends = (
        offset + last.get(key.replace("Offsets", "ByteCounts"), 0) for key, offset in last.items() if "Offsets" in key
    )
    return max(ends, default=0)


def _kept_tags(tags: exiv2.ExifData) -> bytes:
    carrier = exiv2.ImageFactory.create(exiv2.ImageType.jpeg)
    kept = carrier.exifData()
    for datum in tags:
        group, name = datum.groupName(), datum.tagName()
        if group == "Image" and name in MISPLACED_PHOTO_TAGS:
            group = "Photo"
        wanted = {"Image": name in KEPT_IMAGE_TAGS, "Photo": name not in DROPPED_PHOTO_TAGS, "GPSInfo": True}
        if wanted.get(group) and 0 < datum.size() < 8192:
            kept[f"Exif.{group}.{name}"] = datum.value()
    carrier.writeMetadata()
    return bytes(carrier.data())


def with_exif(
    encoded: bytes, metadata: Metadata, record: ExportRecord, *, srgb: bool, location: bool, rating: int
) -> bytes:
    """A JPEG, TIFF or DNG with the raw's tags added."""
    image = exiv2.ImageFactory.open(encoded)
    image.readMetadata()
    tags = image.exifData()
    if metadata.exif:
        carrier = exiv2.ImageFactory.open(metadata.exif)
        carrier.readMetadata()
        for datum in carrier.exifData():
            if location or datum.groupName() != "GPSInfo":
                tags[datum.key()] = datum.value()
    for key, value in REQUIRED_TAGS.items():
        if key not in tags:
            tags[key] = value
    tags["Exif.Image.Software"] = f"Photosite {__version__}"
    tags["Exif.Photo.ColorSpace"] = SRGB if srgb else UNCALIBRATED
    if rating:
        image.xmpData()["Xmp.xmp.Rating"] = str(rating)
    for name, text in asdict(record).items():
        image.xmpData()[_record_key(name)] = text
    image.writeMetadata()
    return bytes(image.data())


def export_record(path: Path) -> ExportRecord | None:
    """None unless Photosite was the last program to save the file."""
    image = _opened(np.memmap(path, mode="r").data) if path.stat().st_size else None
    if image is None or not image.exifData()["Exif.Image.Software"].toString().startswith("Photosite "):
        return None
    return ExportRecord(*(image.xmpData()[_record_key(each.name)].toString() for each in fields(ExportRecord)))


def time_taken(path: Path) -> str:
    return read_metadata(path.read_bytes()).taken


def _record_key(name: str) -> str:
    return f"Xmp.{RECORD_PREFIX}.{name.title()}"


def _opened(data: bytes | memoryview) -> exiv2.Image | None:
    try:
        image = exiv2.ImageFactory.open(data)
        image.readMetadata()
    except exiv2.Exiv2Error:
        return None
    return image
