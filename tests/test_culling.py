"""Culling: the grid, marks, filters, bursts, virtual copies and the trash."""

import os
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QLabel
from scipy.ndimage import gaussian_filter

from driver import LEFT
from photosite import folders
from photosite.edit.edit import Edit
from photosite.raw.files import raws_in
from photosite.raw.sharpness import sharpness
from photosite.store.merged_frames import frames_to_merge
from photosite.store.sidecar import sidecar_path
from photosite.ui.library import listing, long_changes
from photosite.ui.widgets.plain import pixels_of
from support import flat, foliage, landscape, read_sidecar, shoot, update_sidecar

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
RIGHT = Qt.Key.Key_Right


def shoot_at(path, second, scene=None, iso=100, lens="35mm", **options):
    tags = [("DateTime", "s", 0, f"2026:06:13 14:00:{second:02}"), ("LensModel", "s", 0, lens)]
    return shoot(path, scene, iso, seed=second, extra_tags=tags, **options)


def blurred(scene, radius):
    return gaussian_filter(scene, (radius, radius, 0))


def browse(editor, folder):
    window = editor.window
    window.open_paths([folder])
    editor.until(lambda: window.listing.shown and not window.shoot.scanner.busy)
    editor.qtbot.wait(20)
    return window, window.shoot.documents


def names(editor):
    return [each.name.replace(".dng", "") for each in editor.window.listing.shown]


def click(editor, position, point=None, modifier=Qt.KeyboardModifier.NoModifier):
    grid = editor.window.views.grid
    place = grid.place_of(position)
    editor.qtbot.mouseClick(grid.viewport(), LEFT, modifier, place.topLeft() + point if point else place.center())


def test_marks_by_mouse_and_key_reach_the_selection_and_are_told(editor, folder):
    window, documents = browse(editor, folder)
    cell = window.views.grid.cell
    assert (window.views.name, editor.view.photo) == ("grid", None)
    click(editor, 3, cell.stars.center())
    assert (window.listing.current, editor.toast) == (documents[0], "Gave 3 stars to IMG_10.dng")
    click(editor, 2, modifier=SHIFT)
    click(editor, 1, modifier=CONTROL)
    editor.press("x")
    assert editor.toast == "Rejected 2 photos"
    editor.press("7")
    click(editor, 2)
    editor.press("p")
    click(editor, 1, cell.flag.center())
    expected = [(-1, False, "Yellow"), (0, True, ""), (0, True, "Yellow"), (3, False, "")]
    states = lambda: (read_sidecar(each.raw) for each in documents)  # noqa: E731
    editor.until(lambda: [(each.rating, each.pick, each.label) for each in states()] == expected)
    editor.press("7")
    assert (documents[2].state.label, editor.toast) == ("", "Took the label from IMG_3.dng")

    point = window.views.grid.place_of(3).center()
    QApplication.sendEvent(
        window.views.grid.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point)
    )
    assert window.photo_menu.isVisible()
    assert window.shoot.selection() == [documents[3]]
    window.photo_menu.close()


def test_keywords_go_to_the_selection_and_the_arrows_work_again(editor, folder):
    window, documents = browse(editor, folder)
    editor.press(RIGHT, SHIFT)
    field = window.views.details.metadata.fields["keywords"]
    field.setFocus()
    editor.qtbot.keyClicks(field, "pier, 5x")
    editor.press(Qt.Key.Key_Return)
    editor.press(RIGHT)
    assert [each.state.keywords for each in documents] == [("pier", "5x")] * 2 + [()] * 2
    assert (window.listing.current, editor.toast) == (documents[2], "Keywords: 2 photos")


def test_advancing_skips_no_photo_when_the_filter_takes_the_marked_one_away(editor, folder):
    window, documents = browse(editor, folder)
    window.commands["auto_advance"].trigger()
    editor.press("1")
    window.views.filter_bar.flags["unflagged"].click()
    for key in "xp4":
        editor.press(key)
    assert [(each.rating, each.state.pick) for each in documents] == [(1, False), (-1, False), (0, True), (4, False)]
    assert names(editor) == ["IMG_1", "IMG_10"]
    window.commands["undo"].trigger()
    window.commands["undo"].trigger()
    assert window.listing.current is documents[2]


