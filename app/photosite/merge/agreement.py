"""Where a frame shows what the first one does, as far as their noise lets one tell."""

import cv2
import numpy as np

from photosite.merge.filters import blurred, by_channel, channel_sum, doubled, noise_left, ramp, spread, thrice
from photosite.noise.model import NoiseModel

# Differences are judged at half size, where texture shows, and down to an eighth, where faint ghosts do.
HALVINGS = (1, 2, 3)
# The mean square of the difference, over what is expected: a frame counts fully up to one, and not from the other.
ALIKE, UNLIKE = 1.9, 3.0
# How much is added to that if all is unlike within a square of this side, at half size.
SUSPICION, SURROUNDINGS = 4, 17
# What is expected beside noise: flicker, as a share of the light; misalignment, in pixels; and what the first frame's
# demosaic has missed, as a share of its finest detail.
FLICKER, MISALIGNMENT, MISSED_DETAIL = 0.01, 0.2, 0.5


class Agreement:
    """For one area. Differences are of photosites that have been sorted into their channels, at half size."""

    def __init__(self, single: np.ndarray, density: np.ndarray, noise: NoiseModel) -> None:
        """`single` is the first frame's own result, and `density` is each colour's share of the photosites."""
        self._noise = noise
        detail = single - blurred(single, 0.7)
        missed, light = detail * detail * MISSED_DETAIL**2, single
        self._terms = []
        for halvings in HALVINGS:
            missed, light = cv2.pyrDown(missed), cv2.pyrDown(light)
            slopes = [cv2.Sobel(light, -1, x, 1 - x, ksize=1, scale=0.5 / 2**halvings) for x in (1, 0)]
            unsteady = (FLICKER * light) ** 2 + MISALIGNMENT**2 * (slopes[0] ** 2 + slopes[1] ** 2)
            left = density * noise_left(halvings)
            fixed = by_channel(missed, left) + by_channel(unsteady, density**2)
            self._terms.append((by_channel(light.clip(0), left), left, fixed))

    def of(self, difference: np.ndarray, noise: NoiseModel) -> np.ndarray:
        """From 0 to 1, at half size. `noise` is the other frame's, at the first's exposure."""
        gain, read_variance = self._noise.gain + noise.gain, self._noise.read_variance + noise.read_variance
        squares: list[np.ndarray] = []
        for light, left, fixed in self._terms:
            if squares:  # What is already left out must not spoil its surroundings at the next size.
                difference = cv2.pyrDown(difference * thrice(ramp(squares[-1], UNLIKE, ALIKE)))
            variance = cv2.add(cv2.scaleAdd(light, gain, fixed), np.append(left * read_variance + 1e-14, np.float64(0)))
            scores = difference / cv2.sqrt(variance)
            # Most changes are of brightness, which the sum of the channels shows best.
            square = (channel_sum(scores * scores) + channel_sum(scores) ** 2) / 6
            squares.append(blurred(square, 1.3))
        worst = np.minimum(squares.pop(), UNLIKE)
        for finer in reversed(squares):
            worst = np.maximum(np.minimum(finer, UNLIKE), doubled(worst, finer))
        # What lies among moving things has probably moved too, and gets less benefit of the doubt.
        suspicion = cv2.blur(ramp(worst, ALIKE, UNLIKE), (SURROUNDINGS, SURROUNDINGS))
        return ramp(spread(worst + SUSPICION * suspicion, 1), UNLIKE, ALIKE)
