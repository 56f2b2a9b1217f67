"""The network's parts. Each runs padded for training on small crops, and unpadded in the exported model."""

import torch
from torch import Tensor, nn
from torch.nn import functional

# Processors without VNNI add pairs of 8-bit products in 16 bits, which full-range weights would overflow.
WEIGHT_LEVELS = 63


class Layer(nn.Module):
    padded = True
    quantised = False


def centre(x: Tensor, like: Tensor, scale: int = 1, margin: int = 0) -> Tensor:
    """The middle of `x`, `scale` times the size of `like` with its margin."""
    excess = (int(x.shape[-1]) - (int(like.shape[-1]) + 2 * margin) * scale) // 2
    return x[..., excess:-excess, excess:-excess] if excess > 0 else x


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

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.weight.unflatten(1, (self.size, self.size, -1)).permute(0, 3, 1, 2)
        if self.quantised and not self.training:  # It costs 0.01 dB, which is not worth training for.
            steps = torch.from_numpy(abs(self.weight.numpy(force=True)).max(1) / WEIGHT_LEVELS).to(x.device)
            zero_points = torch.zeros(steps.shape, dtype=torch.int32, device=x.device)
            kernel = torch.fake_quantize_per_channel_affine(kernel, steps, zero_points, 0, -128, 127)
        x = functional.conv2d(x, kernel, self.bias, self.stride, (self.size - 1) // 2 if self.padded else 0)
        return self.quantiser(x.relu_() if self.relu else x)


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
        return self.join(skip, self.conv.quantiser(functional.interpolate(self.conv(x), scale_factor=2)))
