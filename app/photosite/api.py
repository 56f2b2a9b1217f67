"""The calls that `import photosite` offers. They need neither Qt nor a display."""

import contextlib
import warnings
from collections.abc import Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from photosite.edit.adjustments import CONTROLS
from photosite.edit.drawn_masks import DrawnMask
from photosite.edit.edit import Edit
from photosite.edit.paths import from_plain, to_plain
from photosite.errors import PhotositeError, explain
from photosite.export.exporter import Exporter
from photosite.export.order import Order, completed
from photosite.export.parts import PartRenderer
from photosite.export.settings import SPACES, ExportSettings
from photosite.photo.photo import Photo
from photosite.raw.decode import decode
from photosite.render.devices import open_gpu
from photosite.store.cache import Cache
from photosite.store.document import Document
from photosite.store.journal import Journal
from photosite.store.merged_frames import frames_to_merge
from photosite.store.preferences import Preferences

PathText = str | PathLike[str]
ADJUSTMENTS = (*CONTROLS, "align_on_sky")
_gpu = cache(open_gpu)


def picture(
    raw: PathText,
    *,
    bits: int = 8,
    space: str = "srgb",
    long_edge: int | None = None,
    masks: Sequence[str] = (),
    merge: Sequence[PathText] = (),
    copy: int = 0,
    **adjustments: Any,
) -> np.ndarray:
    """The finished picture, upright, as rows × columns × RGB of uint8 or uint16.

    The photo's sidecar applies; `adjustments` replace its values, under the names of `Edit`'s fields. `masks` are
    added to its own, each in the words of `--mask`. `merge` has the other frames of a burst or a bracket. `copy` is
    the number of a virtual copy.
    """
    if bits not in (8, 16) or space not in SPACES or (long_edge is not None and long_edge < 1):
        raise ValueError(f"bits is 8 or 16, long_edge is positive, and space is one of {', '.join(SPACES)}")
    opened = _open(Path(raw), adjustments, masks, merge, copy)
    return _exporter(ExportSettings(Path(), bits=bits, space=space, long_edge=long_edge)).picture(
        *opened, lambda _: None
    )


def camera_rgb(
    raw: PathText, *, masks: Sequence[str] = (), merge: Sequence[PathText] = (), copy: int = 0, **adjustments: Any
) -> np.ndarray:
    """The demosaiced sensor as float32, as in a `camera-tiff`: 0 is black, 1 is white, and nothing else is applied."""
    opened = _open(Path(raw), adjustments, masks, merge, copy)
    return _exporter(ExportSettings(Path())).camera_rgb(*opened, lambda _: None)


def _exporter(settings: ExportSettings) -> Exporter:
    preferences = Preferences.load(warnings.warn)
    return Exporter(PartRenderer(_gpu(), Cache.of(preferences), preferences.device, isolated=False), settings)


def _open(
    raw: Path, adjustments: dict[str, Any], masks: Sequence[str], merge: Sequence[PathText], copy: int
) -> tuple[Photo, Edit]:
    for name in adjustments.keys() - ADJUSTMENTS:
        raise TypeError(f"{name} is not an adjustment; there are {', '.join(ADJUSTMENTS)}")
    values = completed(from_plain(Edit, to_plain(Edit, adjustments)))
    try:
        drawn = [DrawnMask.parse(text) for text in ([masks] if isinstance(masks, str) else masks)]
    except ValueError as error:
        raise ValueError(f"a mask takes {error}") from None
    journal = Journal.if_present(warnings.warn)
    try:
        with contextlib.closing(journal) if journal else contextlib.nullcontext():
            if merge:
                others = [merge] if isinstance(merge, str | PathLike) else merge
                values["frames"] = frames_to_merge(raw, [Path(each) for each in others])
            (original := Document(raw, journal)).checked()
            if not (version := next((each for each in original.versions() if each.number == copy), None)):
                raise PhotositeError(f"it has no copy {copy}")
            order = Order.of(version, values, drawn)
        return order.open(decode)
    except PhotositeError as error:
        raise PhotositeError(explain(raw, error)) from error
