"""The points and the width of a brush's stroke or a spot, as an edit stores them."""

import numpy as np

from photosite.edit.packed import pack, unpack
from photosite.errors import PhotositeError
from photosite.rect import Rect

STEPS = 2**14
"""Of a stored place, across the sensor."""
PRESSURES = 32


def packed_points(points: np.ndarray) -> str:
    """From rows of x, y and pressure, each as a share."""
    steps = (np.clip(points, -0.45, (1.45, 1.45, np.inf)) * (STEPS, STEPS, PRESSURES)).round()
    return pack(np.diff(steps, axis=0, prepend=0).astype("<i2").T.tobytes())


def points_of(packed: str) -> np.ndarray:
    try:
        points = np.frombuffer(unpack(packed), "<i2").reshape(3, -1).T.cumsum(0) / (STEPS, STEPS, PRESSURES)
        return np.vstack([points, points[-1]])  # so that a single point is a line too
    except (ValueError, IndexError) as error:
        raise PhotositeError("a stroke in its edit is damaged") from error


def radius_of(size: float, frame: Rect) -> float:
    """Of a brush or a spot, in the frame's pixels. Its size is its width, as a percentage of the longer side."""
    return size / 200 * max(frame[2:])
