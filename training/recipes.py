"""What to train, and for how long. A checkpoint carries its recipe."""

from dataclasses import dataclass, replace

from training.network import Architecture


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

    @property
    def first_quantised_step(self) -> int:
        """The last part of a run has 8-bit activations, and the network learns to fill their range."""
        return round(0.4 * self.steps) if self.quantised else self.steps


BALANCED = Architecture((48, 64, 96), (0, 1, 2), (1, 2), gated=True)
BEST = replace(BALANCED, separable_blocks=(2, 1, 2))
XTRANS = Architecture((64, 80, 96), (0, 1, 2), (2, 1), "xtrans", gated=True)
RECIPES = {
    "fast": Recipe(Architecture((32, 48, 64), (0, 1, 1), (1, 1)), steps=40_000),
    "balanced": Recipe(BALANCED, steps=32_000, side=144, inner_rate=0.001, outer_rate=0.0003, seed=4),
    "best": Recipe(BEST, steps=34_000, side=144, inner_rate=0.001, outer_rate=0.0003, seed=3, quantised=False),
    "xtrans": Recipe(XTRANS, steps=35_000, side=120, inner_rate=0.002),
}
