import colorsys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import photosite as api
from photosite.colorimetry import OUTPUT_SPACES, SRGB, oklab
from photosite.edit.adjustments import BANDS
from photosite.edit.edit import Edit
from photosite.edit.mixer import band_table, band_weights
from photosite.errors import PhotositeError
from photosite.store.lut_files import read_lut
from photosite.store.profile_files import LUTS
from support import CLASSICAL, flat, open_photo, photosite, render, shoot

COLOURS = {
    "red": (0.25, 0.03, 0.03), "orange": (0.25, 0.11, 0.05), "yellow": (0.22, 0.2, 0.03), "green": (0.04, 0.18, 0.04),
    "aqua": (0.03, 0.17, 0.17), "blue": (0.04, 0.08, 0.25), "purple": (0.11, 0.05, 0.24), "magenta": (0.22, 0.04, 0.17),
    "dark": (0.025,) * 3, "grey": (0.1,) * 3, "light": (0.35,) * 3,
}  # fmt: skip
INDEX = {name: index for index, name in enumerate(COLOURS)}


def linear(levels):
    return np.where(levels < 10.3, levels / 255 / 12.92, ((levels / 255 + 0.055) / 1.055) ** 2.4)


def lch(levels):
    lightness, a, b = np.moveaxis(oklab(linear(levels)), -1, 0)
    return lightness, np.hypot(a, b), np.degrees(np.arctan2(b, a))


@pytest.fixture(scope="module")
def chart(tmp_path_factory):
    scene = np.hstack([flat(colour, 24, 24) for colour in COLOURS.values()])
    return shoot(tmp_path_factory.mktemp("chart") / "chart.dng", scene, 1)


@pytest.fixture
def patches(chart, gpu):
    photo = open_photo(chart)

    def patches(space=SRGB, **changes):
        picture = render(gpu, photo, CLASSICAL.changed(**changes), space=space, sample="uint16") / 257
        return picture.reshape(24, -1, 24, 3)[6:-6, :, 6:-6].mean((0, 2))

    return patches


@pytest.mark.parametrize("band", BANDS)
def test_a_band_moves_its_own_colour_and_neither_far_ones_nor_greys(patches, band):
    own, plain = INDEX[band], patches()
    kept = [index for index in range(len(COLOURS)) if index >= 8 or (index - own) % 8 not in (0, 1, 7)]
    lightness, chroma, hue = lch(plain[own])
    turned, dulled, darkened = (patches(**{f"{band}_{mix}": -100}) for mix in ("hue", "saturation", "luminance"))
    assert -40 < (lch(turned[own])[2] - hue + 180) % 360 - 180 < -12
    assert lch(turned[own])[0] == pytest.approx(lightness, abs=0.01)
    assert lch(dulled[own])[1] < chroma / 4
    assert lch(darkened[own])[0] < lightness - 0.08
    assert max(abs(each - plain)[kept].max() for each in (turned, dulled, darkened)) < 0.6


def test_blue_stays_blue_as_it_brightens(patches):
    lightness, _, hue = lch(patches()[INDEX["blue"]])
    for changes in ({"blue_luminance": 100}, {"exposure_ev": 2}):
        brighter = lch(patches(**changes)[INDEX["blue"]])
        assert brighter[0] > lightness + 0.08
        assert brighter[2] == pytest.approx(hue, abs=5)


@given(st.lists(st.sampled_from([-100, 0, 100]), min_size=8, max_size=8))
def test_bands_meet_without_an_edge_and_hues_keep_their_order(sliders):
    table = band_table(
        Edit(**{f"{band}_{mix}": x for band, x in zip(BANDS, sliders, strict=True) for mix in ("hue", "grey")})
    )
    assert band_weights(np.arange(360)).sum(1) == pytest.approx(1)
    assert table[0] == pytest.approx(table[-1])
    assert np.diff(np.arange(361) + np.degrees(table[:, 0])).min() >= -1e-6
    assert abs(np.diff(table, axis=0)).max() < 0.1


def test_the_black_and_white_mix_goes_by_the_scenes_colours(patches):
    plain, mixed = patches(monochrome=True), patches(monochrome=True, blue_grey=-80, orange_grey=60)
    change = (mixed - plain)[:, 1]
    assert change[INDEX["blue"]] < -25 < 20 < change[INDEX["orange"]]
    assert abs(change[[INDEX["green"], INDEX["grey"]]]).max() < 1
    assert np.ptp(mixed, axis=1).max() < 0.2
    assert patches(blue_grey=-80) == pytest.approx(patches())


@pytest.mark.parametrize(("wheel", "tinted", "kept"), [("shadow", "dark", "light"), ("highlight", "light", "dark")])
@pytest.mark.parametrize("hue", [30, 140, 230])
def test_a_wheel_tints_its_own_tones_in_its_hue(patches, wheel, tinted, kept, hue):
    plain, graded = (
        patches(monochrome=True),
        patches(monochrome=True, **{f"{wheel}_hue": hue, f"{wheel}_saturation": 50}),
    )
    assert colorsys.rgb_to_hsv(*graded[INDEX[tinted]])[0] * 360 == pytest.approx(hue, abs=15)
    assert np.ptp(graded[INDEX[tinted]]) > 15 > 3 > np.ptp(graded[INDEX[kept]])
    assert lch(graded)[0] == pytest.approx(lch(plain)[0], abs=0.01)


