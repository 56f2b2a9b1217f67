"""A smooth mapping from Photosite's standard picture to the one that the camera made of the same raw."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from photosite.edit.packed import pack, unpack
from photosite.errors import PhotositeError

NODES = 9
STEPS = 1024
"""Of a stored colour, from black to white."""
# Against the weight of all samples, which is 1: that of bending, and that of departing from the standard at all.
STIFFNESS, RETURN = 2e-4, 1e-8
ANCHOR_WEIGHT = 2e-3


@dataclass(frozen=True)
class Look:
    exposure_ev: float
    table: np.ndarray
    """Red × green × blue × RGB. It takes and gives encoded sRGB."""

    def packed(self) -> str:
        return pack((np.append(self.table, self.exposure_ev) * STEPS).round().astype("<i2").tobytes())

    @staticmethod
    @lru_cache(4)
    def unpacked(text: str) -> Look:
        try:
            numbers = np.frombuffer(unpack(text), "<i2") / STEPS
            return Look(float(numbers[-1]), numbers[:-1].reshape(NODES, NODES, NODES, 3))
        except (ValueError, IndexError) as error:
            raise PhotositeError("the camera's look in its edit is damaged") from error


def fit_table(standard: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, float]:
    """From two pictures of one size, from 0 to 1. Returns the table, and the error that it leaves.

    Only bending is paid for, so beyond the colours that the pictures have it goes on as a plain matrix would. A black
    and white JPEG therefore makes all colours grey.
    """
    # At an edge the two pictures may not line up, and sharpening has had its say.
    weights = (1 / (1 + (np.hypot(_roughness(standard), _roughness(wanted)) / 0.03) ** 2)).ravel()
    source, change = standard.reshape(-1, 3), (wanted - standard).reshape(-1, 3)
    nodes, shares = _corners(source)
    # A large even sky must not outvote the few samples of another colour.
    cell = nodes[:, 0]
    weights = weights / np.sqrt(np.bincount(cell, weights)[cell] + 20)
    prior, trust = _prior(), weights
    for _ in range(3):
        weighted = shares * (trust / trust.sum())[:, None]
        pairs = (nodes[:, :, None] * NODES**3 + nodes[:, None]).ravel()
        moments = np.bincount(pairs, (weighted[:, :, None] * shares[:, None]).ravel(), NODES**6).reshape(NODES**3, -1)
        pulls = [np.bincount(nodes.ravel(), (weighted * each[:, None]).ravel(), NODES**3) for each in change.T]
        changes = np.linalg.solve(moments + prior, np.stack(pulls, 1))
        errors = np.linalg.norm((changes[nodes] * shares[..., None]).sum(1) - change, axis=1)
        trust = weights / (1 + (errors / (3 * np.median(errors) + 0.004)) ** 2)
    table = changes.reshape(NODES, NODES, NODES, 3) + np.moveaxis(np.indices((NODES,) * 3), 0, 3) / (NODES - 1)
    return table.clip(-1, 2), float(errors.mean())


def _roughness(picture: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.gradient(picture, axis=(0, 1)), axis=(0, 3))


def _corners(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eight nodes around each colour, and their shares in it."""
    at = colours.clip(0, 1 - 1e-6) * (NODES - 1)
    steps = np.indices((2, 2, 2)).reshape(3, -1).T
    nodes = (at.astype(int)[:, None] + steps) @ (NODES**2, NODES, 1)
    return nodes, np.where(steps, at[:, None] % 1, 1 - at[:, None] % 1).prod(2)


def _prior() -> np.ndarray:
    prior = RETURN * np.eye(NODES**3)
    for axes in combinations_with_replacement(range(3), 2):
        differences = [np.diff(np.eye(NODES), axes.count(axis), 0) for axis in range(3)]
        red, green, blue = (each.T @ each for each in differences)
        prior += STIFFNESS * len(set(axes)) * np.kron(red, np.kron(green, blue))
    # Black stays black and white stays white, unless the pictures say otherwise.
    prior[[0, -1], [0, -1]] += ANCHOR_WEIGHT
    return prior
