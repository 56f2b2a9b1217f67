"""The ranges that select what was picked. gpu_shaders/shapes.wgsl measures each pixel in the same way."""

import numpy as np

from photosite.photo.colour import LUMINANCE

# Added to each channel, so that noise in the shadows has no strong colour.
COLOUR_FLOOR = 0.002
LEAST_SPAN = 4


def luminance_range(balanced: np.ndarray) -> dict[str, float]:
    low, high = np.percentile(100 * (balanced @ LUMINANCE).clip(0, 1) ** (1 / 2.4), (10, 90))
    return {"darkest": max(0, round(low) - LEAST_SPAN), "brightest": min(100, round(high) + LEAST_SPAN)}


def colour_range(balanced: np.ndarray) -> dict[str, float]:
    roots = np.sqrt(balanced.mean(0).clip(0) + COLOUR_FLOOR)
    red, _, blue = (100 * roots / roots.sum()).round(2).tolist()
    return {"red": red, "blue": blue}