def test_a_wheels_luminance_and_the_balance(patches):
    change = (patches(midtone_luminance=100) - patches())[INDEX["dark"] :, 1]
    assert change[1] > 20 > 10 > change[[0, 2]].max()
    tints = [np.ptp(patches(shadow_saturation=60, grading_balance=x)[INDEX["grey"]]) for x in (-100, 0, 100)]
    assert tints[0] > tints[1] + 5 > tints[2] + 10


def test_a_channels_curve_moves_that_channel_alone(patches):
    plain, curved = patches(), patches(green_curve=((0, 0.2), (1, 0.8)))
    assert curved == pytest.approx(plain * (1, 0.6, 1) + (0, 51, 0), abs=0.6)


def write_cube(path, function, side=17, head=""):
    nodes = np.indices((side,) * 3)[::-1].reshape(3, -1).T / (side - 1)
    np.savetxt(path, function(nodes), "%.6f", header=f'TITLE "A look"\n{head}LUT_3D_SIZE {side}', comments="")
    return path


def swapped(rgb):
    return rgb[:, [1, 2, 0]] ** 1.5


@pytest.mark.parametrize("side", [17, 33])
def test_a_lut_takes_and_gives_srgb_by_its_amount(patches, tmp_path, side):
    lut, plain = str(write_cube(tmp_path / "a.cube", swapped, side)), patches()
    assert patches(lut=lut) == pytest.approx(swapped(plain / 255) * 255, abs=0.6)
    assert patches(lut=lut, lut_amount=25) == pytest.approx(0.75 * plain + 0.25 * patches(lut=lut), abs=0.2)


def test_the_colour_tools_give_the_same_colours_in_a_wider_space(patches, tmp_path):
    wide, lut = OUTPUT_SPACES["display-p3"], str(write_cube(tmp_path / "a.cube", swapped))
    for changes in ({"lut": lut}, {"blue_saturation": -50, "overall_saturation": 20, "red_curve": ((0, 0.1), (1, 1))}):
        converted = wide.encoded(linear(patches(**changes)) @ wide.from_space(SRGB).T) * 255
        assert patches(wide, **changes)[INDEX["blue"] :] == pytest.approx(converted[INDEX["blue"] :], abs=2.5)


def test_curves_domains_and_other_programs_spellings_are_read(patches, tmp_path):
    path, plain = tmp_path / "a.cube", patches()
    path.write_bytes(
        b"\xef\xbb\xbf# caf\xe9\r\n\r\nLUT_1D_SIZE\t2\r\nDOMAIN_MAX 2 2 2\r\n 0 0 0 \r\n1 2e0 1.0 # white\r\n"
    )
    assert patches(lut=str(path)) == pytest.approx(plain * (0.5, 1, 0.5), abs=0.3)
    write_cube(
        path, lambda rgb: np.r_[[[1, 1, 1], [0, 0, 0]], swapped(rgb)], head="LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 1\n"
    )
    assert patches(lut=str(path)) == pytest.approx(swapped(1 - plain / 255) * 255, abs=0.8)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: LUT_3D_SIZE or LUT_1D_SIZE is missing"),
        ("LUT_3D_SIZE 2\n0 0 0\n1 1 1\n", "line 3: its size calls for 8 rows, and it has 2"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n1 1 1\n\n", "line 4: its size calls for 2 rows, and it has 3"),
        ("LUT_1D_SIZE 2\n\n0 0 0\n0,5 0,5 0,5\n", "line 4: expected 3 numbers"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 nan 1\n", "line 3: expected 3 numbers"),
        ("LUT_1D_SIZE 2\n0 0\n1 1\n", "line 2: expected 3 numbers"),
        ("#\nLUT_3D_SIZE 4000\n", "line 2: LUT_3D_SIZE must be a whole number from 2 to 129"),
        ("LUT_1D_SIZE 2\nDOMAIN_MIN 1 0 0\n0 0 0\n1 1 1\n", "line 2: the input's range"),
    ],
)
def test_a_faulty_lut_is_named_with_its_line_and_the_cause(tmp_path, text, message):
    (path := tmp_path / "bad.cube").write_text(text)
    with pytest.raises(PhotositeError, match=f"bad.cube cannot be used: {message}"):
        read_lut(str(path))


def test_a_lut_counts_by_its_content(chart, tmp_path, capsys):
    lut = write_cube(tmp_path / "look.cube", swapped)
    installed, named, expected = LUTS.install(lut), f"{lut}#{'0' * 16}", api.picture(chart, lut=str(lut), learned=False)
    lut.unlink()
    assert np.array_equal(api.picture(chart, lut=installed, learned=False), expected)
    write_cube(lut, np.sqrt)
    assert photosite("export", chart, "-o", tmp_path / "out", "--lut", named) == 1
    assert "look.cube is missing (the file there has changed)" in capsys.readouterr().err
