"""Where a spot takes its pixels from, and how they are matched to its surroundings.

Both come from the mosaic, so they are the same for every zoom, tile and demosaic.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from photosite.edit.controls import Point
from photosite.edit.curves import eased
from photosite.edit.spots import HEAL, Spot
from photosite.photo.grids import on_grid, resample_grid
from photosite.photo.lens import Lens
from photosite.photo.painting import distances
from photosite.photo.strokes import points_of, radius_of
from photosite.rect import Rect

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

# In cells over a spot's area: for its outline, for matching the light, and for finding its source.
PATCH_SIDE, MATCH_SIDE, SEARCH_SIDE = 96, 32, 24
# In radii: the ring between the spot's edge and this is what it has to match.
RING = 1.4
MOST_RING_SAMPLES = 200
# Added before a ratio is taken, so that noise in the shadows gives no wild one.
LIGHT_FLOOR = 0.002
SEARCH_DISTANCES, SEARCH_DIRECTIONS = (0.9, 1.2, 1.8), 12


def line_of(spot: Spot, sensor: Rect) -> tuple[np.ndarray, float]:
    """Its points and its radius, in the sensor's pixels."""
    return points_of(spot.points)[:, :2] * sensor[2:], max(1, radius_of(spot.size, sensor))


def area_of(spot: Spot, sensor: Rect) -> Rect:
    """With its ring."""
    places, radius = line_of(spot, sensor)
    return Rect.enclosing(places.min(0) - RING * radius, places.max(0) + RING * radius)


def patch_for(spot: Spot, photo: Photo, lens: Lens) -> np.ndarray:
    """Over the spot's area: the gains for the source's red, green and blue, and how much of the source to take."""
    sensor = photo.mosaic.frame
    area, radii = area_of(spot, sensor), _radii(spot, sensor, MATCH_SIDE)
    cover = eased((1 - _radii(spot, sensor, PATCH_SIDE)) / max(spot.feather / 100, 0.05))
    cover[[0, -1]] = cover[:, [0, -1]] = 0
    stops, ring = np.zeros((MATCH_SIDE**2, 3)), np.argwhere((radii >= 1) & (radii < RING))
    if spot.mode == HEAL and len(ring):
        source = area.moved(*np.multiply(spot.offset, sensor[2:]).round().astype(int).tolist())
        change = _stops(photo, area, MATCH_SIDE, lens) - _stops(photo, source, MATCH_SIDE, lens)
        ring = ring[:: len(ring) // MOST_RING_SAMPLES + 1]
        cells, aspect = np.indices(radii.shape).reshape(2, -1, 1), area.width / area.height
        squares = (cells[0] - ring[:, 0]) ** 2 + ((cells[1] - ring[:, 1]) * aspect) ** 2
        # Near samples count most, but several always do, since each has noise.
        weights = 1 / (squares.astype(np.float32) + 2) ** 2
        stops = weights @ change[tuple(ring.T)] / weights.sum(1, keepdims=True)
    return np.dstack([resample_grid(np.exp2(stops).reshape(*radii.shape, 3), PATCH_SIDE, PATCH_SIDE), cover])


def best_offset(spot: Spot, photo: Photo, lens: Lens, others: Sequence[Spot]) -> Point:
    """To a place near by whose ring looks like the spot's, and which has no blemish of its own."""
    sensor = photo.mosaic.frame
    area, radii = area_of(spot, sensor), _radii(spot, sensor, SEARCH_SIDE)
    inside, ring, own = radii < 1, radii >= 1, _stops(photo, area, SEARCH_SIDE, lens)
    taken = [area_of(other, sensor) for other in others]

    def cost(step: np.ndarray) -> tuple[bool, bool, float]:
        source = area.moved(*step.tolist())
        seen = _stops(photo, source, SEARCH_SIDE, lens)
        change, rough = (own - seen)[ring], abs(seen - seen[ring].mean(0))
        blemish = max(0, rough[inside].max(initial=0) - rough[ring].max())
        unlike = change.std(0).mean() + 0.2 * abs(change.mean(0)).mean() + blemish
        return source & sensor != source, any((source & other).area for other in taken), float(unlike)

    turns = np.linspace(0, 2 * np.pi, SEARCH_DIRECTIONS, endpoint=False)
    directions = np.c_[np.cos(turns), np.sin(turns)]
    directions /= abs(directions).max(1, keepdims=True)
    steps = np.concatenate([directions * area[2:] * distance for distance in SEARCH_DISTANCES]).round().astype(int)
    x, y = (min(steps, key=cost) / sensor[2:]).round(6).tolist()
    return x, y


def _radii(spot: Spot, sensor: Rect, side: int) -> np.ndarray:
    places, radius = line_of(spot, sensor)
    return distances(area_of(spot, sensor), places, np.full(len(places), radius), (side, side))


def _stops(photo: Photo, area: Rect, side: int, lens: Lens) -> np.ndarray:
    """The logarithm of the evenly lit camera RGB there, as a small square. Beyond the sensor its edge goes on."""
    mosaic = photo.mosaic
    within = area & mosaic.frame if (area & mosaic.frame).area else Rect(0, 0, 1, 1)
    rgb = mosaic.binned(within, max(1, min(within[2:]) // (4 * side * mosaic.period))).astype(np.float32)
    size = min(rgb.shape[1], side), min(len(rgb), side)
    rgb = np.dstack([np.asarray(Image.fromarray(rgb[..., n]).resize(size, Image.Resampling.BOX)) for n in range(3)])
    places = (np.indices((side, side))[::-1].reshape(2, -1).T + 0.5) / side * area[2:] + area[:2]
    rgb = on_grid(rgb, ((places - within[:2]) / within[2:]).clip(0, 1))
    if lens.shading is not None:
        rgb = rgb * on_grid(lens.shading, places / mosaic.frame[2:])
    return np.log2(rgb.clip(0) + LIGHT_FLOOR).reshape(side, side, 3)
