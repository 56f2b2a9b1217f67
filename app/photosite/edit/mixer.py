"""What the colour mixer and the grading wheels do, as tables over Oklab's hue and lightness."""

import colorsys

import numpy as np

from photosite.colorimetry import oklab
from photosite.edit.adjustments import BANDS, WHEELS, Adjustments
from photosite.edit.curves import eased

# In Oklab's degrees. Orange lies on skin, and blue between a clear sky and the display's blue.
BAND_HUES = np.array([24, 58, 102, 142, 195, 256, 298, 336])
LARGEST_TURN = 34
STRONGEST_TINT = 0.09


def band_weights(hues: np.ndarray) -> np.ndarray:
    """Hues × bands. A hue belongs to the two bands beside it, with weights that add up to 1."""
    return eased(np.stack([np.interp(hues, BAND_HUES, unit, period=360) for unit in np.eye(len(BANDS))], -1))


def band_table(edit: Adjustments) -> np.ndarray:
    """For each degree: the turn in radians, and the saturation, luminance and grey sliders as fractions."""
    hue, *others = (
        np.array([getattr(edit, f"{band}_{mix}") for band in BANDS]) / 100
        for mix in ("hue", "saturation", "luminance", "grey")
    )
    hues, gaps = np.arange(361), np.diff(BAND_HUES, append=BAND_HUES[0] + 360)
    turns = hue * np.minimum(0.62 * np.where(hue > 0, gaps, np.roll(gaps, 1)), LARGEST_TURN)
    weights = band_weights(hues)
    # Two bands that are turned towards each other meet, and do not cross.
    turned = (hues + weights @ turns)[:-1]
    turned = np.sort(np.r_[turned - 360, turned, turned + 360])[360:721]
    return np.c_[np.radians(turned - hues), weights @ np.transpose(others)]


def grading_table(edit: Adjustments) -> np.ndarray:
    """For each lightness, what is added to L, a and b. Black and white stay as they are."""
    lightness = np.linspace(0, 1, 129)
    tone = lightness ** (1.2 * 2 ** (-edit.grading_balance / 100))
    overlap = edit.grading_blending / 100
    shadows = 1 - eased((tone - 0.3 + 0.25 * overlap) / (0.15 + 0.75 * overlap))
    highlights = 1 - eased((0.7 + 0.25 * overlap - tone) / (0.15 + 0.75 * overlap))
    midtones = eased(1 - abs(tone - 0.5) / (0.28 + 0.3 * overlap))
    table = np.zeros((len(lightness), 3))
    for wheel, weight in zip(WHEELS, (shadows, midtones, highlights, np.ones_like(tone)), strict=True):
        hue, saturation, luminance = (getattr(edit, f"{wheel}_{part}") for part in ("hue", "saturation", "luminance"))
        direction = oklab(np.array(colorsys.hsv_to_rgb(hue / 360, 0.25, 1)) ** 2.2)[1:]
        tint = direction / np.hypot(*direction) * STRONGEST_TINT * saturation / 100
        table += np.outer(weight * np.sqrt(lightness * (1 - lightness)) * 2, [0.1 * luminance / 100, *tint])
    # Near both ends the gamut is narrow.
    table *= np.minimum(1, 5 * np.minimum(lightness, 2 - 2 * lightness))[:, None]
    table[:, 0] = np.sort(lightness + table[:, 0]).clip(0, 1) - lightness
    return table
