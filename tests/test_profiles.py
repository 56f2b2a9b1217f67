import io
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image

from photosite.edit.adjustments import LIGHTS
from photosite.errors import PhotositeError
from photosite.raw.capture import Calibration, GainTable, HsvTable
from photosite.raw.dng_colour import read_dcp
from photosite.rect import Rect
from photosite.simulate.sensor import COLOUR, Sensor
from support import CLASSICAL, flat, landscape, open_photo, photosite, read_sidecar, render, shoot

RED, BLUE = (0.3, 0.1, 0.1), (0.1, 0.1, 0.3)


def table(hue=0, saturation=1, value=1):
    return HsvTable(np.full((1, 6, 2, 3), (hue, saturation, value), np.float32), False)


def with_map(hue_sat_map):
    return replace(COLOUR, calibrations=tuple(replace(each, hue_sat_map=hue_sat_map) for each in COLOUR.calibrations))


@pytest.fixture
def develop(tmp_path, gpu):
    def develop(scene, colour=COLOUR, **changes):
        photo = open_photo(shoot(tmp_path / "a.dng", scene, 1, described={"colour": colour}))
        return render(gpu, photo, CLASSICAL.changed(**changes))

    return develop


def write_dcp(path, colour):
    """A DCP holds a DNG's profile tags under another signature."""
    dng = shoot(path.with_suffix(".tmp"), described={"colour": colour})
    path.write_bytes(b"IIRC" + dng.read_bytes()[4:])
    return path


def with_jpeg(path, scene, picture):
    jpeg = io.BytesIO()
    Image.fromarray(picture.astype(np.uint8)).save(jpeg, "JPEG", quality=98, subsampling=0)
    return shoot(path, scene, 1, preview=np.asarray(Image.open(jpeg)))


def test_the_hue_and_saturation_map_is_applied(develop):
    assert np.ptp(develop(flat(RED), with_map(table(saturation=0))), axis=2).max() <= 2
    assert develop(flat(RED), with_map(table(hue=120))).mean((0, 1)).argmax() == 1
    assert develop(flat(RED), with_map(table())) == pytest.approx(develop(flat(RED)), abs=1)


def test_the_look_table_is_applied_to_its_own_hues(develop):
    look = table()
    look.entries[:, 3:6, :, 1] = 0
    colour = replace(COLOUR, look=look)
    assert np.ptp(develop(flat(BLUE), colour), axis=2).max() <= 2
    assert develop(flat((0.3, 0.15, 0.1)), colour) == pytest.approx(develop(flat((0.3, 0.15, 0.1))), abs=1)


def test_the_gain_table_brightens_by_place(develop):
    gains = np.ones((2, 2, 4), np.float32)
    gains[:, 1] = 4
    picture = develop(flat(0.05), replace(COLOUR, gain_table=GainTable(gains, (0, 0), (1, 1), (0, 1, 0, 0, 0), 1)))
    assert picture[:, 0].mean() == pytest.approx(develop(flat(0.05)).mean(), abs=2)
    assert picture[:, -1].mean() == pytest.approx(develop(flat(0.2)).mean(), abs=2)


def test_a_third_illuminant_is_used_under_its_own_light(tmp_path):
    matrix = COLOUR.calibrations[0].colour_matrix
    odd = np.diag([0.8, 1, 1.1]) @ matrix
    calibrations = Calibration(2850, matrix), Calibration(4200, odd, tint=40), Calibration(6500, matrix)
    three, alone = (
        open_photo(shoot(tmp_path / "a.dng", described={"colour": replace(COLOUR, calibrations=each)})).profile
        for each in (calibrations, calibrations[1:2])
    )
    assert three.working_from_camera(4200, 40) == pytest.approx(alone.working_from_camera(4200, 40), abs=0.01)
    assert three.working_from_camera(6500, 0) != pytest.approx(alone.working_from_camera(6500, 0), abs=0.1)


