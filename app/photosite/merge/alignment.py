"""Finds how a frame lies on the first: one smooth model for the camera's movement, and local shifts for parallax."""

from collections.abc import Sequence

import cv2
import numpy as np

from photosite.merge.filters import blurred, ramp
from photosite.merge.flow import Flow, SmoothModel
from photosite.merge.guides import CELL, GuidePair, Match, as_bytes, cell_means

MOST_TRACKED = 500
FIT_STEPS = 4
# The noise of a guide is not white, so a cell holds only about this many independent samples.
SAMPLES_PER_CELL = CELL * CELL / 2
# Even without noise, interpolation leaves a misfit like that of a shift by this many pixels.
USUAL_MISFIT = 0.15
# What strays further from the smooth model, as a share of the frame's long side, has moved by itself.
MOST_PARALLAX = 0.01
# The square of detail that is plain to see, in units of the noise's variance.
PLAIN_DETAIL = 4
# Two frames show one scene if these shares of their cells are alike. Fewer cells than these cannot tell.
LEAST_DRAWN_ALIKE, LEAST_LIT_ALIKE, FEWEST_CELLS = 0.2, 0.3, 25
# Black levels differ by this much from frame to frame.
LEAST_LIGHT = 5e-4


def smooth_flow(pairs: Sequence[GuidePair]) -> Flow:
    """From the coarsest of the pairs, which is the last, to the finest. It is in the frame's own pixels."""
    flow = _rough_flow(pairs[-1]).scaled(2 ** pairs[-1].halvings)
    for pair in reversed(pairs):
        flow = refined(pair, flow)
    return flow


def on_cells(pair: GuidePair, flow: Flow) -> Flow:
    """A flow of the frame, in the pixels of a guide."""
    return pair.flow(flow.scaled(0.5**pair.halvings).at(pair.still.points))


def with_parallax(pair: GuidePair, smooth: Flow) -> Flow:
    """Departs from the smooth flow only where that is seen to match better."""
    flow = on_cells(pair, smooth)
    flow, match = _with_near_things(pair, flow, pair.match(flow))
    for sigma in (3, 1):
        flow = _nudged(pair, flow, match, sigma)
        match = pair.match(flow)
    return _nudged(pair, flow, match, 1).scaled(2**pair.halvings)


def shows_same_scene(pair: GuidePair, flow: Flow) -> bool:
    """Whether a fair share of the light and of the detail in either is in both."""
    match = pair.match(cells := on_cells(pair, flow))
    if match.inside.size < FEWEST_CELLS:
        return True
    first, other = pair.lights(cells)
    noise = np.sqrt(pair.noise.variance_at(first.clip(0))) / (CELL * 2**pair.halvings)
    lit_alike = match.inside & (abs(first - other) < 0.1 * (first + other) + 4 * noise + LEAST_LIGHT)
    if lit_alike.mean() < LEAST_LIT_ALIKE:
        return False
    energy = pair.energy + match.energy
    detailed, alike = match.inside & (energy > 2 * PLAIN_DETAIL), match.misfit - 1 < 0.3 * (energy - 1)
    if detailed.sum() < 8 or alike[detailed].mean() >= LEAST_DRAWN_ALIKE:
        return True
    # Waves and leaves keep none of their detail, but the picture's broad shapes stay.
    shapes = [np.sqrt(light[match.inside].clip(0)) for light in (first, other)]
    return bool(np.var(shapes[0] - shapes[1]) < 0.1 * (shapes[0].var() + shapes[1].var()) + 1e-4 * first.mean())


def relative_sharpness(pair: GuidePair, flow: Flow) -> float:
    """The contrast of the other's fine detail over the first's, where that stands well clear of the noise."""
    match = pair.match(cells := on_cells(pair, flow))
    # Measured before the warp, whose interpolation blurs too.
    fine = [np.square(detail - blurred(detail, 1)) for detail in (pair.first, pair.other)]
    first, other = cell_means(fine[0]), cell_means(pair.warped(fine[1], cells))
    clear = match.inside & (first + other > PLAIN_DETAIL) & (match.misfit < 0.5 * (pair.energy + match.energy))
    return float(np.sqrt(np.median((other[clear] + 0.3) / (first[clear] + 0.3)))) if clear.sum() >= 8 else 1


