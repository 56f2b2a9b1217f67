"""A body's noise at one ISO, from dark frames, pairs of flats, or ordinary photos."""

from dataclasses import dataclass, field

import numpy as np

from photosite.noise.estimate import TransferPoint, fit_transfer_curve, transfer_points
from photosite.noise.model import NoiseModel
from photosite.noise.table import Row
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import repeated

MEASURED_SIDE = 2400
BLOCK = 48
HOT_SIGMAS = 12


@dataclass(frozen=True)
class Dark:
    variance: float
    kurtosis: float
    row_variance: float
    column_variance: float


@dataclass
class Series:
    """The frames of one ISO, given in the order they were shot."""

    iso: float
    darks: list[Dark] = field(default_factory=list)
    paired: list[TransferPoint] = field(default_factory=list)
    single: list[TransferPoint] = field(default_factory=list)
    estimates: list[NoiseModel] = field(default_factory=list)
    _last: np.ndarray | None = None

    def add(self, mosaic: Mosaic) -> None:
        top, left = (max(0, side - MEASURED_SIDE) // 24 * 12 for side in mosaic.samples.shape)
        middle = mosaic.samples[top : top + MEASURED_SIDE, left : left + MEASURED_SIDE].copy()
        if dark := _measure_dark(middle):
            self.darks.append(dark)
            return
        points = transfer_points(mosaic)
        estimate = fit_transfer_curve(points)
        self.single += points
        self.estimates += [estimate] if points else []
        pair = []
        if self._last is not None and self._last.shape == middle.shape:
            pair = _measure_pair(self._last, middle, mosaic, estimate)
        self.paired += pair
        self._last = None if pair else middle

    def rest(self) -> None:
        """Lets go of the frame that was waiting for its pair."""
        self._last = None

    @property
    def points(self) -> list[TransferPoint]:
        return self.paired or self.single

    def row(self) -> Row | None:
        """None if there were only darks, which say nothing of the gain."""
        if not self.points:
            return None
        if not self.darks:
            fit = fit_transfer_curve(self.points)
            return Row(self.iso, fit.gain, fit.read_variance)
        dark = Dark(*np.median([list(vars(dark).values()) for dark in self.darks], 0).tolist())
        fit = fit_transfer_curve(self.points, dark.variance)
        return Row(self.iso, fit.gain, dark.variance, dark.kurtosis, dark.row_variance, dark.column_variance)


def _measure_dark(samples: np.ndarray) -> Dark | None:
    """None if any light reached the frame, or if the camera cut the noise off at black."""
    height, width = samples.shape
    spread = 1.4826 * float(np.median(abs(samples - np.median(samples)))) or float(samples.std())
    noise = np.where(abs(samples) < HOT_SIGMAS * spread, samples, 0).astype(float)
    lit = abs(noise.mean()) > spread / 4 or (abs(samples) >= HOT_SIGMAS * spread).mean() > 1e-3
    if lit or samples.min() >= 0 or min(height, width) < BLOCK:
        return None
    rows, columns = noise.mean(1, keepdims=True), noise.mean(0, keepdims=True)
    rest = noise - rows - columns + noise.mean()
    own = rest.var()
    # A line's mean also holds the average of its photosites' own noise.
    by_row, by_column = max(0, rows.var() - own / width), max(0, columns.var() - own / height)
    return Dark(noise.var(), (rest**4).mean() / own**2, by_row, by_column)


def _measure_pair(first: np.ndarray, second: np.ndarray, mosaic: Mosaic, alone: NoiseModel) -> list[TransferPoint]:
    """Subtracting two frames leaves out the photosites' uneven response. Empty if they are not of the same thing."""
    assert mosaic.pattern is not None
    height, width = (side // BLOCK * BLOCK for side in first.shape)
    if not height or not width:
        return []

    def blocks(plane: np.ndarray) -> np.ndarray:
        return plane[:height, :width].reshape(-1, BLOCK, width // BLOCK, BLOCK).swapaxes(1, 2).reshape(-1, BLOCK**2)

    points = []
    for colour in range(3):
        sites = repeated(mosaic.pattern, BLOCK, BLOCK).ravel() == colour
        a, b = blocks(first)[:, sites], blocks(second)[:, sites]
        unclipped = (np.maximum(a, b).max(1) < 0.98) & (np.minimum(a, b).min(1) != 0)
        levels, variances = (a + b)[unclipped].mean(1) / 2, (a - b)[unclipped].var(1, ddof=1) / 2
        for group in np.array_split(np.argsort(levels), 3) if len(levels) >= 3 else ():
            points.append(TransferPoint(float(levels[group].mean()), float(variances[group].mean()), a[group].size))
    # Of different things, or differently exposed, the difference would hold more than either frame's noise.
    alike = abs(first.mean() - second.mean()) < 0.05 * first.mean()
    return points if alike and all(p.variance < 1.2 * alone.variance_at(p.level) for p in points) else []
