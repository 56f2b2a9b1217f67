"""Trains the network that judges single photosites, which `photosite.raw.repair.prediction` runs."""

from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from photosite.raw.repair.crowding import CROWDING_FEATURES
from photosite.raw.repair.prediction import FEATURES, WEIGHTS_FILE, kinds, later_blocks, quick_blocks
from training.data.crops import load_crops
from training.data.hot_photosites import Examples, examples

WIDTH, BLOCKS = 96, 8
BATCH, INNER_RATE, OUTER_RATE = 4096, 0.003, 0.001
FRAMES_PER_ROUND, STEPS_PER_ROUND, ROUNDS_KEPT = 1000, 900, 12
MATRICES = ("first", "inner", "outer")
QUICK_WEIGHT = 0.3

type Weights = dict[str, Any]
"""Parameters, and lists of them for the MATRICES."""


def train_defects(store: Path, folder: Path, rounds: int, start_from: Path | None) -> None:
    """Each round saves the weights, and makes new examples with them."""
    crops, rng = load_crops(store / "training"), np.random.default_rng(0)
    weights = _first_weights(start_from)
    held_out = examples(load_crops(store / "validation"), _arrays(weights), rng, FRAMES_PER_ROUND // 2)
    optimisers = (
        torch.optim.Muon([matrix for name in MATRICES for matrix in weights[name]], weight_decay=0.03),
        torch.optim.AdamW([each for each in weights.values() if isinstance(each, Tensor)], betas=(0.9, 0.99)),
    )
    parameters = [each for optimiser in optimisers for each in optimiser.param_groups[0]["params"]]
    recent: deque[Examples] = deque(maxlen=ROUNDS_KEPT)
    for number in range(rounds):
        recent.append(examples(crops, _arrays(weights), rng, FRAMES_PER_ROUND))
        pool = Examples(*map(torch.cat, zip(*recent, strict=True)))
        for step in range(STEPS_PER_ROUND):
            _losses(weights, pool, torch.randint(len(pool.hot), (BATCH,))).sum().backward()
            nn.utils.clip_grad_norm_(parameters, 1)
            done = number + step / STEPS_PER_ROUND
            for optimiser, rate in zip(optimisers, (INNER_RATE, OUTER_RATE), strict=True):
                optimiser.param_groups[0]["lr"] = rate * min(10 * done, 1 - done / rounds)
                optimiser.step()
                optimiser.zero_grad()
        with torch.no_grad():
            verdicts, values = _losses(weights, held_out, torch.arange(len(held_out.hot)))[1].tolist()
        print(f"round {number + 1}  held-out loss of verdicts {verdicts:.4f}, of values {values:.4f}", flush=True)
        halves = {name: array.astype(np.float16) for name, array in _arrays(weights).items()}
        np.savez(folder / WEIGHTS_FILE, allow_pickle=False, **halves)


def _first_weights(start_from: Path | None) -> Weights:
    """Blocks that `start_from` lacks start by changing nothing."""
    torch.manual_seed(0)
    shapes = {
        "first": (len(kinds()), FEATURES, WIDTH),
        "inner": (BLOCKS, WIDTH, 2 * WIDTH),
        "last": (WIDTH, 2),
    }
    tensors = {name: torch.randn(shape) / 2 / shape[-2] ** 0.5 for name, shape in shapes.items()}
    tensors["outer"] = torch.zeros(BLOCKS, WIDTH, WIDTH)
    tensors["crowding"] = torch.zeros(CROWDING_FEATURES, WIDTH)
    tensors["first_bias"] = torch.zeros(len(kinds()), WIDTH)
    tensors["inner_bias"] = torch.arange(2 * WIDTH).ge(WIDTH).repeat(BLOCKS, 1) / 2
    for name, array in np.load(start_from).items() if start_from else ():
        tensors[name][: len(array)] = torch.from_numpy(array)
    # Muon wants each matrix apart.
    apart = {name: nn.ParameterList(tensors.pop(name).unbind()) for name in MATRICES}
    return apart | {name: nn.Parameter(each) for name, each in tensors.items()}


def _arrays(weights: Weights) -> dict[str, np.ndarray]:
    return {name: torch.stack(list(each)).detach().numpy() for name, each in weights.items()}


def _losses(weights: Weights, pool: Examples, chosen: Tensor) -> Tensor:
    """Of verdicts and of values, after the quick blocks and after all.

    Errors count by the root of the contrast, as those on texture show most.
    """
    batch = Examples(*(field[chosen[pool.kind[chosen].argsort()]] for field in pool))
    parts = batch.features.split(batch.kind.bincount(minlength=len(kinds())).tolist())
    firsts = zip(parts, weights["first"], weights["first_bias"], strict=True)
    quick = quick_blocks(weights, torch.cat([part @ first + bias for part, first, bias in firsts]))
    importance = (batch.unit / 0.02).sqrt()

    def losses(x: Tensor) -> Tensor:
        odds, detail = (x @ weights["last"]).T
        verdicts = functional.binary_cross_entropy_with_logits(odds, batch.hot, importance * batch.frequency)
        errors = functional.huber_loss(detail, batch.detail, reduction="none", delta=0.5)
        return torch.stack([verdicts, 8 * (errors * importance * batch.hot).mean()])

    return torch.stack([QUICK_WEIGHT * losses(quick), losses(later_blocks(weights, quick, batch.crowding))])
