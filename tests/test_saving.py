"""Changes on their way through the journal into sidecars."""

import contextlib
import os
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from photosite import folders
from photosite.edit.edit import State
from photosite.edit.masks import Mask, Radial, new_id
from photosite.edit.paths import value_at, with_values
from photosite.errors import PhotositeError
from photosite.store import database as database_module
from photosite.store import journal as journal_module
from photosite.store import xmp
from photosite.store.changes import Change
from photosite.store.document import Document
from photosite.store.journal import Journal
from photosite.store.profile_files import LUTS
from photosite.store.saver import save
from photosite.store.sidecar import sidecar_path
from support import RELEASED, read_sidecar, update_sidecar

FORMAT_1 = (RELEASED / "every-setting.dng.xmp").read_text()


class Session:
    """What a window does with its documents, with the saver's turns made by hand."""

    def __init__(self):
        self.journal, self.history, self.documents = Journal(pytest.fail), [], {}

    def document(self, raw):
        if raw not in self.documents:
            self.documents[raw] = Document(raw, self.journal)
            self.documents[raw].reload()
        return self.documents[raw]

    def change(self, raws, values):
        self.history.append((raws, change := Change(new_id(), values)))
        self._apply(raws, change)

    def undo(self):
        raws, change = self.history.pop()
        self._apply(raws, Change(new_id(), undoes=change.id))

    def save(self):
        return [problem for photo in self.journal.photos() if (problem := save(self.journal, photo))]

    def _apply(self, raws, change):
        self.journal.add([self.document(raw).key for raw in raws], change)
        for raw in raws:
            self.document(raw).show(change)


@pytest.fixture
def raw(tmp_path):
    (tmp_path / "card").mkdir()
    (tmp_path / "card" / "a.dng").write_bytes(b"first")
    return tmp_path / "card" / "a.dng"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<x:xmpmeta", "not valid XML"),
        ("<html/>", "not XMP"),
        (FORMAT_1.replace('Version="1"', 'Version="3"'), "newer Photosite"),
        (FORMAT_1.replace('Strength="60"', 'Strength="nan"'), "Strength, which takes a number from 0 to 100"),
    ],
)
def test_a_sidecar_that_cannot_be_understood_is_never_overwritten_and_no_edit_is_lost(raw, text, cause):
    sidecar_path(raw).write_text(text)
    (session := Session()).change([raw], {"exposure_ev": 1.5, "rating": 1})
    assert cause in session.save()[0]
    assert sidecar_path(raw).read_text() == text
    with pytest.raises(PhotositeError, match=cause):
        session.document(raw).checked()

    sidecar_path(raw).write_text(FORMAT_1)
    assert Session().save() == []
    assert (read_sidecar(raw).exposure_ev, read_sidecar(raw).strength, read_sidecar(raw).rating) == (1.5, 60, 1)


def test_a_read_only_sidecar_is_left_and_its_changes_apply_all_the_same(raw):
    update_sidecar(raw, {"strength": 70})
    sidecar_path(raw).chmod(0o444)
    (session := Session()).change([raw], {"contrast": 20})
    assert "read-only" in session.save()[0]
    assert read_sidecar(raw) == State(strength=70)
    assert Session().document(raw).checked() == State(strength=70, contrast=20)


def test_a_drive_that_is_away_is_not_a_photo_without_edits(raw):
    update_sidecar(raw, {"strength": 70})
    document = Session().document(raw)
    raw.parent.rename(raw.parent.with_name("away"))
    assert not document.reload()
    assert document.state.strength == 70
    with pytest.raises(PhotositeError, match="cannot be reached"):
        document.checked()


def test_held_changes_go_to_their_photo_and_not_to_its_name(raw, tmp_path):
    session = Session()
    session.document(raw)
    raw.parent.rename(tmp_path / "copied")
    session.change([raw], {"rating": -1})
    raw.parent.mkdir()
    raw.write_bytes(b"second")
    assert "another file" in session.save()[0]
    assert Session().document(raw).state == read_sidecar(raw) == State()
    assert Session().document(tmp_path / "copied" / "a.dng").rating == -1
    assert (session.save(), read_sidecar(tmp_path / "copied" / "a.dng").rating) == ([], -1)


