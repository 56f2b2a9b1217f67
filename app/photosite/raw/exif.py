"""Reads EXIF from a raw, and writes it into an export."""

import contextlib
import re
from dataclasses import asdict, fields
from pathlib import Path

import exiv2
import numpy as np

from photosite import __version__
from photosite.errors import PhotositeError
from photosite.raw.exif_tags import ExifTags, numbers_of, text_of
from photosite.raw.header import Shot
from photosite.raw.metadata import ExportNotes, ExportRecord, Metadata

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
    "Exif.Photo.FlashpixVersion": "48 49 48 48",
}
REQUIRED_IN_JPEG = {
    "Exif.Image.YCbCrPositioning": "1",
    "Exif.Photo.ComponentsConfiguration": "1 2 3 0",
}
MILLIMETRES_PER_UNIT = {2: 25.4, 3: 10, 4: 1}
EXIF_2_32 = "48 50 51 50"
SRGB, UNCALIBRATED = 1, 65535


def read_metadata(tags: ExifTags) -> Metadata:
    def number(datum: exiv2.Exifdatum | None) -> float:
        return float(f"{max([0, *numbers_of(datum)[:1]]):.6g}")

    exif, lens, iso = tags.exif, exiv2.lensName(tags.exif), exiv2.isoSpeed(tags.exif)
    iso_text = iso.print(exif) if iso else ""  # Makers' notes hold a code; printing decodes it.
    return Metadata(
        make=text_of(exiv2.make(exif)),
        model=text_of(exiv2.model(exif)),
        lens=tags.text("Exif.Photo.LensModel") or (lens.print(exif) if lens else ""),
        taken=text_of(exiv2.dateTimeOriginal(exif)),
        iso=int(iso_text) if iso_text.isdecimal() else 0,
        exposure_s=number(exiv2.exposureTime(exif)),
        f_number=number(exiv2.fNumber(exif)),
        # Not by exiv2's own search, which takes the first number of a maker's record for it.
        focal_length_mm=number(tags.find("Exif.Photo.FocalLength", "Exif.Image.FocalLength")),
        equivalent_focal_length_mm=number(tags.find("Exif.Photo.FocalLengthIn35mmFilm")),
        pixels_per_mm=tags.number("Exif.Photo.FocalPlaneXResolution")
        / MILLIMETRES_PER_UNIT.get(round(tags.number("Exif.Photo.FocalPlaneResolutionUnit")), 25.4),
        exif=_kept_tags(exif, _converters_lens(tags)),
    )


def _converters_lens(tags: ExifTags) -> str:
    """Adobe's converter takes the name from the maker's notes, and leaves it in XMP alone."""
    return text_of(tags.xmp["Xmp.aux.Lens"]) if "Xmp.aux.Lens" in tags.xmp else ""


def _kept_tags(tags: exiv2.ExifData, lens: str) -> bytes:
    carrier = exiv2.ImageFactory.create(exiv2.ImageType.jpeg)
    kept = carrier.exifData()
    if lens:
        kept["Exif.Photo.LensModel"] = lens
    placed = "Exif.GPSInfo.GPSLatitude" in tags  # Many cameras write an empty GPS directory.
    for datum in tags:
        group, name = datum.groupName(), datum.tagName()
        if group == "Image" and name in MISPLACED_PHOTO_TAGS:
            group = "Photo"
        wanted = {"Image": name in KEPT_IMAGE_TAGS, "Photo": name not in DROPPED_PHOTO_TAGS, "GPSInfo": placed}
        if wanted.get(group) and 0 < datum.size() < 8192:
            kept[f"Exif.{group}.{name}"] = datum.value()
    carrier.writeMetadata()
    return bytes(carrier.data())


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
    # Many cameras name the lens only in their maker's notes, which are left behind.
    lens = {"Exif.Photo.LensModel": metadata.lens} if _names_a_lens(metadata.lens) else {}
    for key, value in (REQUIRED_TAGS | (REQUIRED_IN_JPEG if is_jpeg else {}) | lens).items():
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
    tags = _tags_of(path)
    if not tags.text("Exif.Image.Software").startswith("Photosite "):
        return None
    return ExportRecord(*(tags.xmp[_record_key(each.name)].toString() for each in fields(ExportRecord)))


def read_shot(path: Path) -> Shot:
    shot = Shot.of(read_metadata(tags := _tags_of(path)))
    return shot._replace(lens=shot.lens if _names_a_lens(shot.lens) else _converters_lens(tags))


def _names_a_lens(text: str) -> bool:
    """For one that it does not know, exiv2 gives a bare code or "n/a"."""
    return bool(re.search(r"\d", text) and re.search("[a-zA-Z]", text))


def _tags_of(path: Path) -> ExifTags:
    """Reads no more of the file than exiv2 looks at."""
    return ExifTags(np.memmap(path, mode="r").data if path.stat().st_size else b"")


def time_taken(path: Path) -> str:
    return read_metadata(_tags_of(path)).taken


def _record_key(name: str) -> str:
    return f"Xmp.{RECORD_PREFIX}.{name.title()}"
