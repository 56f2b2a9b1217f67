"""How a colour filter pattern becomes planes, so that the network never has to find its place in it."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.layers import Layer


class BayerPacking(Layer):
    pattern = np.array([[0, 1], [1, 2]])
    block = 2
    plane_colours = (0, 1, 1, 2)
    feature_count = 12

    def __init__(self) -> None:
        super().__init__()
        self.kernel: Tensor
        self.register_buffer("kernel", _malvar_kernel(), persistent=False)

    def planes(self, mosaic: Tensor) -> Tensor:
        return functional.pixel_unshuffle(mosaic, self.block)

    def features(self, detail: Tensor, noise: Tensor, level: Tensor) -> Tensor:
        return torch.cat([detail, noise, level], 1)

    def interpolate(self, planes: Tensor) -> Tensor:
        """A linear demosaic, with a channel for each pixel of the block and each colour."""
        return functional.conv2d(functional.pad(planes, [1] * 4, "replicate") if self.padded else planes, self.kernel)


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


PACKINGS = {"bayer": BayerPacking}
