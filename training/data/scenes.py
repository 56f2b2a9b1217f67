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
    count, spread, sky = rng.integers(5, 120), rng.uniform(0.7, 1.5), 10 ** rng.uniform(-2.4, -1.2)
    # Some fields have only faint stars, whose loss a bright one would otherwise drown.
    peaks = 10 ** (-1.9 + rng.uniform(0.3, 2.4) * rng.random((count, 1)) ** 2) * rng.uniform(0.7, 1, (count, 3))
    return sky * rng.uniform(0.6, 1, 3) + _points(side, spread, peaks, rng)


def bright_points(side: int, rng: Generator) -> np.ndarray:
    """Bright stars, lamps and catchlights, to be added to a dark scene. Some are blown."""
    count, spread = rng.integers(4, 45), 0.48 + 0.9 * rng.random() ** 2
    peaks = 10 ** rng.uniform(-0.9, 0.5, (count, 1)) * rng.uniform(1 - rng.random() ** 2, 1, (count, 3))
    return _points(side, spread, peaks, rng)


def faint_stars(side: int, rng: Generator) -> np.ndarray:
    """Stars that barely stand out, in multiples of the sky's noise."""
    count = rng.integers(8, 70)
    peaks = 10 ** rng.uniform(0.5, 1.1, (count, 1)) * rng.uniform(0.75, 1.1, (count, 3))
    return _points(side, rng.uniform(0.8, 1.4), peaks, rng)


def tight_stars(side: int, rng: Generator) -> np.ndarray:
    """Those that are most easily taken for hot photosites, in multiples of the sky's noise."""
    count = rng.integers(5, rng.choice([40, 200]))  # A star must not need others around it to be believed.
    peaks = 10 ** rng.uniform(0.6, 1.6, (count, 1)) * rng.uniform(0.75, 1.1, (count, 3))
    return _points(side, rng.uniform(0.52, 0.85), peaks, rng)


def wires(side: int, rng: Generator) -> np.ndarray:
    """Thin bright lines, many along a row or a column, in multiples of the light around them."""
    count, (y, x) = rng.integers(3, 12), np.indices((side, side))[..., None]
    angles = rng.integers(2, size=count) * np.pi / 2 + rng.normal(size=count) * rng.choice([0.002, 0.03, 1], count)
    apart = abs(x * np.cos(angles) + y * np.sin(angles) - rng.integers(side, size=count))
    peaks = 10 ** rng.uniform(-0.4, 0.7, (count, 1)) * rng.uniform(0.8, 1.1, (count, 3))
    return (1 - apart / rng.uniform(0.9, 1.5, count)).clip(0) @ peaks


def _points(side: int, spread: float, peaks: np.ndarray, rng: Generator) -> np.ndarray:
    centres = rng.uniform(0, side, (2, len(peaks), 1))
    across, down = np.exp(-(((np.arange(side) - centres) / spread) ** 2) / 2)
    return np.stack([(down * peak[:, None]).T @ across for peak in peaks.T], -1)


def facade(photo: np.ndarray, rng: Generator) -> np.ndarray:
    """Puts rows of like windows, seen in perspective, over most of a photo. It takes and gives sRGB codes."""
    side, cell_side = len(photo), 48
    size, (top, left) = rng.integers(8, 40), rng.integers(0, side - 40, 2)
    cell = Image.fromarray(photo[top : top + size, left : left + size]).resize((cell_side,) * 2)
    draw = ImageDraw.Draw(cell)
    for _ in range(rng.integers(1, 6)):
        corner, sides = rng.integers(0, 30, 2), rng.choice([2, 4, 8, 20, 30, cell_side], 2)
        corner *= sides < cell_side
        colour = tuple(int(255 * value**0.4) for value in _colour(rng))
        draw.rectangle([*corner.tolist(), *(corner + sides).tolist()], colour)

    y, x = (np.mgrid[: 2 * side, : 2 * side].astype(np.float32) - side) / 2
    depth = 1 + rng.normal(0, 0.0022) * x + rng.normal(0, 0.0022) * y
    period = 10 ** rng.uniform(0.6, 1.45) * rng.lognormal(0, 0.35, 2)
    slants = rng.normal(0, rng.choice([0.03, 0.15, 0.5]), 2)
    across, down = (x + slants[0] * y) / depth.clip(0.3) / period[0], (y + slants[1] * x) / depth.clip(0.3) / period[1]
    # Each axis is reduced to what the doubled grid can hold, so that the windows do not alias.
    small = np.asarray(cell.resize(np.clip(3 * period, 4, cell_side).astype(int).tolist(), Image.Resampling.BOX))
    wall = small[(down % 1 * len(small)).astype(int) - 1, (across % 1 * small.shape[1]).astype(int) - 1]
    shades = rng.lognormal(0, 0.2 * rng.random() ** 2, (16, 16, 1)).astype(np.float32)
    wall = wall * shades[np.floor(down).astype(int) % 16, np.floor(across).astype(int) % 16]
    behind = photo.repeat(2, 0).repeat(2, 1)
    wall += (behind - wall) * rng.uniform(0.05, 0.45)  # reflections and dirt
    covered = rng.normal() * x + rng.normal() * y < rng.uniform(0, side)
    doubled = Image.fromarray(np.where(covered[..., None], wall, behind).clip(0, 255).astype(np.uint8))
    return np.asarray(doubled.resize((side, side), Image.Resampling.LANCZOS))


def haze(side: int, rng: Generator) -> np.ndarray:
    """Sky, blur and deep shadow, where any blotch shows."""
    stops = Image.fromarray(rng.normal(0, rng.random() ** 2, (rng.integers(2, 6),) * 2).astype(np.float32))
    shade = np.exp2(np.asarray(stops.resize((side, side), Image.Resampling.BICUBIC)))
    return shade[..., None] * _colour(rng) * 10 ** rng.triangular(-4.2, -2.4, -0.2)


DRAWN_SCENES: list[Callable[[int, Generator], np.ndarray]] = [text, shapes, *[grating] * 2, *[stars, haze, haze] * 2]
