"""Turns clicks into the outline of an object on the sensor, and packs that for the edit."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from photosite.edit.packed import pack, unpack
from photosite.errors import PhotositeError
from photosite.learned.object_model import BOX_START, SIDE, Click, ObjectModel
from photosite.photo.strokes import eased, edge_guide, painting_size
from photosite.photo.warp import ORIENTATIONS

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

# The edge is fitted on a grid this many times coarser than the outline, within this many of its cells.
FIT_STEP, FIT_RADIUS = 4, 4
# In the roots of the channels. Weaker differences of colour do not move the edge.
LEAST_CONTRAST = 0.015
LEVEL_STEP = 17


def outline_of(packed: str) -> np.ndarray:
    """From 0 to 255, all over the sensor."""
    try:
        data = unpack(packed) if packed else bytes([1, 0, 1, 0, 0])
        return np.frombuffer(data, np.uint8, offset=4).reshape(np.frombuffer(data, "<u2", 2))
    except ValueError as error:
        raise PhotositeError("an object's outline in its edit is damaged") from error


class ObjectFinder:
    def __init__(self, photo: "Photo") -> None:
        self._turns = ORIENTATIONS[photo.description.orientation][0]
        guide = edge_guide(photo, *painting_size(photo.mosaic.frame))
        self._edges = EdgeFit(guide)
        # Under coloured light, or in the dark, the model sees more when each channel fills the range.
        picture = np.dstack([_resized(guide[..., n], (SIDE, SIDE)) for n in range(3)])
        darkest, brightest = np.percentile(picture[::8, ::8], (0.5, 99.5), (0, 1))
        picture = ((picture - darkest) / np.maximum(brightest - darkest, 0.02)).clip(0, 1)
        self._model = ObjectModel(np.rot90(picture, -self._turns))

    def packed_outline(self, clicks: Sequence[Click]) -> str:
        """The clicks are in shares of the sensor, and a box is two of them, on opposite corners."""
        table = np.array(clicks)
        for _ in range(self._turns):
            table[:, :2] = np.c_[1 - table[:, 1], table[:, 0]]
        box = table[:, 2] >= BOX_START
        table[box, :2] = np.sort(table[box, :2], 0)
        weights = self._edges.fitted(np.rot90(self._model.odds(table.tolist()), self._turns))
        levels = (weights * (255 / LEVEL_STEP) + 0.5).astype(np.uint8) * np.uint8(LEVEL_STEP)
        return pack(np.array(levels.shape, "<u2").tobytes() + levels.tobytes())


class EdgeFit:
    """Moves a coarse mask's edge onto the picture's own, by the guided filter of He, Sun and Tang."""

    def __init__(self, guide: np.ndarray) -> None:
        self._guide = np.ascontiguousarray(np.moveaxis(guide, 2, 0))
        self._size = (-(-guide.shape[1] // FIT_STEP), -(-len(guide) // FIT_STEP))
        self._small = np.stack([_resized(plane, self._size) for plane in self._guide])
        self._mean = _blurred(self._small)
        covariance = _blurred(self._small[:, None] * self._small) - self._mean[:, None] * self._mean
        self._inverse = np.linalg.inv(np.moveaxis(covariance, (0, 1), (2, 3)) + LEAST_CONTRAST**2 * np.eye(3)).astype(
            np.float32
        )

    def fitted(self, odds: np.ndarray) -> np.ndarray:
        coarse = eased(0.5 + _resized(odds, self._size) / 4)
        mean = _blurred(coarse)
        slopes = np.einsum("yxij,jyx->iyx", self._inverse, _blurred(self._small * coarse) - self._mean * mean)
        *slopes_around, offset = _blurred(np.r_[slopes, [mean - (slopes * self._mean).sum(0)]])
        size = self._guide.shape[2], self._guide.shape[1]
        weights = _resized(offset, size).copy()
        for slope, plane in zip(slopes_around, self._guide, strict=True):
            weights += _resized(slope, size) * plane
        # The filter spreads a little of the mask all around it, which would show as a halo.
        return eased((weights - 0.2) / 0.6)


def _resized(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.asarray(Image.fromarray(np.ascontiguousarray(plane, np.float32)).resize(size, Image.Resampling.BILINEAR))


def _blurred(planes: np.ndarray) -> np.ndarray:
    """The mean over a square, along the last two axes."""
    side = 2 * FIT_RADIUS + 1
    for _ in "yx":
        padded = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(FIT_RADIUS, FIT_RADIUS), (0, 0)], "edge")
        planes = (np.sum([padded[..., n : n + planes.shape[-2], :] for n in range(side)], 0) / side).swapaxes(-1, -2)
    return planes
