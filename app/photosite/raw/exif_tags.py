"""The EXIF and makers' tags of a file, as exiv2 reads them."""

import contextlib
from pathlib import Path

import exiv2
import numpy as np

exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)

STRIP_OFFSETS, TILE_OFFSETS = 0x111, 0x144


class ExifTags:
    """A fault late in a file leaves the tags that came before it. LibRaw also reads formats that exiv2 does not."""

    def __init__(self, data: bytes | memoryview) -> None:
        self.exif, self.xmp = exiv2.ExifData(), exiv2.XmpData()
        with contextlib.suppress(exiv2.Exiv2Error):
            self._image = image = exiv2.ImageFactory.open(data)
            self.exif, self.xmp = image.exifData(), image.xmpData()
            image.readMetadata()

    @staticmethod
    def of_file(path: Path) -> ExifTags:
        """Reads no more of it than exiv2 looks at."""
        return ExifTags(np.memmap(path, mode="r").data if path.stat().st_size else b"")

    def find(self, *keys: str) -> exiv2.Exifdatum | None:
        return next((self.exif[key] for key in keys if key in self.exif), None)

    def text(self, *keys: str) -> str:
        return text_of(self.find(*keys))

    def numbers(self, *keys: str) -> np.ndarray:
        return numbers_of(self.find(*keys))

    def number(self, *keys: str) -> float:
        """0 if it is absent."""
        return float(next(iter(self.numbers(*keys)), 0))

    def data_ranges(self) -> list[tuple[int, int]]:
        """Where the last strip or tile of each picture starts and ends, in a file that is built like a TIFF."""
        found = []
        for datum in [datum for datum in self.exif if datum.tag() in (STRIP_OFFSETS, TILE_OFFSETS) and datum.count()]:
            if (
                "Offsets" in datum.key()
                and (sizes := self.find(datum.key().replace("Offsets", "ByteCounts")))
                and sizes.count()
            ):
                start = datum.toInt64(datum.count() - 1)
                found.append((start, start + sizes.toInt64(sizes.count() - 1)))
        return found


def text_of(datum: exiv2.Exifdatum | None) -> str:
    return datum.toString().encode(errors="replace").decode().strip() if datum else ""


def numbers_of(datum: exiv2.Exifdatum | None) -> np.ndarray:
    return np.nan_to_num(
        [datum.toFloat(index) for index in range(min(datum.count(), 64))] if datum else [], posinf=0, neginf=0
    )
