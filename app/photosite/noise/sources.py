"""Picks the best source for a frame's noise."""

import math

from photosite.errors import PhotositeError
from photosite.noise.estimate import NOISELESS, estimate_noise
from photosite.noise.model import NoiseModel
from photosite.noise.table import look_up
from photosite.raw.metadata import Metadata
from photosite.raw.mosaic import Mosaic

# An estimate can err high, through texture, and low, where compression has smoothed the noise away. So a profile is
# doubted only when the two variances differ by more than these.
MOST_ABOVE_ESTIMATE = 100
MOST_BELOW_ESTIMATE = 30
# No sensor fills up with fewer than ten electrons, or holds more than a few million.
BELIEVABLE_GAINS = (1e-7, 0.1)
MOST_READ_VARIANCE = 0.02
NOTICEABLE_VARIANCE = 3e-5
TYPICAL_LEVEL = 0.1


def find_noise(
    mosaic: Mosaic, metadata: Metadata, profile: tuple[float, float] | None, masked_variance: float | None
) -> tuple[NoiseModel, list[str]]:
    """The noise model, and notices about any source that had to be passed over."""
    if mosaic.pattern is None:  # A demosaic has changed the noise that a table or a profile describes.
        return estimate_noise(mosaic), []
    notices = []
    try:
        if tabled := look_up(metadata):
            return tabled, []
    except PhotositeError as error:
        notices.append(f"The calibration table was not used: {error}.")
    if profile:
        # Some writers round a tiny read variance to zero or just below.
        stated = NoiseModel("profile", profile[0], max(profile[1], NOISELESS.read_variance))
        if _believable(stated, estimate_noise(mosaic, masked_variance, quick=True)):
            return stated, notices
        notices.append("The DNG's noise profile does not fit the picture, so the noise was estimated.")
    return estimate_noise(mosaic, masked_variance), notices


def _believable(stated: NoiseModel, estimate: NoiseModel) -> bool:
    if not (BELIEVABLE_GAINS[0] <= stated.gain <= BELIEVABLE_GAINS[1] and math.isfinite(stated.read_variance)):
        return False
    claimed, seen = stated.variance_at(TYPICAL_LEVEL), estimate.variance_at(TYPICAL_LEVEL)
    too_high = claimed > max(MOST_ABOVE_ESTIMATE * seen, NOTICEABLE_VARIANCE)
    too_low = seen > max(MOST_BELOW_ESTIMATE * claimed, NOTICEABLE_VARIANCE)
    return stated.read_variance <= MOST_READ_VARIANCE and not too_high and not too_low
