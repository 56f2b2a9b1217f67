"""An edit names a DCP file as PATH#HASH. A copy in the data folder keeps the edit whole if the file moves."""

import hashlib
import re
from pathlib import Path

from photosite import folders
from photosite.errors import PhotositeError
from photosite.store.atomic import write_atomically

LARGEST_BYTES = 64 * 2**20


def _library() -> Path:
    return folders.user_data() / "profiles"


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def split_reference(reference: str) -> tuple[Path, str]:
    """The hash is empty if any file at that path will do."""
    found = re.fullmatch(r"(.*)#([0-9a-f]{16})", reference, re.DOTALL)
    return (Path(found[1]), found[2]) if found else (Path(reference), "")


def with_hash(reference: str) -> str:
    return f"{split_reference(reference)[0].absolute()}#{_hash(read_profile(reference))}"


def read_profile(reference: str) -> bytes:
    path, wanted = split_reference(reference)
    cause = "the file there has changed"
    for file in [*(_library() / wanted).glob("*.dcp"), path] if wanted else [path]:
        try:
            if file.stat().st_size > LARGEST_BYTES:
                raise PhotositeError(f"the profile {file} is larger than the limit of 64 MB")
            if wanted in ("", _hash(data := file.read_bytes())):
                return data
        except OSError as error:
            cause = str(error.strerror)
    raise PhotositeError(f"the profile {path} is missing ({cause})")


def install_profile(path: Path) -> str:
    """Returns its reference, which has only the file's name, so that a sidecar tells nothing of this machine."""
    data = read_profile(str(path))
    (folder := _library() / _hash(data)).mkdir(parents=True, exist_ok=True)
    write_atomically(copy := folder / f"{path.stem}.dcp", data)
    return f"{copy.name}#{folder.name}"


def installed_profiles() -> list[str]:
    return sorted(f"{file.name}#{file.parent.name}" for file in _library().glob("*/*.dcp"))