def test_a_copy_does_not_take_the_changes_of_a_photo_that_is_still_there(raw):
    Session().change([raw], {"rating": 5})
    assert Session().document(Path(shutil.copy(raw, raw.with_stem("b")))).rating == 0


def test_a_raw_that_is_renamed_without_its_sidecar_keeps_its_edit(raw):
    (session := Session()).change([raw], {"contrast": 20})
    session.save()
    renamed = raw.rename(raw.with_stem("b"))
    session.change([renamed], {"shadows": 5})
    session.save()
    assert read_sidecar(renamed) == State(contrast=20, shadows=5)


def test_a_full_disk_leaves_the_old_sidecar_and_the_change_in_memory(raw, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    def refuse_once(database, statements):
        monkeypatch.setattr(database_module, "_transact", transact)
        raise sqlite3.OperationalError("database or disk is full")

    update_sidecar(raw, {"strength": 70})
    session, transact = Session(), database_module._transact
    monkeypatch.setattr(database_module, "_transact", refuse_once)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        session.change([raw], {"strength": 20})
        assert "No space left" in session.save()[0]
    assert not session.journal.durable
    assert [read_sidecar(raw).strength, len(list(raw.parent.iterdir()))] == [70, 2]
    assert (session.save(), read_sidecar(raw).strength) == ([], 20)


def test_sidecars_are_saved_without_a_data_folder(raw):
    folders.user_data().parent.mkdir()
    folders.user_data().write_text("a file in the way")
    (session := Session()).change([raw], {"strength": 20})
    assert (session.save(), read_sidecar(raw).strength) == ([], 20)


changes = st.one_of(
    st.fixed_dictionaries({"rating": st.integers(-1, 2)}),
    st.fixed_dictionaries({}, optional={"contrast": st.integers(0, 2), "temperature": st.sampled_from([None, 3000])}),
    st.fixed_dictionaries({"masks/m": st.sampled_from([None, Mask(id="m", parts=(Radial(id="1"),))])}),
    st.fixed_dictionaries({"masks/m/shadows": st.integers(0, 2)}),
)
photos, windows = st.integers(0, 2), st.integers(0, 1)


class TwoWindows(RuleBasedStateMachine):
    """Whatever happens, each photo has just what was done to it, in the order in which it was done."""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(dir=folders.user_data().parents[1]))
        shutil.rmtree(folders.user_data(), ignore_errors=True)
        self.raws = [self.root / "shoot" / f"{number}.dng" for number in range(3)]
        self.raws[0].parent.mkdir()
        for raw in self.raws:
            raw.write_bytes(raw.name.encode())
        self.expected, self.undoing = [State()] * 3, [[], []]
        self.away, self.locked, self.renames = False, False, 0
        self.sessions = [self._launch(), self._launch()]

    def _launch(self):
        session = Session()
        for raw in self.raws:
            session.document(raw)
        return session

    @rule(window=windows, selection=st.sets(photos, min_size=1), values=changes)
    def change(self, window, selection, values):
        self.sessions[window].change([self.raws[photo] for photo in selection], values)
        before = {photo: {path: value_at(self.expected[photo], path) for path in values} for photo in selection}
        self.undoing[window].append((before, values))
        for photo in selection:
            self.expected[photo] = with_values(self.expected[photo], values)

    @rule(window=windows)
    def undo(self, window):
        if self.undoing[window]:
            self.sessions[window].undo()
            before, after = self.undoing[window].pop()
            for photo, values in before.items():
                state = self.expected[photo]
                still = {path: value for path, value in values.items() if value_at(state, path) == after[path]}
                self.expected[photo] = with_values(state, still)

    @rule(window=windows)
    def save(self, window):
        self.sessions[window].save()

    @precondition(lambda self: not self.away and not self.locked)
    @rule(photo=photos, values=changes)
    def rewrite_from_outside(self, photo, values):
        self.sessions[0].save()
        update_sidecar(self.raws[photo], values)
        self.expected[photo] = with_values(self.expected[photo], values)

    @precondition(lambda self: not self.away)
    @rule(window=windows)
    def kill(self, window):
        self.sessions[window], self.undoing[window] = self._launch(), []

    @rule()
    def unplug_or_plug_in(self):
        paths = self.raws[0].parent, self.root / "away"
        paths[self.away].rename(paths[not self.away])
        self.away = not self.away

    @precondition(lambda self: not self.away)
    @rule()
    def lock_or_unlock(self):
        self.locked = not self.locked
        for raw in self.raws:
            sidecar_path(raw).touch()
            sidecar_path(raw).chmod(0o444 if self.locked else 0o644)

    @precondition(lambda self: not self.away)
    @rule(photo=photos, whole_folder=st.booleans())
    def rename(self, photo, whole_folder):
        self.renames += 1
        if whole_folder:
            folder = self.raws[0].parent.rename(self.root / f"shoot {self.renames}")
            self.raws = [folder / raw.name for raw in self.raws]
        else:
            old = self.raws[photo]
            self.raws[photo] = old.rename(old.with_stem(f"renamed {self.renames}"))
            if sidecar_path(old).exists():
                sidecar_path(old).rename(sidecar_path(self.raws[photo]))
        self.sessions, self.undoing = [self._launch(), self._launch()], [[], []]

    @invariant()
    def a_reachable_photo_reads_as_expected(self):
        if not self.away:
            assert [Document(raw, self.sessions[0].journal).checked() for raw in self.raws] == self.expected

    def teardown(self):
        if self.away:
            self.unplug_or_plug_in()
        if self.locked:
            self.lock_or_unlock()
        assert self._launch().save() == []
        assert [read_sidecar(raw) for raw in self.raws] == self.expected


