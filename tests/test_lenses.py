import functools
import http.server
import shutil
import tarfile
import threading
from dataclasses import replace

import exiv2
import numpy as np
import pytest

from photosite.edit.edit import Edit
from photosite.photo import lens_database
from photosite.photo.lens_match import crop_factor, sure_match
from photosite.raw.cameras import is_known_to_libraw
from photosite.raw.exif_tags import ExifTags
from photosite.raw.maker_lenses import embedded_lens
from photosite.raw.makers import highlight_headroom_ev
from photosite.raw.metadata import Metadata
from photosite.raw.opcodes import optics
from photosite.rect import Rect
from photosite.store.lens_choices import lens_choices
from support import BARREL, CLASSICAL, flat, foliage, open_photo, photosite, read_sidecar, render, shoot

FRAME = Rect(0, 0, 3648, 2736)
NIKON = Metadata(
    "NIKON CORPORATION",
    "NIKON D5000",
    "Nikon AF-S DX VR Zoom-Nikkor 18-55mm f/3.5-5.6G",
    f_number=4,
    focal_length_mm=18,
)
HOME_MADE = """<lensdatabase version="2"><lens><maker>Home</maker><model>Home Made 18mm f/4</model>
<mount>Nikon F AF</mount><cropfactor>1.5</cropfactor><calibration>
<distortion model="poly3" focal="18" k1="-0.05" real-focal="18.2"/></calibration></lens>
<camera><maker>Nikon Corporation</maker><model>Nikon D5000</model><mount>Nikon F AF</mount><cropfactor>1.5</cropfactor>
</camera></lensdatabase>"""


def tags_of(values):
    tags = ExifTags(b"")
    for key, (kind, text) in values.items():
        value = exiv2.Value.create(kind)
        value.read(text)
        tags.exif.add(exiv2.ExifKey(key), value)
    return tags


def shoot_with_lens(path, lens):
    shoot(path, foliage(240))
    image = exiv2.ImageFactory.open(str(path))
    image.readMetadata()
    for key, value in {"Image.Make": NIKON.make, "Image.Model": NIKON.model, "Photo.LensModel": lens}.items():
        image.exifData()[f"Exif.{key}"] = value
    image.exifData()["Exif.Photo.FocalLength"] = "18/1"
    image.writeMetadata()
    return path


@pytest.fixture
def database_folder(tmp_path):
    (folder := tmp_path / "db").mkdir()
    (folder / "home.xml").write_text(HOME_MADE)
    return folder


SHORTS, FLOATS = exiv2.TypeId.signedShort, exiv2.TypeId.tiffFloat
# Values from real headers. Beside each is lensfun's own measurement of how far the lens moves a corner, and its gain.
HEADERS = {
    "Sony E 55-210mm": ({
        "Exif.SubImage1.DistortionCorrParams": (SHORTS, "11 2 4 14 34 61 97 142 192 252 318 395 0 0 0 0 0"),
        "Exif.SubImage1.VignettingCorrParams": (SHORTS, "11 0 64 128 256 480 864 1504 2496 3776 5344 7200 0 0 0 0 0"),
        "Exif.SubImage1.ChromaticAberrationCorrParams": (SHORTS, "22" + " -384" * 11 + " 512" * 11 + " 0" * 10),
    }, 0.027, 1.71),
    "Olympus 17mm F1.2": ({"Exif.OlympusIp.0x150a": (FLOATS, "-0.0632754 0.010956 -0.003261 1")}, -0.049, None),
    "Panasonic LX3": ({"Exif.PanasonicRaw.0x0119": (
        exiv2.TypeId.undefined,
        "178 220 113 114 97 1 0 0 162 2 0 0 241 0 1 0 210 15 190 0 1 1 246 252 232 8 178 2 218 151 127 149",
    )}, -0.119, None),
}  # fmt: skip


