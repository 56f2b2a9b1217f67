"""Follows a bright backdrop, such as sky, from one side of a coarse mask up to the things before it, and in between
twigs and hairs. A pixel's weight is the backdrop's share of its light, which is what leaves no halo."""

import cv2
import numpy as np

from photosite.edit.curves import eased

# Lengths are in cells of a grid that is half as fine as the outline, and colours are the roots of the channels.
WIDEST_TWIG, WIDEST_BLUR = 11, 12
# The picture's bright end is scaled to this. In a dim picture, a face would otherwise be as even as a sky.
BRIGHT_END = 0.95
# How far the backdrop is followed from the coarse mask or from a twig. An even thing of its colour that lies deeper
# is a thing of its own.
EDGE_REACH, TWIG_REACH = 5, 24
# As a share of the backdrop behind it.
BRIGHTEST_TWIG = 0.72
# From cell to cell. Clouds change more slowly than this, and even blurred edges more quickly.
STEEPEST_SLOPE = 0.012
# A pixel this far from the backdrop's colour is not of it.
UNLIKE = 0.07
COLOUR_BINS, BRIGHTEST = 48, 1.5
# A backdrop lies open over this share of the picture, and is this much brighter than the other side.
LEAST_OPEN_SHARE, LEAST_BRIGHTER = 0.01, 1.15
# As a share of the picture's bright end.
DIMMEST = 0.6
# A thicket is an island in the backdrop, of at most this share of the picture, with at least this share of twigs.
LARGEST_THICKET, LEAST_TWIGS = 0.01, 0.2


