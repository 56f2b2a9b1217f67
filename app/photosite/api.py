"""The calls that `import photosite` offers. They need neither Qt nor a display."""

import contextlib
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from photosite.edit.adjustments import CONTROLS
from photosite.edit.drawn_masks import DrawnMask
from photosite.edit.edit import Edit
from photosite.edit.paths import Plain, Values, from_plain, to_plain
from photosite.errors import PhotositeError, explain
from photosite.export.exporter import Exporter
from photosite.export.order import Order, completed
from photosite.export.parts import OnProgress, PartRenderer
from photosite.export.settings import SPACES, ExportSettings
from photosite.photo.photo import Photo
from photosite.raw.decode import decode
from photosite.render.devices import open_gpu
from photosite.store.cache import Cache
from photosite.store.document import Document
from photosite.store.journal import Journal
from photosite.store.merged_frames import frames_to_merge
from photosite.store.preferences import Preferences
from photosite.store.presets import preset_values

PathText = str | PathLike[str]
ADJUSTMENTS = (*CONTROLS, "align_on_sky")
_gpu = cache(open_gpu)


def picture(
    raw: PathText, *, bits: int = 8, space: str = "srgb", long_edge: int | None = None, **choices: Any
) -> np.ndarray:
    """The finished picture, upright, as rows × columns × RGB of uint8 or uint16.

    The photo's sidecar applies. Further keywords replace its values, under the names of `Edit`'s fields, or are:

    - `masks`: added to its own, each in the words of `--mask`;
    - `preset`: the name of one, or the path of Lightroom's;
    - `merge`: the other frames of a burst or a bracket;
    - `copy`: the number of a virtual copy.

    What the command line would print as a notice comes as a warning.
    """
    if bits not in (8, 16) or space not in SPACES or (long_edge is not None and long_edge < 1):
        raise ValueError(f"bits is 8 or 16, long_edge is positive, and space is one of {', '.join(SPACES)}")
    settings = ExportSettings(Path(), bits=bits, space=space, long_edge=long_edge)
    return _developed(Exporter.picture, Path(raw), settings, **choices)


def camera_rgb(raw: PathText, **choices: Any) -> np.ndarray:
    """The demosaiced sensor as float32, as in a `camera-tiff`: 0 is black, 1 is white, and nothing else is applied.

    It takes the further keywords of `picture`.
    """
    return _developed(Exporter.camera_rgb, Path(raw), ExportSettings(Path()), **choices)


def _developed(
    develop: Callable[[Exporter, Photo, Edit, OnProgress], np.ndarray],
    raw: Path,
    settings: ExportSettings,
    /,
    *,
    masks: Sequence[str] = (),
    preset: PathText | None = None,
    merge: Iterable[PathText] | None = None,
    copy: int = 0,
    **adjustments: Any,
) -> np.ndarray:
    values = (preset_values(str(preset), warnings.warn) if preset else {}) | completed(_checked(adjustments))
    try:
        drawn = [DrawnMask.parse(text) for text in ([masks] if isinstance(masks, str) else masks)]
    except ValueError as error:
        raise ValueError(f"a mask takes {error}") from None
    journal, preferences = Journal.if_present(warnings.warn), Preferences.load(warnings.warn)
    try:
        with contextlib.closing(journal) if journal else contextlib.nullcontext():
            if merge is not None and (others := _paths(merge)):
                values["frames"] = frames_to_merge(raw, others)
            order = Order.of(_version(Document(raw, journal), copy), values, drawn)
        photo, edit = order.open(decode)
        renderer = PartRenderer(_gpu(), Cache.of(preferences), preferences.device, isolated=False)
        pixels = develop(Exporter(renderer, settings), photo, edit, lambda _: None)
    except (PhotositeError, OSError) as error:
        raise PhotositeError(explain(raw, error)) from error
    for notice in (*photo.notices, *renderer.take_incidents()):
        warnings.warn(f"{raw}: {notice}", stacklevel=3)
    return pixels


def _checked(adjustments: Values) -> Values:
    """Each may also be given as the text that its option takes."""
    plain: dict[str, Plain] = {}
    for name, value in adjustments.items():
        if name not in ADJUSTMENTS:
            raise TypeError(f"{name} is not an adjustment; there are {', '.join(ADJUSTMENTS)}")
        try:
            plain |= {name: value} if isinstance(value, str) else to_plain(Edit, {name: value})
        except TypeError, IndexError:
            plain[name] = str(value)  # Reading that fails too, and says what is expected.
    return from_plain(Edit, plain)


def _version(original: Document, number: int) -> Document:
    original.checked()
    for version in original.versions():
        if version.number == number:
            return version
    raise PhotositeError(f"it has no copy {number}")


def _paths(given: PathText | Iterable[PathText]) -> list[Path]:
    return [Path(each) for each in ([given] if isinstance(given, str | PathLike) else given)]