def test_each_photo_ends_with_just_what_was_done_to_it():
    run_state_machine_as_test(TwoWindows, settings=settings(max_examples=60, stateful_step_count=30))


def test_a_sidecar_that_another_program_reads_for_a_moment_is_saved(raw, monkeypatch):
    def refuse_once(source, target):  # as Windows does
        monkeypatch.setattr(Path, "replace", replace)
        raise PermissionError(13, "Access is denied")

    replace, session = Path.replace, Session()
    monkeypatch.setattr(Path, "replace", refuse_once)
    session.change([raw], {"strength": 20})
    assert (session.save(), read_sidecar(raw).strength) == ([], 20)


def test_a_raw_that_is_renamed_again_and_again_keeps_its_latest_edit(raw):
    session = Session()
    for number in range(1, 9):
        session.change([raw], {"contrast": number})
        session.save()
        os.utime(sidecar_path(raw), (number, number))
        raw = raw.rename(raw.with_stem(str(number)))
        assert session.document(raw).state.contrast == number


def test_a_sidecar_never_grows_beyond_what_can_be_read(raw, monkeypatch):
    update_sidecar(raw, {"strength": 70})
    monkeypatch.setattr(xmp, "LARGEST_BYTES", 2000)
    (session := Session()).change([raw], {"caption": "x" * 2000})
    assert "larger than the limit" in session.save()[0]
    assert (read_sidecar(raw), len(Session().document(raw).state.caption)) == (State(strength=70), 2000)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has names that are not text")
def test_a_lut_whose_name_is_not_text_can_be_stored(raw, tmp_path):
    (file := tmp_path / os.fsdecode(b"caf\xe9.cube")).write_bytes(b"content")
    (session := Session()).change([raw], {"lut": LUTS.install(file)})
    assert (session.save(), LUTS.read(read_sidecar(raw).lut)) == ([], b"content")


def test_damage_deep_in_the_journal_costs_no_change_that_waits(raw):
    (session := Session()).change([raw], {"contrast": 20})
    session.journal.close()
    with contextlib.closing(sqlite3.connect(path := journal_module.journal_path())) as database:
        (page,), (size,) = (
            database.execute(query).fetchone()
            for query in ("SELECT rootpage FROM sqlite_master WHERE name = 'outcomes'", "PRAGMA page_size")
        )
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    notices = []
    journal = Journal(notices.append)
    assert [save(journal, photo) for photo in journal.photos()] == [""]
    assert (read_sidecar(raw).contrast, journal.durable, journal.photos()) == (20, True, {})
    assert "journal.sqlite is damaged" in notices[0]
