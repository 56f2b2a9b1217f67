"""The network's parts. Each runs padded for training on small crops, and unpadded in the exported model."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# Processors without VNNI add pairs of 8-bit products in 16 bits, which full-range weights would overflow.
WEIGHT_LEVELS = 63
REMAINDER_GAIN = 8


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


def centre(x: Tensor, like: Tensor, scale: int = 1, margin: int = 0) -> Tensor:
    """The middle of `x`, `scale` times the size of `like` with its margin."""
    excess = (int(x.shape[-1]) - (int(like.shape[-1]) + 2 * margin) * scale) // 2
    return _Trim.apply(x, excess) if excess > 0 else x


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
        step = float(self.limit) / (255 - self.zero_point)
        if not self.training:
            return torch.fake_quantize_per_tensor_affine(x, step, self.zero_point, 0, 255)
        # The same in bfloat16, several times as quick. The gradient passes straight through the rounding.
        x = functional.hardtanh(x, -self.zero_point * step, float(self.limit))
        x.data.div_(step).round_().mul_(step)
        return x


class Conv(Layer):
    def __init__(
        self, inputs: int, outputs: int, size: int, *, stride: int = 1, relu: bool = False, initial_gain: float = 1
    ) -> None:
        super().__init__()
        self.size, self.stride, self.relu = size, stride, relu
        fan_in = size * size * inputs
        # A matrix, as Muon wants it; its view as a kernel is channels-last, as oneDNN wants it.
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) * initial_gain / fan_in**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.quantiser = Quantiser(signed=not relu)

    @property
    def kernel(self) -> Tensor:
        return self.weight.unflatten(1, (self.size, self.size, -1)).permute(0, 3, 1, 2)

    def forward(self, x: Tensor, kernel: Tensor | None = None) -> Tensor:
        kernel = self.kernel if kernel is None else kernel
        if self.quantised and not self.training:  # It costs 0.01 dB, which is not worth training for.
            steps = torch.from_numpy(abs(kernel.numpy(force=True)).max((1, 2, 3)) / WEIGHT_LEVELS).to(x.device)
            zero_points = torch.zeros(steps.shape, dtype=torch.int32, device=x.device)
            kernel = torch.fake_quantize_per_channel_affine(kernel, steps, zero_points, 0, -128, 127)
        x = functional.conv2d(x, kernel, self.bias, self.stride, (self.size - 1) // 2 if self.padded else 0)
        return self.quantiser(x.relu_() if self.relu else x)


class Entry(nn.Sequential):
    """The first convolution. Plain 8 bits would lose more here than in all other layers together.

    So features with a small range are enlarged, and what rounding takes from the picture's detail follows in
    channels of its own. The kernel undoes both.
    """

    def __init__(self, gains: tuple[int, ...], detail_channels: int, outputs: int) -> None:
        super().__init__(Quantiser(), Conv(len(gains), outputs, 3))
        self.gains, self.detail_channels = gains, detail_channels

    def forward(self, x: Tensor) -> Tensor:
        quantiser, conv = self
        assert isinstance(conv, Conv)
        if self.training or not conv.quantised:
            return conv(x if conv.quantised else quantiser(x))
        gains, detail = x.new_tensor(self.gains)[:, None, None], x[:, : self.detail_channels]
        x = torch.cat([x * gains, (detail - quantiser(detail)) * REMAINDER_GAIN], 1)
        kernel = torch.cat([conv.kernel / gains, conv.kernel[:, : self.detail_channels] / REMAINDER_GAIN], 1)
        return conv(quantiser(x), kernel)


class Join(nn.Module):
    """Adds a branch to the trunk that it left."""

    def __init__(self) -> None:
        super().__init__()
        self.quantiser = Quantiser()

    def forward(self, trunk: Tensor, branch: Tensor) -> Tensor:
        return self.quantiser(centre(trunk, branch) + branch)


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            Conv(width, width, 3, relu=True, initial_gain=1.4), Conv(width, width, 3, initial_gain=0.3)
        )
        self.join = Join()

    def forward(self, x: Tensor) -> Tensor:
        return self.join(x, self.branch(x))


class Up(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv = Conv(inputs, outputs, 1)
        self.join = Join()

    def forward(self, skip: Tensor, x: Tensor) -> Tensor:
        # Nearest neighbour, spelt so that ONNX Runtime copies whole pixels; its Resize goes byte by byte.
        in_bytes = self.conv.quantiser
        pixels = in_bytes(self.conv(x).permute(0, 2, 3, 1))
        count, height, width, channels = pixels.shape
        repeated = in_bytes(in_bytes(pixels.reshape(count, height, 1, width, 1, channels)).expand(-1, -1, 2, -1, 2, -1))
        doubled = in_bytes(repeated.reshape(count, 2 * height, 2 * width, int(channels)))
        return self.join(skip, in_bytes(doubled.permute(0, 3, 1, 2)))
