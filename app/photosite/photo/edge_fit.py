"""Moves the edge of a coarse mask onto the picture's own."""

import numpy as np
from PIL import Image

from photosite.photo.strokes import eased

# The edge is fitted on a grid this many times coarser than the outline, within this many of its cells.
FIT_STEP, FIT_RADIUS = 4, 4
# In the roots of the channels. Weaker differences of colour do not move the edge.
LEAST_CONTRAST = 0.015
# Sky is followed into branches on a grid of this many cells along the longer side, about six cells deep.
WIDE_CELLS = 72
# As a share of its contrast to the rest: a side that varies by more than this is no plain backdrop.
MOST_UNEVENNESS = 0.25


class EdgeFit:
    """Near the edge it is the guided filter of He, Sun and Tang."""

    def __init__(self, guide: np.ndarray) -> None:
        self._guide = np.ascontiguousarray(np.moveaxis(guide, 2, 0))
        self._size = _fitted((guide.shape[1], len(guide)), max(guide.shape) // FIT_STEP)
        self._small = np.stack([resized(plane, self._size) for plane in self._guide])
        self._mean = _blurred(self._small)
        covariance = _blurred(self._small[:, None] * self._small) - self._mean[:, None] * self._mean
        self._texture = np.sqrt(np.trace(covariance).clip(0))
        self._inverse = np.linalg.inv(np.moveaxis(covariance, (0, 1), (2, 3)) + LEAST_CONTRAST**2 * np.eye(3)).astype(
            np.float32
        )

    def fitted(self, odds: np.ndarray) -> np.ndarray:
        coarse = eased(0.5 + resized(odds, self._size) / 4)
        mean = _blurred(coarse)
        slopes = np.einsum("yxij,jyx->iyx", self._inverse, _blurred(self._small * coarse) - self._mean * mean)
        *slopes_around, offset = _blurred(np.r_[slopes, [mean - (slopes * self._mean).sum(0)]])
        size = self._guide.shape[2], self._guide.shape[1]
        weights = resized(offset, size).copy()
        for slope, plane in zip(slopes_around, self._guide, strict=True):
            weights += resized(slope, size) * plane
        # The filter spreads a little of the mask all around it, which would show as a halo.
        weights = eased((weights - 0.2) / 0.6)
        weights = np.maximum(weights, self._seen_through(coarse))
        return np.minimum(weights, 1 - self._seen_through(1 - coarse))

    def _seen_through(self, side: np.ndarray) -> np.ndarray | float:
        """If that side is a bright plain backdrop, such as sky: how much of it shows between twigs or hairs."""
        grid = _fitted(self._size, WIDE_CELLS)

        def around(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            planes = [weights, weights * (self._small**2).sum(0), *(weights * self._small)]
            sums = _blurred(_blurred(np.stack([resized(plane, grid) for plane in planes])))
            means = sums[1:] / (sums[0] + 1e-9)
            return sums[0], means[1:], np.sqrt((means[0] - (means[1:] ** 2).sum(0)).clip(0))

        (presence, colour, spread), (_, other, _) = around(side > 0.95), around(side < 0.05)
        contrast = np.linalg.norm(colour - other, axis=0) + 1e-6
        trust = eased(presence / 0.02) * eased(3 - 3 * spread / (MOST_UNEVENNESS * contrast))
        trust *= eased(4 * (colour - other).min(0) / contrast) * eased(contrast / (4 * LEAST_CONTRAST) - 1)
        if trust.max() < 0.1:
            return 0
        # An even thing of the backdrop's colour is a thing of its own, unless it lies within the filter's reach.
        fine = np.maximum(eased(self._texture / resized(0.04 * contrast, self._size) - 0.5), eased(_blurred(side) * 10))
        size = self._guide.shape[2], self._guide.shape[1]
        squares = sum((plane - resized(own, size)) ** 2 for plane, own in zip(self._guide, colour, strict=True))
        shown = (1.15 - 1.4 * np.sqrt(squares) / resized(contrast, size)).clip(0, 1)
        return shown * resized(resized(trust, self._size) * fine, size)


def _fitted(size: tuple[int, int], cells: int) -> tuple[int, int]:
    return max(1, round(size[0] * cells / max(size))), max(1, round(size[1] * cells / max(size)))


def resized(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.asarray(Image.fromarray(np.ascontiguousarray(plane, np.float32)).resize(size, Image.Resampling.BILINEAR))


def _blurred(planes: np.ndarray) -> np.ndarray:
    """The mean over a square, along the last two axes."""
    side = 2 * FIT_RADIUS + 1
    for _ in "yx":
        padded = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(FIT_RADIUS, FIT_RADIUS), (0, 0)], "edge")
        planes = (np.sum([padded[..., n : n + planes.shape[-2], :] for n in range(side)], 0) / side).swapaxes(-1, -2)
    return planes
