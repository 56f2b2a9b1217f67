"""Smooth curves."""

from collections.abc import Sequence

import numpy as np

from photosite.edit.controls import Point

CURVE_SAMPLES = 256


def curve_table(points: Sequence[Point] | np.ndarray, at: np.ndarray | None = None) -> np.ndarray:
    """A cubic through the points that never overshoots them (Fritsch and Butland, 1984)."""
    xs, ys = np.array(points).T
    widths = np.diff(xs)
    chords = np.diff(ys) / widths
    products, sums = chords[:-1] * chords[1:], chords[:-1] + chords[1:]
    slopes = np.r_[chords[0], np.where(products > 0, 2 * products / np.where(sums, sums, 1), 0), chords[-1]]
    x = (np.linspace(0, 1, CURVE_SAMPLES) if at is None else at).clip(xs[0], xs[-1])
    i = np.minimum(np.searchsorted(xs, x, "right") - 1, len(widths) - 1)
    t = (x - xs[i]) / widths[i]
    bulge = t * (1 - t) * ((slopes[i] - chords[i]) * (1 - t) - (slopes[i + 1] - chords[i]) * t)
    return ys[i] + widths[i] * (chords[i] * t + bulge)


def eased(shares: np.ndarray) -> np.ndarray:
    """As `smoothstep` in a shader."""
    shares = shares.clip(0, 1)
    return shares * shares * (3 - 2 * shares)
