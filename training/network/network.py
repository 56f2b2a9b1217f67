"""The network: a noisy mosaic in, linear camera RGB out.

Float arithmetic at both ends takes care of level and contrast. The U-Net between them sees only numbers near 1,
whatever the exposure and ISO, which is what lets it run in 8 bits.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.network.layers import (
    Block,
    Box,
    Conv,
    Entry,
    Exit,
    Features,
    GatedBlock,
    Join,
    Layer,
    Quantiser,
    SeparableBlock,
    Up,
    centre,
    mix_channels,
)
from training.network.packing import PACKINGS, Packing, interleaved


@dataclass(frozen=True)
class Architecture:
    """`scale`, `branches` and the widths are S, G and R of DOF (IEEE Transactions on Industrial Informatics, 2021)."""

    widths: tuple[int, ...]
    blocks_down: tuple[int, ...]
    blocks_up: tuple[int, ...]
    pattern: str = "bayer"
    gated: bool = False
    scale: int = 1
    """The decoder stops at the level that is this much smaller than the first, and its outputs are rearranged."""
    branches: int = 1
    separable_blocks: tuple[int, ...] = ()
    """For each level, how many follow its other blocks, both on the way down and on the way up."""
    half_size: bool = False


def quickest_type(device: torch.device) -> torch.dtype | None:
    """Without instructions for bfloat16, a step takes over three times as long in it."""
    return torch.bfloat16 if device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16") else None


class UNet(nn.Module):
    def __init__(self, architecture: Architecture, packing: Packing, more_features: int) -> None:
        super().__init__()
        widths, planes = architecture.widths, len(packing.plane_colours)

        block = partial(GatedBlock if architecture.gated else Block, branches=architecture.branches)
        self.scale, last_level = architecture.scale, architecture.scale.bit_length() - 1

        def stages(counts: tuple[int, ...]) -> nn.ModuleList:
            sizes = zip(widths, counts, strict=False)
            levels = [nn.Sequential(*(block(width) for _ in range(count))) for width, count in sizes]
            for level, width, count in zip(levels, widths, architecture.separable_blocks, strict=False):
                level.extend(SeparableBlock(width) for _ in range(count))
            return nn.ModuleList(levels)

        # ONNX Runtime's quick 8-bit kernel wants its inputs in fours.
        self.first = Entry(packing.feature_count + more_features, -(-planes // 4) * 4, widths[0])
        self.coarse = nn.Sequential(Quantiser(), Conv(planes, widths[-1], 1))
        self.coarse_join = Join()
        self.encoders = stages(architecture.blocks_down)
        self.decoders = stages(architecture.blocks_up)[last_level:]
        self.downs = nn.ModuleList(Conv(fine, coarse, 2, stride=2) for fine, coarse in pairwise(widths))
        self.ups = nn.ModuleList(Up(coarse, fine) for fine, coarse in pairwise(widths[last_level:]))
        self.last = Exit(widths[last_level], packing.output_count * self.scale**2)

    def encode(self, features: Features) -> list[Tensor]:
        levels = [self.first(features)]
        for encoder, down in zip(self.encoders, self.downs, strict=False):
            levels[-1] = encoder(levels[-1])
            levels.append(down(levels[-1]))
        return levels

    def decode(self, levels: list[Tensor], coarse_features: Tensor) -> Tensor:
        x = self.encoders[-1](self.coarse_join(levels[-1], self.coarse(coarse_features)))
        for skip, up, decoder in zip(levels[-2::-1], self.ups[::-1], self.decoders[::-1], strict=False):
            x = decoder(up(skip, x))
        x = self.last.unblend(self.last(x))
        return functional.pixel_shuffle(x, self.scale) if self.scale > 1 else x


class Network(nn.Module):
    def __init__(self, architecture: Architecture, difference_planes: tuple[int, ...] = ()) -> None:
        """With `difference_planes`, it is also given small differences within each of those planes' samples."""
        super().__init__()
        self.architecture, self.difference_planes = architecture, difference_planes
        self.packing = packing = PACKINGS[architecture.pattern]()
        self.wide_box, self.box = Box(5), Box(3)
        self.body = UNet(architecture, packing, len(difference_planes))
        self.body_type: torch.dtype | None = None
        self.shrink = 2 ** (len(architecture.widths) - 1)

    @property
    def stride(self) -> int:
        """Shifting the mosaic by a multiple of this shifts the result and changes nothing else."""
        return self.packing.block * self.shrink

    @property
    def device(self) -> torch.device:
        return self.packing.kernel.device

    def configure(self, *, padded: bool, quantised: bool, body_type: torch.dtype | None = None) -> Network:
        self.body_type = body_type
        for layer in self.modules():
            if isinstance(layer, Layer):
                layer.padded, layer.quantised = padded, quantised
        return self

    @torch.no_grad()
    def inherit(self, parent: Network) -> None:
        """Takes what fits of another network's weights. Blocks and channels that it lacks start by changing nothing."""
        if (parent.architecture.pattern, parent.shrink) != (self.architecture.pattern, self.shrink):
            raise SystemExit(f"{parent.architecture} does not fit into {self.architecture}")
        given = dict(parent.named_modules())
        for name, conv in self.named_modules():
            if not isinstance(conv, Conv):
                continue
            source = given.get(name)
            if isinstance(source, Conv) and (source.size, source.branches > 1) == (conv.size, conv.branches > 1):
                outputs, inputs = map(min, conv.kernel.shape[:2], source.kernel.shape[:2], strict=False)
                conv.kernel[:outputs] = 0
                conv.kernel[:outputs, :inputs] = source.kernel[:outputs, :inputs]
                conv.bias[:outputs] = source.bias[:outputs]
            elif name.endswith("second"):
                conv.weight.zero_()
        self.body.last.outputs_from_blends.copy_(parent.body.last.outputs_from_blends)

    def forward(self, mosaic: Tensor, balance: Tensor, gain: Tensor, read_variance: Tensor) -> Tensor:
        """Takes N×1×H×W, N×3×1×1 and two of N×1×1×1. Returns N×H×W×3, less the halo when unpadded."""
        return interleaved(self.rgb_planes(mosaic, balance, gain, read_variance), 3)

    def rgb_planes(self, mosaic: Tensor, balance: Tensor, gain: Tensor, read_variance: Tensor) -> Tensor:
        """A channel for each pixel of the block and each colour."""
        return self.from_planes(self.packing.planes(mosaic), balance, gain, read_variance)

    def from_planes(
        self, samples: Tensor, balance: Tensor, gain: Tensor, read_variance: Tensor, differences: Tensor | None = None
    ) -> Tensor:
        plane_balance = balance[:, self.packing.plane_colours]
        # The square root nearly evens out shot noise, and the pedestal keeps negative samples.
        pedestal = 8 * read_variance.sqrt() + gain
        y = (samples * plane_balance + pedestal).relu().sqrt()

        mean = self.wide_box(y)
        detail = centre(y, mean) - mean
        level = mean * mean
        variance = (level - pedestal).relu() * (gain * plane_balance) + read_variance * plane_balance**2
        variance = variance / (4 * level + (pedestal / 4 + 1e-12))
        # Dividing by the root of the local contrast trains better than dividing by all of it, or by none.
        planes = len(self.packing.plane_colours)
        contrast = mix_channels(y.new_full((1, planes), 1 / planes), detail * detail + variance)
        unit = (self.box(contrast) / 144 + 1e-9).sqrt().sqrt()
        features = self.packing.features(
            centre(detail, unit) / unit, centre(variance, unit).sqrt() * (3 / unit), 2 * centre(mean, unit) - 1
        )
        if differences is not None:
            # As the square root would have changed by them.
            slope = plane_balance / ((centre(y, unit) + centre(mean, unit) + 1e-6) * unit)
            features = (*features, centre(differences, unit) * slope[:, self.difference_planes])
        body_type = quickest_type(y.device) if self.training else self.body_type
        low_precision = torch.autocast(y.device.type, body_type, body_type is not None, cache_enabled=False)
        with low_precision:
            levels = self.body.encode(features)
        coarse_features = self._coarse_band(y, unit, levels[-1])
        with low_precision:
            residual = self.body.decode(levels, coarse_features).float()
        residual = self.packing.residual(residual * centre(unit, residual))

        y = self.packing.interpolate(centre(y, residual, margin=1)) + residual
        return (y * y - pedestal) * (1 / balance).repeat(1, self.packing.block**2, 1, 1)

    def _coarse_band(self, y: Tensor, unit: Tensor, like: Tensor) -> Tensor:
        """The blotches that are too broad to show in the fine detail."""
        pooled = functional.avg_pool2d(centre(y, like, self.shrink, margin=1), self.shrink)
        band = centre(pooled, like) - self.box(pooled)
        return (2 * band / functional.avg_pool2d(centre(unit, like, self.shrink), self.shrink)).clamp(-2, 2)
