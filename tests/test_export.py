import io
import os
import subprocess
import sys

import imagecodecs
import numpy as np
import pytest
import rawpy
import tifffile
from PIL import ExifTags, Image, ImageCms

from photosite import folders
from photosite.edit.edit import Edit
from photosite.export import writers
from photosite.export.writers import Jpeg, icc_profile
from photosite.learned.inference import Inference
from photosite.raw.export_tags import with_exif
from photosite.raw.metadata import ExportNotes, ExportRecord, Metadata
from photosite.rect import Rect
from photosite.store.sidecar import sidecar_path
from support import (
    REAL_RAWS,
    camera_rgb,
    decibels,
    landscape,
    needs_real_raws,
    open_photo,
    photosite,
    render,
    shoot,
    tagged,
    update_sidecar,
    user_cache,
)


@pytest.fixture
def raw(tmp_path):
    path = shoot(tmp_path / "Füße 写真" / "été {stem} %s.dng", iso=3200, described={"orientation": 6})
    tags = {
        "Exif.Image.Copyright": "Copyright <holder> & heirs",
        "Exif.Photo.DateTimeOriginal": "2021:03:04 05:06:07",
        "Exif.Photo.LensModel": "Simulated 50mm",
        "Exif.GPSInfo.GPSLatitude": "48/1 51/1 30/1",
    }
    data = tagged(path, tags).read_bytes()
    yield path
    assert path.read_bytes() == data


@pytest.fixture
def export(tmp_path):
    def export(raw, *options):
        folder = tmp_path / "sortie é" / str(len(list(tmp_path.glob("sortie é/*"))))
        assert photosite("export", raw, "-o", folder, *options) == 0
        (file,) = folder.iterdir()
        assert file.stem == raw.stem
        return file

    return export


@pytest.fixture
def inferences(monkeypatch):
    tiles, compute = [], Inference.compute
    monkeypatch.setattr(Inference, "compute", lambda *arguments: tiles.append(1) or compute(*arguments))
    return tiles


@pytest.mark.parametrize("kind", ["jpeg", "tiff"])
def test_the_picture_and_its_metadata(raw, export, gpu, kind):
    edit = update_sidecar(raw, {"strength": 70, "exposure_ev": 0.5}, rating=4)
    with Image.open(export(raw, "--format", kind)) as image:
        assert decibels(np.asarray(image) / 255, render(gpu, open_photo(raw), edit) / 255) > (
            36 if kind == "jpeg" else 50
        )
        assert ImageCms.getProfileDescription(io.BytesIO(image.info["icc_profile"])).strip() == "sRGB"
        tags, names = image.getexif(), ExifTags.Base
        assert (tags[names.Orientation], tags[names.Model]) == (1, "Simulated Sensor")
        assert tags[names.Copyright] == "Copyright <holder> & heirs"
        shot = tags.get_ifd(ExifTags.IFD.Exif)
        assert (shot[names.DateTimeOriginal], shot[names.LensModel]) == ("2021:03:04 05:06:07", "Simulated 50mm")
        assert shot[names.ISOSpeedRatings] == 3200
        assert tags.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] == (48, 51, 30)
        assert b'Rating="4"' in image.info["xmp"]


@pytest.mark.parametrize("kind", ["jpeg", "tiff", "dng", "camera-tiff"])
def test_the_location_can_be_left_out(raw, export, kind):
    latitude = np.array([48, 1, 51, 1, 30, 1], "<u4")
    kept, left_out = (export(raw, "--format", kind, *options).read_bytes() for options in ([], ["--no-gps"]))
    assert latitude.tobytes() in kept or latitude.byteswap().tobytes() in kept
    assert latitude.tobytes() not in left_out
    assert latitude.byteswap().tobytes() not in left_out


def test_sixteen_bits_are_real(raw, export):
    deep, shallow = (tifffile.imread(export(raw, "--format", "tiff", "--bits", bits)) for bits in (16, 8))
    assert (deep.dtype, shallow.dtype) == (np.uint16, np.uint8)
    assert len(np.unique(deep)) > 10_000
    assert abs(deep / 257 - shallow).max() < 0.6


