"""Drawn scenes that the photographs are short of. Each is linear sRGB, side × side × 3."""

import string
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

OVERSAMPLING = 3


def _colour(rng: Generator) -> np.ndarray:
    tint = rng.random(3) ** 2
    return rng.uniform(0.15, 1) ** 2 * (1 + (tint - 1) * rng.random() ** 2)


def _two_tone(coverage: np.ndarray, rng: Generator) -> np.ndarray:
    ink, paper = _colour(rng) * rng.uniform(0.02, 0.7), _colour(rng)
    if rng.random() < 0.3:
        ink, paper = paper, ink
    return paper + (ink - paper) * coverage[..., None]


def text(side: int, rng: Generator) -> np.ndarray:
    page = Image.new("L", (side * OVERSAMPLING,) * 2)
    size = int(rng.uniform(2.4, 5.5) ** 2 * OVERSAMPLING)
    letters = list(string.ascii_letters + string.digits + " " * 10)
    count = page.width // size + 1
    lines = "\n".join("".join(rng.choice(letters, 2 * count)) for _ in range(count))
    ImageDraw.Draw(page).text((0, 0), lines, 255, ImageFont.load_default(size))
    page = page.rotate(rng.normal(0, 8), Image.Resampling.BILINEAR)
    return _two_tone(np.asarray(page.reduce(OVERSAMPLING)) / 255, rng)


def grating(side: int, rng: Generator) -> np.ndarray:
    """Fences, siding, brick and weave: one or two bent gratings, up to the sensor's limit, on part of the frame."""
    y, x = np.ogrid[: 2 * side, : 2 * side]
    y, x = (y / 2 - side / 2).astype(np.float32), (x / 2 - side / 2).astype(np.float32)
    angle = rng.uniform(0, np.pi) if rng.random() < 0.5 else rng.integers(2) * np.pi / 2 + rng.normal(0, 0.08)
    coverage = np.ones((1, 1), np.float32)
    for turn in range(rng.integers(1, 3)):
        along = x * float(np.cos(angle + turn * np.pi / 2)) + y * float(np.sin(angle + turn * np.pi / 2))
        bend = rng.normal(0, 0.0012) * x * x + rng.normal(0, 0.0012) * y * y + rng.normal(0, 0.001) * x * y
        wave = np.sin(2 * np.pi * rng.uniform(0.04, 0.46) * (along + bend)) + rng.uniform(-0.6, 0.6)
        coverage = coverage * np.clip(0.5 + wave * rng.uniform(0.5, 2), 0, 1)
    coverage = np.where(rng.normal() * x + rng.normal() * y < rng.uniform(0, side / 2), coverage, rng.random())
    return _two_tone(coverage.reshape(side, 2, side, 2).mean((1, 3)), rng)


def shapes(side: int, rng: Generator) -> np.ndarray:
    """Flat patches with sharp edges, and thin lines."""
    canvas = Image.new("RGB", (side * OVERSAMPLING,) * 2, (60, 60, 60))
    draw = ImageDraw.Draw(canvas)
    for _ in range(rng.integers(2, 40)):
        fill = tuple(int(255 * value**0.5) for value in _colour(rng))
        x, y = rng.uniform(0, canvas.width, 2)
        if rng.random() < 0.4:
            draw.line([x, y, *rng.uniform(0, canvas.width, 2)], fill, int(rng.integers(2, 9)))
        else:
            radius = 6 + canvas.width * rng.random() ** 3 / 2
            draw.regular_polygon((x, y, radius), int(rng.choice([3, 4, 4, 24])), rng.uniform(0, 360), fill)
    return (np.asarray(canvas.reduce(OVERSAMPLING)) / 255) ** 2


def stars(side: int, rng: Generator) -> np.ndarray:
    count, spread, sky = rng.integers(5, 120), rng.uniform(0.65, 1.5), 10 ** rng.uniform(-2.4, -1.2)
    across, down = (np.exp(-(((np.arange(side) - rng.uniform(0, side, (count, 1))) / spread) ** 2) / 2) for _ in "xy")
    # Some fields have only faint stars, whose loss a bright one would otherwise drown.
    peaks = 10 ** (-1.9 + rng.uniform(0.3, 2.4) * rng.random((count, 1)) ** 2) * rng.uniform(0.7, 1, (count, 3))
    return sky * rng.uniform(0.6, 1, 3) + np.stack([(down * peak[:, None]).T @ across for peak in peaks.T], -1)


def haze(side: int, rng: Generator) -> np.ndarray:
    """Sky, blur and deep shadow, where any blotch shows."""
    stops = Image.fromarray(rng.normal(0, rng.random() ** 2, (rng.integers(2, 6),) * 2).astype(np.float32))
    shade = np.exp2(np.asarray(stops.resize((side, side), Image.Resampling.BICUBIC)))
    return shade[..., None] * _colour(rng) * 10 ** rng.uniform(-2.2, -0.2)


DRAWN_SCENES: list[Callable[[int, Generator], np.ndarray]] = [text, shapes, stars, *(grating, stars, haze) * 2]
