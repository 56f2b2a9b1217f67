"""The tags of a DNG, or of a camera profile, which has the same."""

import logging

import numpy as np
import tifffile

RATIONALS = (tifffile.DATATYPE.RATIONAL, tifffile.DATATYPE.SRATIONAL)

# Its warnings about odd tags mean nothing to a photographer, and what matters is raised.
logging.getLogger("tifffile").disabled = True


class Tags:
    """The raw image's tags and then the file's, as arrays of numbers."""

    def __init__(self, *pages: tifffile.TiffPage) -> None:
        self._pages = pages
        self.byte_order = pages[0].parent.byteorder

    def _find(self, name: str | int) -> tifffile.TiffTag | None:
        return next((page.tags[name] for page in self._pages if name in page.tags), None)

    def blob(self, name: str | int) -> bytes:
        tag = self._find(name)
        return bytes(tag.value) if tag else b""

    def numbers(self, name: str | int, *default: float) -> np.ndarray:
        tag = self._find(name)
        if tag is None:
            return np.array(default, float)
        # From the file itself, as tifffile returns only half of a long array of rationals.
        file, rational = tag.parent.filehandle, tag.dtype in RATIONALS
        file.seek(tag.valueoffset)
        values = file.read_array(tag.parent.tiff.byteorder + tag.dataformat[-1], tag.count * (1 + rational)).astype(
            float
        )
        return values[::2] / np.where(values[1::2], values[1::2], np.inf) if rational else values

    def integers(self, name: str | int, *default: int) -> list[int]:
        return [round(value) for value in self.numbers(name, *default)]

    def matrix(self, name: str | int) -> np.ndarray | None:
        values = self.numbers(name)
        return values.reshape(3, 3) if values.size == 9 and np.linalg.matrix_rank(values.reshape(3, 3)) == 3 else None
