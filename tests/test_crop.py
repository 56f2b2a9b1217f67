"""Crop, straightening and perspective."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt

from photosite.edit.edit import Edit
from photosite.edit.turning import mirrored, turned
from photosite.photo import crop_frames, guides
from photosite.photo.straightening import Straightening
from photosite.photo.warp import Warp
from photosite.rect import Rect
from support import flat, shoot, update_sidecar

SENSOR = Rect(0, 0, 6000, 4000)
CORNERS = [(0, 0), (1, 0), (1, 1), (0, 1)]
tilts = st.fixed_dictionaries(
    {"angle": st.floats(-45, 45), "skew": st.floats(-15, 15)}
    | dict.fromkeys(("vertical", "horizontal", "stretch"), st.floats(-100, 100))
)
crops = st.tuples(*(st.tuples(*[st.floats(low, low + 0.45)] * 2) for low in (0, 0.55)))


def warp_of(edit):
    return Warp.of(SENSOR, SENSOR, 1, edit)


def corners_of(edit):
    return np.array(warp_of(edit).sensor_shares(CORNERS))


@pytest.mark.parametrize("angle", [-8, 0.5, 8])
def test_a_crop_with_room_keeps_its_size_and_its_subject(angle):
    warp = warp_of(Edit(crop=((0.1, 0.2), (0.5, 0.7)), angle=angle))
    assert (warp.width, warp.height) == (2400, 2000)
    assert warp.sensor_shares([(0.5, 0.5)]) == [pytest.approx((0.3, 0.45))]


@given(crops, tilts)
def test_a_crop_has_no_empty_corner_and_shrinks_no_further_than_that(crop, tilt):
    edit = Edit(crop=crop, **tilt)
    reach = abs(corners_of(edit) - 0.5).max()
    assert reach <= 0.50001
    assert reach > 0.497 or warp_of(edit).width >= warp_of(Edit(crop=crop)).width


def test_a_crop_of_format_1_keeps_its_frame():
    edit, turn = Edit(crop=((0.1, 0.2), (0.8, 0.9)), angle=10, crop_inscribed=True), math.radians(10)
    inscribed = np.array([6000, 4000]) / (math.cos(turn) + 1.5 * math.sin(turn))
    x, y = (np.array([(0.1, 0.2), (0.8, 0.2), (0.8, 0.9), (0.1, 0.9)]) - 0.5).T * inscribed[:, None]
    expected = np.c_[x * math.cos(turn) + y * math.sin(turn), y * math.cos(turn) - x * math.sin(turn)]
    assert (corners_of(edit) - 0.5) * (6000, 4000) == pytest.approx(expected, abs=1)


@given(crops, tilts)
def test_turning_and_mirroring_keep_the_frame(crop, tilt):
    corners = corners_of(edit := Edit(crop=crop, **tilt))
    assert corners_of(turned(edit, clockwise=True)) == pytest.approx(np.roll(corners, 1, 0), abs=2e-3)
    assert corners_of(mirrored(edit)) == pytest.approx(corners[[1, 0, 3, 2]], abs=2e-3)


@given(crops, tilts, st.tuples(*[st.integers(-1, 1)] * 2), st.tuples(*[st.floats(-5000, 5000)] * 2), st.booleans())
def test_a_pulled_frame_is_stored_as_it_was_seen(crop, tilt, grip, by, locked):
    warp = warp_of(edit := Edit(crop=crop, **tilt))
    shape = warp.width / warp.height if locked else None
    frame = crop_frames.pulled(warp.straightening, warp.cut, grip, np.array(by), shape)
    assert warp_of(edit.changed(crop=warp.straightening.crop(frame))).cut == pytest.approx(frame, abs=12, rel=0.01)
    assert not locked or frame.width == pytest.approx(frame.height * shape, abs=2 + 2 * shape)


@pytest.mark.parametrize("chosen", [[0], [2], [0, 1], [2, 3], [0, 1, 2], [0, 2, 3], [0, 1, 2, 3]])
def test_guides_along_a_photographed_window_come_out_upright_and_level(chosen):
    def about(first, second, degrees):
        turn, matrix = math.radians(degrees), np.eye(3)
        matrix[np.ix_([first, second], [first, second])] = [
            (math.cos(turn), -math.sin(turn)),
            (math.sin(turn), math.cos(turn)),
        ]
        return matrix

    seen = (
        np.array([(-1, -1, 4), (-1, 1, 4), (1, -1, 4), (1, 1, 4)]) @ about(0, 1, -2) @ about(1, 2, 12) @ about(0, 2, 15)
    )
    lines = (4500 * seen[:, :2] / seen[:, 2:])[[(0, 1), (2, 3), (0, 2), (1, 3)],][chosen]
    assert guides.misalignment(Straightening(6000, 4000), lines) > 1
    assert (
        guides.misalignment(Straightening(6000, 4000, **guides.aligning(Straightening(6000, 4000), lines)), lines)
        < 0.02
    )


@pytest.fixture
def cropping(editor, tmp_path):
    update_sidecar(raw := shoot(tmp_path / "a.dng", flat(0.2, 300, 450)), {"learned": False})
    editor.open(raw)
    editor.press("r")
    editor.settle()
    return editor.view.cropping


def size_of(editor):
    warp = editor.view.photo.warp(editor.view.edit)
    return warp.width, warp.height


def test_the_ratio_is_the_original_until_another_is_chosen_and_x_swaps_it(editor, cropping):
    editor.drag(editor.canvas, editor.at(1, 1), editor.at(0.8, 0.6), editor.at(0.6, 0.3))
    assert size_of(editor) == (270, 180)
    assert cropping.size.text().startswith("270 × 180")
    editor.press("x")
    assert (size_of(editor), editor.window.shoot.current.rating) == ((120, 180), 0)
    cropping.ratio.choose(1.0)
    cropping.ratio.activated.emit(0)
    editor.press(Qt.Key.Key_Return)
    assert editor.settle().shape[:2] == (180, 180)
    editor.press("x")
    assert editor.window.shoot.current.rating == -1


def test_a_drag_outside_straightens_and_escape_cancels(editor, cropping):
    editor.drag(editor.canvas, editor.at(0.3, 0.3), editor.at(0.5, 0.5), editor.at(0.7, 0.7))
    middle, size = editor.at(0.5, 0.5), size_of(editor)
    editor.drag(editor.canvas, middle + QPoint(200, 0), middle + QPoint(200, 10), middle + QPoint(200, 20))
    assert editor.view.edit.angle == pytest.approx(math.degrees(math.atan(0.1)), abs=0.1)
    assert size_of(editor) == size == (180, 120)
    editor.press(Qt.Key.Key_Escape)
    assert (editor.view.edit, editor.view.workspace.page) == (Edit(learned=False), "adjust")


def test_a_level_line_and_guides_are_drawn(editor, cropping):
    editor.press("r", Qt.KeyboardModifier.ShiftModifier)
    editor.drag(editor.canvas, start := editor.at(0.2, 0.5), start + QPoint(200, 10))
    assert editor.view.edit.angle == pytest.approx(-math.degrees(math.atan(0.05)), abs=0.01)
    editor.window.commands["reset_crop"].trigger()
    editor.press("t", Qt.KeyboardModifier.ShiftModifier)
    for ends in ([(0.3, 0.1), (0.25, 0.9)], [(0.7, 0.1), (0.75, 0.9)]):
        editor.settle()
        shares = editor.view.request.view.warp.picture_shares(ends)
        editor.drag(editor.canvas, *(editor.at(*share) for share in shares))
    assert (editor.view.edit.angle, editor.view.edit.vertical) == pytest.approx((0, 100 / 7.2 / 0.35), abs=1.5)


def test_a_crop_of_format_1_is_not_zoomed_by_more_straightening(editor, cropping):
    editor.view.change("Paste", {"crop": ((0.2, 0.2), (0.7, 0.7)), "angle": 10, "crop_inscribed": True})
    size = size_of(editor)
    editor.panel.editors["angle"].number.setValue(15)
    assert size_of(editor) == size


def test_the_thumbnail_follows_a_crop_once_the_tool_is_put_down(editor, raw):
    editor.open(raw)
    editor.window.commands["crop"].trigger()
    editor.window.commands["swap_crop"].trigger()
    counted = []
    editor.view.counted.connect(counted.append)
    editor.until(lambda: counted)
    editor.view.use_tool(None)
    pictures, document = editor.window.views.pictures, editor.view.document
    editor.until(lambda: (image := pictures.image(document)) and image.height() > image.width())
