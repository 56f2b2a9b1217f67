"""A preset of Lightroom's, or its edit of a photo."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from photosite.edit.edit import Edit
from photosite.edit.paths import Values, with_values
from photosite.errors import PhotositeError
from photosite.store.lightroom.adjustments import adjustments, name_the_rest
from photosite.store.lightroom.gradients import masks
from photosite.store.lightroom.settings import CAMERA_RAW, Settings
from photosite.store.shared_sidecar import lightroom_path
from photosite.store.xmp import Xmp

TIFF = "http://ns.adobe.com/tiff/1.0/"
# Lightroom writes these into the sidecar of a photo that has not been edited.
SET_BY_DEFAULT = {"sharpening", "lens_correction", "lateral_colour", "grading_blending"}


@dataclass(frozen=True)
class Crop:
    """Two opposite corners of the tilted frame, in shares of the picture as the sensor sees it."""

    left: float
    top: float
    right: float
    bottom: float
    angle: float
    """Degrees anticlockwise, by which the picture is turned."""

    def values(self, width: int, height: int) -> Values:
        """For a picture of this size that has not been turned."""
        across, down, turn = (
            (self.right - self.left) * width,
            (self.bottom - self.top) * height,
            math.radians(self.angle),
        )
        sides = across * math.cos(turn) + down * math.sin(turn), down * math.cos(turn) - across * math.sin(turn)
        middle = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        halves = [
            min(max(side / whole / 2, 1e-4), at, 1 - at)
            for side, whole, at in zip(sides, (width, height), middle, strict=True)
        ]
        crop = tuple(
            tuple(round(at + sign * half, 6) for at, half in zip(middle, halves, strict=True)) for sign in (-1, 1)
        )
        return {"crop": crop, "angle": 0 - self.angle, "framing": "recorded"}


@dataclass(frozen=True)
class Imported:
    name: str
    values: Values
    left_out: tuple[str, ...]
    """What has no counterpart, as the user calls it."""
    crop: Crop | None
    orientation: int | None
    """As in EXIF, with the turns that were made in Lightroom."""

    @property
    def is_edited(self) -> bool:
        changed = with_values(Edit(), self.values).differences(Edit()).keys() - SET_BY_DEFAULT
        return bool(changed or self.crop)


def read_preset(path: Path) -> Imported:
    """A sidecar will do too. Raises PhotositeError with the file, the line and the cause."""
    if path.suffix.lower() == ".lrtemplate":
        raise PhotositeError(
            f"{path.name} is in the format of Lightroom before 7.3; export it from a later one as .xmp"
        )
    if not (xmp := Xmp(path)).exists:
        raise PhotositeError(f"there is no file {path}")
    if not path.stat().st_size:
        raise PhotositeError(f"{path.name} is empty")
    settings = Settings(path, xmp.properties(CAMERA_RAW))
    if settings.text("PresetType") == "Look":
        raise settings.fault("PresetType", "“Normal” in a preset; this is a profile, which Photosite cannot use")
    imported = _read(xmp, settings)
    if imported.crop:
        imported = replace(imported, left_out=(*imported.left_out, "its crop"), crop=None)
    if not imported.values:
        rest = f"; it has only {', '.join(imported.left_out)}" * bool(imported.left_out)
        raise PhotositeError(f"{path.name} has none of Lightroom's settings that Photosite can use{rest}")
    return imported


def read_edit(raw: Path) -> Imported | None:
    """From the sidecar that Lightroom or Camera Raw keeps beside a raw, if there is one with settings."""
    if not (path := lightroom_path(raw)):
        return None
    xmp = Xmp(path)
    settings = Settings(xmp.path, properties := xmp.properties(CAMERA_RAW))
    # A raw and a JPEG, or two raws, may share a name.
    if properties and Path(settings.text("RawFileName") or raw).suffix.lower() == raw.suffix.lower():
        return _read(xmp, settings)
    return None


def _read(xmp: Xmp, settings: Settings) -> Imported:
    left_out: list[str] = []
    values = adjustments(settings, left_out) | masks(settings, left_out)
    name_the_rest(settings, left_out)
    crop = None
    if settings.switch("HasCrop"):
        corners = (settings.number(f"Crop{side}", -1, 2, None) for side in ("Left", "Top", "Right", "Bottom"))
        left, top, right, bottom = corners
        for name, middle in (("CropLeft", (left + right) / 2), ("CropTop", (top + bottom) / 2)):
            if not 0.001 < middle < 0.999:
                raise settings.fault(name, "a place that leaves the crop on the picture")
        crop = Crop(left, top, right, bottom, settings.number("CropAngle", -45, 45))
    orientation = round(Settings(xmp.path, xmp.properties(TIFF)).number("Orientation", 0, 9))
    name = " ".join(settings.text("Name").split()) or xmp.path.stem
    return Imported(name, values, tuple(dict.fromkeys(left_out)), crop, orientation if 1 <= orientation <= 8 else None)
