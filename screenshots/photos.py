"""The freely licensed photos that the manual shows, and a simulated camera that makes raws of them."""

import re
from datetime import datetime, timedelta
from pathlib import Path

import exiv2
import numpy as np
from PIL import Image, ImageOps

from photosite.photo.tone import MIDDLE_GREY
from photosite.simulate.sensor import Sensor
from training.data.photos import listed_photos

FILES = {
    "Phare du Petit Minou": "phare-du-petit-minou.jpg",
    "Singaporean cityscape": "singaporean-cityscape.jpg",
    "Larung Gar by night": "larung_gar_by_night_by_Geza_Radics.jpg",
    "Morning at sea": "morning-at-sea.jpg",
    "Oakland Zoo otters": "oakland-zoo-otters.jpg",
    "Perched osprey": "perched-osprey.jpg",
    "Lake Sherburne": "lake-sherburne.jpg",
    "Yala mountain": "Yala_mountain_by_Geza_Radics.jpg",
    "Canyon": "Ashim DSilva.jpg",
    "Pink house": "pink-house.jpg",
    "Seeding": "seeding_by_Clements_Engelhardt.jpg",
    "Blossom": "Untitled_by_Troy_Jarrell.jpg",
    "Mountainous view": "Mountainous_View_by_Sven_Scheuermeier.jpg",
    "Beacon Street sunset": "beacon-street-sunset.jpg",
}
PHOTOS = {
    title: next(photo for photo in listed_photos() if photo.path.endswith(f"/{file}")) for title, file in FILES.items()
}
CREDITS = """\
# The pictures in this manual

`python -m screenshots` makes them, and this page, from the present program. It needs the photos that
`python -m training gather` fetches, and the editor's [object model](../masks-and-healing.md#objects).

Each raw in the pictures is simulated: one of the photos below was reduced, and shot by the sensor in
`photosite.simulate`. The shooting times are made up.

| Photo | By | Licence | From | Used to train the models |
|---|---|---|---|---|
"""
FIRST_SHOT = datetime(2026, 6, 13, 17, 30)


def missing_from(folder: Path) -> list[str]:
    return [title for title, photo in PHOTOS.items() if not (folder / photo.name).exists()]


def credits() -> str:
    def line(title: str) -> str:
        photo = PHOTOS[title]
        author = re.sub(r"^\d{4}, |, \d{4}$", "", photo.author)
        linked = photo.host == "github"
        source = (
            f"[{photo.collection}](https://github.com/{photo.collection})" if linked else f"Debian's {photo.collection}"
        )
        licence = "CC0" if photo.licence.startswith("CC0") else photo.licence
        return f"| {title} | {author} | {licence} | {source} | {'No' if photo.held_out else 'Yes'} |\n"

    return CREDITS + "".join(map(line, sorted(PHOTOS)))


def scene_of(picture: Image.Image) -> np.ndarray:
    """Undoes the Standard profile's curve, so that the raw opens looking much like the photo."""
    shown = 0.95 * (np.asarray(picture, np.float32) / 255) ** 2.2
    return MIDDLE_GREY * (shown / (1.05 - shown) / 0.21) ** (1 / 1.45)


class Camera:
    def __init__(self, photos: Path, card: Path) -> None:
        self.card, self._photos, self._frames, self._clock = card, photos, 0, FIRST_SHOT
        card.mkdir(parents=True)

    def picture(self, title: str, width: int) -> Image.Image:
        """Cut to 3:2."""
        with Image.open(self._photos / PHOTOS[title].name) as photo:
            photo.draft("RGB", (width, width * 2 // 3))
            return ImageOps.fit(photo.convert("RGB"), (width, width * 2 // 3), Image.Resampling.LANCZOS)

    def shoot(self, picture: Image.Image, iso: int, *, after_s: int = 600) -> Path:
        self._frames += 1
        self._clock += timedelta(seconds=after_s)
        sensor, preview = Sensor(iso), np.asarray(ImageOps.contain(picture, (600, 600)))
        dng = sensor.dng(sensor.expose(scene_of(picture), self._frames), preview=preview)
        image = exiv2.ImageFactory.open(dng)
        image.readMetadata()
        image.exifData()["Exif.Photo.DateTimeOriginal"] = f"{self._clock:%Y:%m:%d %H:%M:%S}"
        image.writeMetadata()
        (raw := self.card / f"IMG_{self._frames:04}.dng").write_bytes(bytes(image.data()))
        return raw

    def burst(self, picture: Image.Image, iso: int, frames: int) -> list[Path]:
        """From a hand that shakes."""
        shakes = np.random.default_rng(0).uniform(-1, 1, (frames, 3)) * (0.2, 5, 5)
        moved = (picture.rotate(turn, Image.Resampling.BICUBIC, translate=(x, y)) for turn, x, y in shakes)
        return [
            self.shoot(ImageOps.crop(each, 12), iso, after_s=0 if number else 600) for number, each in enumerate(moved)
        ]
