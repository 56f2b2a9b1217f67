import json

import numpy as np
import pytest

from photosite.errors import PhotositeError
from photosite.noise.estimate import estimate_noise
from photosite.noise.table import Row, read_table, table_path
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, XTRANS
from photosite.simulate.sensor import Sensor
from support import REAL_RAWS, foliage, landscape, mosaic_of, needs_real_raws, open_photo, photosite, shoot

CAMERA = "Photosite Simulated Sensor"


@pytest.mark.parametrize("pattern", [BAYER, XTRANS])
@pytest.mark.parametrize("iso", [1000, 6400, 51200])
@pytest.mark.parametrize(("scene", "tolerance"), [(landscape(480, 600), 0.05), (foliage(), 0.2)])
def test_the_estimate_finds_the_gain(scene, tolerance, iso, pattern):
    sensor = Sensor(iso, pattern)
    assert estimate_noise(mosaic_of(sensor, scene)).gain == pytest.approx(sensor.gain, rel=tolerance)


def test_the_estimate_copes_with_clipped_blacks_and_blown_highlights():
    sensor, scene = Sensor(12800), landscape(480, 600)
    scene[:200], scene[-80:] = 0.0005, 3
    mosaic = mosaic_of(sensor, scene)
    assert estimate_noise(Mosaic(mosaic.samples.clip(0), BAYER)).gain == pytest.approx(sensor.gain, rel=0.1)


@needs_real_raws
def test_the_estimate_on_a_lossy_camera_file_agrees_with_a_flat_patch_fit():
    noise = open_photo(REAL_RAWS / "sony_a7r3_iso3200_concert.arw").noise
    assert noise.gain == pytest.approx(6.7e-4, rel=0.1)
    assert noise.read_variance == pytest.approx(4e-7, rel=0.1)


def test_sources_are_tried_in_order(tmp_path, capsys):
    def noise_of(raw):
        assert photosite("info", raw, "--json") == 0
        return json.loads(capsys.readouterr().out)["noise"]

    assert noise_of(shoot(tmp_path / "a.dng", iso=3200, described={"noise_profile": None}))["source"] == "estimate"
    tagged, sensor = shoot(tmp_path / "b.dng", iso=3200), Sensor(3200)
    assert noise_of(tagged) == {"source": "profile", "gain": sensor.gain, "read_variance": sensor.read_variance}
    table_path(CAMERA).parent.mkdir(parents=True)
    table_path(CAMERA).write_text("iso,gain,read_variance\n3200,0.0005,1e-6\n6400,0.001,4e-6\n")
    assert noise_of(tagged) == {"source": "table", "gain": 0.0005, "read_variance": 1e-6}
    assert noise_of(shoot(tmp_path / "c.dng", iso=4000))["source"] == "profile"


@pytest.mark.parametrize("profile", [(0, 0), (-1, 1e-6), (40, 3), (float("nan"), 0), (1e-6, 1e-9), (1e-3, 0.5)])
def test_an_absurd_profile_is_not_believed(tmp_path, profile):
    photo = open_photo(shoot(tmp_path / "a.dng", landscape(240, 300), 6400, described={"noise_profile": profile}))
    assert photo.noise.source == "estimate"
    assert photo.noise.gain == pytest.approx(Sensor(6400).gain, rel=0.15)
    assert "noise profile" in photo.notices[0]


@pytest.mark.parametrize("steps", [1.5, 3, 8])
def test_the_estimate_sees_through_lossy_compression(steps):
    sensor = Sensor(12800)
    samples = mosaic_of(sensor, landscape(480, 600)).samples
    means = (
        samples.reshape(120, 2, 2, 150, 2, 2).mean((1, 4), keepdims=True).repeat(2, 1).repeat(2, 4).reshape(480, 600)
    )
    # Whatever departs from the mean of four like samples by less than a threshold is dropped.
    kept = abs(samples - means) > steps / 2 * np.sqrt(sensor.gain * means)
    assert estimate_noise(Mosaic(np.where(kept, samples, means), BAYER)).gain == pytest.approx(sensor.gain, rel=0.4)


