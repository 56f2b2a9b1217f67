import os
import subprocess
import sys
import time

import exiv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photosite.edit.controls import Slider, Switch
from photosite.edit.edit import CONTROLS, Edit
from photosite.errors import PhotositeError
from photosite.rect import Rect
from photosite.store.cache import Cache
from photosite.store.document import Document
from photosite.store.presets import load_presets, save_presets
from photosite.store.sidecar import Sidecar, read_sidecar, sidecar_path, update_sidecar
from support import photosite

FORMAT_1 = """<?xml version='1.0' encoding='UTF-8'?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
 <rdf:Description xmlns:photosite="urn:photosite:edit:" xmlns:xmp="http://ns.adobe.com/xap/1.0/" rdf:about=""
  photosite:Version="1" photosite:Learned="False" photosite:Strength="60" photosite:NoiseLevel="120"
  photosite:Model="fast" photosite:Repair="False" photosite:LensCorrection="False" photosite:Vignetting="-1"
  photosite:Temperature="3200" photosite:Tint="2" photosite:ExposureEv="0.75" photosite:Contrast="3"
  photosite:Highlights="4" photosite:Shadows="5" photosite:Whites="6" photosite:Blacks="7"
  photosite:Curve="0.0,0.0 0.5,0.6 1.0,1.0" photosite:Vibrance="8" photosite:Saturation="9"
  photosite:Monochrome="True" photosite:Sharpening="10" photosite:LuminanceSmoothing="11"
  photosite:ColourSmoothing="12" photosite:Crop="0.1,0.2 0.8,0.9" photosite:Angle="1.5" photosite:QuarterTurns="3"
  photosite:Flipped="True" xmp:Rating="4"/>
 </rdf:RDF>
</x:xmpmeta>"""
FOREIGN = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><!-- a comment -->
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xap="http://ns.adobe.com/xap/1.0/" xmlns:other="urn:other"
   other:look="Café &amp; crème">
   <xap:Rating>2</xap:Rating>
   <other:history><rdf:Seq><rdf:li other:step="1"/></rdf:Seq></other:history>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""

shares = st.lists(st.floats(0, 1), min_size=2, max_size=2, unique=True).map(sorted)
edits = st.builds(
    Edit,
    model=st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1),
    quarter_turns=st.integers(0, 3),
    crop=st.builds(lambda xs, ys: tuple(zip(xs, ys, strict=True)), shares, shares),
    **{name: st.booleans() for name, control in CONTROLS.items() if isinstance(control, Switch)},
    **{name: st.floats(each.low, each.high) for name, each in CONTROLS.items() if isinstance(each, Slider)},
)


@pytest.fixture
def raw(tmp_path):
    return tmp_path / "Ünï 写真 #1.CR2"


@given(edits, edits, st.integers(-1, 5))
def test_any_edit_round_trips_over_any_other(raw, first, second, rating):
    update_sidecar(raw, vars(first))
    update_sidecar(raw, vars(second), rating)
    assert read_sidecar(raw) == Sidecar(second, rating)


def test_format_1_opens_whole(raw):
    sidecar_path(raw).write_text(FORMAT_1)
    curve, crop = ((0, 0), (0.5, 0.6), (1, 1)), ((0.1, 0.2), (0.8, 0.9))
    values = (False, 60, "fast", 120, False, False, -1, 3200, 2, 0.75, 3, 4, 5, 6, 7, curve, 8, 9, True, 10, 11, 12)
    assert read_sidecar(raw) == Sidecar(Edit(*values, crop, 1.5, 3, True), 4)


def test_an_untouched_photo_gets_no_sidecar_but_switching_off_is_an_edit(raw):
    update_sidecar(raw, vars(Edit()))
    assert not sidecar_path(raw).exists()
    update_sidecar(raw, {"learned": False}, rating=3)
    image = exiv2.ImageFactory.open(data := sidecar_path(raw).read_bytes())
    image.readMetadata()
    found = {datum.key(): datum.toString() for datum in image.xmpData()}
    ours = {"Version": "1", "Learned": "False", "Strength": "100", "Model": "balanced"}
    assert found == {f"Xmp.photosite.{key}": value for key, value in ours.items()} | {"Xmp.xmp.Rating": "3"}, data


def test_another_programs_content_survives(raw):
    sidecar_path(raw).write_text(FOREIGN, encoding="utf-8")
    assert read_sidecar(raw).rating == 2
    update_sidecar(raw, {"strength": 40}, rating=5)
    text = sidecar_path(raw).read_text(encoding="utf-8")
    for kept in ("<!-- a comment -->", "Café &amp; crème", '<rdf:li other:step="1"/>', '<?xpacket end="w"?>'):
        assert kept in text
    assert text.count("Rating") == 1
    assert read_sidecar(raw) == Sidecar(Edit(strength=40), 5)


def test_entities_are_not_expanded(raw, tmp_path):
    (tmp_path / "secret").write_text("private words")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    sidecar_path(raw).write_text(doctype + FOREIGN.partition("\n")[2].replace("<!-- a comment -->", "&e;"), "utf-8")
    update_sidecar(raw, {"strength": 40})
    assert "private" not in sidecar_path(raw).read_text(encoding="utf-8")


