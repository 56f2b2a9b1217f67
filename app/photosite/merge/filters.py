"""Small operations on pictures of float32, which OpenCV does several times as fast as NumPy."""

from functools import cache

import cv2
import numpy as np

from photosite.rect import Rect

cv2.setNumThreads(0)  # Photosite shares its work among threads itself.
BINOMIAL = np.array([1, 4, 6, 4, 1]) / 16


def widened(pixels: np.ndarray) -> np.ndarray:
    """float16 as float32."""
    return cv2.multiply(pixels, np.ones(4), dtype=cv2.CV_32F)


def narrowed(pixels: np.ndarray) -> np.ndarray:
    return cv2.multiply(pixels, np.ones(4), dtype=cv2.CV_16F)


def by_channel(pixels: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return cv2.transform(pixels, np.diag(factors))


def channel_sum(pixels: np.ndarray) -> np.ndarray:
    return cv2.transform(pixels, np.ones((1, 3)))


def brightest_channel(pixels: np.ndarray) -> np.ndarray:
    return np.maximum.reduce(cv2.split(pixels))


def thrice(plane: np.ndarray) -> np.ndarray:
    """One plane as three channels. NumPy's broadcasting over the last axis is slow."""
    return cv2.cvtColor(plane, cv2.COLOR_GRAY2RGB)


def blurred(pixels: np.ndarray, sigma: float) -> np.ndarray:
    side = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(pixels, (side, side), sigma)


def spread(plane: np.ndarray, reach: int) -> np.ndarray:
    """The greatest value within reach."""
    return cv2.dilate(plane, np.ones((2 * reach + 1, 2 * reach + 1), np.uint8))


def doubled(pixels: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Takes the result of pyrDown back to the size that it came from."""
    return cv2.pyrUp(pixels, dstsize=like.shape[1::-1])


def ramp(values: np.ndarray, zero_at: float, one_at: float) -> np.ndarray:
    return ((values - zero_at) * (1 / (one_at - zero_at))).clip(0, 1)


def extended(pixels: np.ndarray, rect: Rect, wanted: Rect, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
    """The pixels of `rect`, with a border that makes them those of `wanted`."""
    if rect == wanted:
        return pixels
    sides = rect.top - wanted.top, wanted.bottom - rect.bottom, rect.left - wanted.left, wanted.right - rect.right
    return cv2.copyMakeBorder(pixels, *sides, border)


def cut(pixels: np.ndarray, rect: Rect, part: Rect) -> np.ndarray:
    return pixels[part.moved(-rect.left, -rect.top).slices]


@cache
def noise_left(halvings: int) -> float:
    """The share of white noise's variance that remains after so many steps of pyrDown."""
    kernel = np.ones(1)
    for step in range(halvings):
        kernel = np.convolve(kernel, np.kron(BINOMIAL, np.eye(1, 2**step)[0]))
    return float(kernel @ kernel) ** 2
