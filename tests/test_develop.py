import colorsys
import struct
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photosite.colorimetry import D50, D65, SRGB, adaptation, kelvin_from_xy, xy_from_kelvin, xyz_from_xy
from photosite.edit.curves import curve_table
from photosite.edit.turning import mirrored, turned
from photosite.photo.colour import WORKING_SPACE, CameraProfile
from photosite.photo.tone import automatic_light
from photosite.photo.warp import View
from photosite.raw.capture import Calibration, CameraColour
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, XTRANS
from photosite.rect import Rect
from photosite.render.renderer import Renderer
from photosite.render.sources import Sources
from photosite.render.stages.stage import Output
from photosite.simulate.sensor import BALANCE, COLOUR
from support import BARREL, CLASSICAL, camera_rgb, decibels, flat, landscape, opcode_list, open_photo, render, shoot

STOPS = np.geomspace(0.002, 1, 120)


@pytest.fixture
def develop(tmp_path, gpu):
    def develop(scene, iso=1, described=None, extra_tags=(), **changes):
        photo = open_photo(shoot(tmp_path / "a.dng", scene, iso, described=described, extra_tags=extra_tags))
        return render(gpu, photo, CLASSICAL.changed(**changes))

    return develop


def wedge(colour=1):
    return flat(colour) * STOPS[:, None].astype(np.float32)


@pytest.mark.parametrize("pattern", [BAYER, XTRANS])
def test_the_classical_demosaic_follows_edges(tmp_path, gpu, pattern):
    scene = flat(0.05)
    scene[20:45], scene[60:, 51:] = 0.5, 0.5
    result = render(gpu, open_photo(shoot(tmp_path / "a.dng", scene, 1, pattern=pattern)), space=None)
    assert decibels(result, camera_rgb(scene)) > (45 if pattern is BAYER else 34)


@pytest.mark.parametrize("pattern", [BAYER, XTRANS])
def test_the_classical_demosaic_finds_little_colour_in_grey_texture(tmp_path, gpu, pattern):
    scene = flat(1) * np.random.default_rng(0).uniform(0.1, 0.3, (96, 120, 1)).astype(np.float32)
    balanced = render(gpu, open_photo(shoot(tmp_path / "a.dng", scene, 1, pattern=pattern)), space=None) * BALANCE
    assert balanced.std(2).mean() < 0.42 * scene.std()


@pytest.mark.parametrize("pattern", [BAYER, XTRANS, np.roll(XTRANS, (1, 2), (0, 1)), BAYER.repeat(2, 0).repeat(2, 1)])
def test_a_reduced_view_has_the_colours_of_the_full_one(tmp_path, gpu, pattern):
    scene = landscape(240, 336)
    scene[20:80, 200:280] = 3
    photo, edit = open_photo(shoot(tmp_path / "a.dng", scene, 1, pattern=pattern)), CLASSICAL.changed(exposure_ev=-2)
    reduced = render(gpu, photo, edit, long_edge=168)
    assert np.median(abs(reduced - render(gpu, photo, edit).reshape(120, 2, 168, 2, 3).mean((1, 3)))) < 0.6
    assert np.ptp(reduced[12:38, 102:138], axis=2).max() < 3


def test_metered_grey_is_middle_grey_and_baseline_exposure_counts(develop):
    assert develop(flat(0.1))[9, 9] == pytest.approx([118] * 3, abs=2)
    assert develop(flat(0.05), described={"colour": replace(COLOUR, baseline_exposure_ev=1)})[9, 9] == pytest.approx(
        [118] * 3, abs=2
    )
    assert develop(flat(0.4), exposure_ev=-2)[9, 9] == pytest.approx([118] * 3, abs=2)


@pytest.mark.parametrize(
    ("name", "moved", "kept"),
    [("highlights", 105, 30), ("shadows", 40, 110), ("whites", 100, 20), ("blacks", 35, 112)],
)
@pytest.mark.parametrize("amount", [-100, 100])
def test_tone_sliders_move_their_own_end_and_keep_the_order(develop, name, moved, kept, amount):
    before, after = (develop(wedge(), **{name: value}).mean((0, 2)) for value in (0, amount))
    assert (after[moved] - before[moved]) * np.sign(amount) > 8
    assert abs(after[kept] - before[kept]) < 2
    assert np.diff(after[2:-2]).min() > -1