class Backdrops:
    def __init__(self, guide: np.ndarray) -> None:
        self.size = max(1, guide.shape[1] // 2), max(1, len(guide) // 2)
        guide = guide * np.float32(BRIGHT_END / np.percentile(guide[::8, ::8].mean(2), 95))
        self._colours = cv2.resize(guide, self.size, interpolation=cv2.INTER_AREA)
        self._brightness, self._light = _mean(self._colours), _mean(guide) ** 2
        # The picture without its thin dark things.
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (WIDEST_TWIG,) * 2)
        self._behind = cv2.blur(cv2.morphologyEx(self._colours, cv2.MORPH_CLOSE, disc), (3, 3))
        slopes = [cv2.Sobel(self._behind, -1, *axes, scale=1 / 8) ** 2 for axes in ((1, 0), (0, 1))]
        self._even = np.sum(slopes, (0, 3)) < STEEPEST_SLOPE**2
        self._twigs = self._brightness < BRIGHTEST_TWIG * _mean(self._behind)
        self._among_twigs = _grown(self._twigs, TWIG_REACH)
        plain = self._even & (_mean(np.abs(self._colours - self._behind)) < UNLIKE / 3)
        bright = _mean(self._behind) > max(self._brightness.mean(), DIMMEST * BRIGHT_END)
        self._open = ~_grown(~(plain & bright), 2 * EDGE_REACH) & ~self._among_twigs
        bins = (self._behind * (COLOUR_BINS / BRIGHTEST)).astype(np.int32).clip(0, COLOUR_BINS - 1)
        self._bins = (bins[..., 0] * COLOUR_BINS + bins[..., 1]) * COLOUR_BINS + bins[..., 2]

    def fitted(self, weights: np.ndarray, inside: np.ndarray) -> np.ndarray:
        """`weights`, with the backdrop on the side where it is brighter. `inside` is the coarse mask, on the grid."""
        within, beyond = (self._open & ~_grown(other, EDGE_REACH) for other in (~inside, inside))
        levels = [self._brightness[each].mean() if each.mean() > LEAST_OPEN_SHARE else 0 for each in (within, beyond)]
        selected = levels[0] > levels[1]
        side, sure, other = (inside, within, beyond) if selected else (~inside, beyond, within)
        if side.all() or max(levels) < LEAST_BRIGHTER * self._brightness[~side].mean():
            return weights
        shares = self._shares(self._reached(side, sure, other), side)
        return np.maximum(weights, shares) if selected else np.minimum(weights, 1 - shares)

    def _reached(self, side: np.ndarray, sure: np.ndarray, other: np.ndarray) -> np.ndarray:
        """All that hangs together with `side` and has the colours of `sure`, unless the other side has them too."""
        own, others = (np.bincount(self._bins[each], minlength=COLOUR_BINS**3) for each in (sure, other))
        familiar = (own > own.sum() / 5000).reshape((COLOUR_BINS,) * 3)
        for axis in range(3):
            familiar = familiar | np.roll(familiar, 1, axis) | np.roll(familiar, -1, axis)
        passable = self._even & (familiar.ravel() & (others <= own / 4))[self._bins]
        passable &= self._among_twigs | _grown(side, EDGE_REACH)
        count, labels = cv2.connectedComponents(passable.view(np.uint8), connectivity=4)
        reached: np.ndarray = np.bincount(labels[side & passable], minlength=count)[labels] > 0
        return reached & passable

    def _shares(self, reached: np.ndarray, side: np.ndarray) -> np.ndarray:
        cells, coarse = reached.astype(np.float32), (self.size[0] // 8 + 1, self.size[1] // 8 + 1)
        weighted = cv2.merge([plane * cells for plane in cv2.split(self._behind)] + [cells])
        sums = cv2.resize(weighted, coarse, interpolation=cv2.INTER_AREA)
        sums = cv2.blur(sums, (3, 3)) + 1e-3 * cv2.blur(sums, (15, 15))
        colour = cv2.resize(sums[..., :3] / (sums[..., 3:] + 1e-9), self.size)
        backdrop = _mean(colour)
        alike = eased(2 - cv2.sqrt(3 * _mean((self._colours - colour) ** 2)) * (2 / UNLIKE))
        alike *= _grown(reached, 6) | side

        behind_twigs = reached | self._thickets(reached)
        blur, darkest = self._blurs(behind_twigs | (alike > 0.5))
        darkest = np.where(behind_twigs, 0.3 * backdrop, np.minimum(darkest, 0.95 * backdrop)) ** 2
        # A pixel is part backdrop and part thing, and so is its light.
        gain = (behind_twigs | blur) * backdrop**2 / (backdrop**2 - darkest + 1e-9)
        shares = self._enlarged(gain) * (1 - self._enlarged(darkest) / self._light)
        return np.maximum(eased((shares - 0.1) / 0.75), self._enlarged(alike))

    def _thickets(self, reached: np.ndarray) -> np.ndarray:
        count, found = cv2.connectedComponents((~reached).view(np.uint8), connectivity=4)
        labels = found.astype(int)
        sizes, twigs = np.bincount(labels.ravel()), np.bincount(labels[self._twigs], minlength=count)
        return np.take((sizes < LARGEST_THICKET * reached.size) & (twigs > LEAST_TWIGS * sizes), labels)

    def _blurs(self, backdrop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cells over which the brightness keeps falling from the backdrop, and where that ends."""
        blur, front = backdrop, backdrop
        for _ in range(WIDEST_BLUR):
            front = ~blur & (self._brightness < cv2.dilate(self._brightness * front, _square(1)) - STEEPEST_SLOPE)
            blur = blur | front
        return blur, cv2.erode(np.where(blur, self._brightness, np.float32(BRIGHTEST)), _square(WIDEST_BLUR // 2))

    def _enlarged(self, plane: np.ndarray) -> np.ndarray:
        return cv2.resize(plane, self._light.shape[::-1])


def _mean(colours: np.ndarray) -> np.ndarray:
    return cv2.transform(colours, np.full((1, 3), 1 / 3))


def _square(radius: int) -> np.ndarray:
    return np.ones((2 * radius + 1,) * 2, np.uint8)


def _grown(cells: np.ndarray, by: int) -> np.ndarray:
    return cv2.dilate(cells.view(np.uint8), _square(by)).view(bool)
