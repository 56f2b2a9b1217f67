"""Merges from the command line and from Python: what is stored, what is written, and what is refused."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
import tifffile

import photosite as api
from bursts import burst, handheld, shapes
from photosite.edit.frames import MOST_FRAMES
from photosite.errors import PhotositeError
from photosite.learned.engine import Engine
from photosite.raw import dng_writer
from photosite.raw.capture import Description
from photosite.raw.metadata import Metadata
from photosite.raw.pattern import XTRANS
from photosite.rect import Rect
from photosite.simulate.sensor import COLOUR
from photosite.store.merged_frames import find_frame, frames_to_merge
from photosite.store.sidecar import sidecar_path
from support import camera_rgb, decibels, open_photo, photosite, read_sidecar, shoot, update_sidecar

SCENE = shapes(0, 144, 192)


@pytest.fixture
def raws(tmp_path):
    return burst(tmp_path / "burst", handheld([SCENE] * 3))


@pytest.fixture
def bracket(tmp_path):
    scene = SCENE.copy()
    scene[30:110, 90:170] += 1.5
    return burst(tmp_path / "bracket", handheld([scene, scene / 4]), 400), camera_rgb(scene)


def test_the_command_python_and_a_sidecar_give_one_picture_and_the_cache_holds_it(raws, tmp_path, monkeypatch):
    out = tmp_path / "out"
    assert photosite("export", *raws, "--merge", "--format", "camera-tiff", "-o", out) == 0
    assert [file.name for file in out.iterdir()] == ["0.tif"]
    assert not sidecar_path(raws[0]).exists()
    written, truth = tifffile.imread(out / "0.tif"), camera_rgb(SCENE)
    assert decibels(written, truth) > decibels(api.camera_rgb(raws[0]), truth) + 1.5

    monkeypatch.setattr(Engine, "infer", None)
    assert np.array_equal(api.camera_rgb(raws[0], merge=raws[1:]), written)
    update_sidecar(raws[0], {"frames": frames_to_merge(raws[0], raws[1:])})
    assert [frame.file for frame in read_sidecar(raws[0]).frames] == ["1.dng", "2.dng"]
    assert np.array_equal(api.camera_rgb(raws[0]), written)
    assert decibels(api.camera_rgb(raws[0], strength=30), truth) < decibels(written, truth) - 2
    masked = api.camera_rgb(raws[0], masks=["linear 0.3,0.5 0.4,0.5 strength=-70"])
    assert np.allclose(masked[:, 100:], written[:, 100:], atol=1e-3)
    assert not np.allclose(masked[:, :50], written[:, :50], atol=1e-3)


def test_a_bracket_keeps_its_highlights_at_any_strength_in_pictures_and_in_a_dng(bracket, tmp_path):
    raws, truth = bracket
    lit = np.s_[40:100, 100:160]
    for strength in (100, 0):
        rgb = api.camera_rgb(raws[0], merge=raws[1:], strength=strength)
        assert rgb[lit].mean((0, 1)) == pytest.approx(truth[lit].mean((0, 1)), rel=0.02)
    for settings in ({}, {"highlights": -100}, {"long_edge": 48}):
        picture = api.picture(raws[0], merge=raws[1:], exposure_ev=-3, **settings)
        expected = api.picture(raws[1], exposure_ev=-1, **settings)
        middle = np.s_[len(picture) // 3 : len(picture) * 2 // 3, len(picture) * 3 // 4 : len(picture)]
        assert picture[middle].mean((0, 1)) == pytest.approx(expected[middle].mean((0, 1)), abs=2)

    assert photosite("export", *raws, "--merge", "--format", "dng", "-o", tmp_path / "out") == 0
    dng = open_photo(tmp_path / "out" / "0.dng")
    stops = dng.profile.baseline_ev - open_photo(raws[0]).profile.baseline_ev
    assert np.allclose(dng.mosaic.samples * 2**stops, api.camera_rgb(raws[0], merge=raws[1:]).clip(0), atol=2e-3)


def test_what_is_blown_in_every_frame_is_white_and_not_magenta(tmp_path):
    scene = SCENE.copy()
    scene[30:110, 90:170] = 20
    raws = burst(tmp_path, handheld([scene, scene / 4]), 400)
    assert np.ptp(api.picture(raws[0], merge=raws[1:], exposure_ev=-5)[40:100, 100:160].mean((0, 1))) < 3


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: shoot(path, shapes(5, 144, 192), 6400), "does not show the same scene as 0.dng"),
        (lambda path: shoot(path, SCENE * 0, 6400), "it is black"),
        (lambda path: shoot(path, SCENE[::-1], 6400), "does not show the same scene"),
        (lambda path: shoot(path, SCENE[::-1, ::-1], 6400), r"is turned by 1[78]\d°"),
        (lambda path: shoot(path, SCENE[:120], 6400), "has 192 × 120 pixels, and 0.dng has 192 × 144"),
        (lambda path: shoot(path, SCENE, 6400, pattern=XTRANS), "colour filter"),
        (lambda path: path.write_bytes(shoot(path, SCENE).read_bytes().replace(b"Simulated", b"Different")), "is from"),
        (lambda path: path.write_bytes(b"\xff\xd8\xff" + bytes(99)), "JPEG"),
    ],
    ids=["scene", "black", "mirrored", "upside down", "size", "pattern", "camera", "not a raw"],
)
def test_a_foreign_frame_is_refused_by_name(raws, make, reason):
    make(foreign := raws[0].with_name("foreign.dng"))
    with pytest.raises(PhotositeError, match=rf"foreign\.dng cannot be merged: .*{reason}"):
        api.camera_rgb(raws[0], merge=[raws[1], foreign])


def test_too_few_too_many_or_repeated_frames_are_refused(raws):
    for others, reason in [([], "2 to 32"), (raws[1:2] * MOST_FRAMES, "not 33"), (raws, "the same frame")]:
        with pytest.raises(PhotositeError, match=reason):
            frames_to_merge(raws[0], others)


def test_an_export_never_writes_the_single_frame(raws, tmp_path, capsys):
    def fails_with(reason, *options):
        assert photosite("export", raws[0], "-o", tmp_path / "out", *options) == 1
        assert reason in capsys.readouterr().err
        assert not list((tmp_path / "out").iterdir())

    update_sidecar(raws[0], {"frames": frames_to_merge(raws[0], raws[1:])})
    api.camera_rgb(raws[0])  # The cache must not hide what follows.
    fails_with("needs Learned Demosaic", "--no-learned")
    shoot(raws[2], SCENE, 6400, seed=9)
    fails_with("the frame 2.dng has changed")
    raws[2].unlink()
    fails_with("the frame 2.dng is missing")


def test_frames_are_found_in_another_folder_after_a_move_and_under_a_new_name(raws, tmp_path):
    name = "更多 & more" if sys.platform == "win32" else "更多 & <more>"
    (tmp_path / "burst" / name).mkdir()
    raws[2] = raws[2].rename(tmp_path / "burst" / name / "2.dng")
    update_sidecar(raws[0], {"frames": frames_to_merge(raws[0], raws[1:])})
    raws[1].rename(raws[1].with_name("renamed.dng"))
    folder = shutil.move(tmp_path / "burst", tmp_path / "elsewhere")
    found = [find_frame(folder / "0.dng", frame) for frame in read_sidecar(folder / "0.dng").frames]
    assert found == [folder / "renamed.dng", folder / name / "2.dng"]


def test_opencv_is_not_loaded_without_a_merge():
    script = "import sys, photosite.export.parts, photosite.preview.photo_preview; sys.exit('cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_dng_in_floating_point_keeps_its_highlights_in_another(tmp_path):
    rgb = np.geomspace(0.1, 40, 64, dtype=np.float32)[:, None] * np.ones((48, 1, 3), np.float32)
    description = Description(Rect(0, 0, 64, 48), 1, COLOUR)
    (raw := tmp_path / "a.dng").write_bytes(dng_writer.encode(rgb, None, (0, 1), description, Metadata()))
    assert photosite("export", raw, "--format", "dng", "-o", tmp_path / "out") == 0
    first, second = (api.picture(each, exposure_ev=-5).astype(int) for each in (raw, tmp_path / "out" / "a.dng"))
    assert abs(first - second).mean() < 1