def _rough_flow(pair: GuidePair) -> Flow:
    """To a pixel or so. Each place has one vote, so that a small, bold thing that moves is outvoted."""
    first, other = as_bytes(pair.first[pair.frame.slices]), as_bytes(pair.other)
    points = pair.still.points[pair.steepness > 1]
    points = points[:: len(points) // MOST_TRACKED + 1, None].copy()
    if len(points) < 4 or min(first.shape) < 2 * CELL:
        return pair.still
    best = _tracked(first, other, points, np.eye(2, 3))
    for guess in (_by_correlation, _by_features):
        if best[0] < 0.6 * len(points):
            best = max(best, _tracked(first, other, points, guess(first, other)), key=lambda found: found[0])
    return pair.flow(cv2.transform(pair.still.points, best[1]) - pair.still.points)


def _tracked(first: np.ndarray, other: np.ndarray, points: np.ndarray, guess: np.ndarray) -> tuple[int, np.ndarray]:
    """How many of the points agree on an affine matrix, and that matrix."""
    near = cv2.warpAffine(other, guess, first.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    found, seen, errors = cv2.calcOpticalFlowPyrLK(first, near, points, points.copy(), winSize=(15, 15), maxLevel=2)
    kept = (seen.ravel() > 0) & (errors.ravel() < 22)
    if kept.sum() < 4:
        return 0, guess
    matrix, agreeing = cv2.estimateAffinePartial2D(points[kept], found[kept], ransacReprojThreshold=1)
    return (0, guess) if matrix is None else (int(agreeing.sum()), guess @ np.vstack([matrix, (0, 0, 1)]))


def _by_correlation(first: np.ndarray, other: np.ndarray) -> np.ndarray:
    shift = cv2.phaseCorrelate(*(blurred(each.astype(np.float32) - 128, 1) for each in (first, other)))[0]
    return np.column_stack([np.eye(2), np.nan_to_num(shift)])


def _by_features(first: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For a frame that is turned by more than a few degrees."""
    finder = cv2.ORB.create(MOST_TRACKED, nlevels=2)
    (points, marks), (other_points, other_marks) = (finder.detectAndCompute(each, None) for each in (first, other))
    if min(len(points), len(other_points)) < 4:
        return np.eye(2, 3)
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING, True).match(marks, other_marks)
    ends = np.array([(points[each.queryIdx].pt, other_points[each.trainIdx].pt) for each in pairs], np.float32)
    matrix = cv2.estimateAffinePartial2D(ends[:, 0].copy(), ends[:, 1].copy())[0] if len(pairs) >= 4 else None
    return np.eye(2, 3) if matrix is None else matrix


def refined(pair: GuidePair, flow: Flow, within: np.ndarray | float = 1) -> Flow:
    """By Gauss-Newton steps on the pixels, in which a cell counts for less the worse it matches.

    `within` marks the cells that count at all. Both flows are in the frame's own pixels.
    """
    flow, model = on_cells(pair, flow), SmoothModel(*pair.frame[2:])
    terms = model.terms(flow.points)
    for _ in range(FIT_STEPS):
        match = pair.match(flow)
        certainty, pull = _evidence(pair, flow, match._replace(inside=match.inside & (within > 0)))
        used = certainty[..., 0].ravel() + certainty[..., 2].ravel() > 0
        found = pair.flow(terms @ model.fit(terms[used], certainty.reshape(-1, 3)[used], pull.reshape(-1, 2)[used]))
        flow, step = found, abs(found.shifts - flow.shifts).mean()
        if step < 0.01:
            break
    return flow.scaled(2**pair.halvings)


def _expected_misfit(pair: GuidePair) -> np.ndarray:
    return 1 + USUAL_MISFIT**2 * pair.steepness


def _evidence(pair: GuidePair, flow: Flow, match: Match) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, how certain its shift is, and that times the shift, as SmoothModel.fit takes them."""
    expected = _expected_misfit(pair)
    excess = match.misfit / expected
    trust = match.inside * ramp(pair.steepness, 0.5, 1.2)
    usual = max(1, np.median(excess[trust > 0])) if trust.any() else 1
    weight = (SAMPLES_PER_CELL * trust / (usual * expected * (1 + (excess / (2 * usual)) ** 4)))[..., None]
    return weight * pair.structure, weight * (match.pull + _times(pair.structure, flow.shifts))


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return matrices[..., :2] * vectors[..., :1] + matrices[..., 1:] * vectors[..., 1:]


def _with_near_things(pair: GuidePair, flow: Flow, match: Match) -> tuple[Flow, Match]:
    """Where the smooth flow is out by pixels, it tries OpenCV's dense flow (Kroeger and others, 2016)."""
    expected = _expected_misfit(pair)
    before = blurred(match.misfit / expected * match.inside, 0.8)
    if (before > 2).sum() < 4 or min(pair.cover[2:]) < 4 * CELL:
        return flow, match
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    finder.setFinestScale(1)
    dense = finder.calc(as_bytes(pair.first), as_bytes(pair.warped(pair.other, flow)), np.empty(0, np.float32))
    extra = cv2.medianBlur(np.dstack([cell_means(dense), before]), 3)[..., :2]
    extra[np.linalg.norm(extra, axis=2) > max(MOST_PARALLAX * max(pair.frame[2:]), 4)] = 0
    tried = pair.flow(flow.shifts + extra)
    tried = _nudged(pair, tried, pair.match(tried), 1)
    after = blurred(pair.match(tried).misfit / expected * match.inside, 0.8)
    better = (before > 1.5) & (after < 0.6 * before) & (after < 1 + 0.25 * blurred(pair.energy / expected, 0.8))
    # The flow is linear between cells, so a thing's shift must reach past its last cell.
    better = cv2.dilate(better.astype(np.uint8), np.ones((3, 3), np.uint8)) & (after < before + 0.1)
    flow = pair.flow(np.where(better[..., None], tried.shifts, flow.shifts))
    return flow, pair.match(flow)


def _nudged(pair: GuidePair, flow: Flow, match: Match, sigma: float) -> Flow:
    """One step of Lucas and Kanade's, over about `sigma` cells, taken where noise does not explain it."""
    scatter = np.maximum(_expected_misfit(pair), match.misfit)
    weight = (4 * np.pi * sigma**2 * SAMPLES_PER_CELL * match.inside / scatter).astype(np.float32)[..., None]
    (xx, xy, yy), pull = cv2.split(blurred(weight * pair.structure, sigma)), blurred(weight * match.pull, sigma)
    xx, yy = xx + 4, yy + 4  # Along a straight edge nothing is known, and the step stays small.
    step = _times(np.dstack([yy, -xy, xx]), pull) / (xx * yy - xy * xy)[..., None]
    significance = (step * pull).sum(2)
    return pair.flow(flow.shifts + step.clip(-1, 1) * ramp(significance, 8, 20)[..., None])
