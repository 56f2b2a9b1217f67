"""A photo's edit, notes and copies, in XMP beside it. Whatever else the file holds is left as it is."""

import contextlib
import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from photosite.edit.controls import controls_of
from photosite.edit.edit import Edit, State
from photosite.edit.notes import Notes
from photosite.edit.paths import BadValueError, Plain, UnknownSettingError, Values, from_plain, to_plain
from photosite.errors import PhotositeError
from photosite.raw.header import read_header
from photosite.store.orphans import orphan_of
from photosite.store.shared_sidecar import has_twin, lightroom_path
from photosite.store.xmp import Xmp
from photosite.store.xmp_notes import notes_in, notes_of_camera, remove_notes, write_notes

FORMAT_VERSION = 2
NAMESPACE = "urn:photosite:edit:/"
FORMAT_1_NAMESPACE = "urn:photosite:edit:"
VERSION, RAW = "Version", "RawFingerprint"
# Written even at their defaults, so that the intent outlasts a change of those.
ALWAYS_RECORDED = ("learned", "strength", "model")
OWN_SETTINGS = controls_of(State).keys() - controls_of(Notes).keys()
LARGE_BYTES = 50_000

_Parsed = tuple[Values, dict[str, Plain]]
"""The settings that this version knows, and those that it does not."""
# Thousands of brush strokes take long to interpret, and what was just saved is read again at once.
_large: deque[tuple[bytes, _Parsed]] = deque(maxlen=3)


def sidecar_path(raw: Path) -> Path:
    return raw.with_name(raw.name + ".xmp")


def sidecars_of(raw: Path) -> list[Path]:
    """Those that exist, and are this raw's alone."""
    shared = None if has_twin(raw) else lightroom_path(raw)
    return [path for path in (sidecar_path(raw), shared) if path and os.path.lexists(path)]


class Sidecar:
    """As it is on disk now. Given the raw's fingerprint, it is also found if the raw was renamed without it.

    A note that it does not hold is that of IMG.xmp, or else that of the raw itself.
    """

    def __init__(self, raw: Path, fingerprint: str = "") -> None:
        self._raw, self._fingerprint = raw, fingerprint
        self._xmp = Xmp(sidecar_path(raw))
        if not self._xmp.exists and fingerprint and (orphan := orphan_of(raw, fingerprint, _recorded_fingerprint)):
            self._xmp = Xmp(orphan)
        remembered = next((parsed for data, parsed in tuple(_large) if data == self._xmp.data), None)
        values, self._unknown = remembered or self._remembered(self._parsed())
        self.header = read_header(raw)
        self.unread: list[str] = []
        """Why other programs' XMP is not among the sources."""
        self.sources = [*self._other_sources(), self._xmp]
        """All the XMP that speaks of the photo. The later has the say."""
        self._inherited = notes_of_camera(self.header)
        for source in self.sources[:-1]:
            # Cameras fill their XMP with empty fields, which take back nothing that their EXIF says.
            self._inherited |= {name: x for name, x in notes_in(source).items() if x or source.path != raw}
        self.state = State(**values, **self._inherited | notes_in(self._xmp))

    def _other_sources(self) -> Iterator[Xmp]:
        """They are not ours, so their faults stop nothing."""
        if self.header.xmp:
            with contextlib.suppress(PhotositeError):
                yield Xmp(self._raw, self.header.xmp)
        if (path := lightroom_path(self._raw)) and os.path.lexists(path):
            try:
                yield Xmp(path)
            except PhotositeError as error:
                self.unread.append(str(error))

    def _parsed(self) -> _Parsed:
        # With both spellings present, the older one was written last, by a version that did not see the other.
        properties = self._xmp.properties(NAMESPACE) | self._xmp.properties(FORMAT_1_NAMESPACE)
        if (version := str(properties.pop(VERSION, "1")).strip()) not in ("1", str(FORMAT_VERSION)):
            raise self._xmp.fault(f"has format {version[:20]}, from a newer Photosite; update to use it")
        properties.pop(RAW, None)
        unknown = {key: properties.pop(key) for key in list(properties) if _snake(key) not in OWN_SETTINGS}
        try:
            values = from_plain(State, {_snake(key): _renamed(value, _snake) for key, value in properties.items()})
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
        if "crop" in values:  # Releases before 0.5 did not say how they measured it.
            values.setdefault("crop_inscribed", True)
        return values, unknown

    def _remembered(self, parsed: _Parsed) -> _Parsed:
        if len(self._xmp.data) > LARGE_BYTES:
            _large.appendleft((self._xmp.data, parsed))
        return parsed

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
        if "crop" in recorded:
            recorded["crop_inscribed"] = state.crop_inscribed
        recorded |= {"copies": state.copies} if state.copies else {}
        plain = to_plain(State, recorded)
        present = self._xmp.properties(NAMESPACE)
        properties: dict[str, Plain] = {key: None for key in present if _snake(key) in OWN_SETTINGS}
        properties |= {VERSION: str(FORMAT_VERSION), **({RAW: self._fingerprint} if self._fingerprint else {})}
        properties |= self._unknown | {_camel(name): _renamed(x, _camel) for name, x in plain.items()}
        self._xmp.drop(FORMAT_1_NAMESPACE)
        for key, value in properties.items():
            if present.get(key) != value:
                self._xmp.set("photosite", NAMESPACE, key, value)
        notes = {name: value for name, value in state.part(Notes).items() if value != getattr(self.state, name)}
        write_notes(self._xmp, notes)
        # An empty one that has nothing to hide would only hide what another program writes later.
        remove_notes(self._xmp, [name for name, value in notes.items() if not (value or self._inherited.get(name))])
        self._xmp.save(sidecar_path(self._raw))
        self._remembered((recorded, self._unknown))
        self.state = state


def _recorded_fingerprint(path: Path) -> str:
    return str(Xmp(path).properties(NAMESPACE).get(RAW))


@cache
def _camel(name: str) -> str:
    return name.title().replace("_", "")


@cache
def _snake(key: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", key).lower()


def _renamed(value: Plain, rename: Callable[[str], str]) -> Plain:
    if isinstance(value, dict):
        return {rename(key): _renamed(field, rename) for key, field in value.items()}
    return [_renamed(item, rename) for item in value] if isinstance(value, list) else value
