"""Small grey pictures of the frames, and how well two of them match under a flow."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from photosite.merge.filters import extended, noise_left
from photosite.merge.flow import Flow
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.rect import Rect

CELL = 8
COARSEST_SIDE = 640
# Slower changes of light are left out, so that flicker and the lens's fall-off do not pass for movement.
DETAIL_SIDE = 11
# However many photosites are averaged, two real frames agree no better than this.
LEAST_GAIN, LEAST_READ_VARIANCE = 1e-6, 1e-9


def grey_levels(mosaic: Mosaic, finest: int, ceiling: float = 1) -> dict[int, np.ndarray]:
    """By the number of halvings, from `finest` to the coarsest. The filters remove the pattern."""
    grey = mosaic.samples if ceiling >= 1 else np.minimum(mosaic.samples, ceiling)
    if mosaic.period % 3 == 0:
        grey = cv2.blur(grey, (3, 3))
    halvings = 0
    levels: dict[int, np.ndarray] = {}
    while not levels or max(grey.shape) > COARSEST_SIDE:
        grey, halvings = cv2.pyrDown(grey), halvings + 1
        if halvings >= finest:
            levels[halvings] = grey
    return levels


def cell_means(plane: np.ndarray) -> np.ndarray:
    return cv2.resize(plane, (plane.shape[1] // CELL, plane.shape[0] // CELL), interpolation=cv2.INTER_AREA)


class Match(NamedTuple):
    """For each cell. Squares are means, in units of the noise's variance."""

    misfit: np.ndarray
    """The square of the difference."""
    pull: np.ndarray
    """The first's structure times the shift (x, y) that remains."""
    energy: np.ndarray
    """The square of the other frame's detail."""
    inside: np.ndarray


@dataclass(frozen=True, eq=False)
class GuidePair:
    """The first frame and another at one size and one exposure."""

    first_grey: np.ndarray
    other_grey: np.ndarray
    halvings: int
    noise: NoiseModel
    """Of the difference between a photosite of each."""

    @cached_property
    def frame(self) -> Rect:
        return Rect(0, 0, *self.first_grey.shape[::-1])

    @cached_property
    def cover(self) -> Rect:
        """The frame, rounded up to whole cells."""
        return Rect(0, 0, *(-(-side // CELL) * CELL for side in self.frame[2:]))

    @cached_property
    def first(self) -> np.ndarray:
        return extended(self._detail(self.first_grey), self.frame, self.cover)

    @cached_property
    def other(self) -> np.ndarray:
        return self._detail(self.other_grey)

    @cached_property
    def energy(self) -> np.ndarray:
        return cell_means(self.first * self.first)

    @cached_property
    def structure(self) -> np.ndarray:
        """For each cell of the first, the means of xx, xy and yy of its slopes."""
        x, y = self._slopes
        return np.dstack([cell_means(x * x), cell_means(x * y), cell_means(y * y)])

    @cached_property
    def steepness(self) -> np.ndarray:
        return self.structure[..., 0] + self.structure[..., 2]

    @cached_property
    def still(self) -> Flow:
        return self.flow(np.zeros((*self.energy.shape, 2)))

    def flow(self, shifts: np.ndarray) -> Flow:
        """With a shift for each cell."""
        return Flow(shifts.reshape(*self.energy.shape, 2).astype(np.float32), (CELL - 1) / 2, CELL)

    def warped(self, other: np.ndarray, flow: Flow) -> np.ndarray:
        # OpenCV's cubic filter is sharper, but it displaces what it interpolates by up to a twentieth of a pixel.
        return cv2.remap(other, *flow.places(self.cover), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    def lights(self, flow: Flow) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's mean in the first frame and in the other."""
        first = extended(self.first_grey, self.frame, self.cover, cv2.BORDER_REPLICATE)
        return cell_means(first), cell_means(self.warped(self.other_grey, flow))

    def match(self, flow: Flow) -> Match:
        other = self.warped(self.other, flow)
        difference = self.first - other
        pull = np.dstack([cell_means(slope * difference) for slope in self._slopes])
        last = np.subtract(self.frame[2:], 1)
        both = np.dstack([flow.points, flow.points + flow.shifts])
        inside = ((both >= CELL / 2 - 1) & (both <= np.tile(last, 2) - CELL / 2 + 1)).all(2)
        return Match(cell_means(difference * difference), pull, cell_means(other * other), inside)

    @cached_property
    def _slopes(self) -> list[np.ndarray]:
        return [cv2.Sobel(self.first, -1, x, 1 - x, ksize=1, scale=0.5) for x in (1, 0)]

    def _detail(self, grey: np.ndarray) -> np.ndarray:
        """A root evens the noise out (Anscombe, 1948), to a variance of 1 in the difference between the two."""
        left = noise_left(self.halvings)
        gain, read_variance = self.noise.gain * left + LEAST_GAIN, self.noise.read_variance * left + LEAST_READ_VARIANCE
        sigma = cv2.sqrt(np.maximum(grey, 0) * gain + read_variance)
        even = 2 * grey / (sigma + read_variance**0.5)
        return even - cv2.blur(even, (DETAIL_SIDE, DETAIL_SIDE))


def as_bytes(detail: np.ndarray) -> np.ndarray:
    """With its contrast evened out, for OpenCV's trackers."""
    contrast = cv2.sqrt(cv2.blur(detail * detail, (15, 15)) + 16)
    return cv2.addWeighted(detail / contrast, 40, detail, 0, 128, dtype=cv2.CV_8U)
