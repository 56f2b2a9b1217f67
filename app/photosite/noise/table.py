"""A camera body's calibration table: a CSV file with a row for each ISO."""

import csv
import io
import math
import re
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from photosite import folders
from photosite.errors import PhotositeError
from photosite.noise.model import NoiseModel
from photosite.raw.metadata import Metadata

FORMAT_VERSION = 1
# Cameras round nominal ISOs differently (12500, 12800); the next third stop is 26% away.
ISO_TOLERANCE = 0.05


@dataclass(frozen=True)
class Row:
    """Variances are on the mosaic's scale. The read variance includes those of rows and columns."""

    iso: float
    gain: float
    read_variance: float
    read_kurtosis: float | None = None
    row_variance: float | None = None
    column_variance: float | None = None


COLUMNS = [field.name for field in fields(Row)]
REQUIRED_RANGES = {"iso": (1, 1e7), "gain": (1e-8, 0.5), "read_variance": (0, 0.1)}


def table_path(camera: str) -> Path:
    return folders.user_data() / "noise" / (re.sub(r"[\W_]+", "-", camera.casefold()).strip("-")[:100] + ".csv")


def tables_version() -> object:
    """It changes when a table is installed, changed or removed."""
    try:
        return frozenset((path.name, path.stat().st_mtime_ns) for path in (folders.user_data() / "noise").glob("*.csv"))
    except OSError:
        return None


def look_up(metadata: Metadata) -> NoiseModel | None:
    """Third stops are often digital gains, so an ISO that has no row is not interpolated."""
    if not (metadata.camera and metadata.iso and table_path(metadata.camera).exists()):
        return None
    rows = [row for row in read_table(table_path(metadata.camera)) if abs(row.iso / metadata.iso - 1) < ISO_TOLERANCE]
    return NoiseModel("table", rows[0].gain, rows[0].read_variance) if rows else None


def table_text(rows: list[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*COLUMNS, "format"])
    for row in sorted(rows, key=lambda row: row.iso):
        writer.writerow([*("" if value is None else f"{value:.7g}" for value in astuple(row)), FORMAT_VERSION])
    return text.getvalue()


def read_table(path: Path) -> list[Row]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise PhotositeError(f"{path} cannot be read as UTF-8 text ({error})") from error
    start = next((index for index, line in enumerate(lines) if {"iso", "gain"} <= set(_names(line))), None)
    if start is None or "read_variance" not in _names(lines[start]):
        raise PhotositeError(f"{path} has no header with the columns iso, gain and read_variance")
    # Spreadsheets that write decimal commas separate with semicolons.
    delimiter = max(",;\t", key=lines[start].count)
    names = _names(lines[start])
    rows: dict[float, Row] = {}
    for number, cells in enumerate(csv.reader(lines[start + 1 :], delimiter=delimiter), start + 2):
        if any(cell.strip() for cell in cells) and not cells[0].startswith("#"):
            try:
                if any(cell.strip() for cell in cells[len(names) :]):
                    raise ValueError("it has more cells than the header")
                row = _row(dict(zip(names, cells, strict=False)))
                if rows.setdefault(row.iso, row) != row:
                    raise ValueError(f"ISO {row.iso:g} is there twice")
            except ValueError as error:
                raise PhotositeError(f"{path}, line {number}: {error}") from error
    return list(rows.values())


def _names(header: str) -> list[str]:
    return [re.sub(r"[\s-]+", "_", name.strip(' "\xa0').lower()) for name in re.split("[,;\t]", header)]


def _row(cells: dict[str, str]) -> Row:
    values = {}
    for name in (*COLUMNS, "format"):
        if text := cells.get(name, "").strip():
            if name == "iso" and re.fullmatch(r"\d+[.,]\d{3}", text):
                raise ValueError(f"write the ISO “{text}” without a separator")
            try:
                values[name] = float(text.replace(",", "."))
            except ValueError:
                raise ValueError(f"{name} is “{text}”, which is not a number") from None
    if values.pop("format", FORMAT_VERSION) > FORMAT_VERSION:
        raise ValueError("it was written by a newer Photosite")
    for name, (low, high) in REQUIRED_RANGES.items():
        if not low <= values.get(name, math.nan) <= high:
            raise ValueError(f"{name} must be a number from {low:g} to {high:g}")
    return Row(**values)
