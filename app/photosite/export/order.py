"""One photo with the edit that it is to be exported with."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from photosite.edit.adjustments import CAMERA, STANDARD
from photosite.edit.drawn_masks import DrawnMask
from photosite.edit.edit import Edit, State
from photosite.edit.paths import Values, to_plain, with_values
from photosite.errors import UnreachableError
from photosite.export.carried_notes import carried_notes
from photosite.raw.metadata import ExportNotes
from photosite.store.document import Document
from photosite.store.fingerprint import fingerprint
from photosite.store.journal import PhotoKey
from photosite.store.profile_files import PROFILES

if TYPE_CHECKING:
    from photosite.photo.photo import Photo
    from photosite.raw.capture import Decoded


def completed(overrides: Values) -> Values:
    """A profile that is named replaces a pasted look too, and a file counts by its content."""
    if "crop" in overrides:
        overrides = {"crop_inscribed": False, **overrides}
    if overrides.get("lut"):
        from photosite.store.lut_files import checked_lut

        overrides = {**overrides, "lut": checked_lut(overrides["lut"])}
    if (profile := overrides.get("profile")) is None:
        return overrides
    profile = profile if profile in (STANDARD, CAMERA) else PROFILES.with_hash(profile)
    return {"look": "", **overrides, "profile": profile}


@dataclass(frozen=True)
class Order:
    key: PhotoKey
    state: State
    copy: str
    notes: Mapping[bool, ExportNotes]
    """With the location, and without."""
    masks: Sequence[DrawnMask] = ()
    """In addition to the state's."""
    notices: Sequence[str] = ()

    @staticmethod
    def of(document: Document, overrides: Mapping[str, Any], masks: Sequence[DrawnMask] = ()) -> Order:
        sidecar = document.checked_sidecar()
        state = with_values(document.known, overrides)
        for frame in state.frames:  # An export whose frame has gone must not pass for one that is there already.
            from photosite.store.merged_frames import find_frame

            find_frame(document.raw, frame)
        notices = [f"{reason}, so its notes were left out." for reason in sidecar.unread]
        return Order(document.key, state, document.copy, carried_notes(sidecar, state), masks, notices)

    def digest(self, settings: object, location: bool) -> str:
        """Of all that it asks for. A setting at its default is left out, so that a new one changes no digest."""
        more = [settings, *filter(None, [self.notes[location].xmp])]
        asked = to_plain(Edit, self.state.differences(Edit())), self.state.rating, list(map(vars, self.masks)), more
        return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:16]

    def open(self, decode: Callable[[Path], Decoded]) -> tuple[Photo, Edit]:
        raw, edit = self.key.raw, self.state.edit
        decoded = decode(raw)
        if fingerprint(raw) != self.key.fingerprint:
            raise UnreachableError("another file has taken its place since the export began")
        from photosite.photo.photo import Photo  # only now, so that the decoder is set to work first

        photo = Photo.of(raw, decoded, repair=edit.repair)
        masks = (mask.on_sensor(f"option-{n:03}", photo.warp(edit).sensor_shares) for n, mask in enumerate(self.masks))
        return photo, with_values(edit, {f"masks/{mask.id}": mask for mask in masks})
