"""The window with a folder of 20,000 raws, and stepping through a shoot."""

import itertools
import os
import statistics
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.driver import Bench, pause, wait_for
from benchmarks.frames import real_or_simulated
from benchmarks.measure import gigabytes, report, seconds, with_helpers
from photosite.simulate.sample import harbour
from photosite.simulate.sensor import Sensor
from photosite.ui.library.filters import PICKED, Filter
from photosite.ui.library.listing import BY_NAME, BY_TIME

RAWS, STEPS = 20_000, 11
START = datetime(2026, 6, 13, 9)
STAMP = "%Y:%m:%d %H:%M:%S"
SETTINGS = {"exposure_ev": 0.3, "contrast": 10, "shadows": 25, "vibrance": 15, "temperature": 5200, "tint": 4}


def many_raws(folder: Path) -> Path:
    """Tiny frames, since only their headers and pictures are read. Each has its own time, and half are in bursts."""
    sensor, scene = Sensor(1600), harbour()[::25, ::25]
    tags = [("DateTime", "s", 0, START.strftime(STAMP)), ("LensModel", "s", 0, "50mm F1.8")]
    template, taken = sensor.dng(sensor.expose(scene), extra_tags=tags), START
    folder.mkdir()
    for number in range(RAWS):
        taken += timedelta(seconds=1 if number % 10 in (1, 2, 3, 4) else 9)
        stamped = template.replace(START.strftime(STAMP).encode(), taken.strftime(STAMP).encode())
        (folder / f"IMG_{number:05}.dng").write_bytes(stamped)
    return folder


def gigabytes_with_helpers() -> float:
    """Memory that the processes share is counted once."""
    return sum(gigabytes(pid, "Pss", "smaps_rollup") for pid in with_helpers(os.getpid()))


class GridBench(Bench):
    def __init__(self) -> None:
        super().__init__()
        self.listing, self.shoot, self.views = self.window.listing, self.window.shoot, self.window.views
        self.most_memory = 0.0

    def stall(self, task: Callable[[], object]) -> str:
        stall = super().stall(task)
        self.most_memory = max(self.most_memory, gigabytes_with_helpers())
        return stall

    def thumbnails(self) -> list[bool]:
        return [bool(self.views.pictures.of(self.listing.shown[place])) for place in self.views.grid.in_sight()]

    def scroll(self) -> None:
        """Three seconds with the wheel, and a drag of the bar from end to end."""
        bar = self.views.grid.bar
        for place in [*range(0, 180 * 40, 40), *np.linspace(0, bar.maximum(), 60).astype(int).tolist(), 0]:
            bar.setValue(place)
            pause(1 / 60)

    def filter(self) -> None:
        filters = Filter(flags=frozenset([PICKED])), Filter(stars=(0, 0)), Filter(iso=(800, 6400)), Filter(text="img_1")
        changes: list[Callable[[], None]] = [partial(self.listing.set_filter, each) for each in (*filters, Filter())]
        changes += [partial(self.listing.set_order, order) for order in (BY_TIME, BY_NAME)]
        for change in changes + [partial(self.listing.set_stacked, stacked) for stacked in (True, False)]:
            change()
            pause(0.2)

    def paste(self) -> None:
        self.window.commands["select_all"].trigger()
        pause(0.1)
        self.shoot.change_selection("Paste Settings", SETTINGS)
        pause(10)


def library(folder: Path) -> None:
    many = many_raws(folder / "many")
    bench, start = GridBench(), time.perf_counter()
    bench.window.open_paths([many])
    for name, enough in (("the first thumbnail", any), ("a full screen of them", all)):
        wait_for(lambda: bench.listing.shown and enough(bench.thumbnails()))  # noqa: B023
        report(f"Open {RAWS:,} raws to {name}", f"{time.perf_counter() - start:.2f} s")
    report("Scrolling, while the folder is being read", bench.stall(bench.scroll))
    report("Filtering and sorting, likewise", bench.stall(bench.filter))
    wait_for(lambda: not bench.shoot.scanner.busy)
    report("All headers and sidecars read, after", f"{time.perf_counter() - start:.1f} s")
    report("Scrolling", bench.stall(bench.scroll))
    report("Filtering and sorting", bench.stall(bench.filter))
    report("A paste onto all, and the ten seconds after it", bench.stall(bench.paste))
    report("  the progress by then", bench.window.header.activity.label.text())
    report("Scrolling, while they are saved and rendered", bench.stall(bench.scroll))
    report("Memory at most, with the helper processes", f"{bench.most_memory:.2f} GB")
    report("Closing", f"{seconds(bench.window.close):.2f} s")
    bench.shoot.journal.discard(bench.shoot.journal.photos())  # or another process would go on saving them


def stepping(folder: Path) -> None:
    raws = [real_or_simulated(folder / "shoot", variant) for variant in range(STEPS + 1)]
    bench = GridBench()
    view, neighbours = bench.window.view, bench.views.neighbours
    bench.window.open_paths(raws[:1])

    def step() -> None:
        bench.listing.step(1)
        view.canvas.repaint()
        assert view.canvas.picture

    def is_prepared() -> bool:
        following = bench.listing.beside(1)
        return bool(following and neighbours.stand_in(following) and neighbours.frames[following].learned)

    times: dict[str, list[float]] = {"fit": [], "100%": []}
    memory = []
    for name, zoom in itertools.islice(itertools.cycle([("fit", None), ("100%", 1)]), STEPS):
        wait_for(lambda: view.frame)
        view.canvas.zoom_to(zoom)
        wait_for(is_prepared)
        memory.append(gigabytes_with_helpers())
        times[name].append(seconds(step))
    for name, each in times.items():
        report(f"The next photo, once it is prepared, at {name}", f"{statistics.median(each):.3f} s")
    report("  memory before each step, with the helper processes", f"{min(memory):.2f} to {max(memory):.2f} GB")
    bench.window.close()
