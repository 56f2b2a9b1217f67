"""What real sensors get wrong, and what must survive its repair."""

import struct

import numpy as np
import pytest

from photosite.edit.edit import Edit
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, XTRANS, repeated, shifted
from photosite.raw.repair.crowding import crowding
from photosite.raw.repair.steps import repair
from photosite.simulate.sensor import BALANCE, Sensor
from support import camera_rgb, flat, foliage, landscape, mosaic_of, opcode_list, open_photo, render, shoot, stars

both_patterns = pytest.mark.parametrize("pattern", [BAYER, XTRANS], ids=["bayer", "xtrans"])
RAMP = flat(1, 240, 240) * np.geomspace(0.02, 0.8, 240, dtype=np.float32)[:, None]


def repaired(sensor, samples):
    mosaic = Mosaic(samples.astype(np.float32), sensor.pattern)
    return mosaic.samples, repair(mosaic, sensor.gain, sensor.read_variance, BALANCE)


def sigmas_apart(sensor, found, wanted):
    return abs(found - wanted) / np.sqrt(sensor.gain * wanted.clip(0) + sensor.read_variance)


@both_patterns
def test_defects_are_repaired_and_stars_and_edges_are_not(pattern):
    sensor, scene = Sensor(1600, pattern), flat(0.01, 144, 144)
    y, x = np.indices((144, 144, 1))[:2]
    for index in range(9):
        scene += 0.06 * (index + 1) * np.exp(-((y - 20 - index / 9) ** 2 + (x - 12 - 13 * index) ** 2) / 0.9)
    scene[60], scene[100:] = 0.5, 0.4
    original = mosaic_of(sensor, scene).samples
    damaged, spots = original.copy(), (np.array([40, 41, 44, 80, 120, 121]), np.array([20, 41, 62, 83, 50, 91]))
    damaged[spots] = (0.9, 0.3, 1, 0.15, 0, 0)
    samples, count = repaired(sensor, damaged)
    assert count == 6
    assert samples[spots] == pytest.approx(original[spots], abs=0.03)
    assert (abs(samples - original) > 0.001).sum() <= 6


@both_patterns
@pytest.mark.parametrize("spread", [0.55, 0.7, 1.2])
def test_no_star_is_hollowed_out(pattern, spread):
    sensor = Sensor(3200, pattern)
    sky = flat(0.012, 240, 360) + stars(240, 360, spread)[0] * np.geomspace(0.1, 3, 360)[:, None]
    assert repaired(sensor, mosaic_of(sensor, sky).samples)[1] == 0


@both_patterns
def test_stars_outlast_the_repair_of_a_long_exposure(pattern):
    sensor, rng, (sky, radius) = Sensor(3200, pattern), np.random.default_rng(0), stars(480, 720, 0.7)
    original = mosaic_of(sensor, flat(0.012, 480, 720) + sky * np.geomspace(0.015, 0.3, 720)[:, None]).samples
    hot = (rng.random(original.shape) < 0.005) & (radius > 3)
    damaged = np.minimum(1, original + hot * 10 ** rng.uniform(-2, 0, original.shape))
    apart = sigmas_apart(sensor, repaired(sensor, damaged)[0], original)
    assert (apart[radius < 2] > 2).sum() < 0.01 * 16 * 24
    assert (apart[hot] > 6).mean() < 0.03


@pytest.mark.parametrize("pattern", [BAYER, shifted(BAYER, 0, 1), XTRANS, shifted(XTRANS, 1, 4)])
def test_a_defect_on_a_thin_line_or_at_the_frames_edge_gets_what_it_should_have_read(pattern):
    sensor, scene = Sensor(100, pattern), flat(0.05, 144, 144)
    scene[60], scene[90:, 100] = 0.15, 0.15
    original = mosaic_of(sensor, scene).samples
    damaged, spots = original.copy(), ([60, 60, 60, 110, 125, 0, 143, 30], [20, 41, 64, 100, 100, 50, 31, 143])
    damaged[spots] = 1
    assert repaired(sensor, damaged)[0][spots] == pytest.approx(original[spots], rel=0.15)


@both_patterns
def test_stuck_photosites_are_found_on_texture(pattern):
    sensor = Sensor(3200, pattern)
    samples = mosaic_of(sensor, foliage()).samples
    samples[10::37, 10::41] = 1
    assert (repaired(sensor, samples)[0][10::37, 10::41] > 0.9).mean() < 0.02


@pytest.mark.parametrize("value", [1, 0, -0.14], ids=["hot", "black", "zero counts"])
@pytest.mark.parametrize("other", [(0, 1), (0, 2), (1, 1), (2, 0)])
def test_defects_are_found_in_pairs(value, other):
    sensor = Sensor(400)
    original = mosaic_of(sensor, flat(0.2, 144, 144)).samples
    damaged = original.copy()
    for down, across in ((0, 0), other):
        damaged[20 + down :: 31, 20 + across :: 37] = value
    assert sigmas_apart(sensor, repaired(sensor, damaged)[0], original).max() < 6


