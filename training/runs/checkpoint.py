"""A run's state on disk. Without the optimisers it is small enough to keep in the repository."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from training.network.half_size import build
from training.network.network import Architecture, Network
from training.runs.recipes import Recipe


@dataclass
class Checkpoint:
    recipe: Recipe
    network: Network
    step: int = 0
    progress: float = 0
    calibrated: bool = False
    """Whether its activations have their 8-bit ranges."""
    seconds: dict[str, float] = field(default_factory=dict)
    """By device: those of a core for `cpu`, and of the clock for `cuda`."""
    optimisers: list[dict[str, Any]] = field(default_factory=list)

    @property
    def minutes(self) -> dict[str, int]:
        return {device: round(seconds / 60) for device, seconds in self.seconds.items()}

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        torch.save(vars(self) | {"recipe": asdict(self.recipe), "network": self.network.state_dict()}, partial)
        partial.replace(path)

    @staticmethod
    def load(path: Path) -> Checkpoint:
        state = torch.load(path, "cpu")
        architecture = Architecture(**state["recipe"].pop("architecture"))
        network = build(architecture)
        network.load_state_dict(state["network"])
        if "core_seconds" in state:  # as versions before 0.5 stored it
            state["seconds"] = {"cpu": state.pop("core_seconds")}
        return Checkpoint(**state | {"recipe": Recipe(architecture, **state["recipe"]), "network": network})
