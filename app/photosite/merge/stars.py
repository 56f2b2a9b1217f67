"""Aligns two frames on their stars, and tells the sky, which drifts, from the land, which does not."""

import cv2
import numpy as np

from photosite.merge.alignment import on_cells
from photosite.merge.filters import blurred, ramp, spread
from photosite.merge.flow import Flow, SmoothModel
from photosite.merge.guides import GuidePair

MOST_STARS, MOST_VOTING, FEWEST_STARS = 1000, 120, 8
LEAST_SIGMAS, LEAST_OVER_TEXTURE = 4, 5
# The sky turns by 15 degrees in an hour.
TURNS = np.radians(sorted(np.arange(-15, 15.1, 0.25), key=abs))
REACH = 2
# Few cells of the sky hold a star, while most of the land has some detail.
STAR_VOTES = 5


def sky_flow(pair: GuidePair) -> Flow | None:
    """In the frame's own pixels; None if too few stars are found in both."""
    first, other = _stars(pair.first[pair.frame.slices]), _stars(pair.other)
    if min(len(first), len(other)) < FEWEST_STARS:
        return None
    # Lamps on the land stay where they are, and may be more than the stars.
    moved = _nearest(first, other)[1] > 0.7, _nearest(other, first)[1] > 0.7
    flow = _matched(pair, first[moved[0]], other[moved[1]]) or _matched(pair, first, other)
    return flow and flow.scaled(2**pair.halvings)


def sky_share(pair: GuidePair, sky: Flow, land: Flow) -> np.ndarray:
    """For each cell, 1 where the sky's flow fits and 0 where the land's does. A plain place follows those near it."""
    on_sky, on_land = (pair.match(on_cells(pair, flow)) for flow in (sky, land))
    votes = np.log((on_land.misfit + 0.5) / (on_sky.misfit + 0.5)) * (on_sky.inside & on_land.inside)
    votes = (np.sign(votes) * ramp(abs(votes), 0.3, 1)).astype(np.float32)
    # A cell also misfits the sky's flow if that leads behind the land, but the land's flow does not fit it either.
    votes[(votes < 0) & (on_land.misfit > 2 + 0.5 * pair.energy)] = 0
    votes[votes > 0] *= STAR_VOTES
    verdict = sum(blurred(votes, sigma) / sigma for sigma in (1, 3, 9, 27))
    return (np.asarray(verdict) >= 0).astype(np.float32)


def _stars(detail: np.ndarray) -> np.ndarray:
    """Rows of (x, y) for points of light on smooth ground, the brightest first."""
    smooth = blurred(detail, 0.7)
    texture = (225 * cv2.blur(abs(smooth), (15, 15)) - 49 * cv2.blur(abs(smooth), (7, 7))) / (225 - 49)
    peaks = (smooth == spread(smooth, 3)) & (smooth > np.maximum(0.4 * LEAST_SIGMAS, LEAST_OVER_TEXTURE * texture))
    ys, xs = np.nonzero(peaks[REACH:-REACH, REACH:-REACH])
    order = np.argsort(-smooth[ys + REACH, xs + REACH])[:MOST_STARS]
    down, across = np.indices((2 * REACH + 1,) * 2).reshape(2, -1)
    ys, xs = ys[order, None] + down, xs[order, None] + across
    light = smooth[ys, xs].clip(0)
    return np.stack([(light * xs).sum(1), (light * ys).sum(1)], 1) / light.sum(1, keepdims=True)


def _nearest(points: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the nearest of the others and its distance."""
    distances = np.hypot(*(points[:, None] - others).transpose(2, 0, 1))
    return others[distances.argmin(1)], distances.min(1)


def _matched(pair: GuidePair, first: np.ndarray, other: np.ndarray) -> Flow | None:
    if min(len(first), len(other)) < FEWEST_STARS:
        return None
    side, model = max(pair.frame[2:]), SmoothModel(*pair.frame[2:])
    terms, places = model.terms(first), _voted(first, other[:MOST_VOTING], side)
    found, distances = _nearest(places, other)
    if (near := distances < side / 60).sum() < FEWEST_STARS:
        return None
    matrix = cv2.findHomography(first[near], found[near], cv2.RANSAC, 1.5)[0]
    if matrix is None:
        return None
    places = cv2.perspectiveTransform(first[None], matrix)[0]
    for tolerance in (2, 2, 1.5, 1, 0.7):  # The lens bends the stars' paths, so the match grows outwards.
        found, distances = _nearest(places, other)
        weight = (distances < tolerance)[:, None] / 0.1**2
        coefficients = model.fit(terms, weight * (1, 0, 1), weight * (found - first))
        places = first + terms @ coefficients
    if np.count_nonzero(weight) < max(FEWEST_STARS, 0.15 * min(len(first), len(other))):
        return None
    return pair.flow(model.terms(pair.still.points) @ coefficients)


def _voted(first: np.ndarray, other: np.ndarray, side: int) -> np.ndarray:
    """The first's stars under the turn and the shift on which the most pairs of bright stars agree."""
    points, targets, width = first @ (1, 1j), other @ (1, 1j), side / 100
    best_votes, best = 0.0, points
    for turn in TURNS:
        turned = (points - points.mean()) * np.exp(1j * turn) + points.mean()
        shifts = (targets - turned[:MOST_VOTING, None]).ravel()
        bins = (np.stack([shifts.imag, shifts.real]) / width + 128).astype(int).clip(0, 255)
        counts = np.bincount(bins[0] * 256 + bins[1], minlength=256 * 256).reshape(256, 256)
        _, votes, _, (x, y) = cv2.minMaxLoc(blurred(counts.astype(np.float32), 0.7))
        if votes > best_votes:
            best_votes, best = votes, turned + complex(x - 127.5, y - 127.5) * width
    return np.stack([best.real, best.imag], 1)
