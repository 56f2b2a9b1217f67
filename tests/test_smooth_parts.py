"""The smooth parts of a frame go to a small network at half size."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photosite.learned.engine import engine_for
from photosite.learned.inference import Inference
from photosite.learned.manifest import installed_models
from photosite.learned.tiling import cheap_cover, plan_tiles
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, shifted
from photosite.simulate.sensor import BALANCE, Sensor
from support import camera_rgb, decibels, flat, landscape

MODEL = installed_models()["balanced"]
Y, X = np.indices((320, 320))


def both_ways(scene, pattern=BAYER, tile_side=4000):
    """With the half-size network, and without."""
    sensor = Sensor(6400, pattern)
    mosaic = Mosaic(((sensor.expose(scene) - 2048.0) / 14335).astype(np.float32), pattern)
    noise = NoiseModel("profile", sensor.gain, sensor.read_variance)
    inference = Inference(engine_for(MODEL, "CPU"), mosaic, "", BALANCE, noise)
    results = np.full((2, *scene.shape[:2], 4), np.nan)
    for result, each in zip(results, (inference, replace(inference, spares_smooth_parts=False)), strict=True):
        for tile in plan_tiles(mosaic, MODEL, tile_side):
            result[(tile & mosaic.frame).slices] = each.compute(tile)
    assert (results[..., 3] == 1).all()
    return results[..., :3]


def shadow_with_detail():
    scene = flat(0.01, 320, 320) * (1 + X / 320)[..., None]
    scene[40:120, 190:280] = landscape(80, 90)
    return scene


@pytest.mark.parametrize(("top", "left"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_even_ground_is_cleaner_and_detail_is_untouched_however_the_frame_is_tiled(top, left):
    scene, pattern = shadow_with_detail(), shifted(BAYER, top, left)
    spared, full = both_ways(scene, pattern)
    assert np.array_equal(spared[48:112, 198:272], full[48:112, 198:272])
    truth = camera_rgb(scene)
    assert decibels(spared[180:], truth[180:]) > decibels(full[180:], truth[180:]) + 1
    assert abs(both_ways(scene, pattern, 144)[0] - spared).max() <= 1e-5


def test_blurred_detail_goes_to_the_half_size_network_and_loses_nothing():
    scene = flat(0.05, 320, 320) * (1 + 0.4 * np.sin(X / 4) * np.sin(Y / 5))[..., None]
    spared, full = both_ways(scene)
    assert (spared != full).any(2).mean() > 0.9
    assert decibels(spared, camera_rgb(scene)) > decibels(full, camera_rgb(scene)) - 0.05


def test_no_join_shows():
    scene = shadow_with_detail()
    spared, full = (result - camera_rgb(scene) for result in both_ways(scene))
    down, down_in_full = (abs(np.diff(error[128:, 190:280], axis=0)).mean((1, 2)) for error in (spared, full))
    assert down.max() <= down_in_full.max()
    assert abs(spared[128:].mean((0, 1))).max() < 0.02 * camera_rgb(scene)[128:].min()


@pytest.mark.parametrize(
    "detail",
    [
        0.3 * (X % 2),
        0.3 * np.sin(1.1 * X + 0.7 * Y),
        0.6 * (X + 0.1 * Y > 170),
        0.8 * (Y == 150),
        1.5 * np.exp(-((X % 40 - 20) ** 2 + (Y % 40 - 20) ** 2) / 2),
    ],
    ids=["finest stripes", "weave", "edge", "hair", "stars"],
)
def test_detail_near_the_noise_is_kept(detail):
    scene = flat(0.04, 320, 320) * (1 + detail[..., None])
    spared, full = (decibels(result, camera_rgb(scene)) for result in both_ways(scene))
    assert spared > full - 0.05


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 30))
def test_a_cover_has_each_wanted_cell_once_and_costs_no_more_than_the_whole(seed, height, width):
    rng = np.random.default_rng(seed)
    wanted, covered = rng.random((height, width)) < rng.random() ** 4, np.zeros((height, width), int)
    for rect in (rects := cheap_cover(wanted, 3)):
        covered[rect.slices] += 1
    assert (covered[wanted] == 1).all()
    assert sum((rect.width + 3) * (rect.height + 3) for rect in rects) <= (width + 3) * (height + 3)


def test_a_cover_leaves_out_what_lies_between_far_corners():
    wanted = np.zeros((30, 30), bool)
    wanted[:3, :4] = wanted[-2:, -5:] = True
    assert sorted(cheap_cover(wanted, 3)) == [(0, 0, 4, 3), (25, 28, 5, 2)]


def test_faint_stars_far_apart_keep_their_light():
    line = np.exp(-((np.arange(640) % 91.3 - 40) ** 2) / 2)
    stars = 0.018 * line[:, None] * line  # about 5σ
    near = stars > 2e-5
    spared, full = (
        (result[near, 1] - result[~near, 1].mean()).sum()
        for result in both_ways(flat(0.01, 640, 640) + stars[..., None])
    )
    assert spared > 0.95 * full
