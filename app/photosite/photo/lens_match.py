"""Finds a photo's lens in lensfun's database. Where the match is unsure there is none, since a wrong one does harm."""

import math
import re

import lensfunpy

from photosite.photo.lens_database import database
from photosite.raw.metadata import Metadata
from photosite.rect import Rect

FULL_FRAME_DIAGONAL_MM = 43.27
# A profile holds only for a sensor that is no larger than the one it was measured on.
CROP_TOLERANCE = 0.96
# These tell one version of a lens from the next.
VERSION_WORDS = {"ii", "iii", "iv", "g2", "art", "stm", "usm", "pro", "gm", "vr", "is", "oss", "wr", "pz"}
FILLERS = {"mm", "f", "lens"}


def body_of(metadata: Metadata) -> lensfunpy.Camera | None:
    """Makers change the spelling of their own names, so the model decides."""

    def plain(name: str) -> str:
        return re.sub(r"\W", "", name.lower())

    bodies = [body for body in database().cameras if plain(body.model) == plain(metadata.model) != ""]
    same_maker = [body for body in bodies if plain(body.maker)[:4] == plain(metadata.make)[:4]]
    return min(same_maker, key=lambda body: bool(body.variant), default=None)


def crop_factor(metadata: Metadata, picture: Rect) -> float | None:
    """Of the part of the sensor that the photo used."""
    body, stated = body_of(metadata), None
    if metadata.equivalent_focal_length_mm and metadata.focal_length_mm:
        stated = metadata.equivalent_focal_length_mm / metadata.focal_length_mm
    elif metadata.pixels_per_mm and metadata.make.startswith("Canon"):  # Others give it for their JPEG's pixels.
        stated = FULL_FRAME_DIAGONAL_MM * metadata.pixels_per_mm / math.hypot(*picture[2:])
    if body is None:
        return stated
    in_crop_mode = stated and not _is_fixed(body) and 1.15 < stated / body.crop_factor < 2.2
    return stated if in_crop_mode else body.crop_factor


def candidates(metadata: Metadata, picture: Rect) -> list[lensfunpy.Lens]:
    """The lenses that could have taken the photo, each with its calibration that is nearest to this sensor."""
    body, factor, focal = body_of(metadata), crop_factor(metadata, picture), metadata.focal_length_mm
    if not (factor and focal):
        return []
    if body and _is_fixed(body):
        return [lens for lens in database().lenses if body.mount in lens.mounts][:1]
    maker = metadata.make.lower()[:4]
    mounts = {each.mount for each in database().cameras if each.maker.lower()[:4] == maker and not _is_fixed(each)}
    fitting = [
        lens
        for lens in database().lenses
        if lens.min_focal - 1 <= focal <= lens.max_focal + 1
        and factor > CROP_TOLERANCE * lens.crop_factor
        and not any(map(_is_fixed, lens.mounts))
    ]
    # Adapters let any lens onto any body, so the maker's own mounts only come first.
    fitting.sort(key=lambda lens: (mounts.isdisjoint(lens.mounts), lens.model, -lens.crop_factor))
    return list({lens.model: lens for lens in reversed(fitting)}.values())[::-1]


def sure_match(metadata: Metadata, picture: Rect) -> lensfunpy.Lens | None:
    lenses, body, words = candidates(metadata, picture), body_of(metadata), _words(metadata.lens)
    if body and _is_fixed(body):
        return next(iter(lenses), None)
    # Numbers alone, as in "50mm f/1.8", fit the lenses of many makers, and exiv2 joins its own guesses by "or".
    if not any(word.isalpha() for word in words) or "or" in words:
        return None
    makers = set(_words(metadata.make))
    fitting = []
    for lens in lenses:
        own = _words(f"{lens.maker} {lens.model}")
        spare = own - words
        if words - makers <= own and not spare & VERSION_WORDS and not any(word[0].isdigit() for word in spare):
            fitting.append((len(spare - makers - _words(lens.maker)), lens))
    fitting.sort(key=lambda each: each[0])
    return fitting[0][1] if fitting and (len(fitting) == 1 or fitting[0][0] < fitting[1][0]) else None


def _is_fixed(body_or_mount: lensfunpy.Camera | str) -> bool:
    """lensfun names the mount of a fixed lens in lower case."""
    return (body_or_mount if isinstance(body_or_mount, str) else body_or_mount.mount)[:1].islower()


def _words(name: str) -> set[str]:
    """EF50mm f/1.8 II and EF 50mm F1.8 II have the same."""
    found = re.findall(r"g2\b|[a-z]+|\d+(?:\.\d+)?", re.sub(r"mm(?=f)|\b1:|\bmk(?=ii)", " ", name.lower()))
    return {word.removesuffix(".0") for word in found} - FILLERS
