"""An edit names a DCP or a LUT as PATH#HASH. A copy in the data folder keeps the edit whole if the file moves."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from photosite import folders
from photosite.edit.controls import storable
from photosite.errors import PhotositeError
from photosite.store.atomic import write_atomically

LARGEST_BYTES = 64 * 2**20


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def split_reference(reference: str) -> tuple[Path, str]:
    """The hash is empty if any file at that path will do."""
    found = re.fullmatch(r"(.*)#([0-9a-f]{16})", reference, re.DOTALL)
    return (Path(found[1]), found[2]) if found else (Path(reference), "")


@dataclass(frozen=True)
class UserFiles:
    """Those of one kind."""

    kind: str
    suffix: str

    @property
    def _folder(self) -> Path:
        return folders.user_data() / f"{self.kind.lower()}s"

    def with_hash(self, reference: str) -> str:
        return f"{split_reference(reference)[0].absolute()}#{_hash(self.read(reference))}"

    def read(self, reference: str) -> bytes:
        path, wanted = split_reference(reference)
        cause = "the file there has changed"
        for file in [*(self._folder / wanted).glob(f"*{self.suffix}"), path] if wanted else [path]:
            try:
                if file.stat().st_size > LARGEST_BYTES:
                    raise PhotositeError(f"the {self.kind} {file} is larger than the limit of 64 MB")
                if wanted in ("", _hash(data := file.read_bytes())):
                    return data
            except OSError as error:
                cause = str(error.strerror)
        raise PhotositeError(f"the {self.kind} {path} is missing ({cause})")

    def install(self, path: Path) -> str:
        """Returns its reference, which has only the file's name, so that a sidecar tells nothing of this machine."""
        data = self.read(str(path))
        (folder := self._folder / _hash(data)).mkdir(parents=True, exist_ok=True)
        write_atomically(copy := folder / f"{storable(path.stem)}{self.suffix}", data)
        return f"{copy.name}#{folder.name}"

    def installed(self) -> list[str]:
        return sorted(f"{file.name}#{file.parent.name}" for file in self._folder.glob(f"*/*{self.suffix}"))


PROFILES, LUTS = UserFiles("profile", ".dcp"), UserFiles("LUT", ".cube")
