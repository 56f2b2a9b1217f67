"""Makes Photosite's models: gather, crops, train, export, in that order."""

import argparse
from dataclasses import replace
from pathlib import Path

import torch

from training.data.crops import build_store, load_crops
from training.data.photos import gather
from training.evaluation.held_out import decibels, similarity, validate
from training.network.half_size import build
from training.runs.checkpoint import Checkpoint
from training.runs.defects import train_defects
from training.runs.export import export
from training.runs.recipes import RECIPES
from training.runs.train import train
from training.runs.trials import TRIALS, run_trials


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("work"), help="holds photos, crops and runs (default: work)")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    commands = parser.add_subparsers(dest="command", required=True)

    command = commands.add_parser("gather", help="download the training photos")
    command.add_argument("--clones", type=Path, help="a folder of git clones named OWNER+NAME (default: WORK/clones)")
    command = commands.add_parser("crops", help="cut the photos into the crop store")
    command.add_argument("--raws", type=Path, help="cut this folder of your own low-ISO raws instead")

    command = commands.add_parser("train", help="start a run, or resume WORK/runs/MODEL.pt")
    command.add_argument("model", choices=RECIPES)
    command.add_argument("--steps", type=int, help="in place of the recipe's")
    command.add_argument("--minutes", type=float, help="end the run after this long, however many steps that is")
    command.add_argument("--batch", type=int, help="crops a step, in place of the recipe's")
    command.add_argument("--device", choices=("cpu", "cuda"), default="cuda" if torch.cuda.is_available() else "cpu")
    command.add_argument("--workers", type=int, default=0, help="processes that make batches; a GPU needs several")
    command.add_argument("--seed", type=int)
    command.add_argument("--start-from", type=Path, help="a checkpoint whose weights a new run begins with")
    command.add_argument("--teacher", type=Path, help="the checkpoint of a larger model, to distil")

    command = commands.add_parser("defects", help="train the network that finds and replaces hot photosites")
    command.add_argument("--rounds", type=int, default=18)
    command.add_argument("--start-from", type=Path, help="weights to carry further, such as models/defects.npz")
    command.add_argument("--to", type=Path, default=Path("models"))

    command = commands.add_parser("trials", help="compare architectures in short runs")
    command.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(TRIALS)} (default: all)")

    command = commands.add_parser("tripod", help="score the installed models on real frames of a still scene")
    command.add_argument("clean", type=Path, help="a folder of base-ISO raws, which are averaged")
    command.add_argument("noisy", type=Path, nargs="+", help="raws of the same scene at high ISO")

    command = commands.add_parser("evaluate", help="score a checkpoint on the held-out photos")
    command.add_argument("checkpoint", type=Path)

    command = commands.add_parser("export", help="write a run as ONNX and enter it in the manifest")
    command.add_argument("model", choices=RECIPES)
    command.add_argument("--to", type=Path, default=Path("models"))
    command.add_argument("--name", help="for a model of your own, whose weights then stay out of training/weights")
    return parser.parse_args()


def open_run(arguments: argparse.Namespace, path: Path) -> Checkpoint:
    if path.exists():
        run = Checkpoint.load(path)
    else:
        recipe = RECIPES[arguments.model]
        recipe = recipe if arguments.seed is None else replace(recipe, seed=arguments.seed)
        torch.manual_seed(recipe.seed)
        run = Checkpoint(recipe, build(recipe.architecture))
        if arguments.start_from:
            parent = Checkpoint.load(arguments.start_from)
            run.network.inherit(parent.network)
            run.seconds = parent.seconds
    run.recipe = replace(
        run.recipe, steps=arguments.steps or run.recipe.steps, batch=arguments.batch or run.recipe.batch
    )
    return run


def main() -> None:
    arguments = parse_arguments()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)  # The gradients of easy examples are that small, and slow on Intel processors.
    work, store = arguments.work, arguments.work / "crops"
    match arguments.command:
        case "gather":
            gather(work / "photos", arguments.clones or work / "clones")
        case "crops" if arguments.raws:
            from training.data.own_raws import add_raws  # Training itself needs none of the raw decoders.

            add_raws(arguments.raws, store)
        case "crops":
            build_store(work / "photos", store)
        case "train":
            path = work / "runs" / f"{arguments.model}.pt"
            run, teacher = open_run(arguments, path), arguments.teacher and Checkpoint.load(arguments.teacher).network
            options = {name: getattr(arguments, name) for name in ("device", "workers", "minutes")}
            train(run, store, path, teacher=teacher, **options)
        case "defects":
            train_defects(store, arguments.to, arguments.rounds, arguments.start_from)
        case "trials":
            run_trials(arguments.names or list(TRIALS), store, work / "trials")
        case "tripod":
            from training.evaluation.tripod import print_tripod_scores

            print_tripod_scores(arguments.clean, arguments.noisy)
        case "evaluate":
            network = Checkpoint.load(arguments.checkpoint).network
            for name, measure in (("dB", decibels), ("SSIM", similarity)):
                print(f"{name} per ISO:", validate(network, load_crops(store / "validation"), measure))
        case "export":
            run = Checkpoint.load(work / "runs" / f"{arguments.model}.pt")
            export(run, arguments.name or arguments.model, store, arguments.to)
            if not arguments.name:
                replace(run, optimisers=[]).save(Path(__file__).parent / "weights" / f"{arguments.model}.pt")


if __name__ == "__main__":
    main()
