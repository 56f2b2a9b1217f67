"""Measures in the picture itself how much larger or smaller red and blue are drawn than green."""

import numpy as np

from photosite.photo.grids import on_grid
from photosite.raw.mosaic import Mosaic

MOST_EDGES, LEAST_EDGES = 3000, 40
ALONG = np.arange(-4, 5)
"""The samples across each edge, in cells of the pattern."""
MOST_SCALE = 0.005


def lateral_scales(mosaic: Mosaic, centre: np.ndarray) -> np.ndarray:
    """For each of RGB, how much further from the centre it lies than green, as a share of the radius."""
    cells, period = mosaic.binned(mosaic.frame, 1), mosaic.period
    points, outward, radii = _radial_edges(cells, centre / period)
    if len(points) < LEAST_EDGES:
        return np.zeros(3)

    def profiles(colour: int, scale: float) -> np.ndarray:
        """Across each edge, from its mean and to a length of 1, which leaves out the edge's own colour."""
        # A colour's photosites need not lie in the middle of their cell.
        own = (
            np.zeros(2)
            if mosaic.pattern is None
            else (np.argwhere(mosaic.pattern == colour).mean(0)[::-1] + 0.5) / period - 0.5
        )
        places = points[:, None] - own + outward[:, None] * (ALONG + scale * radii[:, None])[..., None]
        values = on_grid(cells[..., colour], places.reshape(-1, 2) / (np.array(cells.shape[1::-1]) - 1)).reshape(
            len(points), -1
        )
        values -= values.mean(1, keepdims=True)
        return values / (np.linalg.norm(values, axis=1, keepdims=True) + 1e-9)

    green, scales = profiles(1, 0), np.zeros(3)
    slope = np.gradient(green, axis=1)
    slope -= slope.mean(1, keepdims=True) + green * (slope * green).sum(1, keepdims=True)
    for colour in (0, 2):
        for _ in range(5):
            own = profiles(colour, scales[colour])
            alike = (own * green).sum(1) > 0.8
            shifts = ((green - own) * slope).sum(1) / ((slope**2).sum(1) + 1e-9)
            if alike.sum() >= LEAST_EDGES:
                scales[colour] += 0.8 * np.median((shifts / radii)[alike])
    return scales.clip(-MOST_SCALE, MOST_SCALE)


def _radial_edges(cells: np.ndarray, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The strongest unclipped edges that lie across the radius, away from the centre: (x, y), direction and radius."""
    green, rim = cells[..., 1], 12
    step = max(1, round((green.size / 500_000) ** 0.5))
    lines = (np.arange(rim, side - rim, step) for side in green.shape)
    y, x = (axis.ravel() for axis in np.meshgrid(*lines, indexing="ij"))
    outward = np.stack([x, y], 1) + 0.5 - centre
    radii = np.hypot(*outward.T)
    outward /= radii[:, None] + 1e-9
    across, down = green[y, x + 1] - green[y, x - 1], green[y + 1, x] - green[y - 1, x]
    strength = abs(across * outward[:, 0] + down * outward[:, 1]) - abs(down * outward[:, 0] - across * outward[:, 1])
    strength *= (radii > 0.4 * np.hypot(*centre)) / np.sqrt(green[y, x].clip(0) + 0.02)
    best = np.argsort(-strength)[:MOST_EDGES]
    best = best[strength[best] > 0.05]
    ends = np.rint(np.stack([x, y], 1)[best, None] + outward[best, None] * ALONG[:, None]).astype(int)
    best = best[cells[ends[..., 1], ends[..., 0]].max((1, 2), initial=0) < 0.95]
    return np.stack([x, y], 1)[best], outward[best], radii[best]
