"""What training makes small."""

from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from training.data.pairs import Pair
from training.evaluation.held_out import displayed

# Errors under about 44 dB count for less and less, or easy flat crops would drown the gradient.
ERROR_FLOOR = 4e-5
# sRGB's own toe is so steep that a few black pixels would make the gradient noisy.
LOSS_TOE = 0.012
# The eye adds light up, so it sees blotches, bands and dimmed stars that barely count pixel by pixel.
POOLED_WEIGHTS = {(8, 8): 1.5, (26, 26): 2.0, (1, 34): 1.0, (34, 1): 1.0}


def picture_loss(result: Tensor, pair: Pair, taught: Tensor | None = None, floor: float = ERROR_FLOOR) -> Tensor:
    """The mean of log MSE, which weighs every ISO alike.

    `taught` takes the truth's place pixel by pixel. Its own error counts too, so that a crop keeps its weight.
    """

    def shown(picture: Tensor, window: tuple[int, int] | None = None) -> Tensor:
        picture = picture[:, 4:-4, 4:-4]
        if window:
            picture = functional.avg_pool2d(picture.permute(0, 3, 1, 2), window).permute(0, 2, 3, 1)
        return displayed(picture, pair.display_from_camera, LOSS_TOE)

    def error(found: Tensor, wanted: Tensor, weight: Tensor | float) -> Tensor:
        return ((found - wanted).square() * weight).mean((1, 2, 3))

    chain = [shown(picture) for picture in (result, taught, pair.truth) if picture is not None]
    total = floor + torch.stack([error(*link, pair.weight[:, 4:-4, 4:-4]) for link in pairwise(chain)]).sum(0)
    for window, weight in POOLED_WEIGHTS.items():
        total = total + error(shown(result, window), shown(pair.truth, window), weight)
    return total.log().mean()
