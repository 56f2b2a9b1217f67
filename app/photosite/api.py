"""The calls that `import photosite` offers. They need neither Qt nor a display."""

import threading
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from photosite.edit.edit import CONTROLS, Edit, format_values, parse_values
from photosite.errors import PhotositeError, explain
from photosite.export.exporter import Exporter
from photosite.export.opening import open_edited
from photosite.export.settings import SPACES, ExportSettings
from photosite.photo.photo import Photo
from photosite.raw.decode import decode
from photosite.render.gpu import Gpu

_gpu = cache(Gpu)


def picture(
    raw: str | PathLike[str], *, bits: int = 8, space: str = "srgb", long_edge: int | None = None, **adjustments: Any
) -> np.ndarray:
    """The finished picture, upright, as rows × columns × RGB of uint8 or uint16.

    The photo's sidecar applies; `adjustments` replace its values, under the names of `Edit`'s fields.
    """
    if bits not in (8, 16) or space not in SPACES or (long_edge is not None and long_edge < 1):
        raise ValueError(f"bits is 8 or 16, long_edge is positive, and space is one of {', '.join(SPACES)}")
    exporter = Exporter(_gpu(), ExportSettings(Path(), space=space, long_edge=long_edge), threading.Event())
    return exporter.picture(*_open(Path(raw), adjustments), lambda _: None, bits=bits)


def camera_rgb(raw: str | PathLike[str], **adjustments: Any) -> np.ndarray:
    """The demosaiced sensor as float32, as in a `camera-tiff`: 0 is black, 1 is white, and nothing else is applied."""
    exporter = Exporter(_gpu(), ExportSettings(Path()), threading.Event())
    return exporter.camera_rgb(*_open(Path(raw), adjustments), lambda _: None)


def _open(raw: Path, adjustments: dict[str, Any]) -> tuple[Photo, Edit]:
    values: dict[str, Any] = {}
    for name, value in adjustments.items():
        if name not in CONTROLS:
            raise TypeError(f"{name} is not an adjustment; there are {', '.join(CONTROLS)}")
        try:
            values |= parse_values(format_values({name: value}))
        except ValueError as error:
            raise ValueError(f"{name} takes {error}") from None
    try:
        photo, sidecar = open_edited(raw, decode, values)
        return photo, sidecar.edit
    except PhotositeError as error:
        raise PhotositeError(explain(raw, error)) from error
