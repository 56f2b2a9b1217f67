"""Notes on their way from the camera and other programs, through the sidecar, into an export."""

import io
import json
import re
import shutil
import struct
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

from photosite.edit.edit import State
from photosite.edit.notes import Notes
from photosite.edit.paths import with_values
from photosite.raw import exif_tags, header
from photosite.raw.decode import decode
from photosite.raw.exif import read_metadata
from photosite.raw.export_tags import with_exif
from photosite.raw.header import Shot, read_header
from photosite.raw.metadata import ExportNotes, ExportRecord, Metadata
from photosite.store.shared_sidecar import share_notes
from photosite.store.sidecar import sidecar_path, sidecars_of
from photosite.store.xmp import Xmp
from photosite.store.xmp_notes import notes_in
from support import REAL_RAWS, needs_real_raws, photosite, read_sidecar, shoot, tagged, update_sidecar

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")
LIGHTROOM = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/"
 xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
 xmlns:Iptc4xmpCore="http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/" xmp:Rating="4" xmp:Label="Rot"
 crs:Exposure2012="+0.50" exif:GPSLatitude="12,30.25S" exif:GPSLongitude="140,5.5W" photoshop:City="Atuona"
 photoshop:Credit="Agency" Iptc4xmpCore:Location="Harbour">
