"""The sensor's samples on a scale from black to white."""

from dataclasses import dataclass

import numpy as np

from photosite.rect import Rect


@dataclass(frozen=True)
class Mosaic:
    samples: np.ndarray
    """float32, 0 at black and 1 at the white level, negatives kept. Rows × columns, and × 1 or 3 without a pattern."""
    pattern: np.ndarray | None

    @property
    def frame(self) -> Rect:
        return Rect(0, 0, self.samples.shape[1], self.samples.shape[0])

    @property
    def period(self) -> int:
        return 1 if self.pattern is None else len(self.pattern)

    def window(self, rect: Rect) -> np.ndarray:
        """A copy of `rect`. What lies outside the frame is mirrored in, with the pattern kept in phase."""
        if rect & self.frame == rect:
            return self.samples[rect.slices].copy()
        rows = _mirrored(rect.top, rect.bottom, self.frame.height, self.period)
        columns = _mirrored(rect.left, rect.right, self.frame.width, self.period)
        inside = self.samples[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        return inside[rows - rows.min()].take(columns - columns.min(), 1)

    def around(self, sites: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """For each index into the flattened samples, those at the 2×N `offsets` from it, mirrored as in `window`."""
        (height, width), reach = self.samples.shape, int(abs(offsets).max())
        y, x = np.divmod(sites, width)
        found = self.samples.ravel().take(sites[:, None] + (offsets[0] * width + offsets[1]), mode="clip")
        rim = np.flatnonzero((np.minimum(y, x) < reach) | (y >= height - reach) | (x >= width - reach))
        rows, columns = (_mirrored(-reach, size + reach, size, self.period) for size in (height, width))
        found[rim] = self.samples[rows[y[rim, None] + offsets[0] + reach], columns[x[rim, None] + offsets[1] + reach]]
        return found

    def binned(self, rect: Rect, step: int) -> np.ndarray:
        """RGB from one period of the pattern in every `step`, without interpolation."""
        period = self.period
        whole_periods = Rect(0, 0, self.frame.width // period, self.frame.height // period)
        cells = Rect(rect.left // period, rect.top // period, -(-rect.width // period), -(-rect.height // period))
        cells = cells & whole_periods or Rect(whole_periods.width - 1, whole_periods.height - 1, 1, 1)
        part = self.samples[Rect(*(period * side for side in cells)).slices]
        if self.pattern is None:
            return part[::step, ::step] * np.ones(3, np.float32)
        sites = [part[y :: period * step, x :: period * step] for y, x in np.ndindex(period, period)]
        share = np.eye(3, dtype=np.float32)[self.pattern.ravel()]
        return np.stack(sites, -1) @ (share / share.sum(0))


def _mirrored(start: int, stop: int, size: int, period: int) -> np.ndarray:
    wanted = np.arange(start, stop)
    folded = size - 1 - abs(wanted % (2 * size - 2) - (size - 1))
    in_phase = folded + (wanted - folded + period // 2) % period - period // 2
    return in_phase + period * (in_phase < 0) - period * (in_phase >= size)
