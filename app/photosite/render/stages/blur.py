"""Gaussian weights, and blurs of the picture's light."""

import math
from collections.abc import Sequence

import numpy as np

from photosite.rect import Rect
from photosite.render.gpu import Shader, Values
from photosite.render.passes import Image
from photosite.render.stages.stage import Work

FARTHEST = 8
"""The shaders have this many taps to either side."""


def reach_of(sigma: float) -> int:
    return min(math.ceil(2.3 * sigma), FARTHEST)


def _weights(sigma: float, reach: int) -> np.ndarray:
    distances = np.arange(FARTHEST + 1)
    if sigma < 0.6:  # Samples of so narrow a bell would miss its variance.
        return np.r_[1 - sigma**2, sigma**2 / 2, np.zeros(FARTHEST - 1)]
    bell = np.exp(-((distances / sigma) ** 2) / 2) * (distances <= reach)
    return bell / (2 * bell.sum() - 1)


def in_both_directions(work: Work, shader: str, slot: str, source: Image, rect: Rect, sigmas: Sequence[float]) -> Image:
    """Runs a separable filter. With several `sigmas`, each weight is a vector."""
    reach = reach_of(max(sigmas))
    weights = np.transpose([_weights(sigma, reach) for sigma in sigmas]).squeeze()
    values: Values = {"reach": reach, **{f"weight_{distance}": each for distance, each in enumerate(weights)}}
    taller = Rect(rect.left, rect.top - reach, rect.width, rect.height + 2 * reach)
    for across, area in ((True, taller), (False, rect)):
        source = work.passes.run(
            f"{slot} {across}", Shader(shader), area, {"source": source}, {**values, "across": across}
        )
    return source