@both_patterns
def test_the_many_hot_photosites_of_a_long_exposure_are_found(pattern):
    sensor, rng = Sensor(800, pattern), np.random.default_rng(0)
    original = mosaic_of(sensor, landscape(360, 480) / 8).samples
    hot = rng.random(original.shape) < 0.005
    damaged = np.minimum(1, original + hot * 10 ** rng.uniform(-1.8, 0, original.shape))
    assert (sigmas_apart(sensor, repaired(sensor, damaged)[0], original) > 8).sum() < 0.02 * hot.sum()


@both_patterns
@pytest.mark.parametrize("other", [(0, 1), (1, 0), (1, 1)])
def test_hot_photosites_side_by_side_on_texture_are_no_glint_in_a_long_exposure(pattern, other):
    sensor, rng = Sensor(800, pattern), np.random.default_rng(0)
    original = mosaic_of(sensor, foliage(360) / 4).samples
    hot, paired = rng.random(original.shape) < 0.004, np.zeros(original.shape, bool)
    for down, across in ((0, 0), other):
        paired[10 + down :: 29, 10 + across :: 31] = True
    damaged = original + (hot | paired) * 10 ** rng.uniform(-1.2, -0.3, original.shape)
    left = repaired(sensor, damaged)[0] - original > 0.04
    assert left[paired].mean() < 0.03


def test_crowding_counts_the_others_nearby_and_is_the_same_at_the_frames_edge():
    mosaic, cell = Mosaic(np.zeros((160, 320), np.float32), BAYER), np.arange(200)
    sites = cell // 20 * 16 * 320 + cell % 20 * 16
    uncounted = np.arange(400) >= 200
    everywhere = crowding(mosaic, np.tile(sites, 2), np.where(uncounted, np.nan, 0), uncounted)
    assert (everywhere == everywhere[0]).all()

    first, near, far = crowding(mosaic, sites[[45, 46, 55]], np.zeros(3), np.ones(3, bool))
    assert (far == far.min()).all()
    assert (first == near).all()
    assert (far < first).sum() == (far < everywhere[0]).sum() == 2


@both_patterns
@pytest.mark.parametrize("fault", [lambda column: column + 0.05, lambda column: column * 0], ids=["hot", "dead"])
def test_a_bad_column_is_replaced_and_a_pole_is_not(pattern, fault):
    sensor, scene = Sensor(400, pattern), landscape(240, 300)
    scene[:, 50:53] *= np.array([0.7, 0.1, 0.7], np.float32)[:, None]
    original = mosaic_of(sensor, scene).samples
    damaged = original.copy()
    damaged[100:, 271] = fault(damaged[100:, 271])
    samples, count = repaired(sensor, damaged)
    assert count == 240
    assert sigmas_apart(sensor, samples, original).max() < 6


@pytest.mark.parametrize("listed", [False, True])
def test_what_the_file_declares_bad_is_replaced(tmp_path, listed):
    sensor = Sensor(200)
    counts = sensor.expose(flat(0.2))
    clean = (counts - 2048.0) / 14335
    counts[30:35, 40:46], counts[7, 9] = 5000, 5000
    opcode = (5, struct.pack(">9I", 0, 1, 1, 7, 9, 30, 40, 35, 46)) if listed else (4, struct.pack(">2I", 5000, 0))
    counts[30:35, 40:46] += listed * 3000
    (tmp_path / "a.dng").write_bytes(sensor.dng(counts, extra_tags=[opcode_list(1, opcode)]))
    assert sigmas_apart(sensor, open_photo(tmp_path / "a.dng", repair=False).mosaic.samples, clean).max() < 6


@pytest.mark.parametrize("pattern", [BAYER, shifted(BAYER, 0, 1)])
def test_unequal_greens_are_matched_from_place_to_place(pattern):
    sensor, scene = Sensor(100, pattern), flat((0.1, 0.25, 0.4), 360, 480)
    scene[:40] = 3
    original = mosaic_of(sensor, scene).samples
    imbalance = (repeated(pattern, 360, 480) == 1) * repeated(np.array([[1], [-1]]), 360, 480) * (original < 1)
    samples = repaired(sensor, original * (1 + imbalance * np.linspace(-0.01, 0.03, 480)))[0]
    left = ((samples / original - 1) * imbalance)[96:].reshape(-1, 10, 48).mean((0, 2)) * 2
    assert abs(left).max() < 0.003
    assert samples[:36].min() == 1


