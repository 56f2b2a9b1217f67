"""A checkpoint becomes an 8-bit ONNX file and an entry in the manifest."""

import io
import json
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from photosite.learned.runtime import fold_constants
from training.checkpoint import Checkpoint
from training.crops import load_crops
from training.evaluate import validate
from training.layers import Quantiser
from training.network import Network
from training.pairs import training_batch

INPUTS = ("mosaic", "balance", "gain", "read_variance")
CALIBRATION_CROPS = 192


def export(run: Checkpoint, name: str, store: Path, folder: Path) -> None:
    network, pattern = run.network.eval(), run.network.packing.pattern
    held_out = load_crops(store / "validation")
    float_scores = validate(network, pattern, held_out)
    calibrate(network, load_crops(store / "training"))
    scores = validate(network.configure(padded=True, quantised=True), pattern, held_out)

    folder.mkdir(parents=True, exist_ok=True)
    fold_constants(to_onnx(network, quantised=True), folder / f"{name}.onnx")
    replace(run, optimisers=[]).save(Path(__file__).parent / "weights" / f"{name}.pt")
    manifest_file = folder / "manifest.json"
    manifest = json.loads(manifest_file.read_bytes()) if manifest_file.exists() else {}
    manifest[name] = {
        "pattern": pattern.tolist(),
        "stride": network.stride,
        "halo": halo(network),
        "training": {
            "parameters": sum(parameter.numel() for parameter in network.parameters()),
            "gmac_per_megapixel": round(gmac_per_megapixel(network), 1),
            "steps": run.step,
            "core_minutes": round(run.core_seconds / 60),
            "validation_db": scores,
            "validation_db_in_float": float_scores,
        },
    }
    lines = [f"  {json.dumps(key)}: {json.dumps(entry)}" for key, entry in manifest.items()]
    manifest_file.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(manifest[name])


@torch.no_grad()
def calibrate(network: Network, crops: list[np.ndarray]) -> None:
    """Gives each quantiser the range that loses least of what flows through it."""
    seen: dict[Quantiser, list[Tensor]] = {module: [] for module in network.modules() if isinstance(module, Quantiser)}
    hooks = [
        quantiser.register_forward_hook(lambda _, __, x, values=values: values.append(x.flatten()[::23].clone()))
        for quantiser, values in seen.items()
    ]
    rng = np.random.default_rng(0)
    for _ in range(CALIBRATION_CROPS // 8):
        network(*training_batch(crops, 8, 96, network.packing.pattern, rng)[:4])
    for hook in hooks:
        hook.remove()
    for quantiser, values in seen.items():
        x, levels = torch.cat(values).abs(), 255 - quantiser.zero_point
        limits = x.max() * torch.logspace(-1, 0, 24)
        errors = [((x * levels / limit).round().clamp(max=levels) * limit / levels - x).square().mean() for limit in limits]
        quantiser.limit.copy_(limits[torch.stack(errors).argmin()])


def example_inputs(side: int) -> tuple[Tensor, ...]:
    return torch.rand(1, 1, side, side), torch.ones(1, 3, 1, 1), *torch.full((2, 1, 1, 1, 1), 1e-4)


@torch.no_grad()
def halo(network: Network) -> int:
    """What the unpadded layers use up on each side, which is therefore all that a pixel can depend on."""
    side = 32 * network.stride
    result = network.configure(padded=False, quantised=False)(*example_inputs(side))
    return int(side - result.shape[1]) // 2


@torch.no_grad()
def gmac_per_megapixel(network: Network) -> float:
    with FlopCounterMode(display=False) as counter:
        network.configure(padded=True, quantised=False)(*example_inputs(96))
    return float(counter.get_total_flops()) / 2 / 96**2 / 1000


def to_onnx(network: Network, *, quantised: bool) -> bytes:
    model = io.BytesIO()
    with warnings.catch_warnings():
        # The tracer warns that sizes become constants. They are margins, the same for every tile.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.eval().configure(padded=False, quantised=quantised),
            example_inputs(32 * network.stride),
            model,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            input_names=INPUTS,
            output_names=["rgb"],
            dynamic_axes={"mosaic": {2: "height", 3: "width"}, "rgb": {1: "inner_height", 2: "inner_width"}},
        )
    return model.getvalue()