@pytest.mark.parametrize("part", [1000, 1], ids=["at once", "in turns"])
def test_order_filters_and_subfolders(editor, tmp_path, monkeypatch, part):
    monkeypatch.setattr(listing, "PART", part)
    monkeypatch.setattr(listing, "TURN_S", 0)
    folder = tmp_path / "Sea"
    shoot_at(folder / "a.dng", 30, iso=6400)
    update_sidecar(shoot_at(folder / "b.dng", 10, lens="85mm"), {"keywords": ("Sea",), "label": "Red"})
    update_sidecar(shoot_at(folder / "c.dng", 20, lens="85mm", iso=3200), {"caption": "On the STRAßE", "rating": 2})
    shoot_at(folder / "later" / "d.dng", 15)
    window, _ = browse(editor, folder)
    bar = window.views.filter_bar

    def shows(*expected):
        editor.until(lambda: names(editor) == list(expected))

    editor.choose(bar.order, "By capture time")
    shows(*"bca")
    editor.choose(bar.lens, "85mm")
    shows(*"bc")
    editor.choose(bar.iso, "ISO 3200 or more")
    shows("c")
    bar.clear()
    bar.labels["Red"].click()
    shows("b")
    for text, expected in (("strasse 85", "c"), ("sea", "b"), ("x3", "")):
        bar.clear()
        window.commands["search"].trigger()
        editor.qtbot.keyClicks(bar.text, text)
        shows(*expected)
    assert not window.commands["reject"].isEnabled()
    window.commands["clear_filter"].trigger()
    window.commands["subfolders"].trigger()
    shows(*"bdca")
    assert [each.rating for each in window.listing.shown] == [0, 0, 2, 0]


def test_a_card_opens_with_its_subfolders_but_not_its_trash_or_a_loop(editor, tmp_path):
    card = tmp_path / "card"
    for name in ("DCIM/101/a.dng", "DCIM/99/b.dng", ".Trashes/c.dng", "$Recycle.Bin/d.dng"):
        shoot(card / name)
    if os.name != "nt":  # where links take a privilege
        (card / "DCIM" / "loop").symlink_to(card)
    assert raws_in(card) == []
    browse(editor, card)
    assert names(editor) == ["b", "a"]
    shoot(card / "DCIM" / "102" / "e.dng")
    editor.until(lambda: names(editor) == ["b", "a", "e"])


def test_the_sharpest_frame_is_not_the_noisiest_or_the_brightest(tmp_path):
    background = blurred(foliage(), 6)

    def figure(radius, gain=1, iso=3200):
        scene = background.copy()
        scene[150:300, 150:300] = blurred(foliage(), radius)[150:300, 150:300]
        return sharpness(shoot(tmp_path / "a.dng", gain * scene, iso))

    assert figure(0) > max(figure(1), figure(1, gain=2), figure(1, iso=12800))
    assert figure(1) > figure(2.5)


def test_a_burst_folds_to_its_sharpest_frame_or_its_pick(editor, tmp_path):
    for name, second, radius in (("a", 0, 0), ("b", 10, 2), ("c", 11, 0), ("d", 12, 1), ("e", 20, 0)):
        shoot_at(tmp_path / "card" / f"{name}.dng", second, blurred(foliage(240), radius))
    window, _ = browse(editor, tmp_path / "card")
    grid = window.views.grid
    editor.until(lambda: [bool(grid.look_of(place).badges) for place in range(5)] == [False, False, True, False, False])
    assert [grid.look_of(place).burst for place in range(5)] == ["", "1/3", "2/3", "3/3", ""]
    editor.press("g", CONTROL)
    assert names(editor) == list("ace")
    click(editor, 1, grid.cell.burst.center())
    assert names(editor) == list("abcde")
    click(editor, 3, grid.cell.flag.center())
    click(editor, 1, grid.cell.burst.center())
    assert names(editor) == list("ade")


