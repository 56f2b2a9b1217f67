import argparse
import contextlib
import sys
from pathlib import Path

import numpy as np

from photosite.commands.progress import tqdm
from photosite.commands.wildcards import with_wildcards
from photosite.errors import PhotositeError, explain
from photosite.noise.calibration import Series
from photosite.noise.plot import plot_transfer_curves
from photosite.noise.table import Row, read_table, table_path, table_text
from photosite.raw.files import expand
from photosite.raw.isolation import Decoder
from photosite.raw.levels import normalise
from photosite.store.atomic import write_atomically

NOTABLE_DIFFERENCE = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="darks and flats, or ordinary photos")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, help="write here, rather than install the table")


def run(options: argparse.Namespace) -> int:
    bodies, failed = _measure(expand(with_wildcards(options.paths)))
    written = [
        _write(camera, sorted(by_iso.values(), key=lambda s: s.iso), options.output)
        for camera, by_iso in bodies.items()
    ]
    if not any(written):
        raise PhotositeError("no table was made: that takes at least one raw with light in it")
    return 1 if failed else 0


def _measure(raws: list[Path]) -> tuple[dict[str, dict[float, Series]], bool]:
    bodies: dict[str, dict[float, Series]] = {}
    failed, last = False, None
    with contextlib.closing(Decoder()) as decoder:
        for raw in tqdm(raws, unit="photo", leave=False, disable=None):
            try:
                decoded = decoder.decode(raw)
                camera, iso = decoded.metadata.camera, decoded.metadata.iso
                if decoded.capture.pattern is None or not camera or not iso:
                    raise PhotositeError("calibration needs a mosaic, the camera's name and the ISO")
                series = bodies.setdefault(camera, {}).setdefault(iso, Series(iso))
                if last and last is not series:
                    last.rest()
                series.add(normalise(decoded.capture)[0])
                last = series
            except (PhotositeError, OSError) as error:
                tqdm.write(explain(raw, error), sys.stderr)
                failed = True
    return bodies, failed


def _write(camera: str, measured: list[Series], folder: Path | None) -> bool:
    print(f"{camera}\n{'ISO':>7} {'gain':>10} {'read var.':>10}  from")
    curves = []
    for series in measured:
        if row := series.row():
            curves.append((row, series.points))
            print(f"{row.iso:7g} {row.gain:10.3e} {row.read_variance:10.3e}  {_remarks(series, row)}")
        else:
            print(f"{series.iso:7g} has only dark frames, and is left out")
    if not curves:
        return False
    path = folder / table_path(camera).name if folder else table_path(camera)
    rows = {row.iso: row for row in (read_table(path) if path.exists() else [])}
    for row, _ in curves:
        if row.read_kurtosis is None and row.iso in rows and rows[row.iso].read_kurtosis is not None:
            print(f"ISO {row.iso:g} keeps its earlier row, which was measured with dark frames")
        else:
            rows[row.iso] = row
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, table_text(list(rows.values())).encode())
    write_atomically(path.with_suffix(".svg"), plot_transfer_curves(camera, curves).encode())
    print(f"Table: {path}\nPlot:  {path.with_suffix('.svg')}")
    return True


def _remarks(series: Series, row: Row) -> str:
    text = ("pairs of flats" if series.paired else "single frames") + (" and darks" if series.darks else "")
    difference = np.median([estimate.gain for estimate in series.estimates] or row.gain) / row.gain - 1
    return text + (
        f"; the estimate's gain differs by {difference:+.0%}" if abs(difference) > NOTABLE_DIFFERENCE else ""
    )
