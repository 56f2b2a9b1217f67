"""A small network takes the smooth parts of a frame. Here `fast` stands in for it, beside `balanced`."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photosite.learned.detail import STEP, DetailMap
from photosite.learned.engine import engine_for
from photosite.learned.inference import Inference
from photosite.learned.manifest import installed_models
from photosite.learned.tiling import part_in_view, plan_tiles
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, shifted
from photosite.rect import Rect
from photosite.simulate.sensor import BALANCE, Sensor
from support import flat

LARGE, SMALL = (engine_for(installed_models()[name], "CPU") for name in ("balanced", "fast"))


def inference_of(scene, iso=1600, pattern=BAYER):
    sensor = Sensor(iso, pattern)
    mosaic = Mosaic(((sensor.expose(scene) - 2048.0) / 14335).astype(np.float32), pattern)
    return Inference(LARGE, mosaic, "", BALANCE, NoiseModel("profile", sensor.gain, sensor.read_variance), SMALL)


def with_patches(height, width, *patches):
    scene = flat(0.1, height, width).copy()
    for patch in patches:
        scene[patch.slices] *= np.random.default_rng(0).uniform(0.2, 2, (*scene[patch.slices].shape[:2], 1))
    return scene


def map_of(inference, tile_side=576):
    return DetailMap.of(inference.mosaic, inference.noise, plan_tiles(inference.mosaic, LARGE.model, tile_side))


@pytest.mark.parametrize("iso", [100, 1600, 25600])
def test_an_even_or_shaded_ground_is_smooth_at_any_iso(iso):
    shading = np.linspace(0.5, 2, 640, dtype=np.float32)[:, None]
    assert not map_of(inference_of(flat(0.1, 480, 640) * shading, iso)).shares.any()


@given(
    st.integers(0, 3), st.lists(st.tuples(st.integers(0, 690), st.integers(0, 490)), max_size=4), st.integers(200, 576)
)
@settings(max_examples=15)
def test_detail_is_left_to_the_large_network_alone_and_every_pixel_gets_its_shares(phase, corners, tile_side):
    patches = [Rect(*corner, 30, 30) & Rect(0, 0, 700, 500) for corner in corners]
    inference = inference_of(with_patches(500, 700, *patches), 100, shifted(BAYER, *divmod(phase, 2)))
    detail = map_of(inference, tile_side)
    cover, shares = detail.cover, detail.share_in(detail.cover)[..., 0]
    assert all((shares[patch.moved(-cover.left, -cover.top).slices] == 1).all() for patch in patches)
    assert max(abs(np.diff(shares, axis=axis)).max() for axis in (0, 1)) <= 0.25

    runs = np.zeros((2, *shares.shape), int)
    for tile in plan_tiles(inference.mosaic, LARGE.model, tile_side):
        large, small = detail.split(tile)
        for network, rect in [(0, large), *((1, each) for each in small)]:
            runs[network][rect.moved(-cover.left, -cover.top).slices] += 1
    assert (runs[0][shares > 0] == 1).all()
    assert (runs[1][shares < 1] == 1).all()


def test_the_result_is_the_two_networks_by_their_shares_in_whatever_rectangle_it_is_computed():
    inference = inference_of(with_patches(400, 560, Rect(400, 40, 40, 40)))
    (tile,) = inference.tiles_in(inference.mosaic.frame)
    share, whole = map_of(inference).share_in(tile), inference.compute(tile)
    large, small = (replace(inference, engine=each, small_engine=None).compute(tile) for each in (LARGE, SMALL))
    assert 0.01 < share.mean() < 0.3
    assert whole == pytest.approx(large * share + small * (1 - share), rel=1e-3)
    part = part_in_view(tile, Rect(300, 70, 130, 100), STEP)
    assert np.array_equal(inference.compute(part), whole[part.slices])
