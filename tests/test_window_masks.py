import threading
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt

from driver import LEFT
from photosite.edit import masks
from photosite.edit.masks import Brush, LuminanceRange, Mask
from photosite.edit.packed import pack
from support import BARREL, flat, read_sidecar, shoot, update_sidecar

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def grey(editor, tmp_path):
    raw = shoot(tmp_path / "a.dng", flat(0.1, 400, 600), extra_tags=[BARREL])
    update_sidecar(raw, {"learned": False, "quarter_turns": 1})
    editor.open(raw)
    return raw


def is_red(picture, across, down):
    red, green, _ = picture[round(down * len(picture)), round(across * picture.shape[1])]
    return red > green + 60


def test_a_radial_gradient_is_drawn_moved_and_given_an_exposure(editor, grey):
    editor.window.commands["new_radial"].trigger()
    editor.drag(editor.canvas, editor.at(0.3, 0.2), editor.at(0.4, 0.25), editor.at(0.5, 0.3))
    assert [is_red(editor.settle(), 0.35, down) for down in (0.2, 0.5)] == [True, False]
    editor.drag(editor.canvas, editor.at(0.3, 0.2), editor.at(0.3, 0.8))
    assert [is_red(editor.settle(), 0.35, down) for down in (0.2, 0.8)] == [False, True]

    editor.view.masking.panel.form(Mask).editors["exposure_ev"].number.setValue(1)
    picture = editor.settle()
    assert not is_red(picture, 0.35, 0.8)
    assert picture[round(0.8 * len(picture)), round(0.35 * picture.shape[1]), 1] > picture[50, 50, 1] + 30
    editor.until(lambda: [mask.exposure_ev for mask in read_sidecar(grey).masks] == [1])


def test_strokes_are_painted_and_undone_one_by_one(editor, grey):
    editor.press(Qt.Key.Key_K)
    for down in (0.2, 0.6):
        editor.drag(editor.canvas, *(editor.at(across, down) for across in (0.2, 0.4, 0.6, 0.8)))
    assert [is_red(editor.settle(), 0.5, down) for down in (0.2, 0.4, 0.6)] == [True, False, True]
    editor.press(Qt.Key.Key_Z, CONTROL)
    assert [is_red(editor.settle(), 0.5, down) for down in (0.2, 0.6)] == [True, False]
    editor.press(Qt.Key.Key_E)
    editor.drag(editor.canvas, editor.at(0.5, 0.1), editor.at(0.5, 0.3))
    assert [is_red(editor.settle(), across, 0.2) for across in (0.3, 0.5)] == [True, False]
    for _ in range(3):
        editor.press(Qt.Key.Key_Z, CONTROL)
    assert not editor.view.edit.masks
    assert editor.canvas.tool is editor.canvas.panner


def test_a_stroke_past_the_limit_is_refused_with_a_notice(editor, grey, monkeypatch):
    monkeypatch.setattr(masks, "MOST_STROKES", 1)
    editor.press(Qt.Key.Key_K)
    for down in (0.2, 0.6):
        editor.drag(editor.canvas, editor.at(0.2, down), editor.at(0.8, down))
    assert [is_red(editor.settle(), 0.7, down) for down in (0.2, 0.6)] == [True, False]
    assert "brush strokes" in editor.notice


def test_a_mask_is_combined_duplicated_renamed_hidden_and_deleted(editor, grey):
    panel = editor.view.masking.panel
    panel.asked.emit("new_mask", LuminanceRange)
    editor.drag(editor.canvas, editor.at(0.5, 0.5))
    panel.asked.emit("new_part", Brush)
    mode = panel.form(Brush).editors["mode"].box
    mode.choose("subtract")
    mode.activated.emit(mode.currentIndex())
    editor.drag(editor.canvas, editor.at(0.5, 0.5))
    assert [is_red(editor.settle(), 0.5, down) for down in (0.2, 0.5)] == [True, False]

    panel.asked.emit("duplicate", None)
    panel.list.item(1).setText("<b>Sky</b>")
    panel.list.item(1).setCheckState(Qt.CheckState.Unchecked)
    wanted = [("Luminance Range 1", True), ("<b>Sky</b>", False)]
    editor.until(lambda: [(mask.name, mask.visible) for mask in read_sidecar(grey).masks] == wanted)
    panel.asked.emit("delete", None)
    assert panel.list.count() == len(editor.view.edit.masks) == 1


def test_enter_ends_a_range_mask_and_keeps_what_was_picked(editor, tmp_path):
    scene = flat(0.02, 400, 600)
    scene[:, :150] = 0.5
    editor.open(shoot(tmp_path / "a.dng", scene))
    editor.window.commands["new_luminance"].trigger()
    editor.drag(editor.canvas, editor.at(0.1, 0.5))
    picked = editor.view.edit
    editor.press(Qt.Key.Key_Return)
    assert editor.view.edit == picked
    assert editor.canvas.tool is editor.canvas.panner


def test_only_a_drag_that_is_meant_for_the_tool_changes_the_photo(editor, grey):
    canvas, bot = editor.canvas, editor.qtbot
    editor.press(Qt.Key.Key_Q)
    bot.mousePress(canvas, LEFT, pos=editor.at(0.3, 0.3))
    editor.press(Qt.Key.Key_Escape)
    bot.mouseRelease(canvas, LEFT, pos=editor.at(0.3, 0.3))
    assert not editor.view.edit.spots

    editor.press(Qt.Key.Key_Q)
    bot.mousePress(canvas, LEFT, pos=editor.at(0.3, 0.3))
    bot.mouseClick(canvas, Qt.MouseButton.RightButton, pos=editor.at(0.3, 0.3))
    bot.mouseRelease(canvas, LEFT, pos=editor.at(0.3, 0.3))
    assert len(editor.view.edit.spots) == 1

    editor.press(Qt.Key.Key_K)
    editor.press(Qt.Key.Key_Y)
    editor.settle()
    editor.drag(canvas, editor.at(0.5, 0.5), editor.at(0.8, 0.5))
    assert canvas.split > 0.55
    assert not editor.view.edit.masks[0].parts[0].strokes


def test_an_object_goes_to_the_photo_that_was_clicked(editor, grey, monkeypatch):
    may_answer, outline = threading.Event(), pack(bytes([1, 0, 1, 0, 255]))
    finder = SimpleNamespace(packed_outline=lambda clicks: may_answer.wait(30) and outline)
    monkeypatch.setattr("photosite.photo.objects.ObjectFinder", lambda photo: finder)
    monkeypatch.setattr("photosite.ui.develop.masking.has_model", lambda parent: True)
    original = editor.view.document
    editor.press(Qt.Key.Key_S)
    editor.drag(editor.canvas, editor.at(0.5, 0.5))
    editor.window.commands["virtual_copy"].trigger()
    editor.settle()
    may_answer.set()
    editor.until(lambda: original.edit.masks[0].parts[0].outline == outline)
    assert editor.view.document.copy
    assert not editor.view.edit.masks[0].parts[0].outline


def test_a_masks_name_is_plain_text_in_the_undo_menu(editor, grey):
    panel, undo = editor.view.masking.panel, editor.window.commands["undo"]
    editor.press(Qt.Key.Key_M)
    panel.list.item(0).setText("Bride & groom")
    editor.until(lambda: undo.text() == "&Undo Rename Mask")
    panel.form(Mask).editors["exposure_ev"].number.setValue(1)
    assert undo.text() == "&Undo Bride && groom: Exposure"
    undo.trigger()
    assert editor.toast.startswith("Undo Bride & groom: Exposure")