def test_calibration_recovers_a_simulated_body(tmp_path, capsys):
    rng, shape = np.random.default_rng(0), (1200, 1200)
    response = rng.normal(1, 0.01, shape)
    for iso in (400, 5000):
        sensor = Sensor(iso)
        read = sensor.read_variance**0.5
        for index, level in enumerate([0] * 4 + [0.03, 0.03, 0.15, 0.15, 0.5, 0.5]):
            light = level * response * np.linspace(0.7, 1, shape[1])
            noise = rng.laplace(0, (0.85 / 2) ** 0.5, shape)
            rows, columns = (lines / lines.std() for lines in rng.normal(size=(2, shape[0])))
            noise += 0.1**0.5 * rows[:, None] + 0.05**0.5 * columns
            counts = np.rint((rng.poisson(light / sensor.gain) * sensor.gain + read * noise) * 14335 + 2048)
            (tmp_path / f"{iso}-{index}.dng").write_bytes(sensor.dng(counts.astype(np.uint16)))
    assert photosite("calibrate", tmp_path) == 0
    rows = read_table(table_path(CAMERA))
    assert [row.iso for row in rows] == [400, 5000]
    for row in rows:
        variance = Sensor(row.iso).read_variance
        truth = (Sensor(row.iso).gain, variance, 6, 0.1 * variance, 0.05 * variance)
        found = (row.gain, row.read_variance, row.read_kurtosis, row.row_variance, row.column_variance)
        assert found == pytest.approx(truth, rel=0.03)
    # One frame cannot tell the photosites' uneven response from noise, and at low ISO that shows.
    assert "the estimate's gain differs" in capsys.readouterr().out.splitlines()[2]
    assert "ISO 5000" in table_path(CAMERA).with_suffix(".svg").read_text()


def test_calibration_from_ordinary_photos_adds_to_the_table(tmp_path):
    for iso in (1600, 6400):
        for seed, scene in enumerate([landscape(480, 600), landscape(480, 600)[::-1] / 8, foliage()]):
            shoot(tmp_path / str(iso) / f"{seed}.dng", scene, iso, seed=seed)
        assert photosite("calibrate", tmp_path / str(iso)) == 0
    gains = [row.gain for row in read_table(table_path(CAMERA))]
    assert gains == pytest.approx([Sensor(1600).gain, Sensor(6400).gain], rel=0.03)


@pytest.mark.parametrize(
    "text",
    [
        "iso,gain,read_variance,read_kurtosis,row_variance,column_variance,format\n800,0.0001,2.5e-07,,,,1\n",
        "\ufeffMy camera\r\n\r\nISO;Gain;Read variance\r\n800;0,0001;2,5E-07\r\n;;\r\n",
        '"gain"\t"iso"\t"read_variance"\tnote\n 0.0001 \t800\t2.5e-7\twarm day\n',
    ],
)
def test_a_table_may_come_back_from_a_spreadsheet(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    assert read_table(tmp_path / "t.csv") == [Row(800, 1e-4, 2.5e-7)]


@pytest.mark.parametrize("line", ["800,much,1e-7", "800,0,0001,1e-7", "800,3,1e-7", '"1,600",1e-4,1e-7', "800,1e-4"])
def test_a_wrong_table_names_the_line_and_is_not_used(tmp_path, line):
    table_path(CAMERA).parent.mkdir(parents=True)
    table_path(CAMERA).write_text(f"iso,gain,read_variance\n{line}\n")
    with pytest.raises(PhotositeError, match="line 2"):
        read_table(table_path(CAMERA))
    assert "line 2" in open_photo(shoot(tmp_path / "a.dng", iso=800)).notices[0]