def test_a_virtual_copy_has_its_own_edit_and_thumbnail(launch, folder):
    editor = launch()
    window, documents = browse(editor, folder)
    editor.press(RIGHT)
    window.commands["virtual_copy"].trigger()
    copy, pictures = window.listing.current, window.views.pictures
    assert names(editor) == ["IMG_1", "IMG_2", "IMG_2 (copy 1)", "IMG_3", "IMG_10"]
    window.shoot.change_selection("Edit", {"monochrome": True, "quarter_turns": 1})
    editor.until(lambda: pictures.of(copy) and pictures.of(copy).edit)
    grey, coloured = (pixels_of(pictures.image(each)).astype(int) for each in (copy, documents[1]))
    assert grey.shape[0] > grey.shape[1]
    assert np.ptp(grey, axis=2).max() < 4 < np.ptp(coloured, axis=2).mean()
    assert documents[1].edit == Edit()
    window.commands["remove_copy"].trigger()
    assert (len(names(editor)), window.listing.current) == (4, documents[1])
    window.commands["undo"].trigger()
    window.close()

    again = launch()
    again.window.views.pictures.thumbnails.rendering.close()  # so it can only come from the cache
    window, _ = browse(again, folder)
    again.until(lambda: (kept := window.views.pictures.of(window.listing.shown[2])) and kept.edit)


def test_rotate_and_auto_give_each_photo_its_own_values_in_one_step(editor, tmp_path, monkeypatch):
    monkeypatch.setattr(long_changes, "READ_AT_ONCE", 1)
    update_sidecar(shoot(tmp_path / "card" / "a.dng", landscape() / 8), {"quarter_turns": 1})
    shoot(tmp_path / "card" / "b.dng", landscape() * 1.5)
    (tmp_path / "card" / "c.dng").write_bytes(b"nothing")
    window, (dark, bright, _) = browse(editor, tmp_path / "card")
    for name in ("select_all", "rotate_right", "rotate_right", "auto"):
        window.commands[name].trigger()
    editor.until(lambda: "Auto Light left 1 photo unchanged" in editor.notice)
    assert "c.dng" in editor.notice
    assert (dark.edit.quarter_turns, bright.edit.quarter_turns) == (3, 2)
    assert dark.edit.exposure_ev > bright.edit.exposure_ev + 1
    for _ in range(2):
        window.commands["undo"].trigger()
    editor.until(lambda: (dark.edit, bright.edit) == (Edit(quarter_turns=2), Edit(quarter_turns=1)))


def test_merged_frames_hide_behind_their_photo(editor, folder):
    window, documents = browse(editor, folder)
    frames = frames_to_merge(documents[0].raw, [each.raw for each in documents[1:3]])
    window.shoot.change_selection("Merge", {"frames": frames})
    window.commands["reset"].trigger()
    assert names(editor) == ["IMG_1", "IMG_10"]
    assert ("badge-merged", "3") in window.views.grid.look_of(0).badges
    window.commands["unmerge"].trigger()
    assert len(names(editor)) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a test have a trash of its own")
def test_only_confirmed_rejects_that_nothing_needs_go_to_the_trash(editor, tmp_path):
    def answer(choice, meanwhile=lambda: None):
        def click_button():
            dialog = QApplication.activeModalWidget()
            asked.append(dialog.findChild(QLabel).text())
            meanwhile()
            getattr(dialog, choice).click()

        QTimer.singleShot(0, click_button)
        window.commands["trash"].trigger()

    card, trash, asked = tmp_path / "card", folders.user_data().parent / "Trash" / "files", []
    for number, name in enumerate("abcde"):
        shoot(card / f"{name}.dng", flat(0.1), seed=number)
    (card / "a.jpg").touch()
    window, (a, b, c, d, e) = browse(editor, card)
    window.shoot.change_each("Copy", [b, c], lambda each: each.copying())
    window.shoot.change("Reject", [a, b, c.versions()[1], d], {"rating": -1})
    editor.until(lambda: read_sidecar(d.raw).rating == -1)
    answer("decline")
    assert all(part in asked[0] for part in ("2 rejected raws to", "1 rejected virtual copy", "1 rejected raw will"))
    assert not trash.exists()

    answer("confirm", meanwhile=lambda: update_sidecar(d.raw, {"rating": 5}))
    editor.until(lambda: "Moved 1 raw" in editor.notice and "no longer rejected" in editor.notice)
    assert sorted(file.name for file in trash.iterdir()) == ["a.dng", sidecar_path(a.raw).name]
    assert read_sidecar(trash / "a.dng").rating == -1
    assert (card / "a.jpg").exists()
    assert names(editor) == ["b", "b (copy 1)", "c", "d", "e"]
    for _ in range(2):
        window.commands["undo"].trigger()
    editor.until(lambda: not window.shoot.journal.photos())
    assert (b.rating, e.rating, sidecar_path(a.raw).exists()) == (0, 0, False)
