"""Short runs from scratch, to weigh what an architecture gains against the time that it takes."""

import time
from pathlib import Path

import torch

from photosite.learned.runtime import open_session
from photosite.learned.tiling import TILE_SIDE
from training.data.crops import load_crops
from training.evaluation.held_out import validate
from training.network.network import Architecture, Network
from training.runs.checkpoint import Checkpoint
from training.runs.export import INPUTS, Shipped, example_inputs, gmac_per_megapixel, halo, to_onnx
from training.runs.recipes import Recipe
from training.runs.train import train

STEPS = 1000
DOWN, UP = (0, 1, 1), (1, 1)
TRIALS = {
    "plain": Architecture((32, 48, 64), DOWN, UP),
    "narrow": Architecture((16, 32, 48), DOWN, UP),
    "wide": Architecture((48, 64, 96), DOWN, UP),
    "gated": Architecture((32, 48, 64), DOWN, UP, gated=True),
    "one-level": Architecture((32,), (2,), ()),
    "two-levels": Architecture((32, 48), (0, 2), (1,)),
    "four-levels": Architecture((32, 48, 64, 64), (0, 1, 1, 1), (1, 1, 0)),
    "dof-parameters": Architecture((32, 48, 64), DOWN, UP, branches=4),
    "dof-computation": Architecture((32, 48, 64), DOWN, UP, scale=2, branches=4),
    "dof-balanced": Architecture((32, 64, 96), DOWN, UP, scale=2, branches=2),
    "dof-quality": Architecture((48, 64, 96), DOWN, UP, branches=2),
}


def run_trials(names: list[str], store: Path, folder: Path) -> None:
    for name in names:
        recipe, path = Recipe(TRIALS[name], STEPS, inner_rate=0.004, outer_rate=0.0012), folder / f"{name}.pt"
        torch.manual_seed(recipe.seed)
        run = Checkpoint.load(path) if path.exists() else Checkpoint(recipe, Network(recipe.architecture))
        train(run, store, path)
        network = run.network
        scores = validate(network.configure(padded=True, quantised=True), load_crops(store / "validation"))
        print(
            f"{name}: {sum(parameter.numel() for parameter in network.parameters())} weights, "
            f"{gmac_per_megapixel(network):.1f} GMAC/MP, sees {2 * halo(network)} photosites, "
            f"{core_seconds_per_megapixel(network):.3f} core-seconds/MP, dB {scores}"
        )


def core_seconds_per_megapixel(network: Network) -> float:
    """Of the 8-bit graph, on a tile as the app cuts them."""
    inputs = dict(zip(INPUTS, (each.numpy() for each in example_inputs(TILE_SIDE + 2 * halo(network))), strict=True))
    session = open_session(to_onnx(Shipped(network.configure(padded=False, quantised=True)), 32 * network.stride))

    def seconds() -> float:
        start = time.thread_time()
        session.run(None, inputs)
        return time.thread_time() - start

    return min(seconds() for _ in range(8)) / TILE_SIDE**2 * 1e6
