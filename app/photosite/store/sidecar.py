"""A photo's edit and rating, in XMP beside it. Whatever else the file holds is left as it is."""

import contextlib
import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from photosite.edit.controls import controls_of
from photosite.edit.edit import REJECTED, Edit, State
from photosite.edit.paths import BadValueError, Plain, UnknownSettingError, from_plain, to_plain
from photosite.errors import PhotositeError
from photosite.store.xmp import Xmp

FORMAT_VERSION = 2
NAMESPACE = "urn:photosite:edit:/"
FORMAT_1_NAMESPACE = "urn:photosite:edit:"
XMP = "http://ns.adobe.com/xap/1.0/"
VERSION, RAW = "Version", "RawFingerprint"
# Written even at their defaults, so that the intent outlasts a change of those.
ALWAYS_RECORDED = ("learned", "strength", "model")


def sidecar_path(raw: Path) -> Path:
    return raw.with_name(raw.name + ".xmp")


class Sidecar:
    """As it is on disk now. Given the raw's fingerprint, it is also found if the raw was renamed without it."""

    def __init__(self, raw: Path, fingerprint: str = "") -> None:
        self._raw, self._fingerprint = raw, fingerprint
        self._xmp = Xmp(sidecar_path(raw))
        if not self._xmp.exists and fingerprint and (orphan := _orphans(raw.parent).get(fingerprint)):
            self._xmp = Xmp(orphan)
        # With both spellings present, the older one was written last, by a version that did not see the other.
        properties = self._xmp.properties(NAMESPACE) | self._xmp.properties(FORMAT_1_NAMESPACE)
        if (version := str(properties.pop(VERSION, "1")).strip()) not in ("1", str(FORMAT_VERSION)):
            raise self._xmp.fault(f"has format {version[:20]}, from a newer Photosite; update to use it")
        properties.pop(RAW, None)
        self._unknown = {key: properties.pop(key) for key in list(properties) if _snake(key) not in controls_of(Edit)}
        try:
            values = from_plain(Edit, {_snake(key): _renamed(value, _snake) for key, value in properties.items()})
        except BadValueError as error:
            raise self._xmp.fault(
                f"has “{error.text}” for {_camel(error.path)}, which takes {error.expected}"
            ) from error
        except UnknownSettingError as error:
            raise self._xmp.fault(f"is from a newer Photosite: {error}") from error
        except ValueError as error:
            raise self._xmp.fault(f"is damaged: {error}") from error
        if version == "1" and "crop" in values:
            # Its crop was of the frame that the file records, whatever aspect ratio had been chosen in the camera.
            values["framing"] = "recorded"
        self.state = State(**values, rating=self._rating())

    @property
    def omission(self) -> str:
        """What of the edit is missing from `state`, if anything is."""
        names = ", ".join(self._unknown)
        return names and f"{self._xmp.path.name} has settings from a newer Photosite ({names}); update to use them"

    def write(self, state: State) -> None:
        if state == self.state:
            return
        recorded = state.differences(Edit())
        if recorded:
            recorded = {name: getattr(state, name) for name in ALWAYS_RECORDED} | recorded
        plain = dict.fromkeys(controls_of(Edit)) | to_plain(Edit, recorded)
        properties = {VERSION: str(FORMAT_VERSION), **({RAW: self._fingerprint} if self._fingerprint else {})}
        present = self._xmp.properties(NAMESPACE)
        self._xmp.drop(FORMAT_1_NAMESPACE)
        for key, value in (
            properties | self._unknown | {_camel(name): _renamed(x, _camel) for name, x in plain.items()}
        ).items():
            if present.get(key) != value:
                self._xmp.set("photosite", NAMESPACE, key, value)
        if state.rating != self.state.rating:
            self._xmp.set("xmp", XMP, "Rating", str(state.rating))
        self._xmp.save(sidecar_path(self._raw))
        self.state = state

    def _rating(self) -> int:
        rating = _rating_in(self._xmp)
        if rating is None:
            # Lightroom and Bridge name theirs IMG.xmp. It is not ours, so its faults are not ours to report.
            with contextlib.suppress(PhotositeError):
                rating = _rating_in(Xmp(self._raw.with_suffix(".xmp")))
        return rating or 0


def _rating_in(xmp: Xmp) -> int | None:
    try:
        return min(5, max(REJECTED, round(float(str(xmp.properties(XMP).get("Rating"))))))
    except (ValueError, OverflowError):
        return None


def _camel(name: str) -> str:
    return name.title().replace("_", "")


def _snake(key: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", key).lower()


def _renamed(value: Plain, rename: Callable[[str], str]) -> Plain:
    if isinstance(value, dict):
        return {rename(key): _renamed(field, rename) for key, field in value.items()}
    return [_renamed(item, rename) for item in value] if isinstance(value, list) else value


def _orphans(folder: Path) -> dict[str, Path]:
    """The sidecars whose raws have gone, by those raws' fingerprints."""
    try:
        status = folder.stat()
        return _orphans_at(folder, (status.st_ino, status.st_mtime_ns))
    except OSError:
        return {}


@lru_cache(4)
def _orphans_at(folder: Path, _version: object) -> dict[str, Path]:
    names, found = set(os.listdir(folder)), {}  # noqa: PTH208
    for name in names:
        if name.endswith(".xmp") and "." in name[:-4] and name[:-4] not in names:
            with contextlib.suppress(PhotositeError):
                found[str(Xmp(folder / name).properties(NAMESPACE).get(RAW))] = folder / name
    return found
