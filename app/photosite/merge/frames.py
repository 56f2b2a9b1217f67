"""Reads the other frames of a merge, checks that they belong to it, and aligns them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from photosite.edit.frames import MergedFrame
from photosite.errors import PhotositeError, UnreachableError
from photosite.merge import alignment, exposure, stars
from photosite.merge.flow import Flow
from photosite.merge.guides import GuidePair, grey_levels
from photosite.merge.scratch import Kept, Scratch
from photosite.noise.model import NoiseModel
from photosite.photo.photo import Photo
from photosite.raw.capture import Decoded
from photosite.store.merged_frames import ForeignFrameError, find_frame

# Half size aligns best. A frame with more pixels has enough of them at a quarter, but stars are too small for that.
MOST_AT_HALF_SIZE, MOST_SKY_AT_HALF_SIZE = 8e6, 64e6
# Frames whose exposures differ by less than this factor saturate alike.
SAME_EXPOSURE = 1.15
# A frame counts fully down to the first of these shares of the first frame's sharpness, and not at all at the second.
SHARP, BLURRED = 0.92, 0.5
# Beyond this, Flow.inverse is out by pixels and the frame would add nothing.
MOST_TURN_DEGREES = 20


@dataclass(frozen=True)
class Layer:
    """A part of the scene that moves as one."""

    flow: Flow
    share: np.ndarray | None = None
    """At each point of the flow, whether it is this layer's; None if all are."""


@dataclass(frozen=True)
class Frame:
    samples: Kept
    noise: NoiseModel
    ratio: float
    """Its exposure over the first frame's."""
    layers: tuple[Layer, ...]
    trust: float
    """Less than 1 if it is blurred."""
    small: np.ndarray | None
    """Of a darker frame: as the first's `Photo.small`, at its exposure, but where the frame itself has it."""

    @property
    def noise_as_first(self) -> NoiseModel:
        return _at_first_exposure(self.noise, self.ratio)


class FrameReader:
    def __init__(self, first: Photo, scratch: Scratch, *, on_sky: bool) -> None:
        self._first, self._scratch, self._on_sky = first, scratch, on_sky
        self._finest = 1 if first.mosaic.frame.area <= (MOST_SKY_AT_HALF_SIZE if on_sky else MOST_AT_HALF_SIZE) else 2
        self._lock = threading.Lock()
        self._first_levels: dict[int, np.ndarray] = {}

    def read(self, named: MergedFrame, decode: Callable[[Path], Decoded]) -> Frame:
        photo = self._open(named, decode)
        with self._lock:
            self._first_levels = first_levels = self._first_levels or grey_levels(self._first.mosaic, self._finest)
        levels, coarsest = grey_levels(photo.mosaic, self._finest), max(first_levels)
        ratio = exposure.rough_ratio(first_levels[coarsest], levels[coarsest])
        # At that level, no more than this is left of the noise.
        darkness = alignment.LEAST_LIGHT + 3 * photo.noise.read_variance**0.5 / 2**coarsest
        if levels[coarsest].max() < darkness < first_levels[coarsest].mean():
            raise ForeignFrameError(f"{named.file} cannot be merged: it is black")
        # The darker of the two is made to saturate where the brighter does.
        if ratio > SAME_EXPOSURE:
            first_levels = grey_levels(self._first.mosaic, self._finest, 1 / ratio)
        elif ratio < 1 / SAME_EXPOSURE:
            levels = grey_levels(photo.mosaic, self._finest, ratio)
        samples, noise = self._scratch.keep(photo.mosaic.samples, photo.mosaic.frame), photo.noise
        small = photo.small * (self._first.profile.balance / photo.profile.balance)
        del photo

        own, other = self._first.noise, _at_first_exposure(noise, ratio)
        both = replace(own, gain=own.gain + other.gain, read_variance=own.read_variance + other.read_variance)
        pairs = [GuidePair(first_levels[each], grey / ratio, each, both) for each, grey in levels.items()]
        layers = self._sky_and_land(named, pairs) if self._on_sky else self._scene(named, pairs)
        if (turn := (flow := layers[0].flow).turn_degrees) > MOST_TURN_DEGREES:
            raise ForeignFrameError(
                f"{named.file} cannot be merged: it is turned by {turn:.0f}°, and the limit is {MOST_TURN_DEGREES}°"
            )
        ratio *= exposure.remaining_ratio(pairs[-1], alignment.on_cells(pairs[-1], flow), min(1, 1 / ratio))
        trust = np.interp(alignment.relative_sharpness(pairs[0], flow), (BLURRED, SHARP), (0, 1)) ** 4
        darker = ratio < 1 / SAME_EXPOSURE
        return Frame(samples, noise, ratio, layers, float(trust), (small / ratio).astype("f4") if darker else None)

    def _open(self, named: MergedFrame, decode: Callable[[Path], Decoded]) -> Photo:
        first, path = self._first, find_frame(self._first.path, named)
        try:
            decoded = decode(path)
            if difference := _difference(first, decoded):
                raise PhotositeError(difference)
            photo = Photo.of(path, decoded, repair=first.repaired is not None)
        except OSError as error:
            raise UnreachableError(f"the frame {named.file} cannot be read ({error.strerror})") from error
        except PhotositeError as error:
            raise ForeignFrameError(f"{named.file} cannot be merged: {error}") from error
        find_frame(first.path, named)  # It may have been replaced while it was read.
        return photo

    def _scene(self, named: MergedFrame, pairs: list[GuidePair]) -> tuple[Layer, ...]:
        smooth = alignment.smooth_flow(pairs)
        if not alignment.shows_same_scene(pairs[-1], smooth):
            raise ForeignFrameError(
                f"{named.file} cannot be merged: it does not show the same scene as {self._first.path.name}"
            )
        return (Layer(alignment.with_parallax(pairs[0], smooth)),)

    def _sky_and_land(self, named: MergedFrame, pairs: list[GuidePair]) -> tuple[Layer, ...]:
        if not (sky := stars.sky_flow(pairs[0])):
            raise ForeignFrameError(
                f"{named.file} cannot be aligned on the sky: too few of its stars are in {self._first.path.name}"
            )
        land = pairs[0].still.scaled(2 ** pairs[0].halvings)
        share = stars.sky_share(pairs[0], sky, land)
        return Layer(alignment.refined(pairs[0], sky, share), share), Layer(land, 1 - share)


def _difference(first: Photo, decoded: Decoded) -> str:
    """Why the frame cannot be of the same burst as the first, if it cannot."""
    name, capture = first.path.name, decoded.capture
    if (camera := decoded.metadata.camera) != first.metadata.camera:
        return f"it is from {camera or 'an unknown camera'}, and {name} from {first.metadata.camera or 'another'}"
    if (size := capture.counts.shape[1::-1]) != first.mosaic.frame[2:]:
        return "it has {} × {} pixels, and {} has {} × {}".format(*size, name, *first.mosaic.frame[2:])
    if not np.array_equal(capture.pattern, first.mosaic.pattern):
        return f"its colour filter is not that of {name}"
    return ""


def _at_first_exposure(noise: NoiseModel, ratio: float) -> NoiseModel:
    return replace(noise, gain=noise.gain / ratio, read_variance=noise.read_variance / ratio**2)
