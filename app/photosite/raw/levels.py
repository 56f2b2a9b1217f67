"""Counts become a Mosaic, by levels that are checked against the data."""

from typing import NamedTuple

import numpy as np

from photosite import cores
from photosite.errors import PhotositeError
from photosite.raw.capture import Capture
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import repeated
from photosite.raw.repair.neighbours import fill

PROBED_SAMPLES = 1_000_000
# As shares of the range from black to white.
MOST_BLACK_ERROR = 0.005
PILE_WIDTH = 0.0008
LOWEST_PILE = 0.5
SOFT_PILE_WIDTHS = 5
# Floating-point DNGs keep highlights above the white level; this is as much as float16 leaves room for.
BRIGHTEST_FLOAT = 1024


class Normalised(NamedTuple):
    mosaic: Mosaic
    masked_variance: float | None
    gain: float
    """How much brighter the mosaic is than by the stated white, because the sensor saturates below that."""


def normalise(capture: Capture) -> Normalised:
    counts, black = capture.counts, capture.black
    if not capture.white > black.max():
        raise PhotositeError("it is damaged: its white level is not above its black level")
    black_error, masked_variance = _measure_border(capture)
    black = black + black_error if black_error.size == 1 else _add_periods(black, black_error)
    floating = counts.dtype.kind == "f"
    white = capture.white if floating else _white_level(counts, float(black.mean()), capture.white)

    scale = np.float32(1 / (white - black.max()))
    black_rows = repeated(black, len(black), counts.shape[1])
    ceiling = BRIGHTEST_FLOAT if floating and capture.pattern is None else 1
    samples = np.empty(counts.shape, np.float32)

    def convert(rows: slice) -> None:
        band = samples[rows]
        np.subtract(counts[rows], black_rows.take(range(rows.start, rows.stop), 0, mode="wrap"), band)
        band *= scale
        np.minimum(band, ceiling, out=band)

    cores.over_bands(len(counts), convert)
    mosaic = Mosaic(samples, capture.pattern)
    if capture.bad_sites is not None:
        fill(mosaic, capture.bad_sites)
    gain = (capture.white - black.max()) / (white - black.max())
    return Normalised(mosaic, masked_variance and masked_variance * float(scale) ** 2, float(gain))


def _add_periods(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    height, width = np.maximum(first.shape, second.shape)
    return repeated(first, height, width) + repeated(second, height, width)


def _measure_border(capture: Capture) -> tuple[np.ndarray, float | None]:
    """How far covered photosites lie from the stated black, and their variance; if they do look covered."""
    nothing = np.zeros(1, np.float32), None
    if capture.masked is None or len(capture.masked) < 32:
        return nothing
    dark = capture.masked[: len(capture.masked) // 2 * 2]
    dark = dark - repeated(capture.black, *dark.shape)
    spread = 1.4826 * np.median(abs(dark - np.median(dark))) + 1
    dark = dark.clip(np.median(dark) - 6 * spread, np.median(dark) + 6 * spread)
    error = dark.reshape(len(dark) // 2, 2, -1, 2).mean((0, 2))
    variance = float((dark - repeated(error, *dark.shape)).var())
    # A margin may also hold padding, noise cut off at zero, or picture, which varies down the frame.
    drift = np.ptp([part.mean() for part in np.array_split(dark, 4)])
    covered = variance > 0.05 and (capture.masked == 0).mean() < 0.01 and drift < max(1, variance**0.5 / 4)
    if not covered or abs(error).max() > MOST_BLACK_ERROR * capture.white:
        return nothing
    # Dark picture in the margin would also lie above black, but then it goes on into the frame.
    edge = capture.counts[: len(dark), :12]
    step = (edge - repeated(capture.black, *edge.shape)).mean() - error.mean()
    if error.mean() > 0 and abs(step) < error.mean() / 2:
        return nothing
    # Within the mean's own uncertainty, the stated level stands.
    significant = abs(error).max() > max(0.5, 4 * (4 * variance / dark.size) ** 0.5)
    return error.astype(np.float32) * significant, variance


def _white_level(counts: np.ndarray, black: float, stated: float) -> float:
    """Some sensors saturate below their stated level. Samples pile up there without noise, as real light never does."""
    rows = counts[:: max(1, counts.size // PROBED_SAMPLES) | 1]
    tally = np.bincount(rows.ravel().clip(0, 65535))
    at_or_above = tally[::-1].cumsum()[::-1]
    least_pile = max(16, rows.size // 20_000)
    top = int(np.flatnonzero(at_or_above >= min(least_pile, rows.size))[-1])
    width = max(1, round(PILE_WIDTH * (stated - black)))
    if not black + LOWEST_PILE * (stated - black) < top < stated - width:
        return stated
    # On some sensors the pile is a few counts wide, which is still far less than shot noise would make it.
    start = top - SOFT_PILE_WIDTHS * width
    near = tally[start : top + width + 1]
    middle = start + int(np.convolve(near, np.bartlett(2 * width + 1), "same").argmax())
    bottom = middle - max(width, top - middle)
    piled, beneath = int(tally[bottom : top + width + 1].sum()), int(tally[max(0, bottom - 8 * width) : bottom].sum())
    core = tally[middle - width : middle + width + 1].sum()
    if piled < max(least_pile, 2 * beneath) or core < 0.6 * piled:
        return stated
    # An even patch of real light is noisier than anything darker. In a computed picture nothing has noise at all.
    steps, levels = rows[:, 12:].astype(int) - rows[:, :-12], rows[:, 12:]
    twist = abs(np.diff(steps, axis=0))[levels[1:] < bottom]
    if not twist.size or np.median(twist) < 2:
        return stated
    brightest = (levels < bottom) & (levels >= np.percentile(levels[levels < bottom], 80))
    if np.percentile(abs(steps[levels >= bottom]), 25) > np.percentile(abs(steps[brightest]), 25) / 2:
        return stated
    return bottom + int(np.argmax(tally[bottom : top + 1] >= piled / (8 * width)))