@pytest.mark.parametrize("space", ["display-p3", "adobe-rgb", "prophoto"])
def test_every_space_looks_the_same_through_its_profile(raw, export, space):
    expected = tifffile.imread(export(raw, "--format", "tiff", "--saturation=-40"))
    with tifffile.TiffFile(export(raw, "--format", "tiff", "--saturation=-40", "--space", space)) as file:
        pixels, profile = file.asarray(), file.pages[0].iccprofile
    converted = imagecodecs.cms_transform(pixels, profile, icc_profile("srgb"), colorspace="rgb", outcolorspace="rgb")
    assert decibels(converted / 65535, expected / 65535) > 48 > decibels(pixels / 65535, expected / 65535)


def test_camera_tiff_is_the_whole_sensor_with_nothing_applied(tmp_path, export):
    raw = shoot(tmp_path / "a.dng", described={"orientation": 8, "crop": Rect(8, 8, 100, 100)})
    update_sidecar(raw, {"exposure_ev": 2, "angle": 5, "colour_smoothing": 100})
    pixels = tifffile.imread(export(raw, "--format", "camera-tiff"))
    assert pixels.dtype == np.float32
    assert decibels(pixels, camera_rgb(landscape())) > 50


def test_a_linear_dng_develops_like_its_original(raw, export, gpu):
    linear = export(raw, "--format", "dng")
    assert decibels(render(gpu, open_photo(linear), Edit()) / 255, render(gpu, open_photo(raw), Edit()) / 255) > 55

    def by_libraw(path):
        with rawpy.imread(io.BytesIO(path.read_bytes())) as file:
            return file.postprocess(use_camera_wb=True, no_auto_bright=True, adjust_maximum_thr=0)

    assert by_libraw(linear).shape == by_libraw(raw).shape
    assert by_libraw(linear).mean((0, 1)) == pytest.approx(by_libraw(raw).mean((0, 1)), abs=1)
    assert open_photo(linear).metadata.lens == "Simulated 50mm"


@pytest.mark.parametrize(("quality", "subsampling"), [(80, "4:2:0"), (92, "4:4:4")])
def test_a_jpeg_joined_from_strips_equals_one_encoded_whole(quality, subsampling):
    pixels, whole = np.random.default_rng(0).integers(0, 256, (601, 75, 4), np.uint8), io.BytesIO()
    Image.fromarray(pixels[..., :3]).save(whole, "JPEG", quality=quality, subsampling=subsampling)
    joined = Jpeg("srgb", quality)
    for top in (512, 0):
        joined.add(top, pixels[top : top + 512])
    assert np.array_equal(Image.open(io.BytesIO(joined.finish())), Image.open(whole))


@pytest.mark.parametrize("turns", ["0", "1"])
def test_a_jpeg_of_several_bands_shows_what_the_tiff_does(tmp_path, export, turns):
    raw, options = shoot(tmp_path / "a.dng", landscape(1100, 1200)), ("--quarter-turns", turns, "--model", "fast")
    wanted = tifffile.imread(export(raw, *options, "--format", "tiff", "--bits", "8"))
    assert abs(np.asarray(Image.open(export(raw, *options, "--quality", "100")), int) - wanted).max() < 6


def test_long_edge_and_quality(raw, export):
    small, large = export(raw, "--long-edge", 84, "--quality", 30), export(raw, "--long-edge", 5000)
    assert (Image.open(small).size, Image.open(large).size) == ((60, 84), (120, 168))
    assert small.stat().st_size < export(raw, "--long-edge", 84).stat().st_size


def test_the_cache_spares_the_network_and_losing_it_costs_only_time(raw, export, inferences):
    first = export(raw).read_bytes()
    export(raw, "--strength", 30)
    assert export(raw).read_bytes() == first
    assert len(inferences) == 1
    user_cache().usage()[0].entry.own_files()[0].write_bytes(b"damaged")
    assert export(raw).read_bytes() == first
    for options in (["--model", "fast"], ["--noise-level", 150], ["--no-repair"], ["--no-cache"]):
        export(raw, *options)
    assert (len(inferences), len(user_cache().usage())) == (6, 4)


def test_a_cache_that_cannot_be_written_costs_only_time(raw, export):
    folders.user_cache().parent.mkdir(parents=True)
    folders.user_cache().write_text("a file in the way")
    assert export(raw).read_bytes() == export(raw, "--no-cache").read_bytes()