def test_contrast_pivots_on_grey(develop):
    before, after = (develop(wedge(), contrast=value).mean((0, 2)) for value in (0, 60))
    grey = np.searchsorted(STOPS, 0.1)
    assert after[grey - 15] < before[grey - 15] - 8
    assert after[grey + 15] > before[grey + 15] + 8
    assert after[grey] == pytest.approx(before[grey], abs=2)


@pytest.mark.parametrize("tags", [[], [BARREL]], ids=["plain", "lens"])
@pytest.mark.parametrize("changes", [{}, {"horizontal": 60}], ids=["level", "perspective"])
def test_shadows_and_highlights_leave_no_halo(develop, tags, changes):
    scene = flat(0.01, 240, 400)
    scene[:, 310:] = 0.5
    line = develop(scene, extra_tags=tags, shadows=100, highlights=-100, **changes)
    line = line[len(line) // 2 - 8 : len(line) // 2 + 8].mean((0, 2))
    edge = np.diff(line).argmax()
    assert np.ptp(line[4 : edge - 3]) < 3
    assert np.ptp(line[edge + 4 : -4]) < 3 + bool(tags)  # Resampling widens the edge.


@pytest.mark.parametrize("colour", [(1, 0.55, 0.35), (0.3, 0.5, 1), (0.4, 1, 0.3)])
def test_hue_holds_from_shadow_to_highlight(develop, colour):
    ramp = develop(wedge(colour), contrast=50).mean(0)[45:108] / 255
    hues = [colorsys.rgb_to_hsv(*((rgb + 0.055) / 1.055) ** 2.4)[0] * 360 for rgb in ramp]
    assert np.ptp(hues) < 6


def test_stage_light_keeps_its_gradation(develop):
    ramp = develop(wedge((-0.04, -0.08, 1.4)), exposure_ev=1.5).mean(0)[50:116:5]
    assert np.diff(ramp.sum(1)).min() > 6
    assert (ramp.argmax(1) == 2).all()


def test_the_curve_passes_through_its_points_without_overshoot(develop):
    table = curve_table(((0, 0), (0.2, 0.6), (0.4, 0.62), (1, 1)))
    assert table[[51, 102]] == pytest.approx([0.6, 0.62])
    assert np.diff(table).min() >= 0
    assert develop(flat(0.1), curve=((0, 0), (0.425, 0.6), (1, 1)))[9, 9] == pytest.approx([162] * 3, abs=3)


def test_colour_controls(develop):
    scene = np.hstack([flat((0.1, 0.12, 0.16)), flat((0.02, 0.08, 0.3))])

    def chroma(**changes):
        return np.ptp(develop(scene, **changes)[9, [30, 200]], axis=1)

    assert (chroma(saturation=50) > chroma() * 1.08).all()
    dull, vivid = chroma(vibrance=80) / chroma()
    assert dull > vivid + 0.15
    assert chroma(monochrome=True).max() <= 1


def test_sharpening_steepens_an_edge_and_leaves_the_rest(develop):
    scene = flat(1) * np.interp(np.arange(120), (58, 62), (0.05, 0.2))[:, None].astype(np.float32)
    soft, sharp = (develop(scene, sharpening=amount).mean((0, 2)) for amount in (0, 150))
    assert sharp[58] < soft[58] - 5
    assert sharp[62] > soft[62] + 3
    assert sharp[20] == pytest.approx(soft[20], abs=0.5)


def test_classical_noise_reduction_smooths_what_it_names_and_keeps_edges(develop):
    scene = flat(0.05)
    scene[:, 60:] = 0.3
    noisy, colour, both = (
        develop(scene, 6400, colour_smoothing=c, luminance_smoothing=y) for c, y in ((0, 0), (60, 0), (60, 60))
    )
    assert (colour[:, :40, 0] - colour[:, :40, 2]).std() < (noisy[:, :40, 0] - noisy[:, :40, 2]).std() / 4
    assert both[:, :40, 1].std() < colour[:, :40, 1].std() / 2
    assert both[:, 62].mean() - both[:, 57].mean() > 0.9 * (noisy[:, 62].mean() - noisy[:, 57].mean())


def test_manual_vignetting_follows_the_crop(develop):
    picture = develop(flat(0.1), vignetting=-50, crop=((0, 0), (0.5, 0.5)))[..., 1]
    assert picture[24, 30] == pytest.approx(118, abs=2)
    assert picture[[0, -1], [0, -1]] == pytest.approx([78, 78], abs=4)


def test_auto_brings_dark_and_bright_photos_towards_grey(tmp_path, gpu):
    for exposure in (1 / 16, 2.5):
        photo = open_photo(shoot(tmp_path / "a.dng", landscape() * exposure))
        edit = CLASSICAL.changed(**automatic_light(photo.overview(photo.lens(CLASSICAL)), 0))
        assert abs(render(gpu, photo, edit).mean() - 118) < abs(render(gpu, photo).mean() - 118) / 2


def test_known_whites_have_their_temperatures():
    assert kelvin_from_xy(D65) == pytest.approx((6504, 9.7), rel=0.02)
    assert kelvin_from_xy((0.44757, 0.40745)) == pytest.approx((2856, 0), abs=8)


@given(st.floats(2000, 25000), st.floats(-100, 100))
def test_temperature_and_tint_round_trip(kelvin, tint):
    found = kelvin_from_xy(xy_from_kelvin(kelvin, tint))
    assert found == (pytest.approx(kelvin, rel=0.002), pytest.approx(tint, abs=0.1))


def test_the_picker_makes_a_tinted_patch_grey(tmp_path, gpu):
    photo = open_photo(shoot(tmp_path / "a.dng", flat((0.16, 0.1, 0.05)), 1))
    balance = photo.grey_balance(CLASSICAL, Rect(10, 10, 30, 30))
    assert balance["temperature"] < 4500
    assert np.ptp(render(gpu, photo, CLASSICAL.changed(**balance)).mean((0, 1))) < 2
    assert open_photo(shoot(tmp_path / "b.dng", flat(3))).grey_balance(CLASSICAL, Rect(10, 10, 30, 30)) is None


def test_the_picker_follows_the_lens(tmp_path, gpu):
    scene = flat((0.02, 0.05, 0.4), 400, 600)
    scene[40:64, 50:74] = (0.16, 0.1, 0.05)
    photo = open_photo(shoot(tmp_path / "a.dng", scene, 1, extra_tags=[BARREL]))
    picture = render(gpu, photo)
    y, x = np.argwhere(picture[..., 0] > picture[..., 2]).mean(0).astype(int)
    assert abs(x - 62) > 14
    balance = photo.grey_balance(CLASSICAL, Rect(x - 2, y - 2, 4, 4))
    assert np.ptp(render(gpu, photo, CLASSICAL.changed(**balance))[y, x]) < 3


@given(st.floats(-45, 45), st.floats(-100, 100), st.floats(-100, 100), st.integers(0, 3), st.booleans())
def test_the_warp_leads_back_and_stays_on_the_sensor(tmp_path, angle, vertical, horizontal, quarter_turns, flipped):
    edit = CLASSICAL.changed(
        angle=angle, vertical=vertical, horizontal=horizontal, quarter_turns=quarter_turns, flipped=flipped
    )
    warp = open_photo(shoot(tmp_path / "a.dng", extra_tags=[BARREL])).warp(edit)
    shares = [(x, y) for x in (0, 0.3, 1) for y in (0, 0.6, 1)]
    on_sensor = np.array(warp.sensor_shares(shares))
    assert abs(on_sensor - 0.5).max() <= 0.501
    assert np.array(warp.picture_shares(on_sensor)) == pytest.approx(np.array(shares), abs=1e-3)


def test_the_shaders_warp_is_the_same(tmp_path, gpu):
    scene = flat(0.01, 300, 400)
    scene[88:93, 108:113] = 0.5
    photo = open_photo(shoot(tmp_path / "a.dng", scene, 1, extra_tags=[BARREL]))
    edit = CLASSICAL.changed(angle=5, vertical=50, horizontal=-30, quarter_turns=1, crop=((0.1, 0), (1, 0.9)))
    found = np.argwhere(render(gpu, photo, edit)[..., 1] > 130).mean(0)[::-1] + 0.5
    assert found == pytest.approx(photo.warp(edit).to_picture(np.array([[110.5, 90.5]]))[0], abs=0.4)


def test_vertical_makes_converging_lines_parallel(develop):
    y, x = np.indices((300, 400)) + 0.5
    wall = abs(x - 200) - 100 * (1 + 0.14 * (y - 150) / 150)
    widths = (
        develop(flat(1, 300, 400) * np.interp(wall, (-1, 1), (0.3, 0.02))[..., None], vertical=40)[..., 1] > 128
    ).sum(1)
    assert np.ptp(widths) <= 2


def test_two_illuminants_are_mixed_by_inverse_temperature(tmp_path):
    cool = COLOUR.calibrations[0].colour_matrix
    warm, white = np.diag([1.2, 1, 0.8]) @ cool, xy_from_kelvin(4000, 0)
    share = (1 / 4000 - 1 / 6500) / (1 / 2850 - 1 / 6500)
    neutral = (share * warm + (1 - share) * cool) @ xyz_from_xy(white)
    colour = CameraColour((Calibration(2850, warm), Calibration(6500, cool)), neutral)
    profile = open_photo(shoot(tmp_path / "a.dng", described={"colour": colour})).profile
    assert profile.as_shot == pytest.approx((4000, 0), abs=3)


def test_a_forward_matrix_and_the_cameras_own_calibration_are_used(tmp_path):
    forward, individual = SRGB.xyz_d50_from_rgb, np.diag([1.05, 1, 0.9])
    colour = replace(
        COLOUR,
        calibrations=(replace(COLOUR.calibrations[0], forward_matrix=forward, individual_from_reference=individual),),
    )
    profile = open_photo(shoot(tmp_path / "a.dng", described={"colour": colour})).profile
    xyz_from_camera = WORKING_SPACE.xyz_d50_from_rgb @ profile.working_from_camera(None, None)
    assert xyz_from_camera == pytest.approx(forward / COLOUR.neutral, abs=1e-3)


def test_one_matrix_gives_the_scenes_colours():
    xyz_from_camera = WORKING_SPACE.xyz_d50_from_rgb @ CameraProfile(COLOUR).working_from_camera(None, None)
    assert xyz_from_camera @ camera_rgb(np.eye(3)).T == pytest.approx(
        adaptation(D65, D50) @ SRGB.xyz_from_rgb, abs=1e-3
    )


def test_an_all_zero_matrix_gives_a_notice_and_a_picture(tmp_path, gpu):
    colour = replace(COLOUR, calibrations=(Calibration(6500, np.zeros((3, 3))),))
    photo = open_photo(shoot(tmp_path / "a.dng", flat(0.1), 1, described={"colour": colour}))
    assert "No colour matrix" in photo.notices[0]
    assert render(gpu, photo)[9, 9] == pytest.approx([118] * 3, abs=2)


@given(
    st.lists(st.sampled_from(["left", "right", "flip"]), max_size=5),
    st.sampled_from([0, 7.5]),
    st.sampled_from([0, 36]),
)
def test_turning_and_flipping_carry_the_crop_along(tmp_path, gpu, steps, angle, tilt):
    photo = open_photo(shoot(tmp_path / "a.dng"))
    edit = CLASSICAL.changed(crop=((0.1, 0.2), (0.7, 0.9)), angle=angle, vertical=tilt, horizontal=tilt / 3)
    expected = render(gpu, photo, edit)
    for step in steps:
        edit = mirrored(edit) if step == "flip" else turned(edit, clockwise=step == "right")
        expected = {"left": np.rot90(expected), "right": np.rot90(expected, -1), "flip": expected[:, ::-1]}[step]
    assert abs(render(gpu, photo, edit) - expected).max() <= 2


def test_straightening_levels_a_horizon_and_leaves_no_empty_corner(develop):
    y, x = np.indices((200, 300)) + 0.5
    scene = flat(1, 200, 300) * (0.05 + 0.2 * (y - 100 + (x - 150) * np.tan(np.radians(6))).clip(-1, 1)[..., None] / 8)
    picture = develop(scene.astype(np.float32), angle=6)[..., 1]
    assert np.ptp(picture.sum(0)) < 45
    assert picture.min() > 35


def test_a_reduced_view_averages_the_noise(tmp_path, gpu):
    photo = open_photo(shoot(tmp_path / "a.dng", flat(0.1, 900, 900), 6400))
    full, reduced = (render(gpu, photo, long_edge=edge)[..., 1] for edge in (None, 170))
    assert reduced.std() < full.std() / 3
    assert reduced.mean() == pytest.approx(118, abs=1.5)


def test_a_region_equals_that_part_of_the_whole(tmp_path, gpu):
    photo = open_photo(shoot(tmp_path / "a.dng", landscape(300, 1100), 3200))
    edit = CLASSICAL.changed(sharpening=80, shadows=40, colour_smoothing=50, vignetting=30, angle=1)
    region, part = Rect(900, 40, 90, 70), np.empty((70, 90, 3), np.uint8)
    Renderer(Sources(gpu, photo)).render(edit, View(photo.warp(edit), 1, region), Output(), part)
    assert abs(render(gpu, photo, edit)[region.slices] - part).max() <= 1


def test_the_files_own_lens_corrections_straighten_and_even_out(develop):
    y, x = (np.indices((240, 320)) + 0.5 - np.array([120, 160])[:, None, None]) / 200
    scene = np.empty((240, 320, 3), np.float32)
    # A straight edge at y = 0.4, as barrel distortion bends it, under a fall-off.
    bend = np.interp(np.hypot(x, y), (r := np.linspace(0, 2, 400)) * (1 - 0.06 * r * r), 1 - 0.06 * r * r)
    scene[:] = (np.interp(y / bend, (0.39, 0.41), (0.1, 0.03)) / (1 + x * x + y * y))[..., None]
    warp, fall_off = struct.pack(">I8d", 1, 1, -0.06, 0, 0, 0, 0, 0.5, 0.5), struct.pack(">7d", 1, 0, 0, 0, 0, 0.5, 0.5)
    tags = [opcode_list(3, (1, warp), (3, fall_off))]
    corrected, as_shot = (develop(scene, extra_tags=tags, lens_correction=on)[..., 1] for on in (True, False))
    assert np.ptp(corrected[:150]) < 5 < 30 < np.ptp(as_shot[:150])
    assert np.ptp((corrected[150:] > 88).sum(0)) <= 1


@pytest.mark.parametrize("most_shift", [0.4, 1.5])
def test_lateral_colour_is_corrected_in_both_directions_in_a_turned_picture(tmp_path, gpu, most_shift):
    scales = 1 + most_shift / 150 * np.array([1, 0, -1])
    y, x = (np.indices((300, 300)) - 149.5)[..., None] / scales
    rgb = (0.2 + 0.1 * np.sin(x / 2) + 0.08 * np.sin(y / 2)) * camera_rgb(np.ones(3))
    planes = [value for scale in scales for value in (scale, 0, 0, 0, 0, 0)]
    tags = [opcode_list(3, (1, struct.pack(">I20d", 3, *planes, 0.5, 0.5)))]
    photo = open_photo(shoot(tmp_path / "a.dng", flat(0.2, 300, 300), extra_tags=tags))
    photo = replace(photo, mosaic=Mosaic(rgb.astype(np.float32), None))
    corrected, as_shot = (
        np.ptp(render(gpu, photo, CLASSICAL.changed(angle=3, lens_correction=on)), axis=2).mean()
        for on in (True, False)
    )
    assert corrected < as_shot / 3


def test_lateral_colour_is_corrected(develop):
    across = np.arange(400) + 0.5 - 200
    edges = [np.interp(across / scale, (148, 152), (0.05, 0.3)) for scale in (1.01, 1, 0.99)]
    scene = np.broadcast_to(np.stack(edges, -1) * camera_rgb(np.ones(3)), (60, 400, 3)) @ np.linalg.inv(
        camera_rgb(np.eye(3))
    )
    planes = [value for scale in (1.01, 1, 0.99) for value in (scale, 0, 0, 0, 0, 0)]
    tags = [opcode_list(3, (1, struct.pack(">I20d", 3, *planes, 0.5, 0.5)))]
    corrected, as_shot = (
        np.ptp(develop(scene, extra_tags=tags, lens_correction=on), axis=2).max() for on in (True, False)
    )
    assert corrected < as_shot / 2.5
