"""The parts of the tone controls that need the whole picture."""

import numpy as np

from photosite.photo.colour import LUMINANCE

MIDDLE_GREY = 0.1
"""Where a metered grey lies, as a share of the sensor's white."""
DARKEST = 0.001
EDGE_STOPS = 0.6
NEIGHBOURHOOD_SHARE = 0.02


def surroundings(balanced: np.ndarray) -> np.ndarray:
    """A guided filter's (a, b) on log luminance: a · own + b smooths within edges (He, Sun and Tang, 2010)."""
    stops = np.log2((balanced @ LUMINANCE).clip(0) + DARKEST).astype(float)
    radius = max(1, round(NEIGHBOURHOOD_SHARE * max(stops.shape)))

    def box(values: np.ndarray) -> np.ndarray:
        for _ in "yx":
            sums = np.pad(values, ((radius + 1, radius), (0, 0)), "edge").cumsum(0)
            values = (sums[2 * radius + 1 :] - sums[: -2 * radius - 1]).T / (2 * radius + 1)
        return values

    mean = box(stops)
    variance = box(stops * stops) - mean * mean
    # Squared, it tells edges from texture more sharply than the paper's rule, which leaves halos.
    slope = variance**2 / (variance**2 + EDGE_STOPS**4)
    # A window that straddles an edge knows least about either side, and counts least.
    trust = 1 / (variance + EDGE_STOPS**2)
    return np.stack([box(trust * slope), box(trust * (1 - slope) * mean)], -1) / box(trust)[..., None]


def automatic_light(balanced: np.ndarray, baseline_ev: float) -> dict[str, float]:
    """Brings the picture's mean towards grey, then reins in whichever end is left far from it."""
    # Pure blue or red light looks about as bright as its strongest channel, however little luminance it has.
    luminance = balanced @ LUMINANCE
    light = np.maximum(luminance, 1.3 * (balanced.max(2) - luminance))
    stops = np.log2(light.clip(DARKEST / 4) / MIDDLE_GREY) + baseline_ev
    darkest, dark, bright, brightest = np.percentile(stops, (1, 15, 95, 99.7))
    # Only part of the way, and not until the highlights burn: night should still look like night. Silhouettes and a
    # black sky are meant to be black, so they count as no darker than a shadow.
    exposure = np.clip(min(-0.8 * stops.clip(bright - 4).mean(), 4.5 - brightest, 3.2 - bright), -3, 3)
    settings = {
        "contrast": np.clip(12 * (5 - (bright - dark)), 0, 35),
        "highlights": np.clip(-30 * (bright + exposure - 1.3), -70, 0),
        "shadows": np.clip(-15 * (dark + exposure + 1.5), 0, 40),
        "whites": np.clip(25 * (3 - brightest - exposure), 0, 40),
        "blacks": np.clip(-20 * (darkest + exposure + 4), -40, 0),
    }
    return {"exposure_ev": round(float(exposure), 2)} | {name: round(value) for name, value in settings.items()}
