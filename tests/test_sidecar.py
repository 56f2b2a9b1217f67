import shutil
import subprocess
import sys
import time
from dataclasses import replace

import exiv2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photosite.edit.controls import (
    Choice,
    Corners,
    Items,
    OneOf,
    Packed,
    Place,
    Points,
    Slider,
    Switch,
    Text,
    Whole,
    controls_of,
)
from photosite.edit.edit import Copy, Edit, State
from photosite.edit.masks import Linear, Mask, Radial
from photosite.edit.notes import Words
from photosite.edit.packed import pack
from photosite.errors import PhotositeError
from photosite.store.sidecar import Sidecar, sidecar_path
from support import RELEASED, photosite, read_sidecar, shoot, update_sidecar

FORMAT_1 = (RELEASED / "every-setting.dng.xmp").read_text()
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

MASKS = (
    Mask(id="a", name='<Sky> & "sea" 空', exposure_ev=-1, parts=(Linear(id="1"), Radial(id="2", mode="subtract"))),
    Mask(id="b", strength=-40, visible=False, parts=(Radial(id="1", centre=(-0.25, 1.5), inverted=True),)),
)
NOTES = {
    "pick": True, "title": "<Été> & 海", "caption": "Two\nlines", "keywords": ("AC/DC", "low tide"),
    "creator": "Doe, J.", "copyright": "© 2026",
}  # fmt: skip


def points(most):
    xs = st.lists(st.floats(0, 1), min_size=2, max_size=most, unique=True).map(sorted)
    return xs.flatmap(lambda xs: st.tuples(*(st.tuples(st.just(x), st.floats(0, 1)) for x in xs)))


def values_of(control):
    match control:
        case Switch():
            return st.booleans()
        case Slider():
            return st.floats(control.low, control.high)
        case Whole():
            return st.integers(control.low, control.high)
        case OneOf():
            return st.sampled_from(control.options)
        case Place():
            return st.tuples(st.floats(-2, 2), st.floats(-2, 2))
        case Packed():
            return st.binary().map(pack)
        case Text():
            return st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]))
        case Choice():
            return names
        case Corners():
            return points(2).filter(lambda corners: corners[0][1] < corners[1][1])
        case Points():
            return points(5)
        case Words():
            return st.lists(names, unique=True, max_size=3).map(tuple)
        case Items():
            ids = st.text("abc123", min_size=1, max_size=3)
            items = st.one_of(*(records(kind, id=ids) for kind in control.kinds.values()))
            lists = st.lists(items, max_size=2, unique_by=lambda item: item.id)
            return lists.map(lambda items: tuple(sorted(items, key=lambda item: item.id)))


def records(kind, **given):
    return st.builds(kind, **{name: values_of(control) for name, control in controls_of(kind).items()} | given)


names = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1)
states = records(State)


@pytest.fixture
def raw(tmp_path):
    return tmp_path / "Ünï 写真 #1.CR2"


@given(states, states)
def test_any_edit_round_trips_over_any_other(raw, first, second):
    Sidecar(raw).write(first)
    Sidecar(raw).write(second)
    assert read_sidecar(raw) == second


def test_an_untouched_photo_gets_no_sidecar_but_switching_off_is_an_edit(raw):
    update_sidecar(raw, vars(Edit()))
    assert not sidecar_path(raw).exists()
    update_sidecar(raw, {"learned": False}, rating=3)
    image = exiv2.ImageFactory.open(data := sidecar_path(raw).read_bytes())
    image.readMetadata()
    found = {datum.key(): datum.toString() for datum in image.xmpData()}
    ours = {"Version": "2", "Learned": "False", "Strength": "100", "Model": "balanced"}
    assert found == {f"Xmp.photosite.{key}": value for key, value in ours.items()} | {"Xmp.xmp.Rating": "3"}, data


def test_another_programs_content_survives(raw):
    sidecar_path(raw).write_text(FOREIGN, encoding="utf-8")
    assert read_sidecar(raw).rating == 2
    update_sidecar(raw, {"strength": 40}, rating=5)
    text = sidecar_path(raw).read_text(encoding="utf-8")
    for kept in ("<!-- a comment -->", "Café &amp; crème", '<rdf:li other:step="1"/>', '<?xpacket end="w"?>'):
        assert kept in text
    assert text.count("Rating") == 1
    assert read_sidecar(raw) == State(strength=40, rating=5)


def test_entities_are_not_expanded(raw, tmp_path):
    (tmp_path / "secret").write_text("private words")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    sidecar_path(raw).write_text(doctype + FOREIGN.partition("\n")[2].replace("<!-- a comment -->", "&e;"), "utf-8")
    update_sidecar(raw, {"strength": 40})
    assert "private" not in sidecar_path(raw).read_text(encoding="utf-8")


