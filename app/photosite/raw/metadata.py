"""The shooting data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metadata:
    make: str = ""
    model: str = ""
    lens: str = ""
    taken: str = ""
    """As EXIF writes it: 2018:07:11 01:18:47."""
    iso: float = 0
    exposure_s: float = 0
    f_number: float = 0
    focal_length_mm: float = 0
    equivalent_focal_length_mm: float = 0
    pixels_per_mm: float = 0
    exif: bytes = b""
    """The tags that an export keeps, in an empty JPEG."""

    @property
    def camera(self) -> str:
        maker = self.make.partition(" ")[0]
        return self.model if self.model.lower().startswith(maker.lower()) else f"{maker} {self.model}".strip()

    @property
    def exposure(self) -> str:
        shutter = f"1/{1 / self.exposure_s:.0f}" if 0 < self.exposure_s < 0.3 else f"{round(self.exposure_s, 2):g}"
        parts = (
            (self.iso, f"ISO {self.iso:.0f}"),
            (self.focal_length_mm, f"{self.focal_length_mm:.4g} mm"),
            (self.f_number, f"f/{self.f_number:.2g}"),
            (self.exposure_s, f"{shutter} s"),
        )
        return "   ".join(text for known, text in parts if known)


@dataclass(frozen=True)
class ExportRecord:
    """What an export says of its origin. All is empty in one from 0.3.0 or before."""

    source: str = ""
    """The raw's fingerprint."""
    series: str = ""
    """A digest of the raw's name and the pattern that the export was named by."""
    settings: str = ""
    """A digest of the edit and the export's settings."""


@dataclass(frozen=True)
class ExportNotes:
    rating: int
    exif_texts: dict[str, str]
    """The image tags that are to differ from the raw's. An empty one is left out."""
    xmp: str
    own_xmp: str
    """Without what other programs wrote, in case that does not pass for XMP. Either may be empty."""
