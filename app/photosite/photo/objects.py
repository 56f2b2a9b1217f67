"""Turns clicks into the outline of an object on the sensor, and packs that for the edit."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from photosite.edit.packed import pack, unpack
from photosite.errors import PhotositeError
from photosite.learned.object_model import BOX_START, OUTSIDE, SIDE, Click, ObjectModel
from photosite.photo.painting import PAINTING_SIDE, edge_guide, painting_size
from photosite.photo.strokes import STEPS
from photosite.photo.warp import ORIENTATIONS

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

LEVEL_STEP = 17


def outline_of(packed: str) -> np.ndarray:
    """From 0 to 255, all over the sensor."""
    try:
        data = unpack(packed) if packed else bytes([1, 0, 1, 0, 0])
        shape = np.frombuffer(data, "<u2", 2)
        if not 0 < shape.min() <= shape.max() <= PAINTING_SIDE:
            raise ValueError(shape)
        return np.frombuffer(data, np.uint8, offset=4).reshape(shape.tolist())
    except ValueError as error:
        raise PhotositeError("an object's outline in its edit is damaged") from error


def full_outline(packed: str, photo: Photo) -> np.ndarray:
    """The same with the sensor's own size, for views and exports that show more than the stored one has."""
    from photosite.photo.edge_fit import at_full_size

    return at_full_size(outline_of(packed), photo.mosaic)


class ObjectFinder:
    def __init__(self, photo: Photo) -> None:
        from photosite.photo.edge_fit import EdgeFit, resized  # Its library is slow to import.

        self._turns = ORIENTATIONS[photo.description.orientation][0]
        guide = edge_guide(photo, *painting_size(photo.mosaic.frame))
        self._edges = EdgeFit(guide)
        # Under coloured light, or in the dark, the model sees more when each channel fills the range.
        picture = np.dstack([resized(guide[..., n], (SIDE, SIDE)) for n in range(3)])
        darkest, brightest = np.percentile(picture[::8, ::8], (0.5, 99.5), (0, 1))
        picture = ((picture - darkest) / np.maximum(brightest - darkest, 0.02)).clip(0, 1)
        self._model = ObjectModel(np.rot90(picture, -self._turns))
        self._answered: tuple[list[Click], np.ndarray] = [], np.zeros(0)

    def packed_outline(self, clicks: Sequence[Click]) -> str:
        """The clicks are in shares of the sensor, and a box is two of them, on opposite corners."""
        table = (np.array(clicks) * STEPS).round() / STEPS  # as they are stored, so that they are known again
        for _ in range(self._turns):
            table[:, :2] = np.c_[1 - table[:, 1], table[:, 0]]
        box = table[:, 2] >= BOX_START
        table[box, :2] = np.sort(table[box, :2], 0)
        weights = self._edges.fitted(np.rot90(self._odds(table.tolist()), self._turns))
        levels = (weights * (255 / LEVEL_STEP) + 0.5).astype(np.uint8) * np.uint8(LEVEL_STEP)
        return pack(np.array(levels.shape, "<u2").tobytes() + levels.tobytes())

    def _odds(self, clicks: list[Click]) -> np.ndarray:
        """The model thinks anew at each click. But one that adds must take nothing away, nor one that removes add."""
        done, odds = self._answered
        if not done or clicks[: len(done)] != done:
            done = clicks[: 2 if clicks[0][2] >= BOX_START else 1]
            odds = self._model.odds(done)
        for count in range(len(done) + 1, len(clicks) + 1):
            combine = np.minimum if clicks[count - 1][2] == OUTSIDE else np.maximum
            odds = combine(odds, self._model.odds(clicks[:count]))
        self._answered = clicks, odds
        return odds
