"""What to train, and for how long. A checkpoint carries its recipe."""

from dataclasses import dataclass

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
        """The last part of a run has 8-bit activations, so that the network learns to do with them."""
        return round(0.85 * self.steps) if self.quantised else self.steps


BALANCED = Architecture((48, 64, 96), (0, 1, 2), (2, 1))
RECIPES = {
    "fast": Recipe(Architecture((32, 48, 64), (0, 1, 1), (1, 1)), steps=40_000),
    "balanced": Recipe(BALANCED, steps=75_000),
    # A continuation of balanced that stays in float.
    "best": Recipe(BALANCED, steps=800, batch=16, inner_rate=2e-4, outer_rate=5e-5, seed=1, quantised=False),
    "xtrans": Recipe(Architecture((64, 80, 96), (0, 1, 1), (2, 1), "xtrans"), steps=40_000, inner_rate=0.002),
}
