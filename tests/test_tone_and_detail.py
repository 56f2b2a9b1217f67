import numpy as np
import pytest
from PIL import Image

from photosite.edit.edit import Edit
from photosite.edit.masks import Brush, Linear, Mask, Radial, Stroke
from photosite.photo.strokes import packed_points
from photosite.photo.tone import automatic_light
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.renderer import Renderer
from photosite.render.sources import Sources
from photosite.render.stages.stage import Output
from photosite.simulate.sample import harbour
from support import BARREL, CLASSICAL, camera_rgb, flat, landscape, open_photo, render, shoot

LED = (-0.07, 0, 1)


@pytest.fixture
def developer(tmp_path, gpu):
    """The scene is taken for the network's result, so that no demosaic adds faults of its own."""

    def developer(scene, iso=1, **options):
        photo = open_photo(shoot(tmp_path / "a.dng", scene, iso, **options), repair=False)
        learned = np.dstack([camera_rgb(scene).clip(0, 1), np.ones(scene.shape[:2])]).astype(np.float16)
        return lambda long_edge=None, **changes: render(
            gpu, photo, Edit(**{"sharpening": 0, **changes}), learned=learned, long_edge=long_edge
        )

    return developer


def rows(values, height=96):
    return (flat(1, height, len(values)) * np.reshape(values, (len(values), -1))).astype(np.float32)


def blurred(values, sigma):
    bell = np.exp(-(np.arange(-12, 13) ** 2) / (2 * sigma**2))
    return np.convolve(np.pad(values, 12, "edge"), bell / bell.sum(), "valid")


def test_pure_blue_light_is_not_black_without_its_colour(developer):
    develop = developer(rows(np.outer(np.geomspace(0.02, 0.9, 120), LED)))
    for changes in ({"monochrome": True}, {"saturation": -100}):
        ramp = develop(**changes)[9, :, 1]
        assert np.diff(ramp).min() >= 0
        assert ramp[60] > 45


def test_skin_stands_out_from_a_backdrop_in_blue_light(developer):
    backdrop, skin = developer(np.hstack([flat(np.multiply(LED, 0.12)), flat((0.001, 0.024, 0.1))]))()[9, [30, 200]]
    assert skin[1] > backdrop[1] + 22
    assert backdrop[2] > 3 * backdrop[:2].max()


def test_auto_leaves_a_blue_stage_at_night_dark(tmp_path):
    scene = flat(np.multiply(LED, 0.11))
    scene[70:], scene[10:30, 40:70] = 0, (0, 0.05, 0.35)
    photo = open_photo(shoot(tmp_path / "a.dng", scene))
    assert abs(automatic_light(photo.overview(photo.lens(CLASSICAL)), 0)["exposure_ev"]) < 1


def test_highlights_deepen_a_dresss_folds_and_leave_it_white_and_the_face_alone(developer):
    scene = rows(0.6 * 2 ** (0.2 * np.sin(np.arange(600) / 2)), 200)
    scene[:, 400:] = (0.27, 0.18, 0.14)
    plain, recovered = (developer(scene)(highlights=amount)[100] for amount in (0, -100))
    assert 200 < recovered[50:300].mean() < plain[50:300].mean() - 12
    assert recovered[50:300].std() > 1.6 * plain[50:300].std()
    assert abs(recovered - plain)[500].max() <= 2


def test_whites_move_the_white_point_and_keep_colour(developer):
    develop = developer(np.hstack([flat((0.2, 0.3, 0.5)), rows(np.geomspace(0.4, 0.9, 120))]))
    lower, plain, higher = (develop(whites=amount, exposure_ev=1)[9] for amount in (-100, 0, 100))
    assert np.ptp(lower[30]) > np.ptp(plain[30]) + 5
    assert (higher[-60:] == 255).all()
    assert np.ptp(develop(whites=100)[9, 30]) >= np.ptp(develop()[9, 30])
    blown, back = (develop(whites=amount, exposure_ev=2.6)[9, 125:] for amount in (0, -100))
    assert np.ptp(blown) == 0 < 5 < np.ptp(back)


