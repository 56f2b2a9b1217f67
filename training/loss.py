"""What training makes small."""

from torch import Tensor
from torch.nn import functional

from training.evaluate import displayed

# Errors under about 44 dB count for less and less, or easy flat crops would drown the gradient.
ERROR_FLOOR = 4e-5
# sRGB's own toe is so steep that a few black pixels would make the gradient noisy.
LOSS_TOE = 0.012
# The eye adds light up, so it sees blotches, bands and dimmed stars that barely count pixel by pixel.
POOLED_WEIGHTS = {(8, 8): 1.5, (26, 26): 2.0, (1, 34): 1.0, (34, 1): 1.0}


def picture_loss(result: Tensor, truth: Tensor, matrix: Tensor) -> Tensor:
    """The mean of log MSE, which weighs every ISO alike. `matrix` leads from the camera to the display."""
    pictures = [picture[:, 4:-4, 4:-4] for picture in (result, truth)]

    def error(found: Tensor, wanted: Tensor) -> Tensor:
        return (displayed(found, matrix, LOSS_TOE) - displayed(wanted, matrix, LOSS_TOE)).square().mean((1, 2, 3))

    total = error(*pictures) + ERROR_FLOOR
    for window, weight in POOLED_WEIGHTS.items():
        pooled = (functional.avg_pool2d(picture.permute(0, 3, 1, 2), window) for picture in pictures)
        total = total + weight * error(*(picture.permute(0, 2, 3, 1) for picture in pooled))
    return total.log().mean()
