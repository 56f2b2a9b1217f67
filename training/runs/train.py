"""The training loop. Without workers, a resumed run equals an unbroken one."""

import contextlib
import os
import time
from pathlib import Path

import torch
from torch import Tensor, distributed
from torch.nn.parallel import DistributedDataParallel

from training.data.crops import load_crops
from training.data.pairs import Pair
from training.evaluation.held_out import validate
from training.network.network import Network
from training.runs.batches import Batches, lessons
from training.runs.checkpoint import Checkpoint
from training.runs.loss import picture_loss
from training.runs.quantisation import calibrate
from training.runs.recipes import Recipe

SAVE_EVERY = 500
VALIDATE_EVERY = 5000
WARM_UP_STEPS = 100
DECAY_SHARE = 0.9
# The last part of a run has 8-bit activations, and the network learns to fill their range.
FLOAT_SHARE = 0.6


def train(
    run: Checkpoint,
    store: Path,
    path: Path,
    *,
    device: str = "cpu",
    workers: int = 0,
    teacher: Network | None = None,
    minutes: float | None = None,
) -> None:
    """With `minutes`, the schedule follows the clock and not the steps.

    Under torchrun, each process takes a batch of its own, and the first one saves.
    """
    rank, recipe, network = int(os.environ.get("RANK", 0)), run.recipe, run.network
    if device == "cuda":
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
        torch.backends.cudnn.allow_tf32 = False  # The linear demosaic needs all of its bits.
    model: torch.nn.Module = network.to(device)
    if "RANK" in os.environ:
        distributed.init_process_group("nccl" if device == "cuda" else "gloo")
        model = DistributedDataParallel(network)
    crops, held_out = load_crops(store / "training"), load_crops(store / "validation")
    optimisers = _optimisers(network, recipe)
    for optimiser, state in zip(optimisers, run.optimisers, strict=False):
        optimiser.load_state_dict(state)

    @torch.compile(disable=device != "cuda", dynamic=False)
    def loss_of(batch: Pair, taught: Tensor | None) -> Tensor:
        return picture_loss(model(*batch[:4]), batch, taught, recipe.error_floor)

    def progress() -> float:
        if minutes:
            return min(1, begun + (1 - begun) * (time.monotonic() - began) / 60 / minutes)
        return run.step / recipe.steps

    batches, losses = Batches(crops, recipe, network.packing.pattern, rank), []
    clock = time.monotonic if device == "cuda" else time.process_time
    saved_at, began, begun = clock(), time.monotonic(), run.progress
    run.progress = progress()
    network.train().configure(padded=True, quantised=run.calibrated)
    with contextlib.closing(lessons(batches, run.step, device, workers, teacher)) as coming:
        while run.progress < 1:
            if recipe.quantised and run.progress >= FLOAT_SHARE and not run.calibrated:
                calibrate(network, crops)
                run.calibrated = True
                network.train().configure(padded=True, quantised=True)
            loss = loss_of(*next(coming))
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            schedule = min((run.step + 1) / WARM_UP_STEPS, 1, (1 - run.progress) / DECAY_SHARE)
            for optimiser, rate in zip(optimisers, (recipe.inner_rate, recipe.outer_rate), strict=True):
                optimiser.param_groups[0]["lr"] = rate * schedule
                optimiser.step()
                optimiser.zero_grad()
            losses.append(loss.detach())
            run.step += 1
            run.progress = progress()

            if rank == 0 and (run.step % SAVE_EVERY == 0 or run.progress >= 1):
                if not (mean := torch.stack(losses).mean()).isfinite():
                    raise SystemExit(f"The loss is not finite by step {run.step}. {path} holds the run from before.")
                run.seconds[device] = run.seconds.get(device, 0) + clock() - saved_at
                run.optimisers = [optimiser.state_dict() for optimiser in optimisers]
                run.save(path)
                print(f"step {run.step}  {run.progress:.0%}  loss {mean:.3f}  minutes {run.minutes}", flush=True)
                losses, saved_at = [], clock()
            if rank == 0 and (run.step % VALIDATE_EVERY == 0 or run.progress >= 1):
                print("dB per ISO:", validate(network, held_out), flush=True)
                network.train()
    if distributed.is_initialized():
        distributed.destroy_process_group()


def _optimisers(network: Network, recipe: Recipe) -> list[torch.optim.Optimizer]:
    body = network.body
    outer = {*body.first.parameters(), *body.coarse.parameters(), *body.last.parameters()}
    outer |= {parameter for parameter in network.parameters() if parameter.ndim == 1}
    return [
        torch.optim.Muon([p for p in network.parameters() if p not in outer], weight_decay=recipe.weight_decay),
        torch.optim.AdamW(
            [p for p in network.parameters() if p in outer], betas=(0.9, 0.99), weight_decay=0.01, fused=True
        ),
    ]