def test_a_dcp_file_replaces_the_profile_and_a_changed_one_is_noticed(tmp_path, capsys):
    raw, dcp = shoot(tmp_path / "a.dng", flat(RED)), write_dcp(tmp_path / "grey.dcp", with_map(table(saturation=0)))
    words = "export", raw, "-o", tmp_path / "out", "--no-learned", "--profile", dcp
    assert photosite(*words) == 0
    assert np.ptp(np.asarray(Image.open(tmp_path / "out" / "a.jpg")), axis=2).max() <= 2
    dcp.write_bytes(b"IIRC nonsense")
    assert photosite(*words, "--overwrite") == 1
    assert "grey.dcp" in capsys.readouterr().err


def test_an_added_dcp_file_outlives_its_original(editor, tmp_path):
    raw, dcp = shoot(tmp_path / "a.dng", flat(RED)), write_dcp(tmp_path / "grey.dcp", with_map(table(saturation=0)))
    editor.open(raw)
    editor.panel.profile.add_file(dcp)
    dcp.unlink()
    assert np.ptp(editor.settle()[5:-5, 5:-5], axis=2).max() <= 2
    assert editor.panel.profile.box.currentText() == "grey"
    editor.until(lambda: read_sidecar(raw).edit.profile.startswith("grey.dcp#"))


@pytest.mark.parametrize("changes", [{"saturation": 40, "contrast": 30}, {"exposure_ev": 1}, {"monochrome": True}])
def test_the_camera_profile_matches_the_jpeg(tmp_path, gpu, develop, changes):
    wanted = develop(landscape(240, 336), **changes)
    photo = open_photo(with_jpeg(tmp_path / "b.dng", landscape(240, 336), wanted))
    assert np.median(abs(render(gpu, photo) - wanted)) > 5
    assert np.median(abs(render(gpu, photo, CLASSICAL.changed(profile="camera")) - wanted)) <= 1


def test_a_pasted_look_stays_sane_for_colours_that_its_jpeg_lacked(editor, develop, tmp_path):
    scene, folder = landscape(240, 336), tmp_path / "series"
    with_jpeg(folder / "1.dng", scene, develop(scene, monochrome=True))
    shoot(folder / "2.dng", flat((0.9, 0.02, 0.3)) * np.geomspace(0.01, 1, 120, dtype=np.float32)[:, None], 1)
    editor.open(folder)
    editor.view.change("Profile", {"profile": "camera", "learned": False})
    editor.settle()
    editor.answer_dialog(editor.window.commands["copy"])
    editor.window.commands["next"].trigger()
    editor.window.commands["paste"].trigger()
    ramp = editor.settle()[10:-10, 10:-10].mean(0)
    assert np.ptp(ramp, axis=1).max() < 12
    assert (np.maximum.accumulate(ramp[:, 1]) - ramp[:, 1]).max() < 2 < 100 < np.ptp(ramp[:, 1])


def test_the_camera_profile_needs_a_jpeg(raw, tmp_path, capsys):
    assert photosite("export", raw, "-o", tmp_path, "--profile", "camera") == 1
    assert "no embedded JPEG" in capsys.readouterr().err


@pytest.mark.parametrize("clip", [14338, 11000])
def test_a_soft_saturation_is_white_and_leaves_the_brightness_alone(tmp_path, gpu, clip):
    sensor = Sensor(400)
    counts = sensor.expose(flat(0.1, 300, 420))
    (tmp_path / "plain.dng").write_bytes(sensor.dng(counts))
    counts[50:150, 50:150] = np.random.default_rng(0).normal(clip, 6, (100, 100))
    (tmp_path / "blown.dng").write_bytes(sensor.dng(counts))
    plain, blown = (
        render(gpu, open_photo(tmp_path / name), CLASSICAL.changed(exposure_ev=-1))
        for name in ("plain.dng", "blown.dng")
    )
    assert np.ptp(blown[60:140, 60:140].mean((0, 1))) < 3
    assert blown[200:].mean() == pytest.approx(plain[200:].mean(), abs=0.5)


