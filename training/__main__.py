"""Makes Photosite's models: gather, crops, train, export, in that order."""

import argparse
from dataclasses import replace
from pathlib import Path

import torch

from training.checkpoint import Checkpoint
from training.crops import build_store, load_crops
from training.evaluate import validate
from training.network import Network
from training.photos import gather
from training.recipes import RECIPES
from training.train import train


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("work"), help="holds photos, crops and runs (default: work)")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    commands = parser.add_subparsers(dest="command", required=True)

    command = commands.add_parser("gather", help="download the training photos")
    command.add_argument("--clones", type=Path, help="a folder of git clones named OWNER+NAME (default: WORK/clones)")
    commands.add_parser("crops", help="cut the photos into the crop store")

    command = commands.add_parser("train", help="start a run, or resume WORK/runs/MODEL.pt")
    command.add_argument("model", choices=RECIPES)
    command.add_argument("--steps", type=int, help="in place of the recipe's")
    command.add_argument("--seed", type=int, default=0)
    command.add_argument("--start-from", type=Path, help="a checkpoint whose weights a new run begins with")

    command = commands.add_parser("evaluate", help="score a checkpoint on the held-out photos")
    command.add_argument("checkpoint", type=Path)

    command = commands.add_parser("export", help="write a run as an 8-bit ONNX model and enter it in the manifest")
    command.add_argument("model", choices=RECIPES)
    command.add_argument("--to", type=Path, default=Path("models"))
    return parser.parse_args()


def open_run(arguments: argparse.Namespace, path: Path) -> Checkpoint:
    if path.exists():
        run = Checkpoint.load(path)
    else:
        torch.manual_seed(arguments.seed)
        recipe = replace(RECIPES[arguments.model], seed=arguments.seed)
        run = Checkpoint(recipe, Network(recipe.architecture))
        if arguments.start_from:
            parent = Checkpoint.load(arguments.start_from)
            run = Checkpoint(replace(recipe, architecture=parent.recipe.architecture), parent.network)
            run.core_seconds = parent.core_seconds
    run.recipe = replace(run.recipe, steps=arguments.steps or run.recipe.steps)
    return run


def main() -> None:
    arguments = parse_arguments()
    torch.set_num_threads(arguments.threads)
    work, store = arguments.work, arguments.work / "crops"
    match arguments.command:
        case "gather":
            gather(work / "photos", arguments.clones or work / "clones")
        case "crops":
            build_store(work / "photos", store)
        case "train":
            path = work / "runs" / f"{arguments.model}.pt"
            train(open_run(arguments, path), store, path)
        case "evaluate":
            network = Checkpoint.load(arguments.checkpoint).network.eval()
            print("dB per ISO:", validate(network, network.packing.pattern, load_crops(store / "validation")))
        case "export":
            from training.export import export

            export(Checkpoint.load(work / "runs" / f"{arguments.model}.pt"), arguments.model, store, arguments.to)


main()
