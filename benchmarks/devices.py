"""Checks and times every back end of the network, and the shaders, on this machine."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.command_line import run_network
from benchmarks.frames import frame
from benchmarks.measure import median_seconds, report
from photosite.edit.edit import Edit
from photosite.export.parts import PartRenderer
from photosite.learned.engine import Engine
from photosite.learned.runtime import CPU, PROVIDERS
from photosite.photo.network_input import inference_for
from photosite.photo.photo import Photo
from photosite.photo.warp import View
from photosite.raw.decode import decode
from photosite.render.devices import open_gpu
from photosite.render.stages.stage import Output


def devices(folder: Path) -> None:
    raw = frame(folder / "20.dng", 20)
    photo = Photo.of(raw, decode(raw))
    on_cpu = inference_for(photo, Edit(), CPU)
    assert on_cpu
    tile = on_cpu.tiles_in(photo.mosaic.frame)[20]
    expected = on_cpu.compute(tile)[..., :3].astype(float)
    for name in PROVIDERS:
        start, engine = time.perf_counter(), Engine(on_cpu.engine.model, name)
        if engine.builder.is_alive():
            engine.builder.join()
        if engine.choose() != name:
            report(name, f"not in use: {engine.refusals[name]}")
            continue
        report(f"{name}: ready in", f"{time.perf_counter() - start:.2f} s")
        inference = replace(on_cpu, engine=engine)
        if name != CPU:
            error = np.mean((inference.compute(tile)[..., :3] - expected) ** 2)
            report(f"{name}: a tile matches the CPU's 8-bit result to", f"{-10 * np.log10(error):.0f} dB")
        report(f"{name}: balanced on all of 20 MP", f"{median_seconds(partial(run_network, inference)):.3f} s")
        for incident in engine.take_incidents():
            report(name, incident)

    renderer, edit = PartRenderer(open_gpu()), Edit(learned=False, angle=2, shadows=40)
    render = partial(renderer.pixels, photo, edit, View.whole(photo.warp(edit)), Output(), "uint8", lambda _: None)
    report(f"Shaders on {renderer.gpu.name}: mean level", f"{render().mean():.2f}")
    report("Shaders: 20 MP demosaiced, turned and developed", f"{median_seconds(render):.2f} s")
