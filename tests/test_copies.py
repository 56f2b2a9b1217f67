"""Virtual copies, changes to many photos, and the history of each."""

import os
import queue
import shutil
import sqlite3
import threading
import time

import pytest

from photosite.edit.edit import State
from photosite.edit.masks import Mask, new_id
from photosite.errors import PhotositeError
from photosite.preview.scanner import Scanner
from photosite.store import saver as saver_module
from photosite.store.changes import Change
from photosite.store.document import Document, record, record_each
from photosite.store.journal import Journal, journal_path
from photosite.store.preferences import Preferences
from photosite.store.saver import Saver, save
from photosite.store.sidecar import sidecar_path
from support import REAL_RAWS, RELEASED, needs_real_raws, photosite, read_sidecar, shoot, tagged, update_sidecar


@pytest.fixture
def journal():
    return Journal(pytest.fail)


@pytest.fixture
def photos(tmp_path, journal):
    def make(count):
        for number in range(count):
            (tmp_path / f"{number}.dng").write_text(str(number))
        return [Document(tmp_path / f"{number}.dng", journal) for number in range(count)]

    return make


@pytest.fixture(params=[False, True], ids=["waiting", "saved"])
def change(request, journal):
    def change(documents, values=None, undoes="", name=""):
        record(journal, documents, made := Change(new_id(), values or {}, undoes, name))
        if request.param:
            assert not any(save(journal, photo) for photo in journal.photos())
        return made.id

    return change


def test_a_copy_starts_as_its_source_and_then_goes_its_own_way(photos, change, journal):
    (original,) = photos(1)
    change([original], {"contrast": 5, "masks/m": Mask(id="m"), "keywords/sea": True})
    change([original], original.copying())
    copy = original.versions()[1]
    change([copy], {"monochrome": True, "masks/m/shadows": 9, "rating": 3, "keywords/sea": False})
    change([copy], copy.copying())
    own = State(contrast=5, monochrome=True, masks=(Mask(id="m", shadows=9),), rating=3)
    (again := Document(original.raw, journal)).reload()
    for versions in (original.versions(), again.versions()):
        assert [each.name for each in versions] == ["0.dng", "0.dng (copy 1)", "0.dng (copy 2)"]
        assert [each.checked() for each in versions[1:]] == [own, own]
        assert (versions[0].rating, versions[0].value("keywords"), versions[0].edit.monochrome) == (0, ("sea",), False)


def test_one_change_to_an_original_and_its_copy_is_undone_in_both(photos, change):
    (original,) = photos(1)
    change([original], original.copying())
    both = original.versions()
    change(both[1:], {"rating": 1})
    rated = change(both, {"rating": 5})
    assert [each.value("rating") for each in both] == [5, 5]
    change(both, undoes=rated)
    assert [each.rating for each in both] == [0, 1]


def test_a_removed_copy_takes_no_change_and_comes_back_whole(photos, change):
    (original,) = photos(1)
    change([original], original.copying())
    change([copy := original.versions()[1]], {"contrast": 7})
    removed = change([copy], copy.removal())
    late = change([copy], {"contrast": 7})
    assert (copy.exists, original.versions(), original.checked()) == (False, [original], State())
    with pytest.raises(PhotositeError, match="removed"):
        copy.checked()
    for step in (removed, late):
        change([copy], undoes=step)
    assert (copy.checked(), original.versions()) == (State(contrast=7), [original, copy])


def test_each_version_has_its_own_history_which_follows_a_move_but_not_a_backup(photos, change, journal):
    (original,) = photos(1)
    first = change([original], {"contrast": 5, "shadows": 0}, name="Paste")
    change([original], original.copying(), name="Copy")
    change([original.versions()[1]], {"contrast": 9}, name="Contrast")
    change([original], undoes=first)
    steps = [("Paste", "", {"contrast": 0}, {"contrast": 5}), ("", first, {"contrast": 5}, {"contrast": 0})]
    assert [step[1:] for step in original.history()] == steps
    assert [step[1:] for step in original.versions()[1].history()] == [
        ("Contrast", "", {"contrast": 5}, {"contrast": 9})
    ]
    backup = Document(shutil.copy(original.raw, original.raw.with_stem("b")), journal)
    assert backup.history() == []
    original.raw.unlink()
    assert [step.text for step in backup.history()] == ["Paste", ""]


def test_a_keyword_for_many_leaves_each_its_others(photos, change):
    first, second = photos(2)
    update_sidecar(first.raw, {"keywords": ("sea", "dawn")})
    added = change([first, second], {"keywords/sea": True, "keywords/dawn": False})
    assert [each.state.keywords for each in (first, second)] == [("sea",), ("sea",)]
    change([first, second], undoes=added)
    assert [each.state.keywords for each in (first, second)] == [("sea", "dawn"), ()]