@pytest.mark.parametrize("name", HEADERS)
def test_a_makers_correction_agrees_with_lensfun(name):
    values, shift, gain = HEADERS[name]
    found = optics([], list(embedded_lens(tags_of(values), FRAME, FRAME)), FRAME, None)
    assert found.displacement[-1, -1, 1, 0] / (FRAME.width / 2) == pytest.approx(shift, rel=0.25)
    assert gain is None or found.vignetting[0, 0, 1] == pytest.approx(gain, rel=0.1)


def test_fujifilms_lists_are_read_at_their_own_radii():
    knots = " ".join(str(n / 8) for n in range(1, 10))
    lists = {
        "GeometricDistortion": f"1 {knots} " + " ".join(str(-n / 2) for n in range(1, 10)),
        "ChromaticAberration": f"1 {knots}" + " 0" * 19,
        "Vignetting": f"1 {knots} " + " ".join(str(100 - 50 * (n / 8) ** 2) for n in range(1, 10)),
    }
    tags = tags_of({f"Exif.Fujifilm.{name}Params": (FLOATS, text) for name, text in lists.items()})
    found = optics([], list(embedded_lens(tags, FRAME, FRAME)), FRAME, None)
    assert found.displacement[-1, -1, 1, 0] / (FRAME.width / 2) == pytest.approx(-0.04 / 1.04, rel=0.05)
    assert found.vignetting[0, 0, 1] == pytest.approx(2, rel=0.03)


@pytest.mark.parametrize(
    ("key", "value", "stops"),
    [("Fujifilm.DevelopmentDynamicRange", "400", 2), ("Fujifilm.AutoDynamicRange", "200", 1),
     ("Fujifilm.DevelopmentDynamicRange", "100", 0), ("CanonLiOp.HighlightTonePriority", "1", 1)],
)  # fmt: skip
def test_a_mode_that_exposes_less_is_brightened(key, value, stops):
    assert highlight_headroom_ev(tags_of({f"Exif.{key}": (SHORTS, value)})) == stops


def test_a_body_is_not_taken_for_one_whose_name_begins_its_own():
    assert all(map(is_known_to_libraw, ["ILCE-7", "ILCE-7RM3", "Canon EOS 5D Mark IV", "NIKON Z 6_2", "X-T4"]))
    assert not any(map(is_known_to_libraw, ["ILCE-7M9", "Canon EOS 5D Mark VII", "X-T40"]))


def test_lensfun_is_matched_only_where_that_is_sure():
    assert "18-55mm" in sure_match(NIKON, FRAME).model
    for name in ("Home-made 18mm", "", "18-55mm f/3.5-5.6"):
        assert sure_match(replace(NIKON, lens=name), FRAME) is None


def test_an_unknown_body_is_matched_by_its_crop_factor():
    unknown = replace(NIKON, model="NIKON D5999")
    assert sure_match(unknown, FRAME) is None
    assert "18-55mm" in sure_match(replace(unknown, equivalent_focal_length_mm=27), FRAME).model
    assert sure_match(replace(unknown, equivalent_focal_length_mm=18), FRAME) is None


def test_a_crop_mode_has_its_own_crop_factor():
    body = Metadata("Canon", "Canon EOS R", pixels_per_mm=6720 / 36)
    assert crop_factor(body, Rect(0, 0, 6720, 4480)) == pytest.approx(1, abs=0.02)
    assert crop_factor(body, Rect(0, 0, 4176, 2784)) == pytest.approx(1.6, abs=0.02)


def test_the_amount_scales_the_profiles_distortion(tmp_path, gpu):
    photo = open_photo(shoot(tmp_path / "a.dng", extra_tags=[BARREL]))
    whole, half = (photo.lens(Edit(lens_distortion=amount)).optics.displacement for amount in (100, 50))
    assert half == pytest.approx(whole / 2, abs=0.05)
    none, off = (
        render(gpu, photo, CLASSICAL.changed(**each)) for each in ({"lens_distortion": 0}, {"lens_correction": False})
    )
    assert none == pytest.approx(off, abs=1)


