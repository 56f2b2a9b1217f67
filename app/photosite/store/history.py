"""The changes that a photo has had, as far back as the journal knows them."""

import contextlib
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from photosite.edit.paths import Values
from photosite.errors import PhotositeError
from photosite.store.changes import apply_changes
from photosite.store.journal import Journal, PhotoKey
from photosite.store.photo_record import open_sidecar


class Step(NamedTuple):
    id: str
    text: str
    undoes: str
    before: Values
    after: Values


def history(journal: Journal, photo: PhotoKey, copy: str, most: int) -> list[Step]:
    """The oldest first, with those that still wait. A step that changed nothing is left out."""
    waiting, outcomes = [], {}
    with contextlib.suppress(PhotositeError):
        waiting = journal.waiting(photo).changes
    if waiting:
        with contextlib.suppress(PhotositeError):
            outcomes = apply_changes(open_sidecar(photo)[1].state, waiting, partial(journal.outcome, photo))[1]
    steps = []
    for change_id, outcome in reversed((journal.outcomes(photo, most) | outcomes).items()):
        before, after = (dict(_of_copy(values, copy)) for values in outcome.effective)
        if after:
            steps.append(Step(change_id, *journal.name_and_undone(change_id), before, after))
    return steps[:most][::-1]


def _of_copy(values: Values, copy: str) -> Iterator[tuple[str, object]]:
    own = f"copies/{copy}/"
    for path, value in values.items():
        if path.startswith(own) or not (copy or path.startswith("copies/")):
            yield path.removeprefix(own), value