<dc:subject><rdf:Bag><rdf:li>coast</rdf:li><rdf:li>lighthouse</rdf:li><rdf:li>private</rdf:li></rdf:Bag></dc:subject>
<lr:hierarchicalSubject><rdf:Bag><rdf:li>coast|lighthouse</rdf:li><rdf:li>private</rdf:li></rdf:Bag>
</lr:hierarchicalSubject>
<dc:description><rdf:Alt><rdf:li xml:lang="de">Ebbe</rdf:li><rdf:li xml:lang="x-default">Low tide</rdf:li></rdf:Alt>
</dc:description>
<Iptc4xmpCore:CreatorContactInfo Iptc4xmpCore:CiUrlWork="example.org"/>
</rdf:Description></rdf:RDF></x:xmpmeta>"""
THEIRS = State(rating=4, label="Rot", caption="Low tide", keywords=("coast", "lighthouse", "private"))
SHOT = Shot(1614834367.25, "Maker One", "50mm F2", 102400, "ISO 102400   f/2.8")


def tiff(tags, exif_tags=(), order="<"):
    exif = Image.Exif()
    exif.endian = order
    exif.update(tags)
    if exif_tags:
        exif[header.EXIF] = dict(exif_tags)
    return exif.tobytes()[len(header.JPEG_EXIF) :]


def box(kind, *content):
    return struct.pack(">I4s", 8 + len(b"".join(content)), kind) + b"".join(content)


def container(kind):
    """The start of a raw, as each maker lays it out."""
    first, xmp = {header.MAKE: "Maker", header.MODEL: "One", header.ARTIST: "Zoë".encode()}, LIGHTROOM.encode()
    second = {
        header.TAKEN: "2021:03:04 05:06:07", header.FRACTION: "25", header.LENS: "50mm F2", header.ISO: 65535,
        header.EXPOSURE_INDEX: 102400, ExifTags.Base.FNumber: IFDRational(28, 10),
    }  # fmt: skip
    Image.new("RGB", (8, 8)).save(jpeg := io.BytesIO(), "JPEG", exif=header.JPEG_EXIF + tiff(first, second), xmp=xmp)
    canon = box(b"uuid", header.CANON_BOX, box(b"CNCV"), box(b"CMT1", tiff(first)), box(b"CMT2", tiff(second)))
    return {
        "arw": tiff(first | {header.XMP: xmp}, second),
        "nef": tiff(first | {header.XMP: xmp + b"\0"}, second, ">"),
        "orf": b"IIRO" + tiff(first | {header.XMP: xmp}, second)[4:],
        "rw2": header.PANASONIC_MAGIC + tiff({header.PANASONIC_JPEG: jpeg.getvalue()})[4:],
        "raf": b"FUJIFILMCCD-RAW ".ljust(84) + struct.pack(">I", 88) + jpeg.getvalue(),
        "cr3": box(b"ftyp", b"crx ") + box(b"moov", canon) + box(b"uuid", header.XMP_BOX, xmp) + box(b"mdat"),
    }[kind]


KINDS = ["arw", "nef", "orf", "rw2", "raf", "cr3"]


@pytest.mark.parametrize("kind", KINDS)
def test_what_the_camera_wrote_is_read(tmp_path, kind):
    (raw := tmp_path / f"a.{kind}").write_bytes(container(kind))
    assert read_header(raw).shot == SHOT
    assert read_sidecar(raw) == with_values(THEIRS, {"creator": "Zoë"})
    assert not sidecar_path(raw).exists()


@given(st.sampled_from(KINDS), st.integers(0, 2500), st.binary(min_size=1, max_size=8), st.booleans())
def test_a_damaged_header_does_not_keep_the_edit_from_opening(tmp_path, kind, place, damage, cut):
    data = bytearray(container(kind))
    data[place % 300 if not cut else place : None if cut else place % 300 + len(damage)] = damage
    (raw := tmp_path / f"a.{kind}").write_bytes(data)
    assert update_sidecar(raw, {"contrast": 5}).contrast == read_sidecar(raw).contrast == 5


@needs_real_raws
@pytest.mark.parametrize("name", ["panasonic_lx7.rw2", "sony_a7r3_iso3200_concert.arw"])
def test_the_header_agrees_with_the_decoder(name):
    quick, whole = read_header(REAL_RAWS / name).shot, Shot.of(decode(REAL_RAWS / name).metadata)
    assert (int(quick.time), quick.camera, quick.exposure) == (whole.time, whole.camera, whole.exposure)


def test_the_sidecar_has_the_say_over_lightrooms_and_that_over_the_raws(tmp_path):
    tags = {"Xmp.xmp.Rating": "2", "Exif.Image.Copyright": "Me", "Exif.Image.ImageDescription": "SONY DSC   "}
    raw = tagged(shoot(tmp_path / "a.dng"), tags)
    assert read_sidecar(raw) == State(rating=2, copyright="Me")
    raw.with_suffix(".XMP").write_text(LIGHTROOM)
    assert read_sidecar(raw) == with_values(THEIRS, {"copyright": "Me"})
    update_sidecar(raw, vars(Notes()))
    assert read_sidecar(raw) == State()
    assert raw.with_suffix(".XMP").read_text() == LIGHTROOM


def test_a_translation_stays_and_a_removed_keyword_leaves_the_tree(tmp_path):
    sidecar_path(raw := tmp_path / "a.dng").write_text(LIGHTROOM)
    update_sidecar(raw, {"caption": "Ebb", "keywords/private": False, "keywords/AC/DC": True})
    text = sidecar_path(raw).read_text()
    assert ("Ebbe" in text, "coast|lighthouse" in text, "private" in text) == (True, True, False)
    assert (read_sidecar(raw).caption, read_sidecar(raw).keywords) == ("Ebb", ("coast", "lighthouse", "AC/DC"))


def test_lightrooms_sidecar_gets_the_change_and_keeps_all_else(tmp_path):
    (theirs := tmp_path / "a.xmp").write_text(LIGHTROOM)
    before = State(rating=1, keywords=("private",))
    share_notes(tmp_path / "a.dng", before, with_values(before, {"label": "Blue", "keywords": ("sea",), "title": "T"}))
    expected = with_values(THEIRS, {"label": "Blue", "keywords": ("sea", "coast", "lighthouse")})
    assert read_sidecar(tmp_path / "a.dng") == expected
    assert 'crs:Exposure2012="+0.50"' in theirs.read_text()
    share_notes(tmp_path / "b.dng", State(), State(contrast=5))
    assert list(tmp_path.iterdir()) == [theirs]


def test_lightrooms_sidecar_is_a_raws_own_only_without_a_twin(tmp_path):
    for name in ("a.CR2", "a.CR2.xmp", "a.xmp", "a.JPG"):
        (tmp_path / name).touch()
    assert [path.name for path in sidecars_of(tmp_path / "a.CR2")] == ["a.CR2.xmp", "a.xmp"]
    (tmp_path / "a.DNG").touch()
    assert [path.name for path in sidecars_of(tmp_path / "a.CR2")] == ["a.CR2.xmp"]


def exported(raw, *options):
    assert photosite("export", raw, "-o", raw.parent / "out", "--no-learned", "--overwrite", *options) == 0
    return next((raw.parent / "out").iterdir())


@needs_exiftool
@pytest.mark.parametrize("kind", ["jpeg", "tiff", "dng"])
def test_everything_reaches_the_export(tmp_path, kind):
    raw = tagged(shoot(tmp_path / "a.dng"), {"Exif.Image.Artist": "Lender", "Exif.Image.Copyright": "Lender"})
    raw.with_suffix(".xmp").write_text(LIGHTROOM)
    update_sidecar(raw, {"title": "<Été> & 海", "creator": "Zoë; Al", "copyright": "", "keywords/private": False})
    file = exported(raw, "--format", kind)
    (found,) = json.loads(subprocess.check_output(["exiftool", "-j", "-G", "-n", "-validate", "-all", file]))
    expected = {
        "XMP:Rating": 4, "XMP:Label": "Rot", "XMP:Title": "<Été> & 海", "XMP:Description": "Low tide",
        "XMP:Subject": ["coast", "lighthouse"], "XMP:HierarchicalSubject": "coast|lighthouse",
        "XMP:Creator": ["Zoë", "Al"], "XMP:City": "Atuona", "XMP:Credit": "Agency", "XMP:CreatorWorkURL": "example.org",
        "EXIF:Artist": "Zoë; Al", "EXIF:ImageDescription": "Low tide", "EXIF:GPSLatitudeRef": "S",
        "EXIF:GPSLatitude": pytest.approx(12 + 30.25 / 60), "EXIF:GPSLongitude": pytest.approx(140 + 5.5 / 60),
    }  # fmt: skip
    assert {key: found.get(key) for key in expected} == expected
    assert not any(text in file.read_bytes() for text in (b"Lender", b"private", b"Exposure2012"))
    assert kind != "jpeg" or found["ExifTool:Validate"] == "0 0 0"


@pytest.mark.parametrize("kind", ["jpeg", "tiff", "dng"])
def test_without_the_location_no_place_is_named(tmp_path, kind):
    sidecar_path(raw := tagged(shoot(tmp_path / "a.dng"), {"Xmp.photoshop.Country": "Utopia"})).write_text(LIGHTROOM)
    data = exported(raw, "--format", kind, "--no-gps").read_bytes()
    assert b"lighthouse" in data
    assert not any(text in data for text in (b"GPSL", b"Atuona", b"Harbour", b"Utopia"))


def test_a_new_caption_outdates_the_export_and_too_long_a_one_is_refused(tmp_path, capsys):
    exported(raw := shoot(tmp_path / "a.dng"))
    update_sidecar(raw, {"caption": "x" * 70_000})
    for options, message in (([], "out of date"), (["--overwrite"], "64 kB")):
        assert photosite("export", raw, "-o", tmp_path / "out", "--no-learned", *options) == 1
        assert message in capsys.readouterr().err


@pytest.mark.parametrize("label", ["type=x y", "type=Bag y"])
def test_a_label_that_exiv2_would_obey_stays_text(tmp_path, label):
    update_sidecar(raw := shoot(tmp_path / "a.dng"), {"label": label, "title": "type=T", "keywords": ("type=K",)})
    notes = notes_in(Xmp(raw, Image.open(exported(raw)).info["xmp"]))
    assert (notes["label"].strip(), notes["title"], notes["keywords"]) == (label, "type=T", ("type=K",))


def test_an_export_says_that_lightrooms_sidecar_is_damaged(tmp_path, capsys):
    (tmp_path / "a.xmp").write_text(LIGHTROOM[:200])
    exported(shoot(tmp_path / "a.dng"))
    assert re.search(r"a\.xmp is not valid XML .*its notes were left out", capsys.readouterr().err)


def test_a_field_that_is_not_valid_xmp_costs_no_other(tmp_path):
    faulty = LIGHTROOM.replace('Iptc4xmpCore:CiUrlWork="example.org"/>', "><a/><b/></Iptc4xmpCore:CreatorContactInfo>")
    sidecar_path(raw := shoot(tmp_path / "a.dng")).write_text(faulty)
    assert b"lighthouse" in exported(raw).read_bytes()


@pytest.mark.parametrize(("lens", "kept"), [("smc PENTAX-DA 35mm F2.4 AL", True), ("(65535)", False), ("n/a", False)])
def test_a_lens_that_only_the_maker_names_is_named_in_the_export(lens, kept):
    Image.new("RGB", (8, 8)).save(jpeg := io.BytesIO(), "JPEG")
    notes = ExportNotes(0, {}, "", "")
    data = with_exif(jpeg.getvalue(), Metadata(lens=lens), ExportRecord(), notes, srgb=True, location=True)
    assert Image.open(io.BytesIO(data)).getexif().get_ifd(header.EXIF).get(header.LENS) == (lens if kept else None)


def test_an_emptied_note_hides_only_what_is_there_to_hide(tmp_path):
    raw = tagged(shoot(tmp_path / "a.dng"), {"Exif.Image.Artist": "Me", "Xmp.dc.creator": ""})
    update_sidecar(raw, {"caption": "Typed", "keywords/sea": True, "label": "Red", "pick": True})
    update_sidecar(raw, {"caption": "", "keywords/sea": False, "label": "", "pick": False})
    raw.with_suffix(".xmp").write_text(LIGHTROOM)
    assert read_sidecar(raw) == with_values(THEIRS, {"creator": "Me"})


def test_a_dng_that_is_named_after_a_raw_leaves_that_raws_sidecar_alone(tmp_path):
    (original := tmp_path / "a.CR3").touch()
    update_sidecar(original, {"rating": 5})
    share_notes(converted := tmp_path / "a.CR3.dng", State(), State(rating=-1))
    assert (read_sidecar(original).rating, read_sidecar(converted).rating, sidecars_of(converted)) == (5, 0, [])


def test_shooting_data_that_the_raws_exif_lacks_reaches_the_export():
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "JPEG")
    shot = Metadata("Canon", "S40", "", "2021:04:08 14:51:12", 50, 1 / 8000, 2.8, 7.1)
    data = with_exif(file.getvalue(), shot, ExportRecord(), ExportNotes(0, {}, "", ""), srgb=True, location=True)
    assert replace(read_metadata(exif_tags.ExifTags(data)), exif=b"") == shot


@pytest.mark.parametrize(
    ("item", "encode"),
    [
        ("<rdf:li>été</rdf:li>", lambda text: text.encode() + b"\0\0"),
        ("<rdf:li>été</rdf:li>", lambda text: text.encode("utf-16")),
        ("<rdf:li><!-- checked -->été</rdf:li>", str.encode),
        ('<rdf:li rdf:parseType="Resource"><rdf:value>été</rdf:value><dc:source>x</dc:source></rdf:li>', str.encode),
    ],
)
def test_a_keyword_in_a_rarer_form_of_xmp_outlasts_a_change(tmp_path, item, encode):
    body = f"<dc:subject><rdf:Bag>{item}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"
    start = LIGHTROOM[: LIGHTROOM.index("\n xmlns:exif")]
    sidecar_path(raw := tmp_path / "a.dng").write_bytes(encode(f"{start}>{body}"))
    update_sidecar(raw, {"keywords/sea": True})
    assert read_sidecar(raw).keywords == ("été", "sea")
