"""Reads the shooting data from a file's EXIF."""

import re
from pathlib import Path

import exiv2

from photosite.raw.exif_tags import ExifTags, numbers_of, text_of
from photosite.raw.header import Shot
from photosite.raw.metadata import Metadata

KEPT_IMAGE_TAGS = {"Make", "Model", "DateTime", "Artist", "Copyright", "ImageDescription"}
# These describe the raw's own encoding.
DROPPED_PHOTO_TAGS = {
    "MakerNote", "CFAPattern", "PixelXDimension", "PixelYDimension", "ColorSpace", "InteroperabilityTag",
    "ComponentsConfiguration", "CompressedBitsPerPixel",
}  # fmt: skip
# TIFF/EP files keep these among the image tags, where readers of a JPEG do not look.
MISPLACED_PHOTO_TAGS = {"DateTimeOriginal", "ExposureTime", "FNumber", "FocalLength", "ISOSpeedRatings"}
MILLIMETRES_PER_UNIT = {2: 25.4, 3: 10, 4: 1}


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


def read_shot(path: Path) -> Shot:
    shot = Shot.of(read_metadata(tags := ExifTags.of_file(path)))
    return shot._replace(lens=shot.lens if names_a_lens(shot.lens) else _converters_lens(tags))


def names_a_lens(text: str) -> bool:
    """For one that it does not know, exiv2 gives a bare code or "n/a"."""
    return bool(re.search(r"\d", text) and re.search("[a-zA-Z]", text))


def time_taken(path: Path) -> str:
    return read_metadata(ExifTags.of_file(path)).taken
