"""Writes SAM 2.1 tiny as two ONNX graphs without weights, which point into the model hub's own file.

Run `python -m training.object_graphs FOLDER` with transformers installed. The folder holds the model's config.json and
model.safetensors.
"""

import io
import json
import sys
from pathlib import Path
from typing import Any

import onnx
import torch
from transformers import Sam2Model

from photosite.learned.object_model import SIDE, WEIGHTS

LARGEST_KEPT_BYTES = 256


class Encoder(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(self.model.get_image_embeddings(picture))


class Decoder(Encoder):
    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """The first mask is for several clicks. The other three are what one click may mean."""
        *features, points, labels = inputs
        results = [
            self.model(image_embeddings=features, input_points=points, input_labels=labels, multimask_output=several)
            for several in (False, True)
        ]
        masks, scores = [each.pred_masks[0, 0] for each in results], [each.iou_scores[0, 0] for each in results]
        return torch.cat(masks), torch.cat(scores)


def without_weights(graph: onnx.ModelProto, weights: bytes) -> onnx.ModelProto:
    """Tensors are matched by their bytes, since the exporter and the library both rename some."""
    start = 8 + int.from_bytes(weights[:8], "little")
    spans = [entry["data_offsets"] for name, entry in json.loads(weights[8:start]).items() if name != "__metadata__"]
    offsets = {weights[start + first : start + last]: start + first for first, last in spans}
    for tensor in graph.graph.initializer:
        if len(data := tensor.raw_data) > LARGEST_KEPT_BYTES and data in offsets:
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS, offsets[data], len(data))
            tensor.ClearField("raw_data")
    for node in graph.graph.node:
        node.doc_string = ""
    return graph


def write(module: torch.nn.Module, inputs: dict[str, torch.Tensor], weights: bytes, path: Path) -> None:
    file: Any = io.BytesIO()
    clicks: dict[str, Any] = {name: {2: "clicks"} for name in ("points", "labels") if name in inputs}
    torch.onnx.export(
        module.eval(), tuple(inputs.values()), file, input_names=list(inputs), dynamic_axes=clicks,
        opset_version=18, do_constant_folding=False, dynamo=False,
    )  # fmt: skip
    path.write_bytes(without_weights(onnx.load_from_string(file.getvalue()), weights).SerializeToString())


if __name__ == "__main__":
    folder, target = Path(sys.argv[1]), Path("models/objects")
    sam, data = Sam2Model.from_pretrained(folder, attn_implementation="eager"), (folder / WEIGHTS).read_bytes()
    target.mkdir(exist_ok=True)
    with torch.no_grad():
        picture = torch.zeros(1, 3, SIDE, SIDE)
        seen = dict(zip(("fine", "middle", "coarse"), Encoder(sam)(picture), strict=True))
        prompt = {"points": torch.ones(1, 1, 2, 2), "labels": torch.ones(1, 1, 2, dtype=torch.int64)}
        write(Decoder(sam), seen | prompt, data, target / "decoder.onnx")
        write(Encoder(sam), {"picture": picture}, data, target / "encoder.onnx")
