"""The network's parts. Each runs padded for training on small crops, and unpadded in the exported model."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# Processors without VNNI add pairs of 8-bit products in 16 bits, which full-range weights would overflow.
WEIGHT_LEVELS = 63
LEVEL_GAIN = 4
REMAINDER_GAIN = 8

Features = tuple[Tensor, ...]
"""The picture's detail, its noise and its level; and at half size, what binning has lost."""


class Layer(nn.Module):
    padded = True
    quantised = False


class _Trim(torch.autograd.Function):
    """Exported as one Slice, where indexing would make two and copy twice. Padded layers never trim."""

    @staticmethod
    def forward(_: object, x: Tensor, rim: int) -> Tensor:
        return x[..., rim:-rim, rim:-rim]

    @staticmethod
    def symbolic(graph: Any, x: Any, rim: int) -> Any:
        bounds = ([rim, rim], [-rim, -rim], [2, 3])
        return graph.op("Slice", x, *(graph.op("Constant", value_t=torch.tensor(each)) for each in bounds))


class _Round(torch.autograd.Function):
    """The gradient passes straight through."""

    @staticmethod
    def forward(_: object, x: Tensor, step: Tensor) -> Tensor:
        return (x / step).round_().mul_(step)

    @staticmethod
    def backward(_: object, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient, None


def centre(x: Tensor, like: Tensor, scale: int = 1, margin: int = 0) -> Tensor:
    """The middle of `x`, `scale` times the size of `like` with its margin."""
    excess = (int(x.shape[-1]) - (int(like.shape[-1]) + 2 * margin) * scale) // 2
    return _Trim.apply(x, excess) if excess > 0 else x


def mix_channels(matrix: Tensor, x: Tensor) -> Tensor:
    """As a matrix product, which ONNX Runtime does several times as fast as a mean or a 1×1 convolution."""
    count, _, height, width = x.shape
    return (matrix @ x.flatten(2)).reshape(count, len(matrix), height, width)


class Box(Layer):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def forward(self, x: Tensor) -> Tensor:
        return functional.avg_pool2d(x, self.size, 1, self.size // 2 if self.padded else 0, count_include_pad=False)


class Quantiser(Layer):
    """Rounds activations to 8 bits, once calibrated."""

    def __init__(self, signed: bool = True) -> None:
        super().__init__()
        self.zero_point = 128 if signed else 0
        self.limit: Tensor
        self.register_buffer("limit", torch.tensor(0.0))

    def forward(self, x: Tensor) -> Tensor:
        if not self.quantised:
            return x
        levels = 255 - self.zero_point
        if not self.training:
            return torch.fake_quantize_per_tensor_affine(x, float(self.limit) / levels, self.zero_point, 0, 255)
        # The same in bfloat16, several times as quick.
        step = self.limit / levels
        low, high = -self.zero_point * step, self.limit
        # On a CPU the gradient of `clamp` takes ten times as long, and a GPU would have to stop to give the numbers.
        return _Round.apply(x.clamp(low, high) if x.is_cuda else functional.hardtanh(x, float(low), float(high)), step)


class Conv(Layer):
    def __init__(
        self,
        inputs: int,
        outputs: int,
        size: int,
        *,
        stride: int = 1,
        relu: bool = False,
        initial_gain: float = 1,
        branches: int = 1,
    ) -> None:
        super().__init__()
        self.size, self.stride, self.relu, self.branches = size, stride, relu, branches
        fan_in = size * size * inputs // branches
        # A matrix, as Muon wants it; its view as a kernel is channels-last, as oneDNN wants it.
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) * initial_gain / fan_in**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.quantiser = Quantiser(signed=not relu)

    @property
    def kernel(self) -> Tensor:
        return self.weight.unflatten(1, (self.size, self.size, -1)).permute(0, 3, 1, 2)

    def forward(self, x: Tensor, kernel: Tensor | None = None, bias: Tensor | None = None) -> Tensor:
        kernel, bias = self.kernel if kernel is None else kernel, self.bias if bias is None else bias
        if self.quantised and not self.training:  # Training does without: export rounds them with care.
            steps = torch.from_numpy(abs(kernel.numpy(force=True)).max((1, 2, 3)) / WEIGHT_LEVELS).to(x.device)
            zero_points = torch.zeros(steps.shape, dtype=torch.int32, device=x.device)
            kernel = torch.fake_quantize_per_channel_affine(kernel, steps, zero_points, 0, -128, 127)
        padding = (self.size - 1) // 2 if self.padded else 0
        x = self.quantiser(self.activate(functional.conv2d(x, kernel, bias, self.stride, padding, 1, self.branches)))
        if 1 < self.branches < len(bias):  # Each keeps one group of its channels and hands the others round.
            x = self.quantiser(x[:, torch.arange(len(bias)).view(self.branches, -1).T.flatten()])
        return x

    def activate(self, x: Tensor) -> Tensor:
        return x.relu_() if self.relu else x


class Gate(Conv):
    """For each channel, a share from 0 to 1 that all channels of the pixel decide together."""

    def __init__(self, width: int) -> None:
        super().__init__(width, width, 1, relu=True, initial_gain=0.5)
        nn.init.constant_(self.bias, 0.5)

    def activate(self, x: Tensor) -> Tensor:
        return functional.hardtanh(x, 0, 1, inplace=True)


class SignedGate(Conv):
    """For each channel, a share from -1 to 1 that its own neighbours decide."""

    def __init__(self, width: int) -> None:
        super().__init__(width, width, 3, branches=width)

    def activate(self, x: Tensor) -> Tensor:
        # The quantiser's range does the clipping, or ONNX Runtime would leave 8 bits for it.
        return x if self.quantised else functional.hardtanh(x, -1, 1)


class Entry(nn.Sequential):
    """The first convolution. Plain 8 bits would lose more here than in all other layers together.

    So the level, whose range is small, is enlarged, and what rounding takes from the picture's detail follows in
    channels of its own. The kernel undoes both.
    """

    def __init__(self, inputs: int, detail_channels: int, outputs: int) -> None:
        super().__init__(Quantiser(), Conv(inputs, outputs, 3))
        self.detail_channels = detail_channels

    def forward(self, features: Features) -> Tensor:
        (quantiser, conv), (detail, noise, level, *lost) = self, features
        assert isinstance(conv, Conv)
        if self.training or not conv.quantised:
            x = torch.cat(features, 1).contiguous(memory_format=torch.channels_last)
            return conv(x if conv.quantised else quantiser(x))
        remainder = (detail - quantiser(detail))[:, : self.detail_channels]
        x = torch.cat([detail, noise, level * LEVEL_GAIN, *lost, remainder * REMAINDER_GAIN], 1)
        kernel = conv.kernel / self.gains(features)[:, None, None]
        kernel = torch.cat([kernel, conv.kernel[:, : self.detail_channels] / REMAINDER_GAIN], 1)
        return conv(quantiser(x), kernel)

    @staticmethod
    def gains(features: Features) -> Tensor:
        detail, noise, level, *lost = (int(feature.shape[1]) for feature in features)
        return features[0].new_tensor([1] * (detail + noise) + [LEVEL_GAIN] * level + [1] * sum(lost))


class Exit(Conv):
    """The last convolution. Its channels are blends of the outputs, which calibration makes fit for rounding."""

    def __init__(self, inputs: int, outputs: int) -> None:
        # ONNX Runtime's quick 8-bit kernel wants its outputs in sixteens.
        super().__init__(inputs, -(-outputs // 16) * 16, 3, initial_gain=0.05)
        self.outputs_from_blends: Tensor
        self.register_buffer("outputs_from_blends", torch.eye(outputs, len(self.bias)))

    def unblend(self, blends: Tensor) -> Tensor:
        return mix_channels(self.outputs_from_blends, blends)


class Join(nn.Module):
    """Adds a branch to the trunk that it left."""

    def __init__(self) -> None:
        super().__init__()
        self.quantiser = Quantiser()

    def forward(self, trunk: Tensor, branch: Tensor) -> Tensor:
        return self.quantiser(centre(trunk, branch) + branch)


class Block(nn.Module):
    def __init__(self, width: int, branches: int) -> None:
        super().__init__()
        conv = partial(Conv, width, width, 3, branches=branches)
        self.branch = nn.Sequential(conv(relu=True, initial_gain=1.4), conv(initial_gain=0.3))
        self.join = Join()

    def forward(self, x: Tensor) -> Tensor:
        return self.join(x, self.branch(x))


class GatedBlock(nn.Module):
    """Gates in place of ReLU. Choosing a direction and shrinking noise are both products, which sums only imitate."""

    def __init__(self, width: int, branches: int) -> None:
        super().__init__()
        conv = partial(Conv, width, width, 3, branches=branches)
        self.first, self.second = conv(), conv(initial_gain=0.6)
        self.inner_gate, self.outer_gate = Gate(width), Gate(width)
        self.inner_product, self.outer_product = Quantiser(), Quantiser()
        self.join = Join()

    def forward(self, x: Tensor) -> Tensor:
        seen = self.first(x)
        branch = self.second(self.inner_product(seen * self.inner_gate(seen)))
        return self.join(x, self.outer_product(branch * centre(self.outer_gate(seen), branch)))


class SeparableBlock(nn.Module):
    """A gated block for a sixth of the arithmetic, as it mixes channels and neighbours apart."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.value = nn.Sequential(Conv(width, width, 1), Conv(width, width, 3, branches=width))
        self.share = nn.Sequential(Conv(width, width, 1), SignedGate(width))
        self.product = Quantiser()
        self.second = Conv(width, width, 1, initial_gain=0.3)
        self.join = Join()

    def forward(self, x: Tensor) -> Tensor:
        return self.join(x, self.second(self.product(self.value(x) * self.share(x))))


class Up(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv = Conv(inputs, outputs, 1)
        self.join = Join()

    def forward(self, skip: Tensor, x: Tensor) -> Tensor:
        if self.training:
            return self.join(skip, functional.interpolate(self.conv(x), scale_factor=2))
        # The same, for ONNX Runtime, whose Resize goes byte by byte: each pixel is computed twice, each row copied.
        conv, in_bytes = self.conv, self.conv.quantiser
        pairs = in_bytes(conv(x, torch.cat([conv.kernel] * 2), torch.cat([conv.bias] * 2)).permute(0, 2, 3, 1))
        count, height, width, _ = pairs.shape
        rows = in_bytes(in_bytes(pairs.reshape(count, height, 1, -1)).expand(-1, -1, 2, -1))
        doubled = in_bytes(rows.reshape(count, 2 * height, 2 * width, len(conv.bias)))
        return self.join(skip, in_bytes(doubled.permute(0, 3, 1, 2)))
