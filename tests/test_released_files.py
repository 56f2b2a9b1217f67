"""What a released version stored opens whole. The files in data/ were written by that version."""

import json
import re
import shutil
from dataclasses import replace

import pytest

from photosite import folders
from photosite.edit.edit import Edit, State
from photosite.edit.paths import with_values
from photosite.noise.table import Row, read_table
from photosite.store.document import Document
from photosite.store.journal import Journal
from photosite.store.preferences import Preferences
from photosite.store.presets import Presets
from photosite.store.saver import save
from photosite.store.sidecar import sidecar_path
from support import RELEASED, read_sidecar, shoot, update_sidecar

EVERY_SETTING = State(
    learned=False, strength=60, model="fast", noise_level=120, repair=False, lens_correction=False, vignetting=-1,
    temperature=3200, tint=2, exposure_ev=0.75, contrast=3, highlights=4, shadows=5, whites=6, blacks=7,
    curve=((0, 0), (0.5, 0.6), (1, 1)), vibrance=8, saturation=9, monochrome=True, sharpening=10,
    luminance_smoothing=11, colour_smoothing=12, crop=((0.1, 0.2), (0.8, 0.9)), angle=1.5, quarter_turns=3,
    flipped=True, framing="recorded", crop_inscribed=True, rating=4,
)  # fmt: skip


@pytest.mark.parametrize("namespace", ["urn:photosite:edit:", "urn:photosite:edit:/"])
def test_the_sidecar(tmp_path, namespace):
    text = (RELEASED / "every-setting.dng.xmp").read_text().replace("urn:photosite:edit:", namespace)
    sidecar_path(raw := tmp_path / "a.dng").write_text(text)
    assert read_sidecar(raw) == EVERY_SETTING
    update_sidecar(raw, {"contrast": 0})
    assert read_sidecar(raw) == replace(EVERY_SETTING, contrast=0)
    assert '"urn:photosite:edit:"' not in sidecar_path(raw).read_text()


def test_the_presets_and_the_preferences():
    folders.user_config().mkdir(parents=True)
    for name in ("presets.json", "preferences.json"):
        shutil.copy(RELEASED / name, folders.user_config())
    presets = Presets(pytest.fail)
    assert with_values(Edit(), presets.values("Every setting")) == EVERY_SETTING.edit.changed(framing="camera")
    assert presets.values("Nuit <é>") == {"temperature": None, "tint": None, "contrast": 25}
    expected = Preferences(12.5, "/var/cache/photos", "CPU", "/usr/share/color/icc/screen.icc")
    assert Preferences.load(pytest.fail) == expected


def test_the_held_edit(tmp_path):
    update_sidecar(raw := shoot(tmp_path / "a.dng"), {"temperature": 3000, "shadows": 5})
    held = json.loads((RELEASED / "held-edit.json").read_text()) | {"raw": str(raw)}
    (folder := folders.user_data() / "held-edits").mkdir(parents=True)
    (folder / "0123456789abcdef0123456789abcdef.json").write_text(json.dumps(held))
    expected = State(exposure_ev=1.5, crop=((0.1, 0.2), (0.8, 0.9)), crop_inscribed=True, shadows=5, rating=3)
    expected = replace(expected, framing="recorded")
    assert Document(raw, Journal(pytest.fail)).checked() == expected
    journal = Journal(pytest.fail)
    assert [save(journal, photo) for photo in journal.photos()] == [""]
    assert (read_sidecar(raw), journal.photos()) == (expected, {})


def test_the_calibration_table():
    expected = [Row(1600, 0.000208, 2.355e-07, 3.4, 1.2e-09, 8e-10), Row(3200, 0.0005, 1e-6)]
    assert read_table(RELEASED / "noise-table.csv") == expected


def test_a_crop_that_does_not_say_how_it_is_measured_keeps_its_frame(tmp_path):
    update_sidecar(raw := shoot(tmp_path / "a.dng"), {"crop": ((0.1, 0.2), (0.8, 0.9)), "angle": 5})
    assert not read_sidecar(raw).crop_inscribed
    file = tmp_path / "a.dng.xmp"
    earlier, count = re.subn(rb'photosite:CropInscribed="\w+"', b"", file.read_bytes())
    file.write_bytes(earlier)
    assert (count, read_sidecar(raw).crop_inscribed) == (1, True)
