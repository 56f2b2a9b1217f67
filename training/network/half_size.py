"""A Bayer network that works at half size, for the parts of a frame that have no fine detail."""

import torch
from torch import Tensor
from torch.nn import functional

from training.network.network import Architecture, Network

# Over eight photosites of a row, for the first and for the second colour in it. Each is centred where a sensor of half
# the resolution would have that colour. Plain pairs would shift red against blue, and alias more.
BINNING = torch.tensor([[1, 0, 4, 0, 3, 0, 0, 0], [0, 0, 0, 3, 0, 4, 0, 1]]) / 8
BINNING_REACH = 2
# Between the share that is left of each sample's variance, 0.17, and of that of wide blotches, 0.25.
VARIANCE_SHARE = 0.22
DIFFERENCE_PLANES = (0, 0, 0, 1, 1, 3, 3, 3)
"""The binned plane that has the colour of each of the differences."""
# In cycles per pixel at half size.
ENLARGED_BAND = 0.3


def _differences() -> Tensor:
    """What binning loses of each colour: across, down and diagonally between four blocks of the pattern.

    Green's last is left out, since its two binned planes have it.
    """
    signs = torch.tensor([[[1, -1], [1, -1]], [[1, 1], [-1, -1]], [[1, -1], [-1, 1]]]) / 4
    colours = torch.tensor([[[1, 0], [0, 0]], [[0, 0.5], [0.5, 0]], [[0, 0], [0, 1]]])
    kernels = [sign.kron(colour) for colour, count in zip(colours, (3, 2, 3), strict=True) for sign in signs[:count]]
    return functional.pad(torch.stack(kernels), [BINNING_REACH] * 4)


def _enlarging() -> Tensor:
    """From six pixels at half size to the four that lie over the middle two, by least squares over the band."""
    taps, places = torch.arange(6.0).double() - 2.5, torch.arange(4.0).double() / 2 - 0.75

    def alike(distances: Tensor) -> Tensor:
        return torch.sinc(2 * ENLARGED_BAND * distances) + 1e4  # The constant keeps an even grey exact.

    weights = torch.linalg.solve(alike(taps[:, None] - taps), alike(taps[:, None] - places)).T
    return (weights / weights.sum(1, keepdim=True)).float()


class HalfSize(Network):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture, DIFFERENCE_PLANES)
        binned = torch.einsum("ay,bx->abyx", BINNING, BINNING).reshape(4, 8, 8)
        enlarging = torch.einsum("ay,bx->abyx", *[_enlarging()] * 2).reshape(16, 1, 6, 6)
        self.binning: Tensor
        self.enlarging: Tensor
        self.register_buffer("binning", torch.cat([binned, _differences()])[:, None], persistent=False)
        self.register_buffer("enlarging", functional.pixel_unshuffle(enlarging, 2), persistent=False)

    @property
    def stride(self) -> int:
        return 2 * super().stride

    def rgb_planes(self, mosaic: Tensor, balance: Tensor, gain: Tensor, read_variance: Tensor) -> Tensor:
        """For blocks of 4×4."""
        padded = self.packing.padded
        mosaic = functional.pad(mosaic, [BINNING_REACH] * 4, "reflect") if padded else mosaic
        planes, differences = functional.conv2d(mosaic, self.binning, stride=4).split([4, len(DIFFERENCE_PLANES)], 1)
        noise = gain * VARIANCE_SHARE, read_variance * VARIANCE_SHARE
        small = self.from_planes(planes, balance, *noise, differences)
        small = functional.pad(small, [1] * 4, "replicate") if padded else small
        count, _, height, width = small.shape
        by_colour = small.reshape(count, 4, 3, height, width).transpose(1, 2).flatten(0, 1)
        large = functional.conv2d(by_colour, self.enlarging)
        return large.reshape(count, 3, 16, *large.shape[2:]).transpose(1, 2).flatten(1, 2)


def build(architecture: Architecture) -> Network:
    return HalfSize(architecture) if architecture.half_size else Network(architecture)
