"""What kind of files to write. Each setting is declared once, for its option, its presets and the dialog's memory."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from photosite.edit.controls import Control, Number, OneOf, Switch, Text, Whole, controls_of
from photosite.edit.controls import declare as _
from photosite.edit.paths import Values

SUFFIXES = {"jpeg": ".jpg", "tiff": ".tif", "dng": ".dng", "camera-tiff": ".tif"}
PICTURE_FORMATS = ("jpeg", "tiff")
# The keys of colorimetry.OUTPUT_SPACES. Importing that, and NumPy with it, would hold up the decoder's start.
SPACES = ("srgb", "display-p3", "adobe-rgb", "prophoto")
NAME_FIELDS = {
    "stem": "The raw's name", "number": "A running number", "date": "The day of the shot",
    "time": "The time of the shot", "folder": "The raw's folder", "ext": "The raw's suffix",
}  # fmt: skip
MEDIA, AMOUNTS = ("none", "screen", "glossy", "matte"), ("low", "standard", "high")
PLACES = ("top-left", "top", "top-right", "left", "centre", "right", "bottom-left", "bottom", "bottom-right")
NAMES, FILE, SHARPENING, WATERMARK = "Names", "File", "Output sharpening", "Watermark"
NOT_IN_NAMES = '/\\<>:"|?*' if os.name == "nt" else "/\\"


@dataclass(frozen=True)
class Template(Control):
    def parse(self, text: str) -> str:
        for field in re.findall(r"\{(\w+(?::[^{}]*)?)\}", text):  # Python's {number:04} is not to pass for text.
            if field not in NAME_FIELDS:
                raise ValueError(f"text and any of {', '.join(f'{{{each}}}' for each in NAME_FIELDS)}, not {{{field}}}")
        if not text.strip() or any(letter in NOT_IN_NAMES or letter < " " for letter in text):
            raise ValueError(f"a name that is not empty and has none of {' '.join(NOT_IN_NAMES)}")
        return text


@dataclass(frozen=True)
class Depth(OneOf):
    def parse(self, text: str) -> int:  # type: ignore[override]
        return int(super().parse(text))


@dataclass(frozen=True)
class FilePath(Control):
    def parse(self, text: str) -> str:
        return text


@dataclass(frozen=True)
class ExportSettings:
    folder: Path
    overwrite: bool = False

    name: str = _("{stem}", Template(NAMES, "Name", "Text and any of " + " ".join(f"{{{x}}}" for x in NAME_FIELDS)))
    start_number: int = _(1, Whole(NAMES, "Start at", "The first {number}", 0, 999_999))

    format: str = _("jpeg", OneOf(FILE, "Format", "The kind of file", tuple(SUFFIXES)))
    bits: int = _(16, Depth(FILE, "Depth", "Of a TIFF", ("8", "16")))
    space: str = _("srgb", OneOf(FILE, "Colour space", "Of a JPEG or TIFF", SPACES))
    quality: int = _(92, Whole(FILE, "Quality", "Of a JPEG", 1, 100))
    long_edge: int | None = _(None, Whole(FILE, "Long edge", "Reduce a JPEG or TIFF to this many pixels", 1, 65535))
    location: bool = _(True, Switch(FILE, "Keep the location", "GPS coordinates and the names of places"))

    sharpen_for: str = _("none", OneOf(SHARPENING, "Sharpen for", "A screen, or glossy or matte paper", MEDIA))
    sharpen_amount: str = _("standard", OneOf(SHARPENING, "Amount", "Of that sharpening", AMOUNTS))

    watermark: str = _("", Text(WATERMARK, "Text", "Text to write on the picture"))
    watermark_font: str = _("", FilePath(WATERMARK, "Font", "A font's file for that text"))
    watermark_image: str = _("", FilePath(WATERMARK, "Image", "A picture, such as a PNG logo, in place of the text"))
    watermark_place: str = _("bottom-right", OneOf(WATERMARK, "Place", "Of the watermark", PLACES))
    watermark_size: float = _(4, Number(WATERMARK, "Size", "Its height, in % of the picture's short edge", 1, 100))
    watermark_opacity: float = _(70, Number(WATERMARK, "Opacity", "Of the watermark, in %", 1, 100))

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.format]

    @property
    def sharpened(self) -> bool:
        return self.format in PICTURE_FORMATS and self.sharpen_for != "none"

    @property
    def marked(self) -> bool:
        return bool(self.watermark.strip() or self.watermark_image)

    @property
    def of_the_picture(self) -> dict[str, object]:
        """Those that make a difference to a file of this format. A watermark's files count by content, elsewhere."""
        names = {"jpeg": ["space", "long_edge", "quality"], "tiff": ["space", "long_edge", "bits"]}.get(self.format, [])
        names += ["sharpen_for", "sharpen_amount"] * self.sharpened
        return {name: getattr(self, name) for name in ("format", "location", *names)}

    def values(self, *, names: bool = True) -> Values:
        """Those that can be stored. A preset has no names, which belong to one job."""
        return {name: getattr(self, name) for name, control in SETTINGS.items() if names or control.group != NAMES}

    def for_each(self, presets: Mapping[str, Values]) -> list[ExportSettings]:
        """Several presets get a folder each."""
        return [
            replace(self, folder=self.folder / name if len(presets) > 1 else self.folder, **values)
            for name, values in presets.items()
        ]


SETTINGS = controls_of(ExportSettings)
