"""The few tags that a library needs of every raw, in a tenth of a millisecond.

exiv2 parses a whole file, makers' notes included, and has to run in another process. This reads two directories.
"""

import contextlib
import struct
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple

from photosite.raw.metadata import Metadata

DESCRIPTION, MAKE, MODEL, DATE, ARTIST, COPYRIGHT = 0x10E, 0x10F, 0x110, 0x132, 0x13B, 0x8298
XMP, RATING, EXIF, PANASONIC_JPEG = 0x2BC, 0x4746, 0x8769, 0x2E
ISO, EXPOSURE_INDEX, TAKEN, FRACTION, LENS = 0x8827, 0x8832, 0x9003, 0x9291, 0xA434
TEXTS = {DESCRIPTION, MAKE, MODEL, DATE, ARTIST, COPYRIGHT, TAKEN, FRACTION, LENS, XMP}
NUMBERS = {RATING, EXIF, ISO, EXPOSURE_INDEX, PANASONIC_JPEG}
RATIOS = (0x829A, 0x829D, 0x920A)
"""The exposure time, the f-number and the focal length."""
SHORT, RATIONAL, PANASONIC_MAGIC, HIGHEST_SHORT = 3, 5, b"IIU\0", 65535
CANON_BOX, XMP_BOX = map(bytes.fromhex, ("85c0b687820f11e08111f4ce462b6a48", "be7acfcb97a942e89c71999491e3afac"))
JPEG_EXIF, JPEG_XMP, APP1, START_OF_SCAN = b"Exif\0\0", b"http://ns.adobe.com/xap/1.0/\0", 0xE1, 0xDA
LARGEST_VALUE, MOST_PARTS = 32 * 2**20, 64


class Shot(NamedTuple):
    time: float = 0
    """By the camera's clock, in seconds as if that were UTC; 0 if it is unknown."""
    camera: str = ""
    lens: str = ""
    iso: int = 0
    exposure: str = ""
    """ISO, focal length, aperture and shutter, in words."""

    @staticmethod
    def of(metadata: Metadata, fraction: str = "") -> Shot:
        time = 0.0
        with contextlib.suppress(ValueError):
            time = datetime.fromisoformat(metadata.taken[:19].replace(":", "-", 2)).replace(tzinfo=UTC).timestamp()
            time += float(f"0.{fraction}")
        return Shot(time, metadata.camera, metadata.lens, round(metadata.iso), metadata.exposure)


class Header(NamedTuple):
    shot: Shot
    rating: int
    description: str
    artist: str
    copyright: str
    xmp: bytes


def read_header(path: Path) -> Header:
    """Of a file that is damaged, gone or of an unknown kind, it gives what it has found."""
    reader = _Reader()
    with contextlib.suppress(OSError, struct.error, ValueError, OverflowError), path.open("rb") as file:
        reader.read(file)
    text, numbers = reader.text, reader.numbers
    iso = numbers.get(ISO, 0)
    iso = numbers.get(EXPOSURE_INDEX, iso) if iso in (0, HIGHEST_SHORT) else iso
    shutter, aperture, length = (reader.ratios.get(tag, 0) for tag in RATIOS)
    metadata = Metadata(text(MAKE), text(MODEL), text(LENS), text(TAKEN) or text(DATE), iso, shutter, aperture, length)
    shot = Shot.of(metadata, text(FRACTION))
    xmp = reader.texts.get(XMP, b"").rstrip(b"\0")
    return Header(shot, numbers.get(RATING, 0), text(DESCRIPTION), text(ARTIST), text(COPYRIGHT), xmp)


class _Reader:
    def __init__(self) -> None:
        self.texts: dict[int, bytes] = {}
        self.numbers: dict[int, int] = {}
        self.ratios: dict[int, float] = {}

    def text(self, tag: int) -> str:
        data = self.texts.get(tag, b"").partition(b"\0")[0].strip()
        try:
            return data.decode()
        except UnicodeDecodeError:
            return data.decode("cp1252", "replace")

    def read(self, file: BinaryIO) -> None:
        self._file = file
        start = file.read(88)
        if start.startswith(b"FUJIFILM"):
            self._jpeg(int.from_bytes(start[84:]))
        elif start[4:8] == b"ftyp":
            self._boxes()
        else:
            self._tiff(0)
            if start.startswith(PANASONIC_MAGIC) and PANASONIC_JPEG in self.numbers:
                self._jpeg(self.numbers[PANASONIC_JPEG])

    def _at(self, offset: int, size: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(size) if 0 <= size <= LARGEST_VALUE else b""

    def _tiff(self, base: int) -> None:
        head = self._at(base, 8)
        if order := {b"II": "<", b"MM": ">"}.get(head[:2]):
            self._directory(base, order, struct.unpack(order + "4xI", head)[0])
            if exif := self.numbers.pop(EXIF, 0):
                self._directory(base, order, exif)

    def _directory(self, base: int, order: str, offset: int) -> None:
        (count,) = struct.unpack(order + "H", self._at(base + offset, 2))
        entries = self._file.read(12 * count)
        for tag, kind, size, field in struct.iter_unpack(order + "HHI4s", entries):
            if tag in NUMBERS:
                self.numbers[tag] = struct.unpack_from(order + ("H" if kind == SHORT else "I"), field)[0]
            elif tag in RATIOS and kind == RATIONAL:
                above, below = struct.unpack(order + "II", self._at(base + struct.unpack(order + "I", field)[0], 8))
                self.ratios[tag] = below and above / below
            elif tag in TEXTS and tag not in self.texts:
                place = base + struct.unpack(order + "I", field)[0]
                self.texts[tag] = field[:size] if size <= 4 else self._at(place, size)

    def _jpeg(self, offset: int) -> None:
        offset += 2
        for _ in range(MOST_PARTS):
            marker, size = struct.unpack(">xBH", self._at(offset, 4))
            if marker == START_OF_SCAN:
                return
            start = self._file.read(len(JPEG_XMP)) if marker == APP1 else b""
            if start == JPEG_XMP:
                self.texts.setdefault(XMP, self._at(offset + 4 + len(start), size - 2 - len(start)))
            elif start.startswith(JPEG_EXIF):
                self._tiff(offset + 4 + len(JPEG_EXIF))
            offset += 2 + size

    def _boxes(self) -> None:
        """A CR3 has its first directory and its EXIF directory as two small TIFFs."""
        for kind, start, end in self._boxes_in(0, self._file.seek(0, 2)):
            if kind == XMP_BOX:
                self.texts[XMP] = self._at(start, end - start)
            for inner, *span in self._boxes_in(start, end) if kind == b"moov" else ():
                for name, place, _ in self._boxes_in(*span) if inner == CANON_BOX else ():
                    if name in (b"CMT1", b"CMT2"):
                        self._tiff(place)

    def _boxes_in(self, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
        """Each one's kind or UUID, and where its content starts and ends. The picture's data is the last of note."""
        for _ in range(MOST_PARTS):
            head = self._at(start, 24)
            size, kind = int.from_bytes(head[:4]), head[4:8]
            if size < 8 or start + size > end:
                return
            yield (head[8:], start + 24, start + size) if kind == b"uuid" else (kind, start + 8, start + size)
            start += size