def test_one_step_can_give_each_photo_another_value(photos, change, journal):
    documents = photos(3)
    for some in (documents[:2], documents[2:]):
        record_each(journal, "auto", {each: {"exposure_ev": int(each.raw.stem)} for each in some})
    assert [each.checked().exposure_ev for each in documents] == [0, 1, 2]
    change(documents, undoes="auto")
    assert not any(each.state != State() or each.edited for each in documents)


def test_a_large_change_reports_its_progress_and_a_new_one_goes_ahead(photos, journal, monkeypatch):
    monkeypatch.setattr(saver_module, "PAUSE_S", 0)
    monkeypatch.setattr(saver_module, "BUSIEST_SHARE", 1e9)
    documents, reports = photos(60), []

    def follow(saved, total):
        reports.append((saved, total, read_sidecar(documents[0].raw).rating))
        if saved == 5:
            record(journal, documents[:1], Change(new_id(), {"rating": 4}))

    record(journal, documents, Change(new_id(), {"contrast": 5}))
    assert Saver(journal, lambda _: None, follow).finish()
    assert (reports[0], reports[7], reports[-1]) == ((1, 60, 0), (8, 60, 4), (60, 60, 4))
    assert {read_sidecar(each.raw).contrast for each in documents} == {5}


def test_what_is_left_at_closing_is_saved_by_another_process(photos, journal, monkeypatch):
    hanging = threading.Event()
    monkeypatch.setattr(saver_module, "CLOSING_PATIENCE_S", 0)
    monkeypatch.setattr(saver_module, "save", lambda *_: hanging.wait() and "")
    record(journal, documents := photos(3), Change(new_id(), {"rating": 2}))
    Saver(journal, lambda _: None).close()
    while journal.photos():
        time.sleep(0.05)
    hanging.set()
    assert [read_sidecar(each.raw).rating for each in documents] == [2, 2, 2]


@pytest.mark.parametrize("shared", [False, True])
def test_lightrooms_sidecar_is_written_only_on_request_and_its_faults_hold_nothing_up(photos, journal, shared, capsys):
    first, second = photos(2)
    second.raw.with_suffix(".xmp").write_text("<broken")
    Preferences(lightroom_sidecars=shared).save()
    record(journal, [first, second], Change(new_id(), {"rating": 2}))
    assert photosite("save") == 0
    assert (first.raw.with_suffix(".xmp").exists(), "1.xmp is not valid" in capsys.readouterr().err) == (shared, shared)
    assert (read_sidecar(second.raw).rating, second.raw.with_suffix(".xmp").read_text()) == (2, "<broken")


def test_the_released_journal_opens(tmp_path):
    (raw := tmp_path / "a.dng").write_text("first")
    journal_path().parent.mkdir(parents=True)
    with sqlite3.connect(journal_path()) as database:
        database.executescript((RELEASED.with_name("release-0.4.0") / "journal.sql").read_text())
        for table in ("changes", "outcomes"):
            database.execute(f"UPDATE {table} SET raw = ?", [os.fsencode(raw)])
        database.execute("UPDATE outcomes SET time = ?", [time.time()])
    update_sidecar(raw, {"shadows": 8})
    assert photosite("save") == 0
    assert read_sidecar(raw) == State(contrast=20, rating=3)


def scanned(documents):
    reports, seen = queue.SimpleQueue(), set()
    scanner = Scanner(lambda read: reports.put((read, scanner.busy)))
    scanner.want(documents)
    busy = True
    while busy:
        read, busy = reports.get(timeout=60)
        seen.update(read)
    scanner.close()
    return seen


def test_the_scanner_reads_shots_states_and_copies(tmp_path, journal):
    tags = {"Exif.Photo.DateTimeOriginal": "1970:01:02 00:00:00", "Xmp.aux.Lens": "50mm F2", "Xmp.xmp.Rating": "3"}
    good, bad = (
        Document(tagged(shoot(tmp_path / "a.dng", iso=800), tags), journal),
        Document(tmp_path / "b.dng", journal),
    )
    update_sidecar(good.raw, Document(good.raw, None).copying())
    sidecar_path(bad.raw).write_text("<broken")
    assert (good.value("rating"), good.stale) == (0, True)
    assert scanned([bad, good]) == {bad, *good.versions()}
    assert [each.value("rating") for each in good.versions()] == [3, 3]
    assert (good.shot.time, good.shot.lens, good.shot.iso) == (86400, "50mm F2", 800)
    assert "cannot be reached" in bad.problem


@needs_real_raws
def test_the_scanner_dates_a_raw_that_has_no_exif():
    scanned([document := Document(REAL_RAWS / "canon_s40.crw", None)])
    assert document.shot.time > 1e9
