"""What to train, and for how long. A checkpoint carries its recipe."""

from dataclasses import dataclass, replace

from training.network.network import Architecture
from training.runs.loss import ERROR_FLOOR


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    steps: int
    batch: int = 8
    side: int = 96
    inner_rate: float = 0.0016
    outer_rate: float = 0.0005
    weight_decay: float = 0.02
    seed: int = 0
    quantised: bool = True
    error_floor: float = ERROR_FLOOR
    noisy: bool = False
    """Whether high ISOs come more often."""


BALANCED = Architecture((48, 64, 96), (0, 1, 2), (1, 2), gated=True)
BEST = replace(BALANCED, blocks_up=(2, 3), separable_blocks=(2, 1, 2))
XTRANS = Architecture((64, 80, 96), (0, 1, 2), (2, 1), "xtrans", gated=True)
FAST = Architecture((32, 48, 64), (0, 1, 1), (1, 1))
HALF_SIZE = replace(FAST, gated=True, half_size=True)
RECIPES = {
    "fast": Recipe(FAST, steps=14_000, side=144, inner_rate=0.0012, outer_rate=0.0004, seed=5),
    "balanced": Recipe(BALANCED, steps=17_000, side=144, inner_rate=0.0007, outer_rate=0.0002, seed=5),
    "best": Recipe(BEST, steps=16_000, side=144, inner_rate=0.0007, outer_rate=0.0002, seed=5),
    "xtrans": Recipe(XTRANS, steps=6_600, side=144, inner_rate=0.0005, outer_rate=0.00015, seed=6, noisy=True),
    # Flat crops, whose errors are small, are its main work.
    "half_size": Recipe(HALF_SIZE, steps=18_000, side=192, inner_rate=0.0014, outer_rate=0.0008, error_floor=3e-6),
}
