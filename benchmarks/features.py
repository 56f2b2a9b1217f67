"""What each feature adds to an export, from the command line and from Python, on small and large files."""

import os
import time
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import photosite as api
from benchmarks.frames import frame
from benchmarks.measure import photosite, report, run, seconds
from photosite.raw.pattern import XTRANS

ADJUSTMENTS: dict[str, dict[str, Any]] = {
    "no edit": {},
    "2,048 pixels": {"long_edge": 2048},
    "light and colour": {"shadows": 40, "highlights": -40, "vibrance": 20},
    "Strength": {"strength": 70},
    "perspective": {"angle": 2, "vertical": 20},
    "measured lateral colour": {"lateral_colour": True},
    "the Camera profile": {"profile": "camera"},
    "mixer and grading": {"blue_hue": 30, "shadow_saturation": 30},
    "Texture, Clarity and Dehaze": {"texture": 30, "clarity": 30, "dehaze": 30},
    "capture sharpening": {"capture_sharpening": 50},
    "wide sharpening": {"sharpening": 60, "sharpening_radius": 2, "edge_mask": 30},
    "smoothing": {"luminance_smoothing": 30, "colour_smoothing": 30},
    "defringing": {"purple_fringe": 50},
    "film grain": {"film_grain": 30},
    "a mask": {"masks": "radial 0.4,0.3 0.2,0.3 exposure_ev=1"},
}
FILES = {
    "a 16-bit TIFF": ["--format=tiff"],
    "a linear DNG": ["--format=dng"],
    "output sharpening": ["--sharpen-for=glossy"],
    "a watermark": ["--watermark=Photosite"],
}


def features(folder: Path) -> None:
    """The network runs once for each file, and the other exports take its result from the cache."""
    warnings.simplefilter("ignore")  # notices about the files
    for raw in _raws(folder):
        export = partial(photosite, "export", raw, "-o", folder / "out", "--overwrite")
        report(f"{raw.name}: the first export", f"{seconds(partial(run, export())):.2f} s")
        for name, values in ADJUSTMENTS.items():
            start = time.perf_counter()
            try:
                api.picture(raw, **values)  # It also compiles the shaders, which happens once on a machine.
            except api.PhotositeError as error:  # Not every file has a JPEG for the Camera profile.
                report(f"  {name}", str(error))
                continue
            in_python = time.perf_counter() - start
            as_command = seconds(partial(run, export(*(_option(*each) for each in values.items()))))
            report(f"  {name}", f"{as_command:.2f} s; from Python {in_python:.2f} s")
        for name, options in FILES.items():
            report(f"  {name}", f"{seconds(partial(run, export(*options))):.2f} s")


def _raws(folder: Path) -> list[Path]:
    if "PHOTOSITE_RAW" in os.environ:
        return [Path(os.environ["PHOTOSITE_RAW"])]
    return [frame(folder / "2 MP.dng", 2), frame(folder / "20 MP, X-Trans.dng", 20, XTRANS)]


def _option(name: str, value: object) -> str:
    option = "--" + name.replace("_", "-").replace("masks", "mask")
    return option if value is True else f"{option}={value}"
