"""The training loop. Every batch follows from the seed and the step, so a resumed run equals an unbroken one."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, distributed
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, Dataset

from training.data.crops import load_crops
from training.data.pairs import Pair, training_batch
from training.evaluation.held_out import validate
from training.network.network import Network
from training.runs.checkpoint import Checkpoint
from training.runs.loss import picture_loss
from training.runs.quantisation import calibrate
from training.runs.recipes import Recipe

SAVE_EVERY = 500
VALIDATE_EVERY = 5000
WARM_UP_STEPS = 100
DECAY_SHARE = 0.9
TEACHER_SHARE = 0.8


@dataclass(frozen=True)
class Batches(Dataset[Pair]):
    crops: list[np.ndarray]
    recipe: Recipe
    pattern: np.ndarray
    rank: int

    def __getitem__(self, step: int) -> Pair:
        rng = np.random.default_rng([self.recipe.seed, step, self.rank])
        return training_batch(self.crops, self.recipe.batch, self.recipe.side, self.pattern, rng)


def train(
    run: Checkpoint, store: Path, path: Path, *, device: str = "cpu", workers: int = 0, teacher: Network | None = None
) -> None:
    """Under torchrun, each process takes a batch of its own, and the first one saves."""
    rank, recipe, network = int(os.environ.get("RANK", 0)), run.recipe, run.network
    if device == "cuda":
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    model: torch.nn.Module = network.to(device)
    if "RANK" in os.environ:
        distributed.init_process_group("nccl" if device == "cuda" else "gloo")
        model = DistributedDataParallel(network)
    crops, held_out = load_crops(store / "training"), load_crops(store / "validation")
    batches = Batches(crops, recipe, network.packing.pattern, rank)
    optimisers = _optimisers(network, recipe)
    for optimiser, state in zip(optimisers, run.optimisers, strict=False):
        optimiser.load_state_dict(state)

    losses, clock = [], time.process_time()
    for batch in DataLoader(batches, batch_size=None, sampler=range(run.step, recipe.steps), num_workers=workers):
        quantised = run.step >= recipe.first_quantised_step
        if quantised and run.needs_calibration:
            calibrate(network, crops)
        network.train().configure(padded=True, quantised=quantised)
        batch = batch.to(device)
        taught = _taught(batch, teacher) if teacher else None
        loss = picture_loss(model(*batch[:4]), batch, taught)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1, error_if_nonfinite=True)
        schedule = min((run.step + 1) / WARM_UP_STEPS, 1, (1 - run.step / recipe.steps) / DECAY_SHARE)
        for optimiser, rate in zip(optimisers, (recipe.inner_rate, recipe.outer_rate), strict=True):
            optimiser.param_groups[0]["lr"] = rate * schedule
            optimiser.step()
            optimiser.zero_grad()
        losses.append(loss.item())
        run.step += 1

        finished = run.step == recipe.steps
        if rank == 0 and (run.step % SAVE_EVERY == 0 or finished):
            run.core_seconds += time.process_time() - clock
            run.optimisers = [optimiser.state_dict() for optimiser in optimisers]
            run.save(path)
            print(f"step {run.step}  loss {np.mean(losses):.3f}  {run.core_seconds / 60:.1f} core-minutes", flush=True)
            losses, clock = [], time.process_time()
        if rank == 0 and (run.step % VALIDATE_EVERY == 0 or finished):
            print("dB per ISO:", validate(network, held_out), flush=True)
    if distributed.is_initialized():
        distributed.destroy_process_group()


@torch.no_grad()
def _taught(batch: Pair, teacher: Network) -> Tensor:
    """A teacher's result lacks the detail that noise has destroyed, which only distracts a student."""
    teacher.to(batch.truth.device).eval().configure(padded=True, quantised=False, body_type=torch.bfloat16)
    return batch.truth.lerp(teacher(*batch[:4]), TEACHER_SHARE)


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