def test_options_replace_the_sidecar_without_changing_it(raw, export):
    untouched = export(raw).read_bytes()
    assert not sidecar_path(raw).exists()
    update_sidecar(raw, {"learned": False})
    assert export(raw).read_bytes() != untouched
    assert export(raw, "--learned").read_bytes() == untouched


def test_an_export_fails_rather_than_write_a_different_picture(raw, tmp_path, capsys):
    update_sidecar(raw, {"model": "absent"})
    assert photosite("export", raw, "-o", tmp_path / "out") == 1
    assert "“absent” is not installed" in capsys.readouterr().err
    sidecar_path(raw).write_text("<broken")
    assert photosite("export", raw, "-o", tmp_path / "out") == 1
    assert list((tmp_path / "out").iterdir()) == []


def command(*words):
    return [sys.executable, "-m", "photosite", *map(str, words)]


def test_many_cores_decode_several_files_at_once_and_mix_none_up(tmp_path, monkeypatch):
    for number in range(6):
        shoot(tmp_path / "in" / f"{number}.dng", seed=number)
    (tmp_path / "in" / "2.dng").write_bytes(b"")
    for count in (1, 16):
        monkeypatch.setattr("photosite.cores.COUNT", count)
        assert photosite("export", tmp_path / "in", "-o", tmp_path / str(count), "--no-cache") == 1
    few, many = ({file.name: file.read_bytes() for file in (tmp_path / count).iterdir()} for count in ("1", "16"))
    assert few == many
    assert len(set(many.values())) == 5


def test_a_killed_batch_resumes_in_two_processes_and_equals_single_exports(tmp_path, export):
    raws = [shoot(tmp_path / "in" / f"{n}.dng", landscape(300, 400) * (n + 1) / 8, 1600, seed=n) for n in range(8)]
    line = command("export", tmp_path / "in", "-o", tmp_path / "out")
    environment = {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "QT_QPA_PLATFORM")}
    with subprocess.Popen(line, stdout=subprocess.PIPE, env=environment | {"PYTHONUNBUFFERED": "1"}) as first:
        first.stdout.readline()
        first.kill()
    done = {file: file.stat().st_mtime_ns for file in (tmp_path / "out").glob("*.jpg")}
    assert done
    twins = [subprocess.Popen(line, env=environment) for _ in range(2)]
    assert [twin.wait() for twin in twins] == [0, 0]
    assert done == {file: file.stat().st_mtime_ns for file in done}
    for raw in raws:
        assert (tmp_path / "out" / f"{raw.stem}.jpg").read_bytes() == export(raw, "--no-cache").read_bytes()


@needs_real_raws
@pytest.mark.parametrize("name", [path.name for path in sorted(REAL_RAWS.glob("*_*"))])
def test_real_files_develop_about_as_bright_as_their_previews(name, export):
    from photosite.raw.thumbnail import thumbnail

    picture = np.asarray(Image.open(export(REAL_RAWS / name, "--long-edge", 320, "--no-learned")))
    preview = thumbnail(REAL_RAWS / name)
    assert picture.shape[0] / picture.shape[1] == pytest.approx(preview.shape[0] / preview.shape[1], rel=0.03)
    assert picture.mean() == pytest.approx(preview.mean(), abs=25)


@pytest.mark.parametrize("sample", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("size", [(1, 1), (64, 3), (65, 1), (130, 700)])
def test_a_tiff_of_any_size_has_its_pixels_and_its_metadata(size, sample):
    pixels = np.random.default_rng(0).uniform(0, 255, (*size, 3)).astype(sample)
    about = Metadata(model="Camera"), ExportRecord(), ExportNotes(0, {}, "", "")
    data = writers.tiff(pixels, lambda file: with_exif(file, *about, srgb=True, location=True), "srgb")
    assert np.array_equal(imagecodecs.tiff_decode(data).reshape(pixels.shape), pixels)
    assert tifffile.TiffFile(io.BytesIO(data)).pages.first.tags["Model"].value == "Camera"


def test_a_batch_that_a_signal_ends_leaves_no_warning(tmp_path):
    for number in range(8):
        shoot(tmp_path / "in" / f"{number}.dng", seed=number)
    line = command("export", tmp_path / "in", "-o", tmp_path / "out")
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.communicate()[1] == b""