def test_the_clipping_warning_marks_a_full_sensor_that_is_not_quite_white(tmp_path, gpu):
    photo = open_photo(shoot(tmp_path / "a.dng", np.hstack([flat(0.8), flat(4)]), 1))
    edit, pixels = CLASSICAL.changed(exposure_ev=-0.7), np.empty((96, 240, 3), np.uint8)
    Renderer(Sources(gpu, photo)).render(edit, View.whole(photo.warp(edit)), Output(warn_of_clipping=True), pixels)
    assert render(gpu, photo, edit)[9, 200].max() < 253
    assert np.ptp(pixels[9, 30]) < 3 < 200 < np.ptp(pixels[9, 200])


@pytest.mark.parametrize("name", ["texture", "clarity", "dehaze"])
@pytest.mark.parametrize("tags", [[], [BARREL]], ids=["plain", "lens"])
def test_presence_leaves_no_halo(developer, name, tags):
    develop = developer(rows(np.where(np.arange(400) < 310, 0.03, 0.3), 240), extra_tags=tags)
    for amount in (-100, 100):
        line = develop(**{name: amount})[120].mean(1)
        edge = np.diff(line).argmax()
        assert max(np.ptp(line[4 : edge - 2]), np.ptp(line[edge + 3 : -4])) <= 3


def test_texture_works_on_fine_detail_and_clarity_on_coarse_too(developer):
    x = np.arange(600)
    develop = developer(rows(0.1 * 2 ** (0.15 * np.sin(np.where(x < 300, x, x / 8))), 200))

    def gains(**changes):
        return np.divide(*(develop(**each)[100, :, 1].reshape(2, -1)[:, 40:-40].std(1) for each in (changes, {})))

    assert gains(texture=100)[0] > 1.8 > 1.15 > gains(texture=100)[1]
    assert gains(texture=-100)[0] < 0.5 < 0.9 < gains(texture=-100)[1]
    assert gains(clarity=100)[1] > 1.4 > 0.8 > gains(clarity=-100)[1]


def test_dehaze_brings_a_hazy_scene_nearer_to_the_clear_one(developer):
    clear = np.vstack([flat(0.4, 30, 168), landscape() * (0.5, 0.5, 0.1)]).astype(np.float32)
    wanted, develop = developer(clear)(), developer(0.6 * clear + 0.4 * 0.4)
    errors = [abs(develop(dehaze=amount) - wanted).mean() for amount in (-50, 0, 100)]
    assert errors[0] > errors[1] > 1.6 * errors[2]


def test_sharpening_has_a_radius_and_an_edge_mask(developer):
    x = np.arange(160)
    develop = developer(rows(blurred(np.where(x < 110, 0.08, 0.2), 1) * (1 + 0.04 * np.sin(1.5 * x) * (x < 70))))
    plain = develop()[9, :, 1]
    narrow, wide, masked = (
        abs(develop(sharpening=100, **changes)[9, :, 1] - plain)
        for changes in ({}, {"sharpening_radius": 3}, {"edge_mask": 50})
    )
    assert wide[106] > 3 > narrow[106]
    assert masked[10:60].max() == 0 < 2 <= narrow[10:60].max()
    assert masked[100:120].max() == narrow[100:120].max() > 5


def test_capture_sharpening_undoes_a_known_blur_with_no_rim(developer):
    x = np.arange(200)
    sharp = np.where(x < 100, 0.12 + 0.05 * np.sin(1.2 * x), np.where(x < 150, 0.05, 0.25))
    wanted, develop = developer(rows(sharp))()[9, :, 1], developer(rows(blurred(sharp, 1)))
    soft, restored = (develop(capture_sharpening=amount, capture_radius=1)[9, :, 1] for amount in (0, 100))
    assert abs(restored - wanted)[10:90].mean() < abs(soft - wanted)[10:90].mean() / 2
    assert np.diff(restored[140:160]).max() > 1.25 * np.diff(soft[140:160]).max()
    assert wanted[120] - 8 < restored[120:].min() < restored[120:].max() < wanted[190] + 4


@pytest.mark.parametrize(
    ("name", "other", "colour"), [("purple", "green", (0.2, 0.1, 0.3)), ("green", "purple", (0.1, 0.2, 0.1))]
)
def test_defringe_removes_a_rim_and_spares_a_thing_of_its_colour(developer, name, other, colour):
    develop = developer(rows([(0.02,) * 3] * 30 + [colour] * 4 + [(0.7,) * 3] * 30 + [colour] * 56))
    plain, mended = develop()[40], develop(**{f"{name}_fringe": 60})[40]
    assert np.ptp(mended[30:34], axis=1).max() < np.ptp(plain[30:34], axis=1).min() / 5
    assert abs(mended - plain)[64:].max() <= 1
    assert abs(develop(**{f"{other}_fringe": 100})[40] - plain).max() <= 1


