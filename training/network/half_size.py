"""A Bayer network at half size, for the smooth parts of a frame. It has no weights of its own."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.network.network import Network

# Over eight photosites of a row, for the first and for the second colour in it. Each is centred where a sensor of half
# the resolution would have that colour. Plain pairs would shift red against blue, and alias more.
BINNING = torch.tensor([[1, 0, 4, 0, 3, 0, 0, 0], [0, 0, 0, 3, 0, 4, 0, 1]]) / 8
BINNING_REACH = 2
# Between the share that is left of each sample's variance, 0.17, and of that of wide blotches, 0.25.
VARIANCE_SHARE = 0.22
# Catmull-Rom, from six pixels at half size to the four that lie over the middle two.
ENLARGING = (
    torch.tensor([[-3, 29, 111, -9, 0, 0], [0, -9, 111, 29, -3, 0], [0, -3, 29, 111, -9, 0], [0, 0, -9, 111, 29, -3]])
    / 128
)


class HalfSize(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        self.binning = torch.einsum("ay,bx->abyx", BINNING, BINNING).reshape(4, 1, 8, 8)
        self.enlarging = functional.pixel_unshuffle(
            torch.einsum("ay,bx->abyx", ENLARGING, ENLARGING).reshape(16, 1, 6, 6), 2
        )

    def rgb_planes(self, mosaic: Tensor, balance: Tensor, gain: Tensor, read_variance: Tensor) -> Tensor:
        """As the network's, for one mosaic and for blocks of 4×4."""
        planes = functional.conv2d(mosaic, self.binning, stride=4)
        small = self.network.from_planes(planes, balance, gain * VARIANCE_SHARE, read_variance * VARIANCE_SHARE)
        by_colour = small.reshape(4, 3, *small.shape[2:]).transpose(0, 1)
        large = functional.conv2d(by_colour, self.enlarging)
        return large.transpose(0, 1).reshape(1, 48, *large.shape[2:])
