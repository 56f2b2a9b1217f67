"""Maze, zipper and false colour: a grey zone plate at base ISO, which every demosaic should leave grey and round."""

from pathlib import Path

import numpy as np

from benchmarks.measure import report
from photosite import camera_rgb
from photosite.learned.manifest import installed_models
from photosite.simulate.sensor import CAMERA_FROM_SRGB, Sensor

SIDE = 720
LENS_BLUR_PIXELS = 0.5
BANDS = ((0.05, 0.25), (0.25, 0.4), (0.4, 0.48))


def zone_plate() -> tuple[np.ndarray, np.ndarray]:
    """The scene, and at each pixel its cycles per pixel."""
    radius = np.hypot(*(np.indices((SIDE, SIDE)) - SIDE / 2))
    frequency = radius / SIDE
    contrast = 0.8 * np.exp(-2 * (np.pi * LENS_BLUR_PIXELS * frequency) ** 2)
    return np.repeat(0.3 * (1 + contrast * np.cos(np.pi * frequency * radius))[..., None], 3, 2), frequency


def resolution(folder: Path) -> None:
    (scene, frequency), raw = zone_plate(), folder / "plate.dng"
    report("RMS luminance / colour error of 255, by cycles per pixel", "  ".join(map(str, BANDS)))
    for name, model in installed_models().items():
        sensor = Sensor(100, model.pattern)
        raw.write_bytes(sensor.dng(sensor.expose(scene)))
        for label, learned in ((name, True), ("  classical", False)):
            picture = camera_rgb(raw, model=name, learned=learned) @ np.linalg.inv(CAMERA_FROM_SRGB).T
            error = 255 * (picture.clip(0) ** 0.45 - scene**0.45)
            bands = (error[(low <= frequency) & (frequency < high)] for low, high in BANDS)
            figures = (f"{np.sqrt((band.mean(1) ** 2).mean()):.1f} / {band.var(1).mean() ** 0.5:.1f}" for band in bands)
            report(label, "  ".join(figures))
