"""A raw and its edit, ready for export."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from photosite.store.document import Document
from photosite.store.sidecar import Sidecar

if TYPE_CHECKING:
    from photosite.photo.photo import Photo
    from photosite.raw.capture import Decoded


def open_edited(
    raw: Path, decode: "Callable[[Path], Decoded]", overrides: Mapping[str, Any], sidecar: Sidecar | None = None
) -> "tuple[Photo, Sidecar]":
    """`overrides` replace the values of `sidecar`, which is by default the one on disk."""
    sidecar = sidecar or Document(raw).checked()
    sidecar = replace(sidecar, edit=sidecar.edit.changed(**overrides))
    decoded = decode(raw)
    from photosite.photo.photo import Photo  # only now, so that the decoder is set to work first

    return Photo.of(raw, decoded, repair=sidecar.edit.repair), sidecar