def test_manual_distortion_undoes_a_barrel_as_its_profile_does(tmp_path, gpu):
    profiled = render(gpu, open_photo(shoot(tmp_path / "a.dng", extra_tags=[BARREL])))
    manual = render(gpu, open_photo(shoot(tmp_path / "b.dng")), CLASSICAL.changed(distortion=80))
    assert abs(manual - profiled).mean() < 0.5


def test_lateral_colour_is_measured_in_the_picture(tmp_path, gpu):
    places = np.indices((600, 900)) - np.reshape((299.5, 449.5), (2, 1, 1))
    grey = [0.2 + 0.15 * np.tanh(3 * np.sin(places * scale / 9).prod(0)) for scale in (1.002, 1, 0.998)]
    photo = open_photo(shoot(tmp_path / "a.dng", np.stack(grey, -1).astype(np.float32)))
    fringed, mended = (np.ptp(render(gpu, photo, CLASSICAL.changed(lateral_colour=on)), axis=2) for on in (False, True))
    assert mended[:, :150].mean() < fringed[:, :150].mean() / 1.5
    assert (
        open_photo(shoot(tmp_path / "b.dng", flat(0.2, 300, 300))).lens(Edit(lateral_colour=True)).lateral_colour
        is None
    )


def test_a_chosen_lens_is_remembered_and_travels_with_the_edit(editor, tmp_path, database_folder):
    first, second = (shoot_with_lens(tmp_path / "shoot" / name, "18mm") for name in ("1.dng", "2.dng"))
    assert photosite("lenses", "update", database_folder) == 0
    plain = editor.open(first)
    assert editor.panel.lens_status.text() == "No profile for 18mm"
    editor.answer_dialog(editor.window.commands["choose_lens"], lambda dialog: dialog.search.setText("home"))
    editor.until(lambda: editor.panel.lens_status.text() == "Home Made 18mm f/4")
    assert abs(editor.settle() - plain).mean() > 2
    assert len(lens_choices()) == 1
    assert open_photo(second).lens(Edit()).name == "Home Made 18mm f/4"

    editor.until(lambda: read_sidecar(first).edit.lens_profile)
    shutil.rmtree(lens_database.installed_folder())
    (lens_database.folders.user_config() / "lenses.json").unlink()
    assert open_photo(second).lens(Edit()).name == ""
    assert open_photo(first).lens(read_sidecar(first).edit).name == "Home Made 18mm f/4"


def test_a_damaged_database_leaves_the_old_one_in_use(database_folder, capsys):
    assert photosite("lenses", "update", database_folder) == 0
    (database_folder / "torn.xml").write_text("<lensdatabase")
    assert photosite("lenses", "update", database_folder) == 1
    assert "torn.xml" in capsys.readouterr().err
    assert [lens.model for lens in lens_database.database().lenses] == ["Home Made 18mm f/4"]


def test_the_database_is_downloaded_on_request(tmp_path, database_folder, monkeypatch):
    with tarfile.open(tmp_path / "db.tar.bz2", "w:bz2") as archive:
        archive.add(database_folder / "home.xml", "../home.xml")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(lens_database, "URL", f"http://127.0.0.1:{server.server_port}/db.tar.bz2")
        assert photosite("lenses", "update") == 0
    assert [file.name for file in lens_database.installed_folder().iterdir()] == ["home.xml"]


def test_a_second_version_is_told_from_the_first_however_it_is_spelt():
    shot = Metadata("Canon", "Canon EOS 5D Mark III", "EF50mm f/1.8 II", focal_length_mm=50)
    assert sure_match(shot, FRAME).model == "Canon EF 50mm f/1.8 MkII"


def test_a_picture_that_is_too_small_to_measure_has_no_lateral_colour(tmp_path):
    photo = open_photo(shoot(tmp_path / "a.dng", flat(0.1, 24, 300)))
    assert photo.lens(Edit(lateral_colour=True)).lateral_colour is None