@pytest.mark.parametrize(("colour", "spacing", "change"), [(0, 12, 0.04), (1, 18, 0.06), (1, 6, -0.04)])
def test_stripes_from_focus_photosites_are_removed(colour, spacing, change):
    sensor = Sensor(100)
    original = mosaic_of(sensor, flat(0.25, 360, 576)).samples
    damaged, rows = original.copy(), np.s_[5:350:spacing, colour::2]
    damaged[rows] *= 1 + change * np.linspace(0.3, 1, 288)
    left = (repaired(sensor, damaged)[0] / original - 1)[rows]
    assert abs(left.mean(0)).max() < abs(change) / 6


@pytest.mark.parametrize("scene", [foliage(), landscape(480, 480), RAMP], ids=["foliage", "landscape", "ramp"])
def test_a_sound_frame_at_base_iso_is_left_as_it_is(scene):
    sensor = Sensor(100)
    original = mosaic_of(sensor, scene).samples
    assert sigmas_apart(sensor, repaired(sensor, original)[0], original).max() < 0.2


def test_repair_can_be_switched_off(tmp_path):
    counts = Sensor().expose(flat(0.02))
    counts[30, 30] = 16000
    (tmp_path / "a.dng").write_bytes(Sensor().dng(counts))
    assert open_photo(tmp_path / "a.dng").mosaic.samples[30, 30] < 0.03
    assert open_photo(tmp_path / "a.dng", repair=False).mosaic.samples[30, 30] > 0.9


@both_patterns
def test_wide_blotches_are_taken_from_black_and_a_faint_shape_stays(pattern):
    sensor, scene = Sensor(6400, pattern), flat(0.0003, 480, 720)
    scene[:, 480:] += 0.002
    original = mosaic_of(sensor, scene).samples
    samples = repaired(sensor, original)[0]
    before, after = (each.reshape(20, 24, 30, 24).mean((1, 3)) for each in (original, samples))
    assert after[:, :16].std() < before[:, :16].std() / 2
    assert after[:, 20].mean() - after[:, 19].mean() > 0.95 * (before[:, 20].mean() - before[:, 19].mean())


@both_patterns
@pytest.mark.parametrize(
    ("spread", "colour", "wings"), [(0.55, 0.6, 0), (0.8, (0.7, 0.45, 0.25), 0), (0.7, 3, 0), (0.7, 0.5, 0.05)]
)
def test_the_sky_beside_bright_stars_is_as_even_as_elsewhere(tmp_path, gpu, pattern, spread, colour, wings):
    light, radius = stars(240, 360, spread)
    scene = (flat((0.008, 0.01, 0.015), 240, 360) + (light + wings * light**0.3) * colour).astype(np.float32)
    result = render(gpu, open_photo(shoot(tmp_path / "a.dng", scene, 6400, pattern=pattern)), Edit(), space=None)
    truth = camera_rgb(scene).clip(0, 1)
    near, far = ((result - truth)[ring].std() for ring in ((radius > 4) & (radius < 7), radius > 12))
    assert near < 2 * far
    assert result[radius < 4].sum(0) == pytest.approx(truth[radius < 4].sum(0), rel=0.06)


@both_patterns
def test_black_with_loud_photosites_shows_no_specks(tmp_path, gpu, pattern):
    sensor, rng, shape = Sensor(6400, pattern), np.random.default_rng(0), (480, 600)
    sigma = sensor.read_variance**0.5
    noise = rng.normal(0, sigma, shape) * np.where(rng.random(shape) < 0.02, rng.lognormal(1.3, 0.3, shape), 1)
    (tmp_path / "a.dng").write_bytes(sensor.dng(np.rint(2048 + 14335 * noise).astype(np.uint16)))
    assert (render(gpu, open_photo(tmp_path / "a.dng"), Edit(), space=None).max(2) > 1.5 * sigma).sum() <= 5


@both_patterns
@pytest.mark.parametrize("loud_share", [0, 0.02])
def test_faint_stars_are_not_taken_for_loud_photosites(pattern, loud_share):
    sensor, rng, (light, radius) = Sensor(6400, pattern), np.random.default_rng(0), stars(480, 600, 1)
    sigma = (sensor.gain * 0.007 + sensor.read_variance) ** 0.5
    before = mosaic_of(sensor, flat(0.007, 480, 600) + 6 * sigma * light).samples
    before += rng.normal(0, 3 * sigma, before.shape) * (rng.random(before.shape) < loud_share)
    repair(mosaic := Mosaic(before.copy(), pattern), sensor.gain, sensor.read_variance, BALANCE)
    kept, recorded = (each[radius < 3].mean() - each[radius > 6].mean() for each in (mosaic.samples, before))
    assert kept > (0.85 if loud_share else 0.9) * recorded