def test_film_grain_is_neutral_and_has_a_size_and_a_roughness(developer):
    develop = developer(flat(0.1, 200, 200))
    fine, large, rough = (
        develop(film_grain=50, **each) for each in ({}, {"grain_size": 100}, {"grain_roughness": 100})
    )

    def steps(picture):
        return np.diff(picture, axis=1).std() / picture.std()

    assert fine.mean() == pytest.approx(develop().mean(), abs=0.6)
    assert np.ptp(fine, axis=2).max() <= 1 < 5 < fine.std() < 10
    assert steps(large) < 0.7 * steps(fine)
    assert steps(rough) < 0.95 * steps(fine)
    assert np.array_equal(develop(film_grain=50, crop=((0.5, 0), (1, 1))), fine[:, 100:])


TOOLS = [
    {"sharpening": 150, "sharpening_radius": 3}, {"sharpening": 150, "edge_mask": 50}, {"strength": 0},
    {"capture_sharpening": 100, "capture_radius": 1.5}, {"texture": 100}, {"texture": -100}, {"clarity": 100},
    {"dehaze": 100}, {"purple_fringe": 100, "green_fringe": 100}, {"film_grain": 100},
    {"film_grain": 100, "grain_size": 100}, {"shadows": 100, "highlights": -100, "whites": -100},
    {"blue_luminance": -100, "orange_hue": 100, "midtone_saturation": 80}, {"monochrome": True, "blue_grey": -100},
    {"luminance_smoothing": 100, "colour_smoothing": 100, "strength": 0},
]  # fmt: skip


def test_a_fitted_view_is_within_two_levels_of_the_reduced_export_for_every_tool(developer):
    """Half of the picture is the sample's densest detail, and half is sky."""
    develop = developer(np.vstack([harbour()[100:280, 900:1440], harbour()[800:980, 900:1440]]), 1600)
    for changes in TOOLS:
        fitted, full = develop(150, **changes), Image.fromarray(develop(**changes).astype(np.uint8))
        assert abs(fitted - np.asarray(full.resize((150, 100), Image.Resampling.BOX))).mean() < 2, changes


def test_parts_of_a_picture_join_without_a_seam(tmp_path, gpu):
    photo = open_photo(shoot(tmp_path / "a.dng", landscape(120, 3900), 3200), repair=False)
    stroke = Stroke(id="1", size=0.5, points=packed_points(np.array([[0.03, 0.2, 1], [0.045, 0.8, 1]])))
    shapes = Radial(id="1", centre=(0.01, 0.5), first_axis=(0.02, 0.6)), Brush(id="1", strokes=(stroke,))
    shapes += (Linear(id="1", start=(0.07, 0), end=(0.06, 0)),)
    masks = tuple(Mask(id=str(index), parts=(shape,), exposure_ev=1) for index, shape in enumerate(shapes))
    edit = CLASSICAL.changed(
        texture=80, clarity=50, capture_sharpening=60, purple_fringe=80, film_grain=40, masks=masks
    )
    edit = edit.changed(sharpening=80, sharpening_radius=2.5, edge_mask=20)
    renderer, whole = Renderer(Sources(gpu, photo)), np.empty((120, 300, 3), np.uint8)
    renderer.render(edit, View(photo.warp(edit), 1, Rect(0, 0, 300, 120)), Output(), whole)
    for region in Rect(0, 41, 300, 37).tiles(15, 37):
        renderer.render(edit, View(photo.warp(edit), 1, region), Output(), part := np.empty((37, 15, 3), np.uint8))
        assert abs(part.astype(int) - whole[region.slices]).max() <= 1, region


@pytest.mark.parametrize("amount", [-100, 100])
def test_dehaze_leaves_grey_grey_under_a_blown_sky(developer, amount):
    picture = developer(np.vstack([flat(5, 60), flat(0.5, 60)]))(dehaze=amount)
    assert np.ptp(picture[80:].mean((0, 1))) < 3
