"""Masks and healing on a 20 MP frame.

Objects are timed if PHOTOSITE_OBJECT_MODEL names a folder with the model's weights.
"""

import itertools
import os
import statistics
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.driver import EditBench, pause
from benchmarks.frames import frame
from benchmarks.measure import median_seconds, photosite, report, run, seconds
from photosite.edit.masks import Brush, ColourRange, Linear, LuminanceRange, Mask, Radial, Stroke
from photosite.edit.paths import Values, with_values
from photosite.edit.spots import Spot
from photosite.learned import object_model
from photosite.photo.objects import ObjectFinder
from photosite.photo.strokes import packed_points
from photosite.store.sidecar import Sidecar

EXPORT_ROUNDS = 5


def line(seed: int, points: int) -> str:
    rng = np.random.default_rng(seed)
    return packed_points(
        np.c_[rng.uniform(0.1, 0.8, 2) + rng.normal(0.003, 0.004, (points, 2)).cumsum(0), np.ones(points)]
    )


def brush(strokes: int) -> Brush:
    return Brush(id="1", strokes=tuple(Stroke(id=f"{n:020}", points=line(n, 20), size=3) for n in range(strokes)))


def local_edit() -> Values:
    shapes = [Radial(id="1"), brush(30), Linear(id="1"), LuminanceRange(id="1"), ColourRange(id="1"), brush(10)]
    shapes += [Radial(id="1", centre=(0.3, 0.4)), Linear(id="1", start=(0.5, 1))]
    names = itertools.cycle(["shadows", "strength", "temperature", "saturation"])
    plain = (Mask(id=f"m{n}", parts=(shape,), exposure_ev=0.3) for n, shape in enumerate(shapes))
    masks = (with_values(mask, {next(names): -20}) for mask in plain)
    spots = (Spot(id=f"s{n:02}", points=line(n, 1), offset=(0.03, 0)) for n in range(20))
    return {"masks": tuple(masks), "spots": tuple(spots)}


def local(folder: Path) -> None:
    plain, edited = (frame(folder / name / "frame.dng", 20) for name in ("plain", "edited"))
    sidecar = Sidecar(edited)
    sidecar.write(with_values(sidecar.state, local_edit()))
    commands = [
        photosite("export", raw, "-o", raw.parent / "out", "--overwrite", "--no-cache") for raw in (plain, edited)
    ]
    rounds = [[seconds(partial(run, command)) for command in commands] for _ in range(EXPORT_ROUNDS)]
    without, with_them = map(statistics.median, zip(*rounds, strict=True))
    report("Export with 8 masks and 20 spots", f"{with_them:.2f} s, {with_them / without:.2f}× as long as without")

    bench, stroke = EditBench(), Stroke(id="z", size=3)
    bench.open(edited, None, bench.finished)

    def paint(step: int) -> Values:
        return {"masks/m1/parts/1/strokes/z": replace(stroke, points=line(0, step))}

    drags = {
        "Contrast": lambda step: {"contrast": step},
        "a mask's Exposure": lambda step: {"masks/m0/exposure_ev": step / 100},
        "a handle": lambda step: {"masks/m0/parts/1/centre": (0.4 + step / 1000, 0.5)},
        "a spot's source": lambda step: {"spots/s00/offset": (0.03 + step / 2000, 0)},
        "the brush": paint,
    }
    for name, values_at in drags.items():
        bench.drag_values(values_at)  # Shaders are compiled once on a machine.
        pause(1)
        report(f"Dragging {name}", bench.drag_values(values_at))
    bench.view.use_tool(bench.view.cropping.cropper)
    pause(2)
    report("Straightening with Crop open", bench.drag_values(lambda step: {"angle": step / 10}))
    bench.view.cropping.cancel()
    bench.view.change("Brush", {"masks/m1/parts/1": brush(2000)})
    pause(10)
    report("Dragging the brush after 2,000 strokes", bench.drag_values(paint))
    pause(3)
    report("  and the sidecar's size", f"{edited.with_name('frame.dng.xmp').stat().st_size / 1e6:.2f} MB")

    if (weights := os.environ.get("PHOTOSITE_OBJECT_MODEL")) and (photo := bench.view.photo):
        object_model.install_from(Path(weights))
        report("Looking for objects", f"{seconds(partial(ObjectFinder, photo)):.2f} s")
        click = partial(ObjectFinder(photo).packed_outline, [(0.5, 0.5, object_model.INSIDE)])
        report("A click on an object", f"{median_seconds(click):.2f} s")
    bench.window.close()
