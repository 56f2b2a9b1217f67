"""The learned stage beside a conventional network, which is only timed and so needs no training."""

import io
import itertools
import math
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.command_line import infer
from benchmarks.frames import frame
from benchmarks.measure import median_seconds, report, seconds
from photosite import cores
from photosite.learned.runtime import open_session
from photosite.photo.photo import Photo
from photosite.raw.decode import decode

WIDTHS = (4, 48, 80, 128, 176)
TILE_SIDE, KEPT_SIDE = 1408, 1024


class PlainUNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()

        def stage(inputs: int, outputs: int) -> nn.Module:
            convs = (nn.Conv2d(channels, outputs, 3, padding=1) for channels in (inputs, outputs))
            return nn.Sequential(*(layer for conv in convs for layer in (conv, nn.ReLU())))

        self.downs = nn.ModuleList(stage(*pair) for pair in itertools.pairwise(WIDTHS))
        self.ups = nn.ModuleList(stage(*pair) for pair in itertools.pairwise(WIDTHS[:0:-1]))
        self.last = nn.Conv2d(WIDTHS[1], 12, 3, padding=1)

    def forward(self, planes: Tensor) -> Tensor:
        levels = [self.downs[0](planes)]
        for down in self.downs[1:]:
            levels.append(down(functional.max_pool2d(levels[-1], 2)))
        x = levels.pop()
        for up in self.ups:
            x = up(functional.interpolate(x, scale_factor=2)) + levels.pop()
        return self.last(x)


def reference(folder: Path) -> None:
    network, graph, planes = PlainUNet().eval(), io.BytesIO(), torch.rand(1, 4, TILE_SIDE // 2, TILE_SIDE // 2)
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        network(planes[..., :64, :64])
    with warnings.catch_warnings(action="ignore"):  # that this exporter is deprecated
        torch.onnx.export(network, (planes,), graph, dynamo=False, input_names=["planes"])  # type: ignore[arg-type]
    session, raw = open_session(graph.getvalue()), frame(folder / "20.dng", 20)
    photo = Photo.of(raw, decode(raw))

    def run(tile_count: int) -> None:
        with ThreadPoolExecutor(cores.COUNT) as pool:
            list(pool.map(lambda _: session.run(None, {"planes": planes.numpy()})[0].shape, range(tile_count)))

    run(cores.COUNT)
    theirs = seconds(partial(run, math.ceil(photo.mosaic.samples.size / KEPT_SIDE**2)))
    ours = median_seconds(partial(infer, photo, "balanced"))
    report(f"20 MP: a plain U-Net of {counter.get_total_flops() / 2e3 / 128**2:.0f} GMAC/MP", f"{theirs:.2f} s")
    report("  the learned stage, balanced", f"{ours:.2f} s, {theirs / ours:.1f} times as fast")