def test_ratings_are_read_from_lightrooms_name_too_but_edits_are_not_shared(raw):
    raw.with_suffix(".xmp").write_text(FOREIGN, encoding="utf-8")
    update_sidecar(raw, {"strength": 10})
    assert read_sidecar(raw) == State(strength=10, rating=2)
    assert read_sidecar(raw.with_suffix(".dng")).edit == Edit()
    update_sidecar(raw, {}, rating=0)
    assert read_sidecar(raw).rating == 0


def by_exiv2(raw):
    subprocess.run(["exiv2", "-M", "set Xmp.xmp.Label Red", sidecar_path(raw)], check=True)


def by_exiftool(raw):
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-XMP:Label=Red", sidecar_path(raw)], check=True)


def by_darktable(raw):
    """An import into its library, which rewrites the sidecar."""
    home = raw.parent / "darktable"
    core = ["--core", "--configdir", home, "--cachedir", home, "--conf", "write_sidecar_files=on import"]
    subprocess.run(["darktable-cli", raw, home / "out.jpg", *core, "--library", home / "library.db"], check=True)


@pytest.mark.parametrize("format_1", [False, True])
@pytest.mark.parametrize(
    ("program", "rewrite"), [("exiv2", by_exiv2), ("exiftool", by_exiftool), ("darktable-cli", by_darktable)]
)
def test_an_edit_survives_another_programs_rewrite(tmp_path, program, rewrite, format_1):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    sidecar_path(raw := shoot(tmp_path / "a.dng")).write_text(FORMAT_1)
    if not format_1:
        update_sidecar(raw, {"masks": MASKS}, **NOTES, copies=(Copy(id="c", masks=MASKS, **NOTES),))
    state, text = read_sidecar(raw), sidecar_path(raw).read_text()
    rewrite(raw)
    assert sidecar_path(raw).read_text() != text
    state = replace(state, label="" if program == "darktable-cli" else "Red")
    assert read_sidecar(raw) == state
    update_sidecar(raw, {"contrast": 0, "shadows": 9})
    rewrite(raw)
    assert read_sidecar(raw) == replace(state, contrast=0, shadows=9)


def test_a_setting_from_a_later_version_is_kept_and_stops_an_export(tmp_path, capsys):
    raw, later = shoot(tmp_path / "a.dng"), 'photosite:Glow="7" photosite:Contrast'
    sidecar_path(raw).write_text(FORMAT_1.replace("photosite:Contrast", later))
    assert update_sidecar(raw, {"shadows": 50}).contrast == 3
    assert 'Glow="7"' in sidecar_path(raw).read_text()
    assert photosite("export", raw, "-o", tmp_path / "out") == 1
    assert "Glow" in capsys.readouterr().err


@pytest.mark.parametrize(("old", "new"), [('"radial"', '"spiral"'), ("photosite:Inverted", "photosite:Woven")])
def test_a_mask_from_a_later_version_is_not_left_out(raw, old, new):
    update_sidecar(raw, {"masks": MASKS})
    sidecar_path(raw).write_text(sidecar_path(raw).read_text().replace(old, new))
    with pytest.raises(PhotositeError, match="newer Photosite"):
        Sidecar(raw)


def test_a_large_foreign_field_is_no_fault(raw):
    sidecar_path(raw).write_text(FOREIGN.replace("Café", "x" * 11_000_000), encoding="utf-8")
    assert update_sidecar(raw, {"strength": 40}) == read_sidecar(raw).edit == Edit(strength=40)


def test_a_kill_during_saves_leaves_a_whole_sidecar(raw):
    script = (
        "import sys, pathlib; from photosite.store.sidecar import Sidecar, State\n"
        "for n in range(10**6):\n"
        "    print(Sidecar(pathlib.Path(sys.argv[1])).write(State(strength=n % 99, contrast=n % 99)))"
    )
    for delay in (0, 0.003, 0.007):
        with subprocess.Popen([sys.executable, "-u", "-c", script, raw], stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            time.sleep(delay)
            child.kill()
        edit = read_sidecar(raw).edit
        assert edit.strength == edit.contrast


def test_a_large_sidecar_is_interpreted_again_only_once_it_has_changed(raw):
    masks = (Mask(id="a", name="x" * 60_000),)
    update_sidecar(raw, {"masks": masks, "contrast": 5})
    assert read_sidecar(raw).masks is masks
    sidecar_path(raw).write_text(sidecar_path(raw).read_text().replace('Contrast="5"', 'Contrast="6"'))
    assert read_sidecar(raw) == State(masks=masks, contrast=6)
