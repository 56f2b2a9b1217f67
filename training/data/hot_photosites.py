"""Examples for the network that judges single photosites, from frames that the app has begun to repair."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, XTRANS, repeated
from photosite.raw.repair.crowding import crowding
from photosite.raw.repair.defects import is_suspect, repair_plain_defects, repair_suspects
from photosite.raw.repair.prediction import UNKNOWN, Predictor, kinds
from training.data.pairs import training_pair
from training.data.scenes import tight_stars, wires

SIDE = 144
XTRANS_SHARE = 0.3
WIRES_SHARE = 0.08
HOT_SHARES = (0.0015, 0.012)
STARRY_SHARE = 0.6  # of the frames that are even
# A lost star matters this many times as much as a hot photosite that stays.
STAR_WEIGHT = 5
# In these the faint hot photosites are all still there, as they are at the first verdict.
UNREPAIRED_SHARE = 0.25
# Two hot photosites side by side look like a glint, and chance alone would give too few to learn from.
PAIRED_SHARE = 0.12
# How many a frame gives, their share in the weight of hot examples, and the share of them that only teach values.
IMAGINED, IMAGINED_SHARE, UNKNOWN_SHARE = 1200, 0.55, 0.4


class Examples(NamedTuple):
    features: Tensor
    crowding: Tensor
    kind: Tensor
    hot: Tensor
    frequency: Tensor
    """How many photosites of its frame each stands for."""
    detail: Tensor
    unit: Tensor


def examples(crops: list[np.ndarray], weights: Mapping[str, np.ndarray], rng: Generator, frames: int) -> Examples:
    parts = [part for _ in range(frames) for part in _examples_of_a_frame(crops, weights, rng)]
    return Examples(*(torch.from_numpy(np.concatenate(field)) for field in zip(*parts, strict=True)))


def _frame(
    crops: list[np.ndarray], weights: Mapping[str, np.ndarray], rng: Generator
) -> tuple[Predictor, np.ndarray, np.ndarray]:
    """With what each photosite would have read without noise, and the light of stars in that."""
    pattern = XTRANS if rng.random() < XTRANS_SHARE else BAYER
    pair = training_pair(crops, SIDE, pattern, rng)
    mosaic, gain, read_variance = Mosaic(pair.mosaic[0].numpy(), pattern), float(pair.gain), float(pair.read_variance)
    balance, colours = pair.balance.numpy().ravel(), repeated(pattern, SIDE, SIDE)[..., None]
    samples, truth = mosaic.samples.ravel(), np.take_along_axis(pair.truth.numpy(), colours, 2).ravel()
    sky, stars, added = pair.truth[..., 1].numpy(), np.zeros_like(truth), np.zeros_like(truth)
    sky_sigma = np.sqrt(gain * sky.mean() + read_variance)
    if rng.random() < WIRES_SHARE:
        added = np.take_along_axis(wires(SIDE, rng) * sky.mean() / balance, colours, 2).ravel()
    elif sky.std() < 2 * sky_sigma and rng.random() < STARRY_SHARE:
        added = stars = np.take_along_axis(tight_stars(SIDE, rng) * sky_sigma / balance, colours, 2).ravel()
    samples[:] = np.minimum(samples + rng.normal(added, np.sqrt(gain * added)), 1)
    truth = np.minimum(truth + added, 1)
    return Predictor(mosaic, gain, read_variance, balance, weights), truth, stars


def _examples_of_a_frame(
    crops: list[np.ndarray], weights: Mapping[str, np.ndarray], rng: Generator
) -> list[tuple[np.ndarray, ...]]:
    """Easy examples are mostly left out, and those that stay count for the others."""
    predictor, truth, stars = _frame(crops, weights, rng)
    mosaic, gain, read_variance = predictor.mosaic, predictor.gain, predictor.read_variance
    samples, sigma = mosaic.samples.ravel(), np.sqrt(gain * truth + read_variance)
    unheated, faintest = samples.copy(), 10 ** rng.uniform(-2.8, -1.8)

    def heated(sites: np.ndarray) -> np.ndarray:
        least = np.maximum(4 * sigma[sites], faintest)
        return np.minimum(unheated[sites] + least ** rng.random(len(sites)), 1)

    hot = _hot_sites(rng)
    samples[hot] = heated(hot)
    suspects = repair_suspects(predictor, repair_plain_defects(predictor))
    doubtful, is_hot = suspects.recorded != UNKNOWN, np.isin(suspects.sites, hot)
    if rng.random() < UNREPAIRED_SHARE:
        samples[suspects.sites[doubtful]] = suspects.recorded[doubtful]
    # The simulated sensor has defects of its own.
    is_sound = ~is_hot & (unheated - truth < 3.5 * sigma)[suspects.sites]
    chance = np.where(is_hot, 1, np.exp(0.6 * (suspects.odds + 3).clip(-6, 0)))
    kept = (is_hot | is_sound) & doubtful & (rng.random(len(chance)) < chance)
    frequency = np.where(is_hot, 1 - IMAGINED_SHARE, np.where((stars > sigma)[suspects.sites], STAR_WEIGHT, 1) / chance)

    # Each of these is hot for its own example alone, so a frame gives many more of them.
    imagined = rng.integers(samples.size, size=IMAGINED)
    own, unknown = heated(imagined), rng.random(IMAGINED) < UNKNOWN_SHARE
    sides = mosaic.around(imagined, mosaic.period * np.array([[-1, 1, 0, 0], [0, 0, -1, 1]])).T
    spread, level = np.ptp(sides, axis=0), truth[imagined]
    chance = spread / (6 * sigma[imagined] + 0.4 * level) * np.where(unknown | (own - level < 5 * spread), 1, 0.3)
    chance = chance.clip(0.03, 1)
    counted = is_suspect(own, sides, gain, read_variance) & ~unknown
    kept = np.concatenate([kept, rng.random(IMAGINED) < chance])
    sites = np.concatenate([suspects.sites, imagined])
    crowded = crowding(mosaic, sites, np.pad(suspects.odds, (0, IMAGINED), constant_values=np.nan), kept)
    sites, own, is_hot, frequency = (
        np.concatenate(both)[kept]
        for both in (
            (suspects.sites, imagined),
            (suspects.recorded, np.where(unknown, UNKNOWN, own)),
            (is_hot, np.ones(IMAGINED)),
            (frequency, counted * IMAGINED_SHARE * len(hot) / (~unknown).sum() / chance),
        )
    )
    parts = []
    for place, some in predictor.by_place(sites):
        features, usual, unit = predictor.seen(place, sites[some], own[some].astype(np.float32))
        detail = (np.sqrt(truth[sites[some]] + predictor.floor) - usual) / unit
        numbers = (each.astype(np.float32) for each in (is_hot[some], frequency[some], detail, unit))
        parts.append((features, crowded[some], np.full(len(some), kinds().index(place.kind)), *numbers))
    return parts


def _hot_sites(rng: Generator) -> np.ndarray:
    sites = rng.integers(SIDE**2, size=round(SIDE**2 * np.exp(rng.uniform(*np.log(HOT_SHARES)))))
    paired = sites[: round(PAIRED_SHARE * len(sites))]
    return np.union1d(sites, (paired + rng.integers(-1, 2, (len(paired), 2)) @ [SIDE, 1]) % SIDE**2)
