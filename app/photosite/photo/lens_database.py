"""lensfun's database of lenses (CC BY-SA 3.0): the bundled one, or a newer one that the user has installed."""

import io
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import lensfunpy
from lxml import etree

from photosite import folders
from photosite.errors import PhotositeError

URL = "https://lensfun.github.io/db/version_1.tar.bz2"
LARGEST_BYTES = 64 * 2**20
BUNDLED = Path(lensfunpy.__file__).parent / "db_files"


def installed_folder() -> Path:
    return folders.user_data() / "lensfun"


def version() -> tuple[Path, int]:
    """The folder that is in use, and when it was filled."""
    folder = installed_folder() if installed_folder().is_dir() else BUNDLED
    return folder, folder.stat().st_mtime_ns


def database() -> lensfunpy.Database:
    return _database(version())


@lru_cache(1)
def _database(of_version: tuple[Path, int]) -> lensfunpy.Database:
    # Not the system's own, which would make an edit look different from one machine to the next.
    return lensfunpy.Database([str(file) for file in sorted(of_version[0].glob("*.xml"))], None, False, False)


def entry_of(lens: lensfunpy.Lens) -> str:
    """The lens as a database of its own, which an edit can carry to another machine."""
    for file in sorted(version()[0].glob("*.xml")):
        for element in _parsed(file.read_bytes()).iterchildren("lens"):
            names = [name.text for name in element.iterchildren("model")]
            if lens.model in names and abs(float(element.findtext("cropfactor") or 1) - lens.crop_factor) < 1e-3:
                return f'<lensdatabase version="1">{etree.tostring(element, encoding="unicode")}</lensdatabase>'
    raise PhotositeError(f"the lens {lens.model} is no longer in the database")


def lens_in(entry: str) -> lensfunpy.Lens:
    return lensfunpy.Database(None, entry, False, False).lenses[0]


def download() -> int:
    """Returns how many lenses there are now."""
    from urllib.request import urlopen

    try:
        with (
            urlopen(URL, timeout=60) as answer,
            tarfile.open(fileobj=io.BytesIO(answer.read(LARGEST_BYTES))) as archive,
        ):
            members = [each for each in archive if each.name.endswith(".xml") and each.size < LARGEST_BYTES]
            return _install((each.name, file.read()) for each in members if (file := archive.extractfile(each)))
    except (OSError, EOFError, tarfile.TarError) as error:
        raise PhotositeError(f"{URL} could not be downloaded ({error})") from error


def install_from(folder: Path) -> int:
    """From lensfun's XML files, or from a clone of its repository."""
    folder = folder / "data" / "db" if (folder / "data" / "db").is_dir() else folder
    return _install((str(file), file.read_bytes()) for file in sorted(folder.glob("*.xml")))


def _install(files: Iterator[tuple[str, bytes]]) -> int:
    """The old database stays unless all of the new one can be read."""
    folders.user_data().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folders.user_data()) as scratch:
        (fresh := Path(scratch, "new")).mkdir()
        for name, data in files:
            try:
                lensfunpy.Database(None, text := _as_version_1(_parsed(data)), False, False)
            except (etree.XMLSyntaxError, lensfunpy.LensfunError) as error:
                raise PhotositeError(f"{name} is not a file of lensfun's database ({error})") from error
            (fresh / Path(name).name).write_text(text, encoding="utf-8")
        if not (count := len(_database((fresh, 0)).lenses)):
            raise PhotositeError("no lens was found there")
        shutil.rmtree(installed_folder(), ignore_errors=True)
        fresh.rename(installed_folder())
    return count


def _parsed(data: bytes) -> etree._Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_blank_text=True))


def _as_version_1(root: etree._Element) -> str:
    """The library reads no later version. Only the real focal length, which is not used, and Adobe's model go."""
    root.set("version", "1")
    for calibration in root.iter("calibration"):
        calibration[:] = [model for model in calibration if model.get("model") != "acm"]
    etree.strip_attributes(root, "real-focal")
    return etree.tostring(root, encoding="unicode")
