"""Bright points on dark ground: stars, far lamps and catchlights.

The network's errors grow with the local contrast, so around such a point they show as a coloured square. Each point is
therefore fitted with a Gaussian, which goes past the network: it is taken from the mosaic and added to the result.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from photosite import cores
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.raw.repair.blocks import BLOCK, block_means
from photosite.rect import Rect

REACH = 5
_DOWN, _ACROSS = (axis.ravel() for axis in np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1])
_RIM = np.maximum(abs(_DOWN), abs(_ACROSS)) >= REACH - 1
# The network leaves no mark around a fainter point, and none that shows on rougher ground.
LEAST_SIGMAS, LEAST_OVER_GROUND, LEAST_OVER_TEXTURE = 20, 3, 40
MOST_MISFIT = 0.2
"""The largest that noise does not explain, as a share of the peak."""
# As σ in pixels. What is narrower is noise or a defect, and the network is to remove it.
NARROWEST, WIDEST = 0.45, 1.7
SATURATED = 0.98
FIT_STEPS = 10
AT_ONCE = 500
# The parameters: x and y; log size, stretch and shear; log brightness; log red and blue over green.
FIRST_GUESS = np.array([0, 0, np.log(0.7), 0, 0, 0, 0, 0], np.float32)
# How far each usually lies from that, which decides what few samples cannot.
USUAL_SPREAD = np.array([1, 1, 1, 0.1, 0.1, 3, 0.2, 0.2], np.float32)
LONGEST_STEP = np.array([0.3, 0.3, 0.25, 0.2, 0.2, 0.7, 0.7, 0.7], np.float32)


@dataclass(frozen=True)
class BrightPoints:
    """A row for each point, and a column for each pixel around it."""

    ys: np.ndarray
    xs: np.ndarray
    samples: np.ndarray
    """Its share of the mosaic."""
    rgb: np.ndarray

    @staticmethod
    def find(mosaic: Mosaic, noise: NoiseModel, balance: np.ndarray) -> BrightPoints:
        finder = _Finder(mosaic, noise, balance.astype(np.float32))
        peaks = finder.peaks()
        parts = cores.over_parts(peaks, finder.fit, AT_ONCE) or [finder.fit(peaks)]
        return BrightPoints(*map(np.concatenate, zip(*parts, strict=True)))

    def take_from(self, window: np.ndarray, rect: Rect) -> None:
        chosen, place = self._inside(rect)
        np.subtract.at(window, place, self.samples[chosen])

    def add_to(self, pixels: np.ndarray, rect: Rect) -> None:
        chosen, place = self._inside(rect)
        np.add.at(pixels[..., :3], place, self.rgb[chosen])
        pixels[place] = np.minimum(pixels[place], 1)

    def _inside(self, rect: Rect) -> tuple[tuple[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]:
        def within(area: Rect, ys: np.ndarray, xs: np.ndarray) -> np.ndarray:
            return (ys >= area.top) & (ys < area.bottom) & (xs >= area.left) & (xs < area.right)

        near = np.flatnonzero(within(rect.grown(REACH), self.ys, self.xs))
        ys, xs = self.ys[near, None] + _DOWN, self.xs[near, None] + _ACROSS
        points, places = np.nonzero(within(rect, ys, xs))
        return (near[points], places), (ys[points, places] - rect.top, xs[points, places] - rect.left)


@dataclass(frozen=True)
class _Finder:
    mosaic: Mosaic
    noise: NoiseModel
    balance: np.ndarray

    def peaks(self) -> np.ndarray:
        """Rows of (y, x): the brightest sample of each block that is brighter than the ground around it."""
        samples = self.mosaic.samples
        if min(samples.shape) < 2 * BLOCK:
            return np.zeros((0, 2), int)
        means = block_means(self.mosaic)
        light = means.reshape(*means.shape[:2], -1) @ np.full(means[0, 0].size, 1 / means[0, 0].size, np.float32)
        padded = np.pad(light, 1, "edge")
        ground = np.maximum(
            np.minimum(padded[:-2, 1:-1], padded[2:, 1:-1]), np.minimum(padded[1:-1, :-2], padded[1:-1, 2:])
        )
        blocks = np.argwhere((light - ground > 4 * self._sigma(ground) / BLOCK) & (ground < 1 / LEAST_OVER_GROUND))
        cells = sliding_window_view(samples, (BLOCK, BLOCK))[::BLOCK, ::BLOCK]

        def brightest(some: np.ndarray) -> np.ndarray:
            values, level = cells[*some.T].reshape(len(some), -1), ground[*some.T]
            least = np.maximum(LEAST_OVER_GROUND * level, level + LEAST_SIGMAS * self._sigma(level))
            return (some * BLOCK + np.stack(np.divmod(values.argmax(1), BLOCK), 1))[values.max(1) > least]

        peaks = np.concatenate([blocks[:0], *cores.over_parts(blocks, brightest, 8 * AT_ONCE)])
        return peaks[((peaks >= REACH) & (peaks < np.array(samples.shape) - REACH)).all(1)]

    def fit(self, peaks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The fields of BrightPoints, for those of the peaks that are points."""
        assert self.mosaic.pattern is not None
        ys, xs = peaks[:, :1] + _DOWN, peaks[:, 1:] + _ACROSS
        values, colours = (
            self.mosaic.samples[ys, xs],
            self.mosaic.pattern[ys % self.mosaic.period, xs % self.mosaic.period],
        )
        members = colours[..., None] == np.arange(3)
        rim = np.sort(np.where(members[:, _RIM], values[:, _RIM, None], np.inf), 1)
        medians = np.take_along_axis(rim, members[:, _RIM].sum(1, keepdims=True) // 2, 1)[:, 0]
        ground = np.take_along_axis(medians, colours, 1)
        excess, centre = values - ground, len(_DOWN) // 2
        texture = np.sort(abs(excess[:, _RIM]) - 2 * self._sigma(ground[:, _RIM]))[:, -_RIM.sum() // 8]
        # The first of the brightest, so that a point that lies across two blocks counts once.
        kept = (values.argmax(1) == centre) & (excess[:, centre] > LEAST_OVER_TEXTURE * texture)
        peaks, values, colours, ground, excess = (each[kept] for each in (peaks, values, colours, ground, excess))

        parameters = self._fitted(excess, ground, colours, values >= SATURATED)
        rgb = _gaussians(parameters)[0][..., None] * self._peak_colours(parameters)[:, None]
        light = np.take_along_axis(rgb, colours[..., None], 2)[..., 0]
        misfit = np.where(values >= SATURATED, (excess - light).clip(0), excess - light)
        # The point's own shot noise goes with it, since the network will expect only the ground's.
        sigma = self._sigma(ground + light)
        explained = misfit.clip(-3 * sigma, 3 * sigma)
        left = misfit - explained * (1 - self._sigma(ground) / sigma)
        size = np.exp(parameters[:, 2])
        good = abs(misfit - explained).max(1, initial=0) < MOST_MISFIT * excess[:, centre]
        good &= (size > NARROWEST) & (size < WIDEST)
        return peaks[good, 0], peaks[good, 1], (excess - left)[good], rgb[good]

    def _sigma(self, level: np.ndarray) -> np.ndarray:
        return np.sqrt(self.noise.variance_at(level.clip(0)))

    def _peak_colours(self, parameters: np.ndarray) -> np.ndarray:
        return np.exp(parameters[:, 5:6] + parameters[:, [6, 6, 7]] * np.array([1, 0, 1], np.float32)) / self.balance

    def _fitted(self, excess: np.ndarray, ground: np.ndarray, colours: np.ndarray, saturated: np.ndarray) -> np.ndarray:
        """By Gauss-Newton steps."""
        balanced = (excess * self.balance[colours]).clip(1e-9)
        core = balanced**2 / (balanced**2).sum(1, keepdims=True)
        guess = np.tile(FIRST_GUESS, (len(excess), 1))
        guess[:, 0], guess[:, 1], guess[:, 5] = core @ _ACROSS, core @ _DOWN, np.log(balanced.max(1, initial=0))
        # No lens draws an exact Gaussian, so the bright samples count as if they were a little noisier.
        trust = 1 / (self.noise.variance_at((ground + excess).clip(ground).clip(0)) + (0.03 * excess) ** 2)
        parameters, stiffness = guess.copy(), 1 / USUAL_SPREAD**2
        for _ in range(FIT_STEPS):
            shape, slopes = _gaussians(parameters)
            light = shape * np.take_along_axis(self._peak_colours(parameters), colours, 1)
            slopes = np.stack([*slopes, np.ones_like(light), colours == 0, colours == 2], 1) * light[:, None]
            weighted = slopes * (trust * ~(saturated & (light > excess)))[:, None]
            pull = weighted @ (excess - light)[..., None] - (stiffness * (parameters - guess))[..., None]
            step = np.linalg.solve(weighted @ slopes.mT + np.diag(stiffness).astype(float), pull)[..., 0]
            parameters += step / np.maximum(1, abs(step / LONGEST_STEP).max(1, keepdims=True))
        return parameters


def _gaussians(parameters: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each with a peak of 1, and the slopes of its logarithm by the first five parameters."""
    x, y, size, stretch, shear = parameters.T[:5, :, None]
    per_width, per_height = np.exp(-size - stretch), np.exp(stretch - size)
    down = (np.float32(_DOWN) - y) * per_height
    plain = (np.float32(_ACROSS) - x) * per_width
    across = plain + shear * down
    by_height = (across * shear + down) * down
    slopes = [
        across * per_width,
        (across * shear + down) * per_height,
        across * plain + by_height,
        across * plain - by_height,
        -across * down,
    ]
    return np.exp(-np.minimum(across**2 + down**2, 60) / 2), slopes
