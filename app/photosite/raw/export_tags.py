"""Writes an export's EXIF and XMP, and reads back what it says of its origin."""

import contextlib
import re
from dataclasses import asdict, fields
from fractions import Fraction
from pathlib import Path

import exiv2

from photosite import __version__
from photosite.errors import PhotositeError
from photosite.raw.exif import names_a_lens
from photosite.raw.exif_tags import ExifTags
from photosite.raw.metadata import ExportNotes, ExportRecord, Metadata

RECORD_PREFIX = "photositeExport"
exiv2.XmpProperties.registerNs("urn:photosite:export:/", RECORD_PREFIX)

REQUIRED_TAGS = {
    "Exif.Image.Orientation": "1",
    "Exif.Image.XResolution": "300/1",
    "Exif.Image.YResolution": "300/1",
    "Exif.Image.ResolutionUnit": "2",
    "Exif.Photo.FlashpixVersion": "48 49 48 48",
}
REQUIRED_IN_JPEG = {
    "Exif.Image.YCbCrPositioning": "1",
    "Exif.Photo.ComponentsConfiguration": "1 2 3 0",
}
EXIF_2_32 = "48 50 51 50"
SRGB, UNCALIBRATED = 1, 65535


def with_exif(
    encoded: bytes, metadata: Metadata, record: ExportRecord, notes: ExportNotes, *, srgb: bool, location: bool
) -> bytes:
    """A JPEG, TIFF or DNG with the raw's tags and the notes added."""
    image = exiv2.ImageFactory.open(encoded)
    image.readMetadata()
    tags, is_jpeg = image.exifData(), image.imageType() == exiv2.ImageType.jpeg
    if metadata.exif:
        carrier = exiv2.ImageFactory.open(metadata.exif)
        carrier.readMetadata()
        for datum in carrier.exifData():
            if location or datum.groupName() != "GPSInfo":
                tags[datum.key()] = datum.value()
    for key, value in (REQUIRED_TAGS | (REQUIRED_IN_JPEG if is_jpeg else {}) | _shooting_data(metadata)).items():
        if key not in tags or not tags[key].toString().strip():
            tags[key] = value
    if is_jpeg:
        tags["Exif.Photo.PixelXDimension"], tags["Exif.Photo.PixelYDimension"] = image.pixelWidth(), image.pixelHeight()
    # Earlier versions have no tag for the lens. The digits' codes sort as the versions do.
    version = tags["Exif.Photo.ExifVersion"].toString() if "Exif.Photo.ExifVersion" in tags else ""
    tags["Exif.Photo.ExifVersion"] = max(version, EXIF_2_32)
    tags["Exif.Image.Software"] = f"Photosite {__version__}"
    tags["Exif.Photo.ColorSpace"] = SRGB if srgb else UNCALIBRATED
    _add_notes(image, notes)
    for name, text in asdict(record).items():
        image.xmpData()[_record_key(name)] = text
    try:
        image.writeMetadata()
    except exiv2.Exiv2Error as error:
        if error.code == exiv2.ErrorCode.kerTooLargeJpegSegment:
            raise PhotositeError("its caption and keywords are longer than the 64 kB that a JPEG can hold") from error
        raise
    return bytes(image.data())


def _shooting_data(metadata: Metadata) -> dict[str, str]:
    """Some cameras have it only in their maker's notes, which are left behind, or where only LibRaw looks."""
    ratios = {
        "ExposureTime": metadata.exposure_s,
        "FNumber": metadata.f_number,
        "FocalLength": metadata.focal_length_mm,
    }
    texts = {
        "Image.Make": metadata.make,
        "Image.Model": metadata.model,
        "Photo.DateTimeOriginal": metadata.taken,
        "Photo.LensModel": metadata.lens if names_a_lens(metadata.lens) else "",
        "Photo.ISOSpeedRatings": str(min(round(metadata.iso), 65535) or ""),
    }
    for name, value in ratios.items():
        if 0 < value < 10_000:
            texts[f"Photo.{name}"] = "{}/{}".format(*Fraction(value).limit_denominator(10**5).as_integer_ratio())
    return {f"Exif.{key}": text for key, text in texts.items() if text}


def _add_notes(image: exiv2.Image, notes: ExportNotes) -> None:
    tags = image.exifData()
    for name, text in notes.exif_texts.items():
        if text:
            tags[f"Exif.Image.{name}"] = exiv2.AsciiValue(text)
        elif f"Exif.Image.{name}" in tags:
            del tags[f"Exif.Image.{name}"]
    for packet in filter(None, (notes.xmp, notes.own_xmp)):
        with contextlib.suppress(exiv2.Exiv2Error):
            image.setXmpPacket(packet)
            break
    image.writeXmpFromPacket(False)
    if notes.rating:
        image.xmpData()["Xmp.xmp.Rating"] = str(notes.rating)
    _copy_place(image.xmpData(), tags)


def _copy_place(xmp: exiv2.XmpData, tags: exiv2.ExifData) -> None:
    """A photo manager writes the place into XMP, and most viewers look in EXIF alone."""
    found: dict[str, str] = {}
    for name in ("GPSLatitude", "GPSLongitude"):
        text = xmp[f"Xmp.exif.{name}"].toString() if f"Xmp.exif.{name}" in xmp else ""
        if not (match := re.fullmatch(r"(\d{1,3}),(\d\d?(?:\.\d+)?)(?:,(\d\d?(?:\.\d+)?))?([NSEW])", text.strip())):
            return
        minutes, seconds = divmod(float(match[2]) * 60 + float(match[3] or 0), 60)
        found |= {name: f"{match[1]}/1 {minutes:.0f}/1 {seconds * 1e4:.0f}/10000", f"{name}Ref": match[4]}
    for name, value in ({"GPSVersionID": "2 3 0 0"} | found).items():
        tags[f"Exif.GPSInfo.{name}"] = value


def export_record(path: Path) -> ExportRecord | None:
    """None unless Photosite was the last program to save the file."""
    tags = ExifTags.of_file(path)
    if not tags.text("Exif.Image.Software").startswith("Photosite "):
        return None
    return ExportRecord(*(tags.xmp[_record_key(each.name)].toString() for each in fields(ExportRecord)))


def _record_key(name: str) -> str:
    return f"Xmp.{RECORD_PREFIX}.{name.title()}"
