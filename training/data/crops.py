"""The crop store: small sRGB squares cut from the photographs, one zstd file per photo."""

import random
from compression import zstd
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from training.data.photos import Photo, listed_photos

SIDE = 160
MOST_PER_SIZE = 20
FAVOURED_SUBJECTS = {"people", "architecture", "fabric", "text"}


def build_store(photos: Path, store: Path) -> None:
    def add(photo: Photo) -> int:
        image = Image.open(photos / photo.name).convert("RGB")
        reductions = [1.0, 1.0, 1.0, 1.5]
        if photo.least_reduction > 1:
            reductions = [2.0, *(max(2.0, max(image.size) / long_side) for long_side in (1200, 750))]
        most = MOST_PER_SIZE * (2 if photo.subject in FAVOURED_SUBJECTS else 1)
        return save_crops(cut_crops(image, reductions, photo.name, most), store, photo.name, held_out=photo.held_out)

    with ThreadPoolExecutor(4) as pool:
        count = sum(pool.map(add, [photo for photo in listed_photos() if (photos / photo.name).exists()]))
    print(f"{count} crops are in {store}")


def save_crops(crops: np.ndarray, store: Path, name: str, *, held_out: bool) -> int:
    file = store / ("validation" if held_out else "training") / f"{name}.zst"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(zstd.compress(crops.tobytes(), 1))
    return len(crops)


def load_crops(folder: Path) -> list[np.ndarray]:
    crops: list[np.ndarray] = []
    for file in sorted(folder.glob("*.zst")):
        crops.extend(np.frombuffer(zstd.decompress(file.read_bytes()), np.uint8).reshape(-1, SIDE, SIDE, 3))
    if not crops:
        raise SystemExit(f"{folder} holds no crops. Run `python -m training crops` first.")
    return crops


def cut_crops(image: Image.Image, reductions: list[float], seed: str, most: int = MOST_PER_SIZE) -> np.ndarray:
    """Crops at several sizes of the photo, the detailed ones first: an empty sky teaches little."""
    rng = random.Random(seed)
    crops: list[np.ndarray] = []
    for reduction in reductions:
        size = (max(SIDE, round(image.width / reduction)), max(SIDE, round(image.height / reduction)))
        pixels = np.asarray(image.resize(size, Image.Resampling.LANCZOS))
        top, left = rng.randint(0, size[1] % SIDE), rng.randint(0, size[0] % SIDE)
        cells = [
            pixels[y : y + SIDE, x : x + SIDE]
            for y in range(top, size[1] - SIDE + 1, SIDE)
            for x in range(left, size[0] - SIDE + 1, SIDE)
        ]
        cells.sort(key=lambda cell: -_detail(cell) * rng.uniform(0.3, 1))
        crops += [cell for cell in cells[:most] if _detail(cell) > rng.uniform(0, 3)]
    return np.array(crops, np.uint8)


def _detail(crop: np.ndarray) -> float:
    return float(np.abs(np.diff(crop[::4, :, 1].astype(np.int16))).mean())
