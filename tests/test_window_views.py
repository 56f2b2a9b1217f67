"""The views, and what stands around them."""

import weakref
from collections import Counter

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel

from driver import LEFT
from photosite.raw.isolation import Decoder
from photosite.ui.shell.menus import MENUS, names_in
from support import foliage, shoot

RIGHT = Qt.Key.Key_Right


def large_frames(folder, count):
    for number in range(count):
        shoot(folder / f"{number}.dng", foliage(900) * (1 + number / 4), seed=number)
    return folder


def test_compared_photos_move_together_and_marks_go_to_the_active_one(editor, tmp_path):
    window = editor.window
    window.open_paths([large_frames(tmp_path / "card", 3)])
    editor.until(lambda: window.listing.shown)
    first, second, third = documents = window.shoot.documents
    window.shoot.change("Edit", documents, {"learned": False})
    editor.press("c")
    left, right = window.views.compare.panes
    editor.until(lambda: left.feed.frame and right.feed.frame)
    editor.press("z")
    editor.drag(right.canvas, QPoint(200, 200), QPoint(150, 120))
    editor.until(lambda: left.feed.frame.view == left.feed.request.view and left.feed.frame.view.scale == 1)
    assert left.canvas.viewport.focus == right.canvas.viewport.focus != (0.5, 0.5)
    place = left.feed.frame.view.region

    editor.press("2")
    editor.press(RIGHT)
    assert (left.document, right.document) == (first, third)
    assert right.canvas.miniature is None
    editor.until(lambda: right.feed.frame)
    assert right.feed.frame.view.region == place
    left.marks.buttons["rate_5"].click()
    assert [each.rating for each in documents] == [5, 2, 0]
    editor.press("d")
    editor.settle()
    assert (window.shoot.selection(), editor.view.photo.path, second.rating) == ([first], first.raw, 2)


def test_a_photo_opens_whole_from_the_grid_and_z_there_always_zooms_in(editor, folder):
    editor.open(folder)
    zooms = []
    for key in "gzgzgd":
        editor.press(key)
        if key != "g":
            editor.settle()
            zooms.append(editor.canvas.viewport.chosen_zoom)
    assert zooms == [1, 1, None]


def test_flicking_at_full_size_keeps_the_place_and_shows_the_finished_frame_at_once(editor, tmp_path):
    window, canvas = editor.window, editor.canvas
    window.open_paths([large_frames(tmp_path / "card", 3) / "0.dng"])
    editor.until(lambda: window.listing.shown)
    first, second, third = window.shoot.documents
    window.shoot.change("Edit", [first, third], {"learned": False})
    canvas.zoom_to(1, canvas.viewport.placement.topLeft())
    editor.settle()
    place, neighbours = editor.view.frame.view.region, window.views.neighbours
    editor.until(lambda: second in neighbours.frames and neighbours.frames[second].learned)
    editor.press(RIGHT)
    ahead = canvas.picture
    assert (editor.view.photo, ahead.view.region) == (None, place)
    editor.until(lambda: editor.view.frame and editor.view.frame.learned)
    assert canvas.picture.after == ahead.after

    window.shoot.change("Edit", [first], {"exposure_ev": 1})
    editor.press(Qt.Key.Key_Left)
    assert canvas.picture is canvas.miniature is None  # neither the outdated frame, nor a thumbnail


def test_nothing_moves_for_a_notice_and_the_photo_can_have_the_window_to_itself(editor, folder):
    editor.open(folder)
    window, canvas = editor.window, editor.canvas

    def place():
        editor.qtbot.wait(20)
        return canvas.mapTo(window, QPoint()), canvas.size()

    before = place()
    window.notice.say("A long notice. " * 30)
    window.header.activity.report(window, "A long task " * 9, 1, 2)
    assert place() == before
    assert window.views.stage.rect().contains(window.notice.geometry())
    assert window.notice.label.height() >= window.notice.label.heightForWidth(window.notice.label.width())
    for key in "gd":
        editor.press(key)
        assert window.views.stage.childAt(window.notice.geometry().center()) is window.notice.label
    editor.press("f")
    assert place() == (QPoint(), window.size())
    editor.press(RIGHT)
    editor.press("4")
    assert editor.toast == "Gave 4 stars to IMG_2.dng"
    editor.press(Qt.Key.Key_Escape)
    assert window.header.isVisible()
    assert not window.isFullScreen()
    editor.until(lambda: not editor.toast)


