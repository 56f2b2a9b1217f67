"""How pictures are compared: after the colour matrix and the sRGB curve, as they will be seen."""

from collections.abc import Callable

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from training.data.pairs import Pair, validation_pair
from training.network.network import Network

ISOS = (100, 1600, 6400, 25600)
VALIDATION_CROPS = 128
BORDER = 12
SRGB_TOE = 0.0031308


def displayed(camera_rgb: Tensor, display_from_camera: Tensor, toe: float = SRGB_TOE) -> Tensor:
    return encoded((camera_rgb.flatten(1, 2) @ display_from_camera.mT).view(camera_rgb.shape), toe)


def encoded(linear: Tensor, toe: float = SRGB_TOE) -> Tensor:
    """Straight below `toe` and unclipped, so that an error below black still counts and shadows stay unbiased."""
    slope = 1.055 / 2.4 * toe ** (1 / 2.4 - 1)
    return 1.055 * linear.clamp(min=toe) ** (1 / 2.4) - 0.055 + slope * (linear - toe).clamp(max=0)


def decibels(found: Tensor, wanted: Tensor) -> float:
    return -10 * (found - wanted).square().mean().log10().item()


def similarity(found: Tensor, wanted: Tensor) -> float:
    """SSIM (Wang and others, 2004) over 7×7 windows, of N×H×W×channels."""

    def local(x: Tensor) -> Tensor:
        return functional.avg_pool2d(x.permute(0, 3, 1, 2), 7, 1)

    a, b = local(found), local(wanted)
    variances, covariance = local(found**2 + wanted**2) - a**2 - b**2, local(found * wanted) - a * b
    light = (2 * a * b + 0.01**2) / (a**2 + b**2 + 0.01**2)
    return (light * (2 * covariance + 0.03**2) / (variances + 0.03**2)).mean().item()


@torch.no_grad()
def validate(
    network: Network, crops: list[np.ndarray], measure: Callable[[Tensor, Tensor], float] = decibels
) -> dict[int, float]:
    """The mean of `measure` per ISO on held-out photographs. For the half-size network they are enlarged threefold."""
    scores, crops = {}, crops[:: max(1, len(crops) // VALIDATION_CROPS)]
    if network.architecture.half_size:
        crops = [
            np.asarray(Image.fromarray(crop[:48, :48]).resize((144, 144), Image.Resampling.LANCZOS)) for crop in crops
        ]
    for iso in ISOS:
        rng, values = np.random.default_rng(iso), []
        for crop in crops:
            pair = Pair.stack([validation_pair(crop[:144, :144], iso, network.packing.pattern, rng)]).to(network.device)
            result = displayed(network.eval()(*pair[:4]), pair.display_from_camera).clamp(0, 1)
            truth = displayed(pair.truth, pair.display_from_camera)
            values.append(measure(*(picture[:, BORDER:-BORDER, BORDER:-BORDER] for picture in (result, truth))))
        scores[iso] = float(f"{np.mean(values):.4g}")
    return scores
