"""Crops at 100% with and without the network, of photos that the models were not trained on."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

import photosite
from screenshots.photos import Camera

GAP, HEADING = 4, 30
PLACES = {
    "Singaporean cityscape": (0.66, 0.33),
    "Phare du Petit Minou": (0.51, 0.41),
    "Larung Gar by night": (0.5, 0.72),
}


def crop(raw: Path, place: tuple[float, float], size: tuple[int, int], **choices: Any) -> Image.Image:
    picture = Image.fromarray(photosite.picture(raw, **choices))
    left, top = (round(share * whole - side / 2) for share, whole, side in zip(place, picture.size, size, strict=True))
    return picture.crop((left, top, left + size[0], top + size[1]))


def sheet(headings: Sequence[str], rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    across, down = (side + GAP for side in rows[0][0].size)
    whole = Image.new("RGB", (across * len(headings) - GAP, HEADING + down * len(rows) - GAP), "#262626")
    for column, heading in enumerate(headings):
        ImageDraw.Draw(whole).text((column * across + 8, HEADING / 2), heading, "#e8e8e8", anchor="lm", font_size=16)
        for row, crops in enumerate(rows):
            whole.paste(crops[column], (column * across, HEADING + row * down))
    return whole


def before_and_after(camera: Camera) -> Image.Image:
    title, size = "Singaporean cityscape", (480, 340)
    raw = camera.shoot(camera.picture(title, 1620), 12800)
    crops = [crop(raw, PLACES[title], size, learned=learned) for learned in (False, True)]
    return sheet(["ISO 12800, no noise reduction", "Learned Demosaic"], [crops])


def merged(camera: Camera) -> Image.Image:
    title, size = "Larung Gar by night", (320, 300)
    first, *others = camera.burst(camera.picture(title, 1500), 51200, 8)
    choices: list[dict[str, Any]] = [{"learned": False}, {}, {"merge": others}]
    crops = [crop(first, PLACES[title], size, exposure_ev=1.5, **each) for each in choices]
    return sheet(["One frame, no noise reduction", "One frame, Learned Demosaic", "Eight frames, merged"], [crops])


def models(camera: Camera) -> Image.Image:
    names, size, rows = ("fast", "balanced", "best"), (190, 190), []
    for title, place in PLACES.items():
        picture = camera.picture(title, 1200)
        clean, noisy = camera.shoot(picture, 100), camera.shoot(picture, 6400)
        row = [crop(clean, place, size, model="best"), crop(noisy, place, size, learned=False)]
        rows.append(row + [crop(noisy, place, size, model=name) for name in names])
    return sheet(["ISO 100", "No noise reduction", *names], rows)


PICTURES: dict[str, Callable[[Camera], Image.Image]] = {
    "before-after": before_and_after,
    "merged": merged,
    "crops": models,
}
