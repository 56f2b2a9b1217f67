"""Finds the straightening that makes drawn lines upright or level."""

from dataclasses import replace

import numpy as np

from photosite.edit.adjustments import CONTROLS
from photosite.edit.controls import Slider
from photosite.photo.straightening import Straightening

MOST_PER_DIRECTION = 2
ROUNDS, PROBE = 12, 1e-3
# Three lines leave a choice between perspective and skew. This prefers perspective, unless the odd line lies near
# the horizon, which perspective does not turn.
SKEW_WILLINGNESS = 0.03


def are_upright(straightening: Straightening, lines: np.ndarray) -> np.ndarray:
    """For each line, whether it is nearer to upright than to level. `lines` are pairs of points, as taken."""
    across, down = abs(_directions(straightening, lines)).T
    return down > across


def misalignment(straightening: Straightening, lines: np.ndarray) -> float:
    """In degrees, of the line that is furthest from upright or level."""
    return float(abs(_leans(straightening, lines, are_upright(straightening, lines))).max())


def aligning(straightening: Straightening, lines: np.ndarray) -> dict[str, float]:
    """Each line settles one more slider, as far as its range allows. A single line only turns the picture."""
    upright = are_upright(straightening, lines)
    uprights, levels = int(upright.sum()), int((~upright).sum())
    wanted = {
        "angle": True,
        "vertical": uprights > 1 or (levels > 1 and uprights > 0),
        "horizontal": levels > 1 or (uprights > 1 and levels > 0),
        "skew": len(lines) > 2 and uprights > 0 and levels > 0,
    }
    sliders = {name: each for name, each in CONTROLS.items() if wanted.get(name) and isinstance(each, Slider)}
    low, high = np.array([(slider.low, slider.high) for slider in sliders.values()]).T

    def leans(values: np.ndarray) -> np.ndarray:
        return _leans(replace(straightening, **dict(zip(sliders, values.tolist(), strict=True))), lines, upright)

    values = np.array([getattr(straightening, name) for name in sliders], float)
    steps = np.diag([SKEW_WILLINGNESS if name == "skew" else 1 for name in sliders])
    for _ in range(ROUNDS):  # of Gauss-Newton
        now = leans(values)
        slopes = np.transpose([(leans(values + step * PROBE) - now) / PROBE for step in steps])
        values = (values - steps @ np.linalg.lstsq(slopes, now, rcond=1e-3)[0]).clip(low, high)
    return {name: round(value, 2) + 0 for name, value in zip(sliders, values.tolist(), strict=True)}


def _directions(straightening: Straightening, lines: np.ndarray) -> np.ndarray:
    return straightening.straightened(lines[:, 1]) - straightening.straightened(lines[:, 0])


def _leans(straightening: Straightening, lines: np.ndarray, upright: np.ndarray) -> np.ndarray:
    across, down = _directions(straightening, lines).T
    return (np.degrees(np.arctan2(down, across)) + 90 * ~upright) % 180 - 90
