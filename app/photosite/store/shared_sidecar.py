"""IMG.xmp, where Lightroom and Bridge keep a photo's notes. Raws that differ only in their suffix share it."""

import os
from pathlib import Path

from photosite.edit.edit import State
from photosite.raw.files import SUFFIXES, has_raw_suffix
from photosite.store.xmp import Xmp
from photosite.store.xmp_notes import notes_in, write_notes

SHARED_NOTES = ("rating", "label", "keywords")


def lightroom_path(raw: Path) -> Path | None:
    """None for IMG.CR3.dng beside IMG.CR3, whose own sidecar has that name."""
    if has_raw_suffix(raw.stem) and os.path.lexists(raw.with_suffix("")):
        return None
    usual, capitals = raw.with_suffix(".xmp"), raw.with_suffix(".XMP")
    return capitals if not os.path.lexists(usual) and os.path.lexists(capitals) else usual


def has_twin(raw: Path) -> bool:
    suffixes = {spelt for suffix in SUFFIXES - {raw.suffix.lower()} for spelt in (suffix, suffix.upper())}
    return any(os.path.lexists(raw.with_suffix(suffix)) for suffix in suffixes)


def share_notes(raw: Path, before: State, after: State) -> None:
    """Makes the same change in IMG.xmp, and adds what that lacks. What Lightroom has changed there since stays."""
    if not (path := lightroom_path(raw)):
        return
    xmp = Xmp(path)
    theirs, wanted = notes_in(xmp), {}
    for name in SHARED_NOTES:
        value = getattr(after, name)
        if value != getattr(before, name) or (value and name not in theirs):
            wanted[name] = value
    if "keywords" in wanted:
        added_there = [word for word in theirs.get("keywords", ()) if word not in before.keywords + after.keywords]
        wanted["keywords"] += tuple(added_there)
    if wanted := {name: value for name, value in wanted.items() if value != theirs.get(name)}:
        write_notes(xmp, wanted)
        try:
            xmp.save(path)
        except OSError as error:
            raise xmp.fault(f"cannot be written ({error.strerror})") from error
