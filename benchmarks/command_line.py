"""`photosite export`, from a raw on disk to a JPEG on disk."""

import time
from functools import partial
from pathlib import Path

from benchmarks.frames import frame
from benchmarks.measure import median_seconds, photosite, report, run, seconds
from photosite.edit.edit import Edit
from photosite.learned.inference import Inference
from photosite.learned.job import Job
from photosite.photo.network_input import inference_for
from photosite.photo.photo import Photo
from photosite.raw.decode import decode
from photosite.raw.pattern import XTRANS

BATCH_SIZES = (1, 7)


def export(raw: Path, *options: str) -> list[str]:
    return photosite("export", raw, "-o", raw.parent / "out", "--no-cache", "--overwrite", *options)


def run_network(inference: Inference | None) -> None:
    assert inference
    Job(inference, None, lambda *_: None, lambda _: None).join()


def infer(photo: Photo, model: str) -> None:
    run_network(inference_for(photo, Edit(model=model)))


def single(folder: Path) -> None:
    raw, xtrans = frame(folder / "20.dng", 20), frame(folder / "xtrans.dng", 20, XTRANS)
    photo = Photo.of(raw, decode(raw))
    for model in ("fast", "balanced", "best"):
        report(f"20 MP, {model}: the learned stage alone", f"{median_seconds(partial(infer, photo, model)):.2f} s")
        report(f"20 MP, {model}: to JPEG", f"{median_seconds(partial(run, export(raw, '--model', model))):.2f} s")
    short, long = (export(raw.parent / str(count)) for count in BATCH_SIZES)
    for count in BATCH_SIZES:
        for number in range(count):
            (folder / str(count)).mkdir(exist_ok=True)
            (folder / str(count) / f"{number}.dng").hardlink_to(raw)
    each = (seconds(partial(run, long)) - seconds(partial(run, short))) / (BATCH_SIZES[1] - BATCH_SIZES[0])
    report("20 MP, balanced: each further frame of a batch", f"{each:.2f} s")
    report("20 MP, X-Trans: to JPEG", f"{median_seconds(partial(run, export(xtrans))):.2f} s")
    report("20 MP, balanced: to JPEG on one core", f"{seconds(partial(run, export(raw), cores=1)):.2f} s")


def sizes(folder: Path) -> None:
    for megapixels in (2, 20, 60, 100):
        command, start = export(frame(folder / "sized.dng", megapixels)), time.perf_counter()
        memory = run(command)
        each = (time.perf_counter() - start) / megapixels
        report(f"{megapixels} MP: time per megapixel, peak memory", f"{each:.3f} s, {memory:.2f} GB")
