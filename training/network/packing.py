"""How a colour filter pattern becomes planes, so that the network never has to find its place in it."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from photosite.raw.pattern import BAYER, XTRANS
from training.network.layers import Features, Layer


class Packing(Layer):
    pattern: np.ndarray
    block: int
    plane_colours: tuple[int, ...]
    feature_count: int
    output_count: int

    def __init__(self, kernel: Tensor) -> None:
        super().__init__()
        self.kernel: Tensor
        self.register_buffer("kernel", kernel, persistent=False)

    def planes(self, mosaic: Tensor) -> Tensor:
        """A pixel unshuffle, in two steps that ONNX Runtime is quick at."""
        (count, _, height, width), block = mosaic.shape, self.block
        rows = mosaic.reshape(count, height // block, block, width).transpose(1, 2)
        sites = rows.reshape(count * block, -1, block).transpose(1, 2)
        return sites.reshape(count, block * block, height // block, width // block)

    def features(self, detail: Tensor, noise: Tensor, level: Tensor) -> Features:
        return detail, noise, level

    def interpolate(self, planes: Tensor) -> Tensor:
        """A linear demosaic, with a channel for each pixel of the block and each colour."""
        return functional.conv2d(functional.pad(planes, [1] * 4, "replicate") if self.padded else planes, self.kernel)

    def residual(self, outputs: Tensor) -> Tensor:
        """The U-Net's outputs as a correction to `interpolate`."""
        return outputs


class BayerPacking(Packing):
    pattern = BAYER
    block = 2
    plane_colours = (0, 1, 1, 2)
    feature_count = 12
    output_count = 12

    def __init__(self) -> None:
        super().__init__(_malvar_kernel())


class XTransPacking(Packing):
    """3×3 blocks, in which red and blue change places from one block to the next, as on a chequerboard.

    Sorted into planes by colour, a sample's place depends on the block's sign. Whatever depends on the place is
    therefore also given, and taken, multiplied by that sign.
    """

    pattern = XTRANS
    block = 3
    plane_colours = (1, 1, 1, 1, 1, 0, 0, 2, 2)
    feature_count = 20
    output_count = 36
    EVEN_SITES = (0, 2, 4, 6, 8, 3, 5, 1, 7)
    ODD_SITES = (0, 2, 4, 6, 8, 1, 7, 3, 5)

    def __init__(self) -> None:
        even, odd = self._kernel(0), self._kernel(1)
        super().__init__(torch.cat([even + odd, even - odd]) / 2)

    def planes(self, mosaic: Tensor) -> Tensor:
        sites = super().planes(mosaic)
        even = (_sign(sites) + 1) / 2
        return sites[:, self.EVEN_SITES] * even + sites[:, self.ODD_SITES] * (1 - even)

    def features(self, detail: Tensor, noise: Tensor, level: Tensor) -> Features:
        sign, rgb = _sign(detail), (5, 2, 7)
        marker = sign / 2 * torch.ones_like(detail[:, :1])
        return torch.cat([detail, detail[:, 5:] * sign], 1), noise[:, rgb], torch.cat([level[:, rgb], marker], 1)

    def interpolate(self, planes: Tensor) -> Tensor:
        both = super().interpolate(planes)
        return both[:, :27] + both[:, 27:] * _sign(both)

    def residual(self, outputs: Tensor) -> Tensor:
        red_less_blue = outputs[:, 27:] * _sign(outputs)
        return outputs[:, :27] + torch.stack([red_less_blue, 0 * red_less_blue, -red_less_blue], 2).flatten(1, 2)

    def _kernel(self, parity: int) -> Tensor:
        """Normalised convolution of green and of the colours' differences from it, for the middle of 3×3 blocks."""
        y, x = np.indices((9, 9)).reshape(2, -1)
        colours = self.pattern[(y + 3 * parity) % 6, x % 6]
        distances = (y[:, None] - y) ** 2 + (x[:, None] - x) ** 2

        def weights(colour: int, spread: float) -> np.ndarray:
            near = (np.exp(-distances / (2 * spread**2)) + 1e6 * (distances == 0)) * (colours == colour)
            return near / near.sum(1, keepdims=True)

        green = weights(1, 0.6)
        red, blue = (green + weights(colour, 1.1) @ (np.eye(81) - green) for colour in (0, 2))
        taps = torch.tensor(np.stack([red, green, blue], 1).reshape(9, 9, 3, 9, 9)[3:6, 3:6], dtype=torch.float32)
        by_site = functional.pixel_unshuffle(taps.reshape(27, 1, 9, 9), 3)
        even = (_sign(by_site) > 0) ^ bool(parity)
        return torch.where(even, by_site[:, self.EVEN_SITES], by_site[:, self.ODD_SITES])


def interleaved(planes: Tensor, colours: int) -> Tensor:
    """From a channel for each pixel of a block and each colour, to N×H×W×colours."""
    count, channels, height, width = planes.shape
    block = math.isqrt(int(channels) // colours)
    # In two steps, each moving one axis, which ONNX Runtime does twice as fast as the whole shuffle.
    rows = planes.reshape(count * block, block * colours, height * width).transpose(1, 2)
    rows = rows.reshape(count, block, height, -1).transpose(1, 2)
    return rows.reshape(count, height * block, width * block, colours)


def _sign(planes: Tensor) -> Tensor:
    """+1 on the first block and its diagonals, -1 between. Cropping all sides alike keeps it."""
    down, across = (1 - 2 * (torch.arange(size, device=planes.device) % 2).float() for size in planes.shape[2:])
    return down[:, None] * across


def _malvar_kernel() -> Tensor:
    """Malvar, He and Cutler's demosaic (ICASSP 2004) as a 3×3 convolution over RGGB planes."""
    own = torch.zeros(5, 5)
    own[2, 2] = 8
    green = torch.tensor([[0, 0, -1, 0, 0], [0, 0, 2, 0, 0], [-1, 2, 4, 2, -1], [0, 0, 2, 0, 0], [0, 0, -1, 0, 0]])
    row = torch.tensor([[0, 0, 1, 0, 0], [0, -2, 0, -2, 0], [-2, 8, 10, 8, -2], [0, -2, 0, -2, 0], [0, 0, 1, 0, 0]]) / 2
    far = torch.tensor([[0, 0, -3, 0, 0], [0, 4, 0, 4, 0], [-3, 0, 12, 0, -3], [0, 4, 0, 4, 0], [0, 0, -3, 0, 0]]) / 2
    rgb_filters = [(own, green, far), (row, own, row.T), (row.T, own, row), (far, green, own)]
    kernel = torch.zeros(4, 3, 6, 6)
    for site, filters in enumerate(rgb_filters):
        y, x = divmod(site, 2)
        kernel[site, :, y : y + 5, x : x + 5] = torch.stack(filters) / 8
    return functional.pixel_unshuffle(kernel.view(12, 1, 6, 6), 2)


PACKINGS: dict[str, type[BayerPacking | XTransPacking]] = {"bayer": BayerPacking, "xtrans": XTransPacking}
