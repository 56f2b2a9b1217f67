import contextlib
import io
import multiprocessing
import os
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from photosite.errors import PhotositeError
from photosite.raw.decode import decode
from photosite.raw.isolation import Decoder
from support import REAL_RAWS, needs_real_raws, open_photo, photosite, shoot


def jpeg():
    file = io.BytesIO()
    Image.new("RGB", (32, 32)).save(file, "JPEG")
    return file.getvalue()


def with_tags(path, **values):
    with tifffile.TiffFile(shoot(path), mode="r+") as file:
        for name, value in values.items():
            file.pages[0].tags[name].overwrite(value)
    return path.read_bytes()


def test_each_bad_file_is_named_with_its_cause_and_the_batch_carries_on(tmp_path, capsys):
    good = shoot(tmp_path / "in" / "z-good.DNG").read_bytes()
    packed = shoot(tmp_path / "packed.dng", compression="zlib").read_bytes()
    bad = {
        "empty.nef": (b"", "empty"),
        "renamed.CR2": (jpeg(), "a JPEG, not a raw"),
        "short.dng": (good[: len(good) // 2], "cut short"),
        "header.dng": (good[:40], "damaged"),
        "garbled.dng": (packed[:2000] + bytes(3000) + packed[5000:], "damaged"),
        "huge.dng": (with_tags(tmp_path / "a.dng", ImageWidth=900_000, ImageLength=900_000), "limit is 210 megapixels"),
        "levels.dng": (with_tags(tmp_path / "b.dng", WhiteLevel=5), "white level"),
        "unknown.nef": (np.random.default_rng(0).bytes(300_000), "convert it to DNG"),
    }
    for name, (data, _) in bad.items():
        (tmp_path / "in" / name).write_bytes(data)
    assert photosite("export", tmp_path / "in", tmp_path / "absent.arw", "-o", tmp_path / "out") == 1
    lines = capsys.readouterr().err.splitlines()
    for name, (_, cause) in (bad | {"absent.arw": (b"", "No such file")}).items():
        assert [line for line in lines if name in line and cause in line], (name, lines)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["z-good.jpg"]


@pytest.mark.filterwarnings("ignore")
def test_damage_anywhere_in_the_header_gives_a_photo_or_a_message(tmp_path):
    good, rng, refused = shoot(tmp_path / "a.dng").read_bytes(), np.random.default_rng(1), 0
    for _ in range(150):
        data = bytearray(good)
        for position in rng.integers(8, 800, 3):
            data[position] = rng.integers(256)
        (tmp_path / "a.dng").write_bytes(data)
        try:
            photo = open_photo(tmp_path / "a.dng")
            assert np.isfinite(photo.profile.working_from_camera(None, None)).all()
            assert np.isfinite(photo.mosaic.samples).all()
        except PhotositeError:
            refused += 1
    assert 0 < refused < 150


def crash(path):
    os.abort()


def test_a_crash_of_the_decoder_costs_one_file(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    with contextlib.closing(Decoder()) as decoder:
        with pytest.raises(PhotositeError, match="crashed the decoder"):
            decoder.call("test_bad_input:crash", tmp_path)
        assert decoder.decode(shoot(tmp_path / "a.dng")).capture.counts.shape == (120, 168)


def test_a_decoder_that_was_killed_while_idle_costs_no_file(tmp_path):
    others = set(multiprocessing.active_children())
    with contextlib.closing(Decoder()) as decoder:
        (helper,) = set(multiprocessing.active_children()) - others
        helper.kill()
        helper.join()
        raw = shoot(tmp_path / "a.dng")
        assert np.array_equal(decoder.decode(raw).capture.counts, decode(raw).capture.counts)
    assert set(multiprocessing.active_children()) <= others


@needs_real_raws
@pytest.mark.parametrize("share", [0.001, 0.5, 0.98, 0.9998])
def test_a_truncated_camera_file_is_refused(tmp_path, share):
    data = (REAL_RAWS / "sony_a7r3_iso3200_concert.arw").read_bytes()
    (tmp_path / "a.arw").write_bytes(data[: int(len(data) * share)])
    with pytest.raises(PhotositeError, match="cut short"):
        decode(tmp_path / "a.arw")


def test_an_empty_folder_is_an_error(tmp_path, capsys):
    assert photosite("export", tmp_path, "-o", tmp_path / "out") == 1
    assert "no raw files" in capsys.readouterr().err


def kill_once(path):
    if not path.exists():
        path.touch()
        os.kill(os.getpid(), 9)
    return "answered"


@pytest.mark.skipif(os.name == "nt", reason="Windows ends no process for lack of memory, and has no such signal")
def test_a_decoder_that_is_killed_at_work_is_asked_again(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    with contextlib.closing(Decoder()) as decoder:
        assert decoder.call("test_bad_input:kill_once", tmp_path / "killed") == "answered"


@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"tile": (64, 64)}])
@pytest.mark.parametrize("one_strip", [False, True])
def test_a_small_file_that_claims_a_huge_frame_is_refused(tmp_path, options, one_strip):
    with tifffile.TiffFile(shoot(tmp_path / "a.dng", **options), mode="r+") as file:
        for name in ("ImageWidth", "ImageLength", *["RowsPerStrip"] * (one_strip and "tile" not in options)):
            file.pages[0].tags[name].overwrite(14400)
    with pytest.raises(PhotositeError, match="does not hold the data"):
        decode(tmp_path / "a.dng")
