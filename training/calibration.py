"""Chooses the ranges of the 8-bit activations."""

import numpy as np
import torch
from torch import Tensor

from training.layers import Quantiser
from training.network import Network
from training.pairs import training_batch

CALIBRATION_CROPS = 192


@torch.no_grad()
def calibrate(network: Network, crops: list[np.ndarray]) -> None:
    """Gives each quantiser the range that loses least of what flows through it."""
    seen: dict[Quantiser, list[Tensor]] = {module: [] for module in network.modules() if isinstance(module, Quantiser)}
    hooks = [
        quantiser.register_forward_hook(lambda _, __, x, values=values: values.append(x.flatten()[::23].clone()))
        for quantiser, values in seen.items()
    ]
    network.eval().configure(padded=True, quantised=False)
    rng = np.random.default_rng(0)
    for _ in range(CALIBRATION_CROPS // 8):
        network(*training_batch(crops, 8, 96, network.packing.pattern, rng).to(network.device)[:4])
    for hook in hooks:
        hook.remove()
    for quantiser, values in seen.items():
        x, levels = torch.cat(values).abs(), 255 - quantiser.zero_point
        limits = x.max() * torch.logspace(-1, 0, 24, device=x.device)
        errors = [
            ((x * levels / limit).round().clamp(max=levels) * limit / levels - x).square().mean() for limit in limits
        ]
        quantiser.limit.copy_(limits[torch.stack(errors).argmin()])
