"""Temperature and tint, from infrared foliage to blue stage light.

Within the range of real lamps they mean what the DNG specification says. Beyond it no chromaticity is left, and the
camera's channels are scaled on, in the same direction and without a jump.
"""

import math
from collections.abc import Callable

import numpy as np

from photosite.edit.adjustments import CONTROLS
from photosite.edit.controls import Slider

Setting = tuple[float, float]
"""Kelvins and tint."""

WARMEST_LAMP, COOLEST_LAMP, PINKEST_LAMP = 2000, 25000, -150
# By temperature: any greener, and a light would have no blue left in it.
GREENEST_LAMP = ((2000, 2600, 3300, 4500), (10, 32, 65, 150))
# What lies beyond does to red, green and blue of the camera's neutral, in stops: for each halving of the temperature,
# for each doubling of it, and for each 100 of tint.
WARMER, COOLER, GREENER = np.array([2.4, 0, -2]), np.array([-1, 0, 1]), np.array([-0.9, 0, -0.9])


def nearest_lamp(kelvin: float, tint: float) -> tuple[Setting, np.ndarray]:
    """The nearest setting that a lamp can have, and the gains that lead from its neutral to this one's."""
    lamp_kelvin = min(max(kelvin, WARMEST_LAMP), COOLEST_LAMP)
    lamp_tint = min(max(tint, PINKEST_LAMP), float(np.interp(lamp_kelvin, *GREENEST_LAMP)))
    doublings = math.log2(kelvin / lamp_kelvin)
    stops = abs(doublings) * (COOLER if doublings > 0 else WARMER) + (tint - lamp_tint) / 100 * GREENER
    return (lamp_kelvin, lamp_tint), np.exp2(stops)


def setting_for(neutral: np.ndarray, neutral_of: Callable[[float, float], np.ndarray], guess: Setting) -> Setting:
    """The setting in the sliders' range whose neutral is nearest to this one, by Newton's method."""
    kelvins, tints = CONTROLS["temperature"], CONTROLS["tint"]
    assert isinstance(kelvins, Slider) and isinstance(tints, Slider)
    lowest, highest = np.array([[math.log(kelvins.low), tints.low / 100], [math.log(kelvins.high), tints.high / 100]])

    def misfit(point: np.ndarray) -> np.ndarray:
        stops = np.log2(neutral_of(math.exp(point[0]), 100 * point[1]) / neutral)
        return stops[::2] - stops[1]

    point = np.clip([math.log(guess[0]), guess[1] / 100], lowest, highest)
    for _ in range(25):
        if abs(error := misfit(point)).max() < 1e-4:
            break
        slopes = np.stack([misfit(point + 1e-3 * unit) - error for unit in np.eye(2)], 1) / 1e-3
        step = np.linalg.lstsq(slopes, -error)[0]
        point = (point + step / max(1, abs(step).max() / 0.4)).clip(lowest, highest)
    return math.exp(point[0]), float(100 * point[1])


def likely_neutral(camera_rgb: np.ndarray) -> np.ndarray | None:
    """The light's colour, from the edges in the picture, which a large coloured area does not sway (grey edge).

    Pixels that are NaN do not count.
    """
    steps = [abs(np.diff(camera_rgb, axis=axis)).reshape(-1, 3) for axis in (0, 1)]
    edges = np.concatenate(steps)
    edges = edges[np.isfinite(edges[:, 0])]
    if not len(edges) or not (neutral := (edges**2).mean(0) ** 0.5).all():
        return None
    # Things of strong colour say least about the light, so those that are near the first guess count for more.
    for _ in range(3):
        stops = np.log2(edges / neutral + 1e-6)
        weights = 1 / (1 + (np.ptp(stops, axis=1, keepdims=True) / 0.5) ** 2)
        neutral = (weights * edges**2).mean(0) ** 0.5
    return neutral / neutral.max()
