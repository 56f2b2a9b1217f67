"""A very small network that judges a photosite by the 80 around it: whether it is hot, and what it should have read.

`python -m training defects` makes its weights.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from photosite import cores, folders
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, XTRANS
from photosite.raw.repair.neighbours import SITES_AT_ONCE, Sites

WEIGHTS_FILE = "defects.npz"
REACH = 4
_OFFSETS = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1)
CENTRE = _OFFSETS.shape[1] // 2
FEATURES = _OFFSETS.shape[1] + 7
_NEARNESS = (np.exp(-(_OFFSETS**2).sum(0) / 8) * _OFFSETS.any(0)).astype(np.float32)
# The blocks after these need to know the crowding, and run only for the few photosites that are still in doubt.
QUICK_BLOCKS = 4
UNKNOWN = 4
"""In place of a sample that says nothing of the scene."""


class Place(NamedTuple):
    """A photosite's surroundings, turned and mirrored so that all places that are alike look the same."""

    kind: tuple[int, ...]
    """Their colours, with red and blue exchanged if need be."""
    offsets: np.ndarray
    colours: np.ndarray


def place_at(pattern: np.ndarray, y: int, x: int) -> Place:
    return _place_at(tuple(map(tuple, pattern.tolist())), y, x)


@cache
def _place_at(rows: tuple[tuple[int, ...], ...], y: int, x: int) -> Place:
    pattern, places = np.array(rows), []
    for axes, down, across in np.ndindex(2, 2, 2):
        offsets = _OFFSETS[[axes, 1 - axes]] * [[1 - 2 * down], [1 - 2 * across]]
        colours = pattern[(y + offsets[0]) % len(pattern), (x + offsets[1]) % len(pattern)]
        places += [Place(tuple(named.tolist()), offsets, colours) for named in (colours, 2 - colours)]
    return min(places, key=lambda place: place.kind)


@cache
def kinds() -> list[tuple[int, ...]]:
    """Each has a first layer of its own. The others serve them all."""
    return sorted({place_at(each, y, x).kind for each in (BAYER, XTRANS) for y, x in np.ndindex(3, 3)})


class Seen(NamedTuple):
    """What the network is given, and the level and unit of the square root that it returns."""

    features: np.ndarray
    usual: np.ndarray
    unit: np.ndarray


class Judged(NamedTuple):
    odds: np.ndarray
    """Their logarithm, that each photosite is hot, in a frame where many are."""
    sample: np.ndarray
    """What it should have read if so."""


@cache
def shipped_weights() -> dict[str, np.ndarray]:
    with np.load(folders.bundled("models") / WEIGHTS_FILE) as file:
        return {name: array.astype(np.float32) for name, array in file.items()}


@dataclass(frozen=True)
class Predictor:
    mosaic: Mosaic
    gain: float
    read_variance: float
    balance: np.ndarray
    weights: Mapping[str, np.ndarray] = field(default_factory=shipped_weights)

    @property
    def floor(self) -> float:
        """Added before the square root, which would lose negative samples."""
        return float(4 * self.read_variance**0.5 + self.gain)

    def by_place(self, sites: Sites) -> list[tuple[Place, np.ndarray]]:
        """The places that the network knows, each with the indices of its sites."""
        pattern, period = self.mosaic.pattern, self.mosaic.period
        assert pattern is not None
        y, x = np.divmod(sites, self.mosaic.frame.width)
        phases = y % period * period + x % period
        places = {phase: place_at(pattern, *divmod(phase, period)) for phase in np.unique(phases).tolist()}
        return [(place, np.flatnonzero(phases == phase)) for phase, place in places.items() if place.kind in kinds()]

    def seen(self, place: Place, sites: Sites, own: np.ndarray) -> Seen:
        samples = self.mosaic.around(sites, place.offsets)
        samples[:, CENTRE] = own
        balance = (self.balance[place.colours] / self.balance[place.colours[CENTRE]]).astype(np.float32)
        roots = np.sqrt((samples * balance + self.floor).clip(0))
        members = np.eye(3, dtype=np.float32)[list(place.kind)]
        means = roots @ (members * _NEARNESS[:, None] / (_NEARNESS @ members))
        detail, usual = roots - means @ members.T, means[:, place.kind[CENTRE]]
        sigma = np.sqrt(self.gain * (usual**2 - self.floor).clip(0) + self.read_variance) / (2 * usual + 1e-6)
        unit = 2 * abs(detail) @ (_NEARNESS / _NEARNESS.sum()) + sigma + 1e-5
        # A second defect nearby must not drown the rest.
        detail /= unit[:, None]
        detail = np.minimum(detail / np.sqrt(1 + abs(detail) / 4), 5)
        levels = np.log(np.column_stack([means / unit[:, None] + 1, unit])) / 2
        blown = np.minimum(own, 1) ** 8, np.minimum(usual, 1) ** 8
        return Seen(np.column_stack([detail, levels, 2 * sigma / unit, *blown]).astype(np.float32), usual, unit)

    def judged(self, sites: Sites, own: np.ndarray, crowding: np.ndarray | None = None) -> Judged:
        """`own` is what they recorded. In a pattern that the network does not know, they stay as they are."""
        judged = np.stack([np.zeros_like(own), self.mosaic.samples.ravel()[sites]])
        for place, indices in self.by_place(sites):

            def judge(some: np.ndarray, place: Place = place) -> None:
                features, usual, unit = self.seen(place, sites[some], own[some])
                weights, kind = self.weights, kinds().index(place.kind)
                x = quick_blocks(weights, features @ weights["first"][kind] + weights["first_bias"][kind])
                odds, detail = (
                    (x if crowding is None else later_blocks(weights, x, crowding[some])) @ weights["last"]
                ).T
                judged[:, some] = odds, np.minimum((usual + detail * unit).clip(0) ** 2 - self.floor, 1)

            cores.over_parts(indices, judge, SITES_AT_ONCE)
        return Judged(*judged)


def quick_blocks(weights: Mapping[str, Any], x: Any) -> Any:
    """From the first layer's result on. Training calls these too, with tensors."""
    return _blocks(weights, x, range(QUICK_BLOCKS))


def later_blocks(weights: Mapping[str, Any], x: Any, crowding: Any) -> Any:
    return _blocks(weights, x + crowding @ weights["crowding"], range(QUICK_BLOCKS, len(weights["inner"])))


def _blocks(weights: Mapping[str, Any], x: Any, numbers: range) -> Any:
    for number in numbers:
        inner, bias, outer = (weights[name][number] for name in ("inner", "inner_bias", "outer"))
        value, share = (x @ inner[:, half] + bias[half] for half in (slice(len(outer)), slice(len(outer), None)))
        x = x + (value * share.clip(0, 1)) @ outer
    return x
