"""What to train, and for how long. A checkpoint carries its recipe."""

from dataclasses import dataclass

from training.network import Architecture


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    steps: int
    batch: int = 8
    side: int = 96
    inner_rate: float = 0.004
    outer_rate: float = 0.002
    weight_decay: float = 0.02
    seed: int = 0


RECIPES = {
    "fast": Recipe(Architecture((32, 48, 64), (0, 1, 1), (1, 1)), steps=40_000),
    "balanced": Recipe(Architecture((48, 64, 96), (0, 1, 2), (2, 1)), steps=100_000),
}
