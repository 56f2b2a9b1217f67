"""Moves the edge of a coarse mask onto the picture's own."""

import cv2
import numpy as np

from photosite.edit.curves import eased
from photosite.photo.backdrop import Backdrops
from photosite.photo.ranges import COLOUR_FLOOR
from photosite.raw.mosaic import Mosaic

# The edge is fitted on a grid this many times coarser than the outline, within this many of its cells.
FIT_STEP, FIT_RADIUS = 4, 4
# In the roots of the channels. Weaker differences of colour do not move the edge.
LEAST_CONTRAST = 0.015
# Of a texture, on any graphics device.
LARGEST_SIDE = 8192


class EdgeFit:
    """Near the edge it is the guided filter of He, Sun and Tang."""

    def __init__(self, guide: np.ndarray) -> None:
        self._guide, self._backdrops = np.ascontiguousarray(np.moveaxis(guide, 2, 0)), Backdrops(guide)
        self._size = max(1, guide.shape[1] // FIT_STEP), max(1, len(guide) // FIT_STEP)
        self._small = np.stack([resized(plane, self._size) for plane in self._guide])
        self._mean = _blurred(self._small)
        covariance = _blurred(self._small[:, None] * self._small) - self._mean[:, None] * self._mean
        self._inverse = np.linalg.inv(np.moveaxis(covariance, (0, 1), (2, 3)) + LEAST_CONTRAST**2 * np.eye(3)).astype(
            np.float32
        )

    def fitted(self, odds: np.ndarray) -> np.ndarray:
        # What the model is unsure of is in or out all the same, since half of an effect would show as a blotch.
        coarse = eased(0.5 + resized(cv2.GaussianBlur(odds.clip(-2, 2).copy(), (3, 3), 0), self._size))
        mean = _blurred(coarse)
        slopes = np.einsum("yxij,jyx->iyx", self._inverse, _blurred(self._small * coarse) - self._mean * mean)
        *slopes_around, offset = _blurred(np.r_[slopes, [mean - (slopes * self._mean).sum(0)]])
        size = self._guide.shape[2], self._guide.shape[1]
        weights = resized(offset, size)
        for slope, plane in zip(slopes_around, self._guide, strict=True):
            weights += resized(slope, size) * plane
        # The filter spreads a little of the mask all around it, which would show as a halo.
        weights = eased((weights - 0.2) / 0.6)
        return self._backdrops.fitted(weights, resized(odds, self._backdrops.size) > 0)


def at_full_size(outline: np.ndarray, mosaic: Mosaic) -> np.ndarray:
    """Enlarges an outline of 0 to 255. Near its edge, what the sensor saw between its pixels decides."""
    scale = min(1, LARGEST_SIDE / max(mosaic.frame[2:]))
    size = round(mosaic.frame.width * scale), round(mosaic.frame.height * scale)
    if min(outline.shape) < 2 or outline.shape[1] >= size[0]:
        return outline
    lowest, highest = (change(outline, np.ones((3, 3), np.uint8)) for change in (cv2.erode, cv2.dilate))
    fine = resized(_brightness(mosaic), size)
    coarse, weights = resized(fine, outline.shape[::-1]), outline.astype(np.float32)
    mean, mean_weight, square, product = _blurred(np.stack([coarse, weights, coarse**2, coarse * weights]), 1)
    slope = (product - mean * mean_weight) / (square - mean**2 + LEAST_CONTRAST**2)
    fine -= resized(coarse, size)
    fine *= resized(slope, size)
    result = cv2.add(cv2.resize(outline, size), fine, dtype=cv2.CV_8U)
    return cv2.min(cv2.max(result, cv2.resize(lowest, size)), cv2.resize(highest, size))


def _brightness(mosaic: Mosaic) -> np.ndarray:
    """At each photosite, from the smallest surroundings that have the colours in the same shares everywhere."""
    if mosaic.pattern is None:
        light = mosaic.samples.mean(2)
    else:
        taps = np.array([0.25, 0.5, 0.25]) if mosaic.period == 2 else np.full(3, 1 / 3)
        light = cv2.sepFilter2D(mosaic.samples, -1, taps, taps)
    return np.sqrt(np.maximum(light, COLOUR_FLOOR, out=light), out=light)


def resized(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    if size == plane.shape[::-1]:
        return np.ascontiguousarray(plane, np.float32)
    filter_ = cv2.INTER_AREA if size[0] < plane.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(np.ascontiguousarray(plane, np.float32), size, interpolation=filter_)


def _blurred(planes: np.ndarray, radius: int = FIT_RADIUS) -> np.ndarray:
    """The mean over a square, along the last two axes."""
    flat = planes.reshape(-1, *planes.shape[-2:])
    return np.reshape([cv2.blur(plane, (2 * radius + 1,) * 2) for plane in flat], planes.shape)
