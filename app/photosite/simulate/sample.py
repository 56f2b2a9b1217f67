"""The sample photo: a harbour at night, drawn here and shot at ISO 25600."""

from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from photosite import folders
from photosite.simulate.sensor import Sensor
from photosite.store.atomic import write_atomically

WIDTH, HEIGHT, WATERLINE = 2400, 1600, 1120
BEST_PLACE = (0.47, 0.53)
"""Where to look at 100%, as shares of the picture."""
SIGNS = (("HOTEL", (255, 90, 80)), ("Jazz Club", (110, 200, 255)), ("PHOTOSITE", (255, 200, 110)))


def sample_raw() -> Path:
    path = folders.user_data() / "Sample" / "Harbour at ISO 25600.dng"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        sensor = Sensor(25600)
        write_atomically(path, sensor.dng(sensor.expose(harbour())))
    return path


def harbour() -> np.ndarray:
    """Linear sRGB."""
    rng = np.random.default_rng(3)
    land = _sky(rng)
    draw = ImageDraw.Draw(land)
    for distance in (0.8, 0.45, 0.0):
        _skyline(draw, distance, rng)
    for index, (text, colour) in enumerate(SIGNS):
        at, font = (260 + 760 * index, WATERLINE - 150 - 45 * (index % 2)), ImageFont.load_default(54)
        left, top, right, bottom = draw.textbbox(at, text, font)
        draw.rectangle((left - 18, top - 14, right + 18, bottom + 14), (34, 32, 42))
        draw.text(at, text, colour, font)
    draw.rectangle((0, WATERLINE - 14, WIDTH, WATERLINE), (30, 29, 34))

    picture = Image.fromarray(np.vstack([np.asarray(land), _reflection(land, rng)]))
    sharp, glow = (np.asarray(picture.filter(ImageFilter.GaussianBlur(blur)), np.float32) for blur in (0.7, 18))
    return 0.45 * (sharp / 255) ** 2.2 + 0.1 * (glow / 255) ** 2.2


def _sky(rng: Generator) -> Image.Image:
    height = np.linspace(1, 0, WATERLINE)
    bands = ((205, 120, 62, 30), (128, 92, 70, 40), (100, 118, 118, 82))
    colours = np.stack([np.interp(height, (0.15, 0.4, 0.65, 1), band) for band in bands], -1)
    cells = Image.fromarray(rng.normal(1, 0.05, (22, 7)).astype(np.float32))
    haze = np.asarray(cells.resize((WIDTH, WATERLINE), Image.Resampling.BICUBIC))
    sky = Image.fromarray((colours[:, None] * haze[..., None]).clip(0, 255).astype(np.uint8))
    draw = ImageDraw.Draw(sky)
    for x, y, size in rng.random((160, 3)):
        draw.circle((x * WIDTH, y * y * 620), 0.8 + 1.4 * size**4, (235, 235, 255))
    draw.circle((1900, 230), 46, (255, 248, 225))
    return sky


def _skyline(draw: ImageDraw.ImageDraw, distance: float, rng: Generator) -> None:
    left, pitch = -20, round(20 - 12 * distance)
    while left < WIDTH:
        columns, floors = int(rng.integers(5, 12)), int(rng.integers(7, 19) * (1 + 2.2 * distance))
        right, top = left + (columns + 1) * pitch, WATERLINE - round(floors * pitch * 1.3)
        wall = rng.uniform(0.8, 1.2) * (np.array([52, 48, 60]) + distance * np.array([44, 36, 46]))
        draw.rectangle((left, top, right, WATERLINE), tuple(wall.astype(int)))
        if rng.random() < 0.3:
            draw.line(
                (left + 2 * pitch, top, left + 2 * pitch, top - int(rng.integers(30, 110))), tuple(wall.astype(int)), 2
            )
        lamp = np.array((255, 205, 130) if rng.random() < 0.7 else (190, 220, 255))
        for column, floor in np.ndindex(columns, floors - 1):
            x, y = left + (column + 0.7) * pitch, top + (floor + 0.7) * pitch * 1.3
            light = wall + (lamp - wall) * rng.uniform(0.3, 1 - 0.4 * distance) if rng.random() < 0.33 else wall * 0.75
            draw.rectangle((x, y, x + 0.55 * pitch, y + 0.7 * pitch), tuple(light.astype(int)))
        left = right + int(rng.integers(0, 50))


def _reflection(land: Image.Image, rng: Generator) -> np.ndarray:
    depth = np.arange(HEIGHT - WATERLINE)[:, None]
    cells = Image.fromarray(rng.normal(0, 1, (150, 40)).astype(np.float32))
    ripples = np.asarray(cells.resize((WIDTH, len(depth)), Image.Resampling.BICUBIC))
    rows = (WATERLINE - 1 - 1.5 * depth + ripples * (2 + depth / 14)).clip(0, WATERLINE - 1).astype(int)
    columns = (np.arange(WIDTH) + ripples[::-1] * (2 + depth / 50)).clip(0, WIDTH - 1).astype(int)
    return (np.asarray(land.filter(ImageFilter.GaussianBlur(2)))[rows, columns] * (0.66, 0.7, 0.78)).astype(np.uint8)
