"""Every tool of the panel at once."""

from pathlib import Path

import numpy as np

from benchmarks.driver import EditBench, pause
from benchmarks.frames import real_or_simulated
from benchmarks.measure import report
from photosite.edit.paths import Values, with_values
from photosite.store.profile_files import LUTS
from photosite.store.sidecar import Sidecar

BENT = ((0.0, 0.0), (0.5, 0.55), (1.0, 1.0))
AT_30 = """
    contrast highlights shadows whites blacks texture clarity dehaze vibrance saturation vignetting
    blue_hue orange_saturation green_luminance shadow_saturation highlight_saturation
    edge_mask capture_sharpening purple_fringe green_fringe film_grain
"""
DRAGGED = ("shadows", "blue_hue", "shadow_saturation", "clarity", "capture_sharpening", "purple_fringe", "strength")


def every_tool(folder: Path) -> Values:
    nodes = np.indices((33, 33, 33))[::-1].reshape(3, -1).T / 32
    np.savetxt(lut := folder / "look.cube", nodes**1.1, "%.5f", header="LUT_3D_SIZE 33", comments="")
    others = {"curve": BENT, "red_curve": BENT, "sharpening_radius": 1.5, "strength": 70, "lut": LUTS.install(lut)}
    return dict.fromkeys(AT_30.split(), 30) | others


def tools(folder: Path) -> None:
    sidecar = Sidecar(raw := real_or_simulated(folder))
    sidecar.write(with_values(sidecar.state, every_tool(folder)))
    bench = EditBench()
    bench.open(raw, None, bench.finished)
    for zoom, name in ((None, "fit"), (1, "100%")):
        bench.view.canvas.zoom_to(zoom)
        pause(1)
        bench.drag("strength")  # Shaders are compiled once on a machine.
        for slider in DRAGGED:
            pause(0.6)
            report(f"With every tool, dragging {slider} at {name}", bench.drag(slider))
    bench.window.close()
