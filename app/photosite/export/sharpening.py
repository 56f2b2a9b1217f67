"""Sharpening at the size of the file, for the softness that a screen or a printer will add."""

import math

import numpy as np

from photosite import cores

# The Gaussian's σ in pixels, and the gain. Paper is taken at 300 pixels an inch, and ink spreads further on matte.
MEDIA = {"screen": (0.6, 0.9), "glossy": (0.9, 0.8), "matte": (1.2, 1.0)}
AMOUNTS = {"low": 0.5, "standard": 1.0, "high": 1.6}
# Of the whole range. Strong edges are sharp already, and would only get haloes.
LARGEST_CHANGE = 0.1
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
BAND_ROWS = 32


def sharpened(pixels: np.ndarray, medium: str, amount: str) -> np.ndarray:
    """An unsharp mask of the luma alone, so that edges keep their colour. A fourth channel is ignored."""
    (sigma, gain), white = MEDIA[medium], np.iinfo(pixels.dtype).max
    reach, limit = math.ceil(2.5 * sigma), LARGEST_CHANGE * white
    weights = np.exp(-(np.arange(reach + 1) ** 2) / (2 * sigma**2))
    weights = (weights / (2 * weights.sum() - 1)).astype(np.float32)
    result = np.empty_like(pixels)

    def blur_down(plane: np.ndarray) -> np.ndarray:
        rows = len(plane) - 2 * reach
        total = plane[reach : reach + rows] * weights[0]
        for step in range(1, reach + 1):
            total += (plane[reach - step :][:rows] + plane[reach + step :][:rows]) * weights[step]
        return total

    def sharpen(rows: slice) -> None:
        band = pixels.take(range(rows.start - reach, rows.stop + reach), 0, mode="clip").astype(np.float32)
        luma = band @ np.pad(LUMA, (0, band.shape[2] - 3))
        blurred = blur_down(np.pad(blur_down(luma), ((0, 0), (reach, reach)), "edge").T).T
        change = limit * np.tanh((luma[reach:-reach] - blurred) * (gain * AMOUNTS[amount] / limit)) + 0.5
        band = band[reach:-reach]
        for channel in range(3):
            band[..., channel] += change
        result[rows] = band.clip(0, white, out=band)

    cores.over_bands(len(pixels), sharpen, BAND_ROWS)
    return result
