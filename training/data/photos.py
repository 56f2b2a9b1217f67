"""The training photographs: their list, with credits, and how to gather them."""

import csv
import hashlib
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

LIST = Path(__file__).parents[1] / "photos.csv"
VALIDATION_SHARE = 0.05


@dataclass(frozen=True)
class Photo:
    host: str
    collection: str
    version: str
    path: str
    author: str
    licence: str
    subject: str
    least_reduction: int
    """A camera's JPEG carries its demosaicer's faults, so it is truth only at half size or less."""

    @property
    def name(self) -> str:
        return hashlib.sha256(f"{self.collection}/{self.path}".encode()).hexdigest()[:16]

    @property
    def held_out(self) -> bool:
        return int(self.name, 16) / 16 ** len(self.name) < VALIDATION_SHARE


def listed_photos() -> list[Photo]:
    with LIST.open(encoding="utf-8", newline="") as file:
        rows: list[dict[str, Any]] = list(csv.DictReader(file))
    return [Photo(least_reduction=int(row.pop("least_reduction")), **row) for row in rows]


def gather(folder: Path, clones: Path) -> None:
    """Copies the photos that `folder` lacks into it. Repositories missing from `clones` are cloned there."""
    folder.mkdir(parents=True, exist_ok=True)
    wanted = [photo for photo in listed_photos() if not (folder / photo.name).exists()]
    for (host, collection), group in groupby(wanted, lambda photo: (photo.host, photo.collection)):
        photos = list(group)
        try:
            if host == "github":
                _copy_from_git(photos, folder, clones)
            else:
                _copy_from_debian(photos, folder)
        except subprocess.CalledProcessError as error:
            print(f"{collection}: skipped, {error.stderr.decode().strip()}", file=sys.stderr)
    print(f"{len(list(folder.iterdir()))} of {len(listed_photos())} photos are in {folder}")


def _run(*command: str | Path, cwd: Path | str | None = None) -> bytes:
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True).stdout


def _copy_from_git(photos: list[Photo], folder: Path, clones: Path) -> None:
    collection = photos[0].collection
    clone = clones / collection.replace("/", "+")
    if not clone.exists():
        _run("git", "clone", "--bare", "--filter=blob:none", f"https://github.com/{collection}", clone)
    for photo in photos:
        (folder / photo.name).write_bytes(_run("git", "show", f"{photo.version}:{photo.path}", cwd=clone))


def _copy_from_debian(photos: list[Photo], folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _run("apt-get", "download", f"{photos[0].collection}={photos[0].version}", cwd=scratch)
        _run("dpkg-deb", "--extract", next(Path(scratch).glob("*.deb")), scratch)
        for photo in photos:
            (folder / photo.name).write_bytes(Path(scratch, photo.path).read_bytes())