def test_a_tool_leads_from_the_grid_to_the_photo(editor, folder):
    editor.window.open_paths([folder])
    editor.until(lambda: editor.window.listing.shown)
    editor.press(RIGHT)
    editor.press("r")
    editor.until(lambda: editor.view.cropping.in_use)
    assert editor.view.photo.path.name == "IMG_2.dng"


def test_a_search_that_finds_nothing_keeps_the_keyboard(editor, folder):
    editor.open(folder)
    editor.press("f", Qt.KeyboardModifier.ControlModifier)
    editor.press("q")
    editor.until(lambda: "No photo matches" in editor.canvas.message)
    editor.press(Qt.Key.Key_Backspace)
    editor.press("3")
    editor.until(lambda: editor.view.photo)
    editor.press(Qt.Key.Key_Return)
    editor.press("4")
    assert [each.rating for each in editor.window.shoot.documents] == [0, 0, 4, 0]


def test_the_start_screen_has_the_recent_folders(editor, raw, folder):
    window = editor.window
    for path in (folder, raw):
        window.open_paths([path])
        editor.until(lambda path=path: window.opening.recent.paths()[:1] == [str(path)])
    window.commands["close"].trigger()
    buttons = [each for each in window.welcome.recent_buttons if each.isVisible()]
    assert [each.path for each in buttons] == [raw.parent, folder]
    editor.qtbot.mouseClick(buttons[1], LEFT)
    editor.until(lambda: len(window.listing.shown) == 4)


def test_every_action_is_in_a_menu_and_its_key_is_its_own_and_on_the_sheet(editor):
    actions, listed, sheet = editor.window.commands, set(names_in(MENUS)), []
    assert actions.declared.keys() <= listed
    keys = Counter(key.toString() for name in listed for key in actions[name].shortcuts())
    assert [key for key, count in keys.items() if count > 1] == []
    editor.answer_dialog(
        actions["shortcuts"], lambda dialog: sheet.extend(map(QLabel.text, dialog.findChildren(QLabel)))
    )
    assert {"Pick", "P", "Crop", "R", "Make a Virtual Copy", "0 – 5"} <= set(sheet)


def test_a_photo_that_has_been_left_frees_its_samples_without_a_collection(editor, folder, raw):
    editor.open(raw)
    samples = weakref.ref(editor.view.photo.mosaic.samples)
    editor.open(folder)
    for _ in range(3):
        editor.press(RIGHT)
        editor.settle()
    editor.until(lambda: samples() is None)


def test_stepping_decodes_each_photo_once_and_holds_only_those_beside_it(editor, folder, monkeypatch):
    decoded, decode = [], Decoder.decode
    monkeypatch.setattr(Decoder, "decode", lambda self, raw: decoded.append(raw.name) or decode(self, raw))
    listing, neighbours, photos = editor.window.listing, editor.window.views.neighbours, []
    editor.open(folder / "IMG_1.dng")
    for _ in listing.shown:
        editor.settle()
        photos.append(weakref.ref(editor.view.photo))
        editor.until(lambda: all(each in neighbours.frames for each in map(listing.beside, (1, -1)) if each))
        listing.step(1)
    assert decoded == ["IMG_1.dng", "IMG_2.dng", "IMG_3.dng", "IMG_10.dng"]
    editor.until(lambda: [bool(photo()) for photo in photos] == [False, False, True, True])
