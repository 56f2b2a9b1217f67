"""A checkpoint becomes ONNX files, one for CPUs and one for GPUs, and an entry in the manifest."""

import copy
import io
import json
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from photosite.learned.manifest import HALF_SIZE
from photosite.learned.runtime import fold_constants
from training.data.crops import load_crops
from training.evaluation.held_out import validate
from training.network.half_size import BINNING_REACH
from training.network.network import Network
from training.network.packing import interleaved
from training.runs.checkpoint import Checkpoint
from training.runs.quantisation import calibrate, round_weights

INPUTS = ["mosaic", "balance", "gain", "read_variance"]


class Shipped(nn.Module):
    """The network with its result as float16 RGBA, which the cache and the renderer take without another copy."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> Tensor:
        rgb = self.network.rgb_planes(*inputs).half()
        count = int(rgb.shape[1])
        order = [channel for red in range(0, count, 3) for channel in (red, red + 1, red + 2, count)]
        return interleaved(torch.cat([rgb, torch.ones_like(rgb[:, :1])], 1)[:, order], 4)


def export(run: Checkpoint, name: str, store: Path, folder: Path) -> None:
    network, quantised = run.network, run.recipe.quantised
    held_out = load_crops(store / "validation")
    float_scores = validate(network, held_out)
    if quantised:
        crops = load_crops(store / "training")
        if not run.calibrated:
            calibrate(network, crops)
        round_weights(network, crops)
    scores = validate(network.configure(padded=True, quantised=quantised), held_out)

    training = {
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "gmac_per_megapixel": round(gmac_per_megapixel(network), 1),
        "steps": run.step,
        "minutes": run.minutes,
        "validation_db": scores,
        "validation_db_in_float": float_scores,
    }
    print(training)
    entry = {"pattern": network.packing.pattern.tolist(), "stride": network.stride, "halo": halo(network)}
    folder = folder / HALF_SIZE if network.architecture.half_size else folder
    _write(network, quantised, folder, name, entry | {"training": training})


def _write(network: Network, quantised: bool, folder: Path, name: str, entry: dict[str, Any]) -> None:
    def graph(configured: Network) -> bytes:
        return to_onnx(Shipped(configured), 8 * entry["stride"] + 2 * entry["halo"])

    folder.mkdir(parents=True, exist_ok=True)
    fold_constants(graph(network.configure(padded=False, quantised=quantised)), folder / f"{name}.onnx")
    in_float16 = copy.deepcopy(network).configure(padded=False, quantised=False, body_type=torch.float16)
    in_float16.body.half()
    (folder / f"{name}.fp16.onnx").write_bytes(graph(in_float16))
    manifest_file = folder / "manifest.json"
    manifest = json.loads(manifest_file.read_bytes()) if manifest_file.exists() else {}
    lines = [f"  {json.dumps(key)}: {json.dumps(each)}" for key, each in (manifest | {name: entry}).items()]
    manifest_file.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def example_inputs(side: int) -> tuple[Tensor, ...]:
    return torch.rand(1, 1, side, side), torch.ones(1, 3, 1, 1), *torch.full((2, 1, 1, 1, 1), 1e-4)


@torch.no_grad()
def halo(network: Network) -> int:
    """What the unpadded layers use up on each side, which is therefore all that a pixel can depend on."""
    side, binning = 32 * network.stride, BINNING_REACH * network.architecture.half_size
    result = network.configure(padded=False, quantised=False)(*example_inputs(side + 2 * binning))
    # Rounded up so that a tile with its halo is a whole number of strides.
    return -(-int(side - result.shape[1]) // network.stride) * network.stride // 2 + binning


@torch.no_grad()
def gmac_per_megapixel(network: Network) -> float:
    with FlopCounterMode(display=False) as counter:
        network.configure(padded=True, quantised=False)(*example_inputs(96))
    return float(counter.get_total_flops()) / 2 / 96**2 / 1000


def to_onnx(module: nn.Module, side: int) -> bytes:
    model = io.BytesIO()
    with warnings.catch_warnings():
        # The tracer warns that sizes become constants. They are margins, the same for every tile.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            example_inputs(side),
            model,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            input_names=INPUTS,
            output_names=["pixels"],
            dynamic_axes={"mosaic": {2: "height", 3: "width"}, "pixels": {1: "inner_height", 2: "inner_width"}},
        )
    return _measuring_bytes(onnx.load_from_string(model.getvalue())).SerializeToString()


def _measuring_bytes(model: onnx.ModelProto) -> onnx.ModelProto:
    """ONNX Runtime would turn a whole 8-bit tensor into floats only to learn its shape."""
    in_bytes = {node.output[0]: node.input[0] for node in model.graph.node if node.op_type == "DequantizeLinear"}
    for node in model.graph.node:
        if node.op_type == "Shape":
            node.input[0] = in_bytes.get(node.input[0], node.input[0])
    return model
