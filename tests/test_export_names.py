"""Which file an export becomes, and what it may replace."""

import os
import shutil
from pathlib import Path

import pytest
from PIL import Image

from photosite.edit.edit import Copy
from photosite.export import batch
from photosite.export.names import Names, Subject
from photosite.export.settings import ExportSettings
from support import RELEASED, flat, photosite, shoot, tagged, update_sidecar


@pytest.fixture
def export(tmp_path):
    """Returns the exit status, and the brightness of each picture in the folder."""

    def export(*words):
        status = photosite("export", *words, "-o", tmp_path / "out", "--no-learned")
        return status, {file.name: Image.open(file).getpixel((9, 9))[1] // 40 for file in (tmp_path / "out").iterdir()}

    return export


def card(path, level):
    """Its export has the brightness `level`."""
    return shoot(path, flat({1: 0.035, 2: 0.075, 3: 0.14, 4: 0.24}[level]))


def test_a_file_that_is_not_photosites_is_never_replaced(tmp_path, export):
    (tmp_path / "out").mkdir()
    Image.new("RGB", (20, 20)).save(tmp_path / "out" / "a.jpg")
    for options in ([], ["--overwrite"], []):
        assert export(card(tmp_path / "a.dng", 2), *options) == (0, {"a.jpg": 0, "a-2.jpg": 2})


def test_a_raw_is_never_replaced(tmp_path):
    raw, other = shoot(tmp_path / "a.dng"), shoot(tmp_path / "out" / "a.dng", seed=1)
    originals = raw.read_bytes(), other.read_bytes()
    for folder in (raw.parent, other.parent):
        assert photosite("export", raw, "-o", folder, "--format", "dng", "--overwrite") == 1
    assert (raw.read_bytes(), other.read_bytes()) == originals
    for _ in range(2):
        assert photosite("export", raw, "-o", tmp_path / "linear", "--format", "dng", "--overwrite") == 0
    assert len(list((tmp_path / "linear").iterdir())) == 1


@pytest.mark.parametrize("options", [[], ["--overwrite"]])
def test_namesakes_keep_a_file_each_in_whatever_company(tmp_path, export, options):
    monday, tuesday = card(tmp_path / "monday" / "a.dng", 1), card(tmp_path / "tuesday" / "a.dng", 3)
    export(monday)
    for raws in ([tuesday], [monday], [tuesday, monday]):
        assert export(*raws, *options) == (0, {"a.jpg": 1, "a-2.jpg": 3})


def test_a_namesake_that_another_process_has_just_written_is_left(tmp_path, export, monkeypatch):
    write = batch.write_atomically

    def overtaken(path, data, **options):
        monkeypatch.setattr(batch, "write_atomically", write)
        export(card(tmp_path / "other" / "a.dng", 1))
        write(path, data, **options)

    monkeypatch.setattr(batch, "write_atomically", overtaken)
    assert export(card(tmp_path / "a.dng", 3), "--overwrite") == (0, {"a.jpg": 1, "a-2.jpg": 3})


def test_a_new_raw_that_sorts_first_gets_the_next_number(tmp_path, export):
    for name, level in (("b", 2), ("c", 3)):
        card(tmp_path / "in" / f"{name}.dng", level)
    export(tmp_path / "in", "--name", "gig-{number}")
    card(tmp_path / "in" / "a.dng", 1)
    for _ in range(2):
        found = export(tmp_path / "in", "--name", "gig-{number}")
        assert found == (0, {"gig-001.jpg": 2, "gig-002.jpg": 3, "gig-003.jpg": 1})


@pytest.mark.parametrize("options", [["--no-gps"], ["--quality", "50"], ["--contrast", "5"], []])
def test_an_export_with_other_settings_is_reported_and_replaced_only_if_told(tmp_path, export, capsys, options):
    export(raw := card(tmp_path / "a.dng", 2))
    first = (tmp_path / "out" / "a.jpg").read_bytes()
    if not options:
        update_sidecar(raw, {"rating": 3})
    assert export(raw, *options) == (1, {"a.jpg": 2})
    assert "a.jpg is out of date" in capsys.readouterr().err
    assert (tmp_path / "out" / "a.jpg").read_bytes() == first
    assert export(raw, *options, "--overwrite") == export(raw, *options) == (0, {"a.jpg": 2})
    assert (tmp_path / "out" / "a.jpg").read_bytes() != first


def test_an_export_of_the_first_release_can_be_replaced(tmp_path, export):
    (tmp_path / "out").mkdir()
    shutil.copy(RELEASED / "export.jpg", tmp_path / "out" / "a.jpg")
    assert export(card(tmp_path / "a.dng", 4))[0] == 1
    assert export(tmp_path / "a.dng", "--overwrite") == (0, {"a.jpg": 4})


def test_the_longest_name_is_exported(tmp_path, export):
    card(tmp_path / "in" / ("é" * 124 + "x.dng"), 2)
    assert export(tmp_path / "in") == (0, {"é" * 122 + ".jpg": 2})


@pytest.mark.skipif(os.name == "nt", reason="links take a privilege on Windows")
def test_a_looping_link_stops_nothing(tmp_path, export, capsys):
    card(tmp_path / "in" / "z.dng", 2)
    (tmp_path / "in" / "loop.dng").symlink_to("loop.dng")
    assert export(tmp_path / "in") == (1, {"z.jpg": 2})
    assert "loop.dng cannot be reached" in capsys.readouterr().err


def test_raws_never_share_an_export_name(tmp_path):
    raws = [tmp_path / name for name in ("a/IMG.CR2", "a/img.dng", "a/ONE.CR2", "b/ONE.CR2", "a/TWO.CR2")]
    for raw in raws:
        raw.parent.mkdir(exist_ok=True)
        raw.touch()

    def names(raws, **settings):
        wanted = Names(ExportSettings(Path("out"), **settings), len(raws)).wanted([Subject(raw) for raw in raws])
        return [path.stem for path in wanted]

    assert names(raws) == ["IMG-CR2", "img-dng", "ONE-a", "ONE-b", "TWO"]
    assert names(raws[:1]) == ["IMG-CR2"]
    assert names(raws, name="{folder} {number}")[3] == "b 004"
    assert names(raws, name="{number}", start_number=998) == ["0998", "0999", "1000", "1001", "1002"]
    assert len(set(names(raws, name="same"))) == 5
    assert names(raws[2::2], name="{date}") == ["undated", "undated-2"]


def test_the_date_and_the_first_number(tmp_path, export):
    raw = tagged(card(tmp_path / "a.dng", 2), {"Exif.Photo.DateTimeOriginal": "2021:03:04 05:06:07"})
    for _ in range(2):
        found = export(raw, "--name", "{date}_{time}_{number}", "--start-number", 41)
        assert found == (0, {"2021-03-04_050607_041.jpg": 2})
    assert "2021-03-04_050607_001.jpg" in export(raw, "--name", "{date}_{time}_{number}")[1]


def test_each_virtual_copy_has_a_file_of_its_own(tmp_path, export):
    copies = Copy(id="a", number=1, exposure_ev=1), Copy(id="b", number=3)
    update_sidecar(raw := card(tmp_path / "a.dng", 2), {"copies": copies})
    assert export(raw, "--copy", 1) == (0, {"a-copy1.jpg": 3})
    assert export(raw, "--copy", 2)[0] == 1
    for _ in range(2):
        assert export(raw) == (0, {"a.jpg": 2, "a-copy1.jpg": 3, "a-copy3.jpg": 2})
    for _ in range(2):
        found = export(raw, "--name", "x{number}")[1]
        assert {name: level for name, level in found.items() if "x" in name} == {
            "x001.jpg": 2, "x002.jpg": 3, "x003.jpg": 2,
        }  # fmt: skip


def test_wildcards_that_no_shell_has_expanded(tmp_path, export):
    for name, level in (("a", 1), ("ab", 2), ("b", 3)):
        card(tmp_path / "in [1]" / f"{name}.dng", level)
    assert export(tmp_path / "in [1]" / "a*.dng") == (0, {"a.jpg": 1, "ab.jpg": 2})


def test_a_folder_that_is_given_as_two_dots_has_its_name(tmp_path, export, monkeypatch):
    card(tmp_path / "shoot" / "a.dng", 1)
    (inner := tmp_path / "shoot" / "inner").mkdir()
    monkeypatch.chdir(inner)
    assert export("..", "--name={folder}-{number}") == (0, {"shoot-001.jpg": 1})


@pytest.mark.parametrize("name", ["{number:04}", "{date:%Y}"])
def test_a_field_with_a_format_is_not_taken_for_text(tmp_path, name):
    with pytest.raises(SystemExit, match="2"):
        photosite("export", tmp_path, "-o", tmp_path, "--name", name)


def test_names_that_are_cut_before_their_number_still_differ(tmp_path, export):
    raws = [card(tmp_path / f"{level}.dng", level) for level in (1, 2)]
    status, files = export(*raws, "--name", "x" * 250 + "{number}")
    assert (status, sorted(files.values())) == (0, [1, 2])


def test_a_jpeg_among_the_paths_takes_no_raws_name(tmp_path, export):
    Image.new("RGB", (9, 9)).save(jpeg := tmp_path / "a.JPG")
    assert export(jpeg, card(tmp_path / "a.dng", 1)) == (1, {"a.jpg": 1})