def test_ratings_are_read_from_lightrooms_name_too_but_edits_are_not_shared(raw):
    raw.with_suffix(".xmp").write_text(FOREIGN, encoding="utf-8")
    update_sidecar(raw, {"strength": 10})
    assert read_sidecar(raw) == Sidecar(Edit(strength=10), 2)
    assert read_sidecar(raw.with_suffix(".dng")).edit == Edit()
    update_sidecar(raw, {}, rating=0)
    assert read_sidecar(raw).rating == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<x:xmpmeta", "not valid XML"),
        ("<html/>", "not XMP"),
        (FORMAT_1.replace('Version="1"', 'Version="2"'), "newer Photosite"),
        (FORMAT_1.replace('Strength="60"', 'Strength="nan"'), "Strength, which takes a number from 0 to 100"),
    ],
)
def test_a_sidecar_that_cannot_be_understood_is_never_overwritten_and_no_edit_is_lost(raw, text, cause):
    sidecar_path(raw).write_text(text)
    document = Document(raw)
    document.change({"exposure_ev": 1.5, "rating": 1})
    document.save()
    assert sidecar_path(raw).read_text() == text
    with pytest.raises(PhotositeError, match=cause):
        document.checked()

    sidecar_path(raw).write_text(FORMAT_1)
    Document(raw).save()
    assert (read_sidecar(raw).edit.exposure_ev, read_sidecar(raw).edit.strength, read_sidecar(raw).rating) == (
        1.5,
        60,
        1,
    )
    assert not Document(raw).unsaved


def test_edits_are_held_while_the_folder_cannot_be_written(tmp_path):
    raw = tmp_path / "ejected card" / "a.dng"
    document = Document(raw)
    document.change({"strength": 20, "temperature": None})
    document.save()
    assert "cannot be written" in document.problem
    assert not document.at_risk
    assert Document(raw).checked().edit == Edit(strength=20)
    raw.parent.mkdir()
    document.save()
    assert (read_sidecar(raw).edit, document.problem) == (Edit(strength=20), "")


def test_a_full_disk_leaves_the_old_sidecar_and_the_edit_in_memory(raw, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    update_sidecar(raw, {"strength": 70})
    document = Document(raw)
    document.change({"strength": 20})
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        document.save()
    assert "No space left" in document.problem
    assert document.at_risk
    assert [read_sidecar(raw).edit.strength, len(list(raw.parent.iterdir()))] == [70, 1]
    document.save()
    assert read_sidecar(raw).edit.strength == 20


def test_changes_from_two_sides_are_merged(raw):
    document = Document(raw)
    document.change({"strength": 20})
    update_sidecar(raw, {"contrast": 30}, rating=4)
    assert document.reload()
    document.save()
    assert read_sidecar(raw) == Sidecar(Edit(strength=20, contrast=30), 4)


def test_a_kill_during_saves_leaves_a_whole_sidecar(raw):
    script = (
        "import sys, pathlib; from photosite.store.sidecar import update_sidecar\n"
        "for n in range(10**6):\n"
        "    print(update_sidecar(pathlib.Path(sys.argv[1]), {'strength': n % 99, 'contrast': n % 99}).model)"
    )
    for delay in (0, 0.003, 0.007):
        with subprocess.Popen([sys.executable, "-u", "-c", script, raw], stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            time.sleep(delay)
            child.kill()
        edit = read_sidecar(raw).edit
        assert edit.strength == edit.contrast


def test_presets_round_trip():
    presets = {"<b>Night</b> & “day”": {"temperature": None, "strength": 50, "curve": ((0, 0.1), (1, 1))}}
    save_presets(presets)
    assert load_presets() == presets


RECT = Rect(8, 16, 50, 40)
PIXELS = np.dstack([np.random.default_rng(0).normal(0, 0.1, (40, 50, 3)), np.ones((40, 50))]).astype(np.float16)


def store(cache, name, *, batch=False):
    with cache.using(name, batch=batch) as entry:
        entry.write(RECT, PIXELS)
    return entry


def test_a_tile_comes_back_exactly_and_damage_is_noticed(tmp_path):
    entry = store(Cache(tmp_path / "кэш", 1e9), "a")
    assert np.array_equal(entry.read(RECT), PIXELS)
    (file,) = entry.own_files()
    whole = file.read_bytes()
    for damaged in (whole[:-9], b"", whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]):
        file.write_bytes(damaged)
        assert entry.read(RECT) is None


def test_the_budget_holds_and_a_batch_does_not_push_out_edited_photos(tmp_path):
    cache = Cache(tmp_path, 40_000)
    edited = [store(cache, name) for name in "ab"]
    store(cache, "a", batch=True)
    batch = [store(cache, str(number), batch=True) for number in range(6)]
    assert sum(usage.size for usage in cache.usage()) <= 40_000
    assert [entry.read(RECT) is not None for entry in (*edited, batch[0], batch[-1])] == [True, True, False, True]
    for name in "cd":
        store(cache, name)
    assert [entry.read(RECT) is not None for entry in edited] == [False, True]


def test_clearing_deletes_nothing_foreign(capsys):
    cache = Cache.configured()
    foreign = [store(cache, "a").folder / "notes.txt", cache.folder / "holiday.tiles" / "0-0-8-8.zst"]
    store(cache, "b")
    for path in foreign:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    assert photosite("cache", "clear") == 0
    assert {path for path in cache.folder.rglob("*") if path.is_file()} == set(foreign)
    assert "0.00 GB of 5 GB" in capsys.readouterr().out
