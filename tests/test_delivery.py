"""Export presets, output sharpening and watermarks."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from photosite.errors import PhotositeError
from photosite.export import sharpening
from photosite.export.presets import ExportPresets, export_presets_path
from photosite.export.settings import PLACES, ExportSettings
from photosite.export.sharpening import sharpened
from photosite.export.watermark import Watermark
from photosite.learned.inference import Inference
from support import photosite, shoot


@pytest.fixture
def logo(tmp_path):
    """A red rectangle, twice as wide as high, in an empty margin."""
    image = Image.new("RGBA", (60, 60))
    image.paste((200, 30, 30, 255), (10, 20, 50, 40))
    image.save(tmp_path / "logo.png")
    return str(tmp_path / "logo.png")


def marked(size=(200, 300), sample=np.uint8, level=0.5, **settings):
    pixels = np.full((*size, 3), round(level * np.iinfo(sample).max), sample)
    Watermark(ExportSettings(Path(), **settings)).draw_on(pixels)
    return pixels


def test_several_presets_share_one_run_of_the_network_and_equal_single_exports(tmp_path, monkeypatch):
    raw, tiles, compute = shoot(tmp_path / "a.dng", iso=3200), [], Inference.compute
    monkeypatch.setattr(Inference, "compute", lambda *arguments: tiles.append(1) or compute(*arguments))
    ExportPresets(pytest.fail).save("Proofs", ExportSettings(Path(), long_edge=80, watermark="PROOF"))
    presets = [f"--export-preset={name}" for name in ("web", "PRINT", "proofs")]
    assert photosite("export", raw, "-o", tmp_path / "all", "--no-cache", *presets) == 0
    assert len(tiles) == 1
    for preset, name in zip(presets, ("Web/a.jpg", "Print/a.tif", "Proofs/a.jpg"), strict=True):
        assert photosite("export", raw, "-o", tmp_path / name, preset) == 0
        assert (tmp_path / "all" / name).read_bytes() == (tmp_path / name / Path(name).name).read_bytes()
    assert Image.open(tmp_path / "all/Proofs/a.jpg").width == 80


def test_options_win_over_a_preset_and_each_changes_the_picture(tmp_path, logo):
    raw = shoot(tmp_path / "a.dng")

    def export(*options):
        line = "export", raw, "-o", tmp_path / "out", "--no-learned", "--export-preset=print", "--long-edge=100"
        assert photosite(*line, *options) == int((tmp_path / "out").exists() and bool(options))
        assert photosite(*line, *options, "--overwrite") == 0
        return tifffile.imread(tmp_path / "out" / "a.tif")

    first = export()
    assert first.shape[1] == 100
    for options in (["--sharpen-for=none"], ["--watermark=©"], [f"--watermark-image={logo}"]):
        assert not np.array_equal(export(*options), first)
    Image.new("RGB", (9, 9), "blue").save(logo)
    export(f"--watermark-image={logo}")


def test_a_preset_that_cannot_be_used_harms_no_other(tmp_path, capsys):
    export_presets_path().parent.mkdir(parents=True)
    export_presets_path().write_text(json.dumps({"Later": {"frame": "gilt"}, "web": {"quality": 50}, "..": {}}))
    (presets := ExportPresets(pytest.fail)).save("Mine", ExportSettings(Path(), name="{date}", location=False))
    assert presets.find("Web")[1]["quality"] == 50
    assert presets.find("mine")[1] == ExportSettings(Path(), location=False).values(names=False)
    presets.delete("web")
    assert presets.find("web")[1]["quality"] == 85
    for name, cause in (("Later", "frame"), ("..", "folder"), ("Absent", "There are Full size, Web, Print")):
        assert photosite("export", tmp_path / "a.dng", "-o", tmp_path / "out", "--export-preset", name) == 1
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize("sample", [np.uint8, np.uint16])
def test_sharpening_steepens_an_edge_and_leaves_all_else(sample):
    white = np.iinfo(sample).max
    edge = np.broadcast_to(np.clip((np.arange(40) - 19.5) / 3, -0.5, 0.5)[:, None, None], (40, 30, 3))
    pixels = ((0.5 + 0.3 * edge + (0.1, 0, -0.1)) * white).round().astype(sample)
    results = [sharpened(pixels, "matte", amount).astype(int) for amount in ("low", "standard", "high")]
    steps = [each[21, 0, 1] - each[18, 0, 1] for each in (pixels.astype(int), *results)]
    assert steps == sorted(set(steps))
    assert np.array_equal(results[2][:12], pixels[:12])
    assert np.ptp(results[2] - pixels, axis=2).max() == 0


@pytest.mark.parametrize("size", [(1, 1), (2, 70), (70, 45)])
def test_sharpening_shows_no_bands_and_has_no_direction(size, monkeypatch):
    pixels = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    banded = sharpened(pixels, "glossy", "high").astype(int)
    monkeypatch.setattr(sharpening, "BAND_ROWS", 1000)
    assert abs(banded - sharpened(pixels.swapaxes(0, 1), "glossy", "high").swapaxes(0, 1)).max() <= 1
    assert abs(banded - pixels).max() <= 26


@pytest.mark.parametrize("place", PLACES)
def test_a_logo_has_its_place_size_and_opacity(logo, place):
    pixels = marked(watermark_image=logo, watermark_place=place, watermark_size=10, watermark_opacity=50)
    rows, columns = np.nonzero(pixels[..., 0] != 128)
    top = 5 if "top" in place else 175 if "bottom" in place else 90
    left = 5 if "left" in place else 255 if "right" in place else 130
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (top, top + 19, left, left + 39)
    assert pixels[top + 9, left + 9] == pytest.approx([164, 79, 79], abs=1)


def test_a_logo_keeps_its_colour_in_a_wider_space_and_at_sixteen_bits(logo):
    pixels = marked(sample=np.uint16, watermark_image=logo, watermark_opacity=100, space="adobe-rgb")
    assert pixels[190, 290] / 257 == pytest.approx([171, 36, 36], abs=2)


@pytest.mark.parametrize("size", [(1, 1), (3, 400), (300, 200)])
@pytest.mark.parametrize("level", [0, 1])
def test_text_always_fits_and_shows_on_black_and_on_white(size, level):
    pixels = marked(size, level=level, watermark="© Zoë <b> & Co\nand a second line", watermark_size=100)
    assert (pixels != 255 * level).any()


def test_no_picture_goes_out_without_its_watermark(tmp_path, capsys):
    (tmp_path / "logo.svg").write_text("<svg/>")
    raw = shoot(tmp_path / "a.dng")
    with pytest.raises(FileNotFoundError) as absent:  # Each system has its own words for it.
        (tmp_path / "absent.png").stat()
    for options, cause in (
        (["--watermark-image", tmp_path / "absent.png"], f"absent.png cannot be used: {absent.value.strerror}"),
        (["--watermark-image", tmp_path / "logo.svg"], "logo.svg cannot be used: it is not a PNG"),
        (["--watermark", "A", "--watermark-font", tmp_path / "logo.svg"], "the font"),
        (["--watermark", "A", "--format", "dng"], "only a JPEG or a TIFF"),
    ):
        assert photosite("export", raw, "-o", tmp_path / "out", *options) == 1
        assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    with pytest.raises(PhotositeError, match="no font was found that has “\U000f0001”"):
        marked(watermark="A\U000f0001")
