"""The window keeps each change with its photo, whatever happens to the files."""

import shutil
import threading

from PySide6.QtCore import QPoint, Qt

from driver import LEFT
from photosite.edit.edit import Edit, State
from photosite.noise.table import table_path
from photosite.store import saver
from photosite.store.sidecar import sidecar_path
from support import flat, read_sidecar, shoot, update_sidecar

CONTROL = Qt.KeyboardModifier.ControlModifier


def type_into(editor, name, text):
    box = editor.panel.editors[name].number
    box.setFocus()
    box.selectAll()
    editor.qtbot.keyClicks(box, text)


def test_a_typed_value_stays_with_its_photo(editor, folder):
    editor.open(folder)
    first, second = editor.window.shoot.documents[:2]
    type_into(editor, "contrast", "12")
    editor.press(Qt.Key.Key_PageDown, CONTROL)
    editor.settle()
    type_into(editor, "shadows", "34")
    editor.window.close()
    assert [read_sidecar(each.raw).edit for each in (first, second)] == [Edit(contrast=12), Edit(shadows=34)]


def test_enter_and_escape_give_the_keys_back(editor, raw):
    editor.open(raw)
    for text, key, stars in (("40", Qt.Key.Key_Return, "3"), ("70", Qt.Key.Key_Escape, "4")):
        type_into(editor, "shadows", text)
        editor.press(key)
        editor.press(stars)
        assert editor.window.shoot.current.state == State(shadows=40, rating=int(stars))


def test_a_drag_does_not_reach_the_next_photo(editor, folder):
    editor.open(folder)
    track = editor.panel.editors["contrast"].track
    editor.qtbot.mousePress(track, LEFT, pos=QPoint(track.width() * 3 // 4, 10))
    editor.press(Qt.Key.Key_Right)
    editor.settle()
    editor.qtbot.mouseMove(track, QPoint(track.width() - 10, 10))
    editor.qtbot.mouseRelease(track, LEFT)
    assert [each.edit.contrast > 0 for each in editor.window.shoot.documents[:2]] == [True, False]
    assert editor.panel.editors["contrast"].number.value() == 0


def test_undo_restores_what_was_really_there(launch, folder):
    first, second = launch(), launch()
    for editor in (first, second):
        editor.open(folder)
    assert [each.rating for each in first.window.shoot.documents] == [0] * 4
    second.window.listing.go_to(second.window.shoot.documents[2])
    second.view.change("Edit", {"contrast": 30, "rating": 4})
    for name in ("select_all", "rate_1", "reset", "undo", "undo"):
        first.window.commands[name].trigger()
    expected = [State(), State(), State(contrast=30, rating=4), State()]
    assert [each.state for each in first.window.shoot.documents] == expected
    first.window.commands["redo"].trigger()
    first.window.close()
    assert read_sidecar(folder / "IMG_3.dng") == State(contrast=30, rating=1)


def test_a_slow_drive_does_not_hold_up_the_window(editor, raw, monkeypatch):
    editor.open(raw)
    reached, released, write = threading.Event(), threading.Event(), saver.open_sidecar
    monkeypatch.setattr(saver, "open_sidecar", lambda photo: reached.set() or (released.wait(60) and write(photo)))
    editor.press("2")
    editor.until(reached.is_set)
    editor.view.change("Edit", {"contrast": 30})
    editor.settle()
    assert not sidecar_path(raw).exists()
    released.set()
    editor.until(lambda: read_sidecar(raw) == State(contrast=30, rating=2))


def test_changes_wait_in_sight_while_the_folder_is_away_and_then_all_move(editor, folder, tmp_path):
    update_sidecar(folder / "IMG_1.dng", {"contrast": 30})
    editor.open(folder)
    folder.rename(tmp_path / "away")
    editor.until(lambda: "cannot be reached" in editor.notice)
    assert editor.view.edit == Edit(contrast=30)
    editor.press("a", CONTROL)
    editor.press("5")
    editor.until(lambda: editor.window.held.isVisible() and "4 photos" in editor.window.held.text())
    (tmp_path / "away").rename(folder)
    editor.until(lambda: not editor.window.held.isVisible() and not editor.notice)
    assert [read_sidecar(raw).rating for raw in folder.glob("*.dng")] == [5] * 4


def test_a_paste_says_which_sidecar_it_could_not_reach(editor, folder):
    sidecar_path(folder / "IMG_3.dng").write_text("<broken")
    editor.open(folder)
    editor.window.commands["select_all"].trigger()
    editor.window.shoot.change_selection("Paste", {"contrast": 10})
    editor.until(lambda: "IMG_3.dng.xmp is not valid XML" in editor.notice)


def test_a_swapped_card_shows_its_own_photos(editor, tmp_path):
    for name in "ab":
        shoot(tmp_path / "card" / f"{name}.dng", flat(0.01))
    dark, listing, pictures = editor.open(tmp_path / "card").mean(), editor.window.listing, editor.window.views.pictures
    editor.until(lambda: all(map(pictures.image, listing.shown)))
    shutil.rmtree(tmp_path / "card")
    whole = [shoot(tmp_path / "card" / f"{name}.dng", flat(0.4)) for name in "abc"][-1].read_bytes()
    (tmp_path / "card" / "c.dng").write_bytes(whole[:9000])

    def brightness():
        thumbnails = [pictures.of(each) or 0 for each in listing.shown]
        return [each and each.image and each.image.pixelColor(9, 9).green() > 128 for each in thumbnails]

    editor.until(lambda: brightness() == [True, True, None])
    assert editor.settle().mean() > dark + 100
    (tmp_path / "card" / "c.dng").write_bytes(whole)
    editor.until(lambda: brightness() == [True, True, True])


def test_a_table_that_is_installed_meanwhile_reaches_the_screen(editor, raw):
    editor.open(raw)
    table = table_path(editor.view.photo.metadata.camera)
    table.parent.mkdir(parents=True)
    table.write_text("iso,gain,read_variance\n12800,0.0005,1e-6\n")
    editor.until(lambda: "calibration table" in editor.panel.learned_status.text())
