"""Colour science that is the same for every camera."""

from dataclasses import dataclass
from functools import cache

import numpy as np

Chromaticity = tuple[float, float]

D50: Chromaticity = (0.3457, 0.3585)
D65: Chromaticity = (0.3127, 0.3290)
CONE_FROM_XYZ = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])  # Bradford
# Oklab (Ottosson, 2020) is this matrix, a cube root, and the next.
OKLAB_CONES_FROM_SRGB = np.array(
    [[0.41222147, 0.53633254, 0.05144599], [0.21190350, 0.68069954, 0.10739696], [0.08830246, 0.28171884, 0.62997870]]
)
OKLAB_FROM_ROOTS = np.array(
    [
        [0.21045426, 0.79361779, -0.00407205],
        [1.97799850, -2.42859221, 0.45059371],
        [0.02590404, 0.78277177, -0.80867581],
    ]
)
TINT_PER_DUV = 3000  # the scale that DNG readers use


def xyz_from_xy(xy: Chromaticity) -> np.ndarray:
    return np.array([xy[0], xy[1], 1 - xy[0] - xy[1]]) / xy[1]


def oklab(linear_srgb: np.ndarray) -> np.ndarray:
    return np.cbrt(linear_srgb @ OKLAB_CONES_FROM_SRGB.T) @ OKLAB_FROM_ROOTS.T


def adaptation(source: Chromaticity, target: Chromaticity) -> np.ndarray:
    """XYZ under one white to the XYZ that looks the same under another."""
    gains = (CONE_FROM_XYZ @ xyz_from_xy(target)) / np.maximum(CONE_FROM_XYZ @ xyz_from_xy(source), 0.05)
    return np.linalg.solve(CONE_FROM_XYZ, gains[:, None] * CONE_FROM_XYZ)


@dataclass(frozen=True)
class RgbSpace:
    name: str
    primaries: tuple[Chromaticity, Chromaticity, Chromaticity]
    white: Chromaticity
    curve: tuple[float, float, float, float] = (2.4, 0.055, 12.92, 0.0031308)
    """The encoding's gamma and offset, and the slope and end of its straight toe."""

    @property
    def xyz_from_rgb(self) -> np.ndarray:
        columns = np.array([xyz_from_xy(primary) for primary in self.primaries]).T
        return columns * np.linalg.solve(columns, xyz_from_xy(self.white))

    @property
    def xyz_d50_from_rgb(self) -> np.ndarray:
        return adaptation(self.white, D50) @ self.xyz_from_rgb

    def encoded(self, linear: np.ndarray) -> np.ndarray:
        gamma, offset, slope, toe = self.curve
        return np.where(linear < toe, slope * linear, (1 + offset) * linear.clip(toe) ** (1 / gamma) - offset)

    def from_space(self, other: RgbSpace) -> np.ndarray:
        """The matrix from the other's linear RGB to its own."""
        return _conversion(other, self)


@cache
def _conversion(source: RgbSpace, target: RgbSpace) -> np.ndarray:
    return np.linalg.solve(target.xyz_d50_from_rgb, source.xyz_d50_from_rgb)


SRGB = RgbSpace("sRGB", ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06)), D65)
REC2020 = RgbSpace("Rec. 2020", ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)), D65)
OUTPUT_SPACES = {
    "srgb": SRGB,
    "display-p3": RgbSpace("Display P3", ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)), D65),
    "adobe-rgb": RgbSpace("Adobe RGB", ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06)), D65, (563 / 256, 0, 0, 0)),
    "prophoto": RgbSpace(
        "ProPhoto RGB", ((0.7347, 0.2653), (0.1596, 0.8404), (0.0366, 0.0001)), D50, (1.8, 0, 16, 1 / 512)
    ),
}


def _planckian_uv(mired: np.ndarray) -> np.ndarray:
    """Krystek's approximation (1985), in CIE 1960 coordinates."""
    t = 1e6 / mired
    u = (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t**2) / (1 + 8.42420235e-4 * t + 7.08145163e-7 * t**2)
    v = (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t**2) / (1 - 2.89741816e-5 * t + 1.61456053e-7 * t**2)
    return np.stack([u, v], -1)


_MIREDS = np.arange(20.0, 667)
_LOCUS = _planckian_uv(_MIREDS)
_WARMER = np.gradient(_LOCUS, axis=0) / np.linalg.norm(np.gradient(_LOCUS, axis=0), axis=1, keepdims=True)
_GREENER = _WARMER[:, ::-1] * (-1, 1)


def xy_from_kelvin(kelvin: float, tint: float) -> Chromaticity:
    u, v = (np.interp(1e6 / kelvin, _MIREDS, axis) for axis in (_LOCUS + _GREENER * tint / TINT_PER_DUV).T)
    return float(3 * u / (2 * u - 8 * v + 4)), float(2 * v / (2 * u - 8 * v + 4))


def kelvin_from_xy(xy: Chromaticity) -> tuple[float, float]:
    """The correlated colour temperature and the tint."""
    offsets = np.array([4 * xy[0], 6 * xy[1]]) / (12 * xy[1] - 2 * xy[0] + 3) - _LOCUS
    mired = np.interp(0, np.maximum.accumulate(-(offsets * _WARMER).sum(1)), _MIREDS)
    return float(1e6 / mired), float(np.interp(mired, _MIREDS, (offsets * _GREENER).sum(1)) * TINT_PER_DUV)
