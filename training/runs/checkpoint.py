"""A run's state on disk. Without the optimisers it is small enough to keep in the repository."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from training.network.network import Architecture, Network
from training.runs.recipes import Recipe


@dataclass
class Checkpoint:
    recipe: Recipe
    network: Network
    step: int = 0
    core_seconds: float = 0
    optimisers: list[dict[str, Any]] = field(default_factory=list)

    @property
    def needs_calibration(self) -> bool:
        """Until it has trained in 8 bits. A run that is resumed with fewer steps may have leapt that point."""
        return self.step <= self.recipe.first_quantised_step or not self.network.body.last.quantiser.limit

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        torch.save(vars(self) | {"recipe": asdict(self.recipe), "network": self.network.state_dict()}, partial)
        partial.replace(path)

    @staticmethod
    def load(path: Path) -> "Checkpoint":
        state = torch.load(path, "cpu")
        architecture = Architecture(**state["recipe"].pop("architecture"))
        network = Network(architecture)
        network.load_state_dict(state["network"])
        return Checkpoint(**state | {"recipe": Recipe(architecture, **state["recipe"]), "network": network})