@pytest.mark.parametrize(
    "light", [(0.3, 0.13, 0.1), (0.5, 0.2, 0.001), (0.02, 0.04, 0.5)], ids=["infrared", "sodium", "stage"]
)
def test_extreme_light_can_be_made_neutral(tmp_path, gpu, light):
    photo = open_photo(shoot(tmp_path / "a.dng", flat(light), 1))
    picture = render(gpu, photo, CLASSICAL.changed(**photo.grey_balance(CLASSICAL, Rect(20, 20, 40, 40))))
    assert np.ptp(picture.mean((0, 1))) < 4


def test_white_balance_has_no_jump(raw):
    profile = open_photo(raw).profile
    grid = np.array([
        [profile.working_from_camera(kelvin, tint) @ profile.colour.neutral for tint in np.linspace(-300, 300, 41)]
        for kelvin in np.geomspace(1200, 100_000, 60)
    ])  # fmt: skip
    shares = grid / abs(grid).sum(2, keepdims=True)
    assert max(abs(np.diff(shares, axis=axis)).max() for axis in (0, 1)) < 0.1


def test_auto_white_balance_is_not_swayed_by_a_large_coloured_area(tmp_path, gpu):
    scene = np.random.default_rng(0).uniform(0.03, 0.3, (20, 28, 1)).repeat(12, 0).repeat(12, 1) * np.ones(3)
    scene[100:] = (0.05, 0.3, 0.04)
    photo = open_photo(shoot(tmp_path / "a.dng", (scene * (1.5, 1, 0.5)).astype(np.float32)))
    picture = render(gpu, photo, CLASSICAL.changed(**photo.automatic_balance(CLASSICAL)))
    assert np.ptp(picture[:90].mean((0, 1))) < 5


def test_a_preset_sets_the_white_balance_and_as_shot_takes_it_back(editor, raw):
    editor.open(raw)
    box = editor.panel.balance
    for text, setting in (("Tungsten", LIGHTS["Tungsten"]), ("As shot", (None, None))):
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())
        assert (editor.view.edit.temperature, editor.view.edit.tint) == setting
        assert box.currentText() == text


def test_the_cameras_aspect_ratio_is_followed_and_can_be_undone(tmp_path):
    raw = shoot(tmp_path / "a.dng", described={"chosen": Rect(24, 0, 120, 120)})
    for framing, shape in (("camera", (120, 120, 3)), ("whole", (120, 168, 3))):
        assert photosite("export", raw, "-o", tmp_path / framing, "--format=tiff", "--framing", framing) == 0
        assert tifffile.imread(tmp_path / framing / "a.tif").shape == shape


def test_a_dcp_file_that_is_cut_short_does_not_lose_its_table_unseen(tmp_path):
    data = write_dcp(tmp_path / "grey.dcp", with_map(table(saturation=0))).read_bytes()
    entries = read_dcp(data).calibrations[0].hue_sat_map.entries.tobytes()
    with pytest.raises(PhotositeError, match="cut short"):
        read_dcp(data[: data.index(entries) + 8])


def test_auto_white_balance_is_not_swayed_by_blown_highlights(tmp_path):
    scene = np.random.default_rng(0).choice(np.float32([0.05, 0.2, 9]), (40, 56, 1), p=(0.45, 0.45, 0.1))
    photo = open_photo(shoot(tmp_path / "a.dng", scene.repeat(6, 0).repeat(6, 1).repeat(3, 2)))
    kelvin, tint = photo.profile.as_shot
    expected = {"temperature": pytest.approx(kelvin, rel=0.03), "tint": pytest.approx(tint, abs=3)}
    assert photo.automatic_balance(CLASSICAL) == expected
