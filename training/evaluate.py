"""How pictures are compared: after the colour matrix and the sRGB curve, as they will be seen."""

import numpy as np
import torch
from torch import Tensor

from training.network import Network
from training.pairs import Pair, validation_pair

ISOS = (100, 1600, 6400, 25600)
VALIDATION_CROPS = 128
BORDER = 12


def displayed(camera_rgb: Tensor, display_from_camera: Tensor, toe: float = 0.0031308) -> Tensor:
    """Straight below `toe` and unclipped, so that an error below black still counts and shadows stay unbiased."""
    linear = (camera_rgb.flatten(1, 2) @ display_from_camera.mT).view(camera_rgb.shape)
    slope = 1.055 / 2.4 * toe ** (1 / 2.4 - 1)
    return 1.055 * linear.clamp(min=toe) ** (1 / 2.4) - 0.055 + slope * (linear - toe).clamp(max=0)


@torch.no_grad()
def validate(network: Network, crops: list[np.ndarray]) -> dict[int, float]:
    """Mean PSNR per ISO on held-out photographs."""
    scores = {}
    for iso in ISOS:
        rng, decibels = np.random.default_rng(iso), []
        for crop in crops[:: max(1, len(crops) // VALIDATION_CROPS)]:
            pair = Pair.stack([validation_pair(crop[:144, :144], iso, network.packing.pattern, rng)]).to(network.device)
            result = displayed(network.eval()(*pair[:4]), pair.display_from_camera).clamp(0, 1)
            error = (result - displayed(pair.truth, pair.display_from_camera))[:, BORDER:-BORDER, BORDER:-BORDER]
            decibels.append(-10 * error.square().mean().log10().item())
        scores[iso] = round(float(np.mean(decibels)), 2)
    return scores
