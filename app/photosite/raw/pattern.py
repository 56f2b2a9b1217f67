"""Colour filter patterns."""

import numpy as np

BAYER = np.array([[0, 1], [1, 2]])
# Phased so that it splits into 3×3 blocks with green on the diagonals.
XTRANS = np.array([["RGB".index(colour) for colour in row] for row in
                   ("GBGGRG", "RGRBGB", "GBGGRG", "GRGGBG", "BGBRGR", "GRGGBG")])  # fmt: skip


def shifted(period: np.ndarray, top: int, left: int) -> np.ndarray:
    """A repeating pattern as it looks from another corner."""
    return np.roll(period, (-top, -left), (0, 1))


def repeated(period: np.ndarray, height: int, width: int) -> np.ndarray:
    return period[np.arange(height) % period.shape[0]][:, np.arange(width) % period.shape[1]]


def phase_of(wanted: np.ndarray, pattern: np.ndarray) -> tuple[int, int] | None:
    """The first (top, left) from which `pattern` looks like `wanted`, if there is one."""
    corners = np.ndindex(pattern.shape)
    return next(((top, left) for top, left in corners if np.array_equal(shifted(pattern, top, left), wanted)), None)


def name_of(pattern: np.ndarray | None) -> str:
    if pattern is None:
        return "none"
    if phase_of(XTRANS, pattern):
        return "X-Trans"
    return "".join("RGB"[colour] for colour in pattern.ravel())
