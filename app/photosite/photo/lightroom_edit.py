"""Lightroom's edit of a photo as Photosite's, for which its crop needs the photo's size and orientation."""

from typing import TYPE_CHECKING

from photosite.edit.adjustments import CROP
from photosite.edit.edit import Edit
from photosite.edit.paths import Values, with_values
from photosite.edit.turning import mirrored, turned
from photosite.photo.warp import ORIENTATIONS
from photosite.store.lightroom.files import Imported

if TYPE_CHECKING:
    from photosite.photo.photo import Photo


def taken_over(imported: Imported, photo: Photo) -> Values:
    description = photo.description
    edit = with_values(Edit(), imported.crop.values(*description.crop[2:]) if imported.crop else {})
    turns, flipped = ORIENTATIONS[imported.orientation or description.orientation]
    for _ in range(turns):
        edit = turned(edit, clockwise=True)
    edit = mirrored(edit) if flipped else edit
    # Photosite's own turns come after the camera's.
    own_turns, own_flip = ORIENTATIONS[description.orientation]
    edit = edit.changed(quarter_turns=(turns - own_turns) * (-1 if own_flip else 1) % 4, flipped=flipped != own_flip)
    return imported.values | edit.of_groups({CROP})
