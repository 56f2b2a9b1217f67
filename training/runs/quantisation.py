"""Fits a network into 8 bits: the ranges of its activations, and the rounding of its weights."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.data.pairs import training_batch
from training.network.layers import WEIGHT_LEVELS, Conv, Entry, Exit, Gate, Quantiser, SignedGate
from training.network.network import Network

CALIBRATION_CROPS = 192
# The largest activations are at hard edges, where an error shows least.
RANGE_SHARE = 0.75


@torch.no_grad()
def calibrate(network: Network, crops: list[np.ndarray]) -> None:
    """Gives each quantiser a range for what flows through it."""
    last = network.body.last
    outputs = _watch(network, crops, [last], lambda _, __, blends: last.unblend(blends).transpose(0, 1).flatten(1))
    _blend_outputs(last, torch.cat(outputs[last], 1).cov(correction=0))

    quantisers = [module for module in network.modules() if isinstance(module, Quantiser)]
    seen = _watch(network, crops, quantisers, lambda _, __, x: x.flatten()[::23].abs())
    # A gate ends at 1, and the inputs must arrive whole.
    whole = {network.body.first[0], *(gate.quantiser for gate in network.modules() if isinstance(gate, Gate))}
    for quantiser in quantisers:
        x, levels = torch.cat(seen[quantiser]), 255 - quantiser.zero_point
        limits = x.max() * torch.logspace(-1, 0, 24, device=x.device)
        errors = [
            ((x * levels / limit).round().clamp(max=levels) * limit / levels - x).square().mean() for limit in limits
        ]
        quantiser.limit.copy_(limits[torch.stack(errors).argmin()] * (1 if quantiser in whole else RANGE_SHARE))
    for gate in network.modules():
        if isinstance(gate, SignedGate):
            gate.quantiser.limit.fill_(1)


def _blend_outputs(last: Exit, covariance: Tensor) -> None:
    """Neighbouring outputs are much alike, so most of their 8 bits would say the same thing.

    Rounding costs least when they are half whitened, and then spread evenly over all channels, the spare ones too.
    """
    variances, axes = torch.linalg.eigh(covariance)
    rows, columns = (torch.arange(count).to(axes) + 0.5 for count in (len(last.bias), len(axes)))
    blend = torch.cos(torch.pi * rows[:, None] * columns / len(rows)) @ (axes / (variances + 1e-9) ** 0.25).T
    blend *= (variances.mean() / (blend @ covariance @ blend.T).diag()[:, None]).sqrt()
    for parameter in (last.weight, last.bias):
        parameter.copy_(blend @ last.outputs_from_blends @ parameter)
    last.outputs_from_blends.copy_(torch.linalg.pinv(blend))


@torch.no_grad()
def round_weights(network: Network, crops: list[np.ndarray]) -> None:
    """Moves the weights to values that 8 bits hold exactly."""
    entry = network.body.first
    convs = [module for module in network.modules() if isinstance(module, Conv) and module.branches == 1]
    gains = _watch(network, crops, [entry], lambda _, inputs, __: Entry.gains(*inputs), crop_count=8)[entry][0]
    for conv, moments in _watch(network, crops, convs, _input_moments).items():
        scale = gains.repeat(conv.size**2) if conv in entry else conv.weight.new_ones(conv.weight.shape[1])
        scale_with_bias = functional.pad(scale, (0, 1), value=1)
        _round(conv, scale, torch.stack(moments).sum(0).double() * scale_with_bias.outer(scale_with_bias))


def _input_moments(conv: Conv, inputs: tuple[Tensor, ...], _: Tensor) -> Tensor:
    """The products of what each weight of a row multiplies, and the bias."""
    windows = inputs[0].unfold(2, conv.size, conv.stride).unfold(3, conv.size, conv.stride)
    samples = functional.pad(windows.permute(0, 2, 3, 4, 5, 1).flatten(0, 2).flatten(1), (0, 1), value=1)
    return samples.T @ samples / len(samples)


def _round(conv: Conv, scale: Tensor, moments: Tensor) -> None:
    """Column by column, and those still to come make up for each error (GPTQ: Frantar and others, ICLR 2023)."""
    original = conv.weight.double() / scale
    weights = torch.cat([original, conv.bias[:, None]], 1)
    largest = original.abs().amax(1)
    steps = largest / WEIGHT_LEVELS
    damping = 1e-3 * moments.diag().mean() * torch.eye(len(moments)).to(moments)
    feedback = torch.linalg.cholesky(torch.linalg.inv(moments + damping), upper=True)
    for column, before in enumerate(original.T):
        rounded = (weights[:, column] / steps).round().clamp(-WEIGHT_LEVELS, WEIGHT_LEVELS) * steps
        rounded = torch.where(before.abs() == largest, before, rounded)  # A row's largest weight sets its step.
        weights -= (weights[:, column] - rounded).outer(feedback[column] / feedback[column, column])
    conv.weight.copy_(weights[:, :-1] * scale)
    conv.bias.copy_(weights[:, -1])


def _watch[Watched: nn.Module](
    network: Network,
    crops: list[np.ndarray],
    modules: list[Watched],
    record: Callable[[Watched, Any, Tensor], Tensor],
    crop_count: int = CALIBRATION_CROPS,
) -> dict[Watched, list[Tensor]]:
    """Runs the network in float, and lists what `record` makes of each module's inputs and output."""
    records = defaultdict(list)
    hooks = [module.register_forward_hook(lambda *call: records[call[0]].append(record(*call))) for module in modules]
    network.eval().configure(padded=True, quantised=False)
    rng, soft = np.random.default_rng(0), network.architecture.half_size
    for _ in range(crop_count // 8):
        batch = training_batch(crops, 8, 192 if soft else 96, network.packing.pattern, rng, soft=soft)
        network(*batch.to(network.device)[:4])
    for hook in hooks:
        hook.remove()
    return records
