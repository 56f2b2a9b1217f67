"""The batches of a run, each with what a teacher makes of it."""

import itertools
import multiprocessing
import random
import sys
from collections import deque
from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from training.data.pairs import Pair, training_batch
from training.network.network import Network, quickest_type
from training.runs.recipes import Recipe

TEACHER_SHARE = 0.8
RECENT_PAIRS = 12_000

Lesson = tuple[Pair, Tensor | None]


@dataclass(frozen=True)
class Batches:
    crops: list[np.ndarray]
    recipe: Recipe
    pattern: np.ndarray
    rank: int

    def numbered(self, number: int) -> Pair:
        recipe, rng = self.recipe, np.random.default_rng([self.recipe.seed, number, self.rank])
        soft, noisy = recipe.architecture.half_size, recipe.noisy
        return training_batch(self.crops, recipe.batch, recipe.side, self.pattern, rng, soft=soft, noisy=noisy)


def lessons(batches: Batches, first: int, device: str, workers: int, teacher: Network | None) -> Generator[Lesson]:
    """Without workers, each batch comes once and in order.

    A GPU outruns any number of workers, so with them each step draws from the latest batches that they have made.
    """

    def lesson(batch: Pair) -> Lesson:
        batch = batch.to(device)
        return batch, taught(batch, teacher) if teacher else None

    numbers = itertools.count(first)
    if not workers:
        yield from (lesson(batches.numbered(number)) for number in numbers)
    recent: deque[Lesson] = deque(maxlen=RECENT_PAIRS // batches.recipe.batch)
    # Forked workers share the crops, where others would each get a copy.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(workers, context, _start_worker, (batches,)) as pool:
        pending = deque(pool.submit(_make, next(numbers)) for _ in range(2 * workers))
        while True:
            if pending[0].done() or not recent:
                recent.append(lesson(pending.popleft().result()))
                pending.append(pool.submit(_make, next(numbers)))
            yield random.choice(recent)


@torch.no_grad()
def taught(batch: Pair, teacher: Network) -> Tensor:
    """A teacher's result lacks the detail that noise has destroyed, which only distracts a student."""
    device = batch.truth.device
    teacher.to(device).eval().configure(padded=True, quantised=False, body_type=quickest_type(device))
    return batch.truth.lerp(teacher(*batch[:4]), TEACHER_SHARE)


_in_worker: list[Batches] = []


def _start_worker(batches: Batches) -> None:
    torch.set_num_threads(1)
    _in_worker.append(batches)


def _make(number: int) -> Pair:
    return _in_worker[0].numbered(number)
