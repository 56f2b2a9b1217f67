"""Trains the network that judges single photosites, which `photosite.raw.repair.prediction` runs."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, XTRANS, repeated
from photosite.raw.repair.defects import is_suspect, suspects_of
from photosite.raw.repair.prediction import UNKNOWN, WEIGHTS_FILE, Predictor, kinds, network
from training.data.crops import load_crops
from training.data.pairs import training_pair
from training.data.scenes import tight_stars

SIDE = 144
HOT_SHARE = 0.005
STARRY_SHARE = 0.3  # of the frames that are even
SITES_PER_FRAME = 250
WIDTH, BLOCKS = 96, 4
BATCH, RATE = 2048, 0.004
FRAMES_PER_ROUND, PASSES = 2000, 4


class Examples(NamedTuple):
    features: Tensor
    kind: Tensor
    hot: Tensor
    frequency: Tensor
    """How many photosites of its frame each stands for."""
    detail: Tensor
    unit: Tensor


def train_defects(store: Path, folder: Path, rounds: int, start_from: Path | None) -> None:
    crops, rng = load_crops(store / "training"), np.random.default_rng(0)
    held_out = _examples(load_crops(store / "validation"), rng, FRAMES_PER_ROUND // 2)
    torch.manual_seed(0)
    shapes = {
        "first": (len(kinds()), held_out.features.shape[1], WIDTH),
        "inner": (BLOCKS, WIDTH, 2 * WIDTH),
        "outer": (BLOCKS, WIDTH, WIDTH),
        "last": (WIDTH, 2),
    }
    weights = {name: nn.Parameter(torch.randn(shape) / 2 / shape[-2] ** 0.5) for name, shape in shapes.items()}
    weights["first_bias"] = nn.Parameter(torch.zeros(len(kinds()), WIDTH))
    weights["inner_bias"] = nn.Parameter(torch.arange(2 * WIDTH).ge(WIDTH).repeat(BLOCKS, 1) / 2)
    if start_from:
        weights = {name: nn.Parameter(torch.tensor(array).float()) for name, array in np.load(start_from).items()}
    rate = RATE / 4 if start_from else RATE
    optimiser = torch.optim.AdamW(weights.values(), betas=(0.9, 0.99), weight_decay=0.03, fused=True)
    for number in range(rounds):
        examples = _examples(crops, rng, FRAMES_PER_ROUND)
        batches = [batch for _ in range(PASSES) for batch in torch.randperm(len(examples.hot)).split(BATCH)[:-1]]
        for step, batch in enumerate(batches):
            done = number + step / len(batches)
            optimiser.param_groups[0]["lr"] = rate * min(10 * done, 1 - done / rounds)
            batch = batch[examples.kind[batch].argsort()]
            _losses(weights, Examples(*(field[batch] for field in examples))).sum().backward()
            nn.utils.clip_grad_norm_(weights.values(), 1)
            optimiser.step()
            optimiser.zero_grad()
        with torch.no_grad():
            verdicts, values = _losses(weights, held_out).tolist()
        print(f"round {number + 1}  held-out loss of verdicts {verdicts:.4f}, of values {values:.4f}", flush=True)
    arrays = {name: weight.detach().half().numpy() for name, weight in weights.items()}
    np.savez(folder / WEIGHTS_FILE, allow_pickle=False, **arrays)


def _losses(weights: dict[str, nn.Parameter], examples: Examples) -> Tensor:
    """Of examples that are sorted by kind. Errors count by the root of the contrast, as those on texture show most."""
    parts = examples.features.split(examples.kind.bincount(minlength=len(kinds())).tolist())
    firsts = zip(parts, weights["first"], weights["first_bias"], strict=True)
    odds, detail = network(weights, torch.cat([part @ first + bias for part, first, bias in firsts])).T
    importance = (examples.unit / 0.02).sqrt()
    verdicts = functional.binary_cross_entropy_with_logits(odds, examples.hot, importance * examples.frequency)
    errors = functional.huber_loss(detail, examples.detail, reduction="none", delta=0.5)
    return torch.stack([verdicts, 8 * (errors * importance * examples.hot).mean()])


def _examples(crops: list[np.ndarray], rng: Generator, frames: int) -> Examples:
    parts = [part for _ in range(frames) for part in _examples_of_a_frame(crops, rng)]
    examples = Examples(*(torch.from_numpy(np.concatenate(field)) for field in zip(*parts, strict=True)))
    return Examples(*(field[examples.kind.argsort()] for field in examples))


def _examples_of_a_frame(crops: list[np.ndarray], rng: Generator) -> list[tuple[np.ndarray, ...]]:
    pattern = XTRANS if rng.random() < 0.3 else BAYER
    pair = training_pair(crops, SIDE, pattern, rng)
    mosaic, gain, read_variance = Mosaic(pair.mosaic[0].numpy(), pattern), float(pair.gain), float(pair.read_variance)
    balance, colours = pair.balance.numpy().ravel(), repeated(pattern, SIDE, SIDE)[..., None]
    samples, truth = mosaic.samples.ravel(), np.take_along_axis(pair.truth.numpy(), colours, 2).ravel()
    sky = pair.truth[..., 1].numpy()
    sky_sigma = np.sqrt(gain * sky.mean() + read_variance)
    if sky.std() < 2 * sky_sigma and rng.random() < STARRY_SHARE:
        stars = np.take_along_axis(tight_stars(SIDE, rng) * sky_sigma / balance, colours, 2).ravel()
        samples[:] = np.minimum(samples + rng.normal(stars, np.sqrt(gain * stars)), 1)
        truth = np.minimum(truth + stars, 1)
    sigma = np.sqrt(gain * truth + read_variance)

    def heated(sites: np.ndarray, most: np.ndarray | float) -> np.ndarray:
        least = np.maximum(4 * sigma[sites], 0.003)
        return np.minimum(samples[sites] + least * (most / least) ** rng.random(len(sites)), 1)

    # Most of the bright ones around it are gone by the time that it is judged.
    others = rng.integers(samples.size, size=rng.poisson(samples.size * HOT_SHARE * rng.random()))
    samples[others] = heated(others, 1 if rng.random() < 0.3 else 2 * truth[others] + 20 * sigma[others])

    hot = rng.integers(samples.size, size=SITES_PER_FRAME)
    own = heated(hot, 1)
    sides = mosaic.around(hot, len(pattern) * np.array([[-1, 1, 0, 0], [0, 0, -1, 1]])).T
    unknown = rng.random(len(hot)) < 0.4
    hot_frequency = is_suspect(own, sides, gain, read_variance) * ~unknown * samples.size * HOT_SHARE / (~unknown).sum()
    suspects = suspects_of(mosaic, gain, read_variance)
    suspects = suspects[(samples - truth < 3.5 * sigma)[suspects]]  # The simulated sensor has defects of its own.
    sound = rng.choice(suspects, min(len(suspects), 2 * SITES_PER_FRAME), replace=False)

    sites, own = np.concatenate([hot, sound]), np.concatenate([np.where(unknown, UNKNOWN, own), samples[sound]])
    frequency = np.concatenate([hot_frequency, np.full(len(sound), len(suspects) / max(1, len(sound)))])
    predictor, parts = Predictor(mosaic, gain, read_variance, balance), []
    for place, some in predictor.by_place(sites):
        features, usual, unit = predictor.seen(place, sites[some], own[some].astype(np.float32))
        detail = (np.sqrt(truth[sites[some]] + predictor.floor) - usual) / unit
        numbers = (each.astype(np.float32) for each in (some < len(hot), frequency[some], detail, unit))
        parts.append((features, np.full(len(some), kinds().index(place.kind)), *numbers))
    return parts
