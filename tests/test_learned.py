import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photosite.edit.edit import Edit
from photosite.errors import PhotositeError
from photosite.learned.engine import engine_for
from photosite.learned.inference import Inference
from photosite.learned.job import Job
from photosite.learned.manifest import installed_models
from photosite.learned.tiling import plan_tiles
from photosite.noise.model import NoiseModel
from photosite.photo.network_input import inference_for
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, XTRANS, shifted
from photosite.rect import Rect
from photosite.simulate.sensor import BALANCE, Sensor
from support import CLASSICAL, camera_rgb, decibels, flat, landscape, open_photo, render, shoot

MODELS = list(installed_models().values())
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.id)


def infer(model, scene, iso, *, pattern=None, tile_side=4000, spoil=lambda samples: samples):
    sensor = Sensor(iso, model.pattern if pattern is None else pattern)
    mosaic = Mosaic(spoil((sensor.expose(scene) - 2048.0) / 14335).astype(np.float32), sensor.pattern)
    noise = NoiseModel("profile", sensor.gain, sensor.read_variance)
    result = np.full((*scene.shape[:2], 4), np.nan)
    inference = Inference(engine_for(model, "CPU"), mosaic, "", BALANCE, noise)
    for tile in plan_tiles(mosaic, model, tile_side):
        result[(tile & mosaic.frame).slices] = inference.compute(tile)
    return result[..., :3]


@every_model
@given(st.integers(0, 5), st.integers(0, 5), st.integers(8, 150), st.integers(8, 150), st.integers(40, 100))
def test_tiled_equals_whole_at_any_phase_and_size(model, top, left, height, width, tile_side):
    scene, pattern = landscape(height, width), shifted(model.pattern, top, left)
    whole = infer(model, scene, 3200, pattern=pattern)
    assert abs(infer(model, scene, 3200, pattern=pattern, tile_side=tile_side) - whole).max() <= 1e-5
    assert whole.mean((0, 1)) == pytest.approx(camera_rgb(scene).mean((0, 1)), rel=0.02 + 1 / min(height, width))


@pytest.mark.parametrize("pattern", [BAYER, XTRANS])
@pytest.mark.parametrize(("iso", "gain_db"), [(100, 1), (6400, 8), (51200, 10)])
def test_the_network_beats_the_classical_demosaic(tmp_path, gpu, pattern, iso, gain_db):
    photo, truth = open_photo(shoot(tmp_path / "a.dng", iso=iso, pattern=pattern)), camera_rgb(landscape())
    learned, classical = (decibels(render(gpu, photo, edit, space=None), truth) for edit in (Edit(), CLASSICAL))
    assert learned > classical + gain_db


@every_model
def test_shadows_keep_their_level_and_colour(model):
    scene = flat(0.01, 288, 288)
    assert infer(model, scene, 6400).mean((0, 1)) == pytest.approx(camera_rgb(scene)[0, 0], rel=0.03)


@every_model
def test_a_sensor_that_clips_at_black_gets_no_cast(model):
    scene = flat(0.004, 288, 288)
    balanced = infer(model, scene, 6400, spoil=lambda samples: samples.clip(0)).mean((0, 1)) * BALANCE
    assert balanced == pytest.approx([0.004] * 3, abs=0.0008)


@every_model
@pytest.mark.parametrize("axis", [0, 1])
def test_banding_is_removed(model, axis):
    bands = np.expand_dims(np.random.default_rng(0).normal(0, 0.3 * Sensor().read_variance ** 0.5, 288), axis)
    scene = flat(0.004, 288, 288)
    left = infer(model, scene, 6400, spoil=lambda samples: samples + bands) - infer(model, scene, 6400)
    assert left[..., 1].mean(axis).std() < 0.45 * bands.std()


@every_model
def test_the_pattern_leaves_no_grid_in_a_flat_patch(model):
    patch = infer(model, flat((0.2, 0.15, 0.1), 288, 288), 1600)
    amplitudes = abs(np.fft.fft2(patch / patch.mean((0, 1)) - 1, axes=(0, 1))) / 288**2
    assert amplitudes[::12, ::12].max() < 0.003


def test_strength_brings_back_neutral_grain_by_the_documented_formula(tmp_path, gpu):
    photo = open_photo(shoot(tmp_path / "a.dng", iso=12800))
    classical, learned = render(gpu, photo, space=None), render(gpu, photo, Edit(), space=None)
    removed = ((classical - learned) * BALANCE) @ (0.2126, 0.7152, 0.0722)
    for strength in (0, 40):
        expected = learned + (1 - strength / 100) * removed[..., None] / BALANCE
        assert render(gpu, photo, Edit(strength=strength), space=None) == pytest.approx(expected, abs=6e-4)


def test_a_higher_noise_level_smooths_more(tmp_path, gpu):
    photo = open_photo(shoot(tmp_path / "a.dng", flat(0.1), 6400))
    low, right = (render(gpu, photo, Edit(noise_level=level), space=None)[..., 1].std() for level in (40, 100))
    assert low > 2 * right


@pytest.fixture
def large(tmp_path):
    return inference_for(open_photo(shoot(tmp_path / "a.dng", landscape(1600, 2400))), Edit(model="fast"))


@pytest.mark.parametrize("view", [Rect(2349, 1551, 51, 49), Rect(411, 333, 700, 801)])
def test_what_is_in_view_comes_first_and_as_it_will_stay(large, monkeypatch, view):
    monkeypatch.setattr("photosite.cores.COUNT", 1)
    result, computed, when_seen = np.full((1600, 2400, 4), np.nan, np.float32), [], []

    def take(rect, pixels):
        result[rect.slices] = pixels
        computed.append(rect.area)
        if not when_seen and np.isfinite(result[view.slices]).all():
            when_seen.extend([sum(computed), result[view.slices].copy()])

    Job(large, None, take, lambda _: None, view=view).join()
    assert when_seen[0] < 1.4 * view.area
    assert abs(result[view.slices] - when_seen[1]).max() <= 1e-5
    assert np.isfinite(result).all()


def test_a_cancelled_job_stops_and_reports_nothing(large):
    started, ends = threading.Event(), []
    job = Job(large, None, lambda *_: started.set(), ends.append)
    started.wait()
    job.cancel()
    job.join()
    assert job.done < job.total
    assert ends == []


def test_a_result_that_is_not_finite_is_an_error_and_is_not_stored(large):
    class Store:
        def read(self, rect):
            return None

        def write(self, rect, pixels):
            raise AssertionError("stored")

    ends = []
    broken = replace(large, mosaic=Mosaic(np.full((64, 64), 1e30, np.float32), BAYER))
    Job(broken, Store(), lambda *_: None, ends.append).join()
    assert isinstance(ends[0], PhotositeError)
    assert "not finite" in str(ends[0])
