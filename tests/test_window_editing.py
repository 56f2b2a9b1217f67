"""The window's canvas, controls and tools."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QColorSpace, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar, QWidget

from driver import LEFT
from photosite.edit.edit import Edit
from photosite.store.preferences import Preferences
from photosite.ui.widgets.plain import pixels_of
from support import flat, landscape, shoot, update_sidecar


def test_zoom_keeps_the_point_under_the_cursor_and_pan_follows_the_hand(editor, tmp_path):
    update_sidecar(large := shoot(tmp_path / "large.dng", landscape(1400, 2100)), {"learned": False})
    editor.open(large)
    viewport, point = editor.canvas.viewport, editor.at(0.4, 0.6)
    editor.qtbot.mouseDClick(editor.canvas, LEFT, pos=point)
    assert viewport.zoom == 1
    assert (editor.at(0.4, 0.6) - point).manhattanLength() <= 4
    editor.drag(editor.canvas, point, point + QPoint(30, 20), point + QPoint(60, 40))
    assert (editor.at(0.4, 0.6) - point - QPoint(60, 40)).manhattanLength() <= 4
    assert editor.settle().shape[1] == editor.view.frame.view.region.width == editor.canvas.width()
    editor.press("0", Qt.KeyboardModifier.ControlModifier)
    assert viewport.zoom < 0.5


def test_undo_takes_one_step_a_drag_and_sliders_reset_and_take_typing(editor, raw):
    editor.open(raw)
    editor.drag_slider("contrast", 0.5, 0.6, 0.7)
    first = editor.view.edit.contrast
    editor.drag_slider("contrast", 0.7, 0.8, 0.9)
    editor.press("z", Qt.KeyboardModifier.ControlModifier)
    assert editor.view.edit.contrast == first > 0
    editor.press("y", Qt.KeyboardModifier.ControlModifier)
    assert editor.view.edit.contrast > first
    editor.qtbot.mouseDClick(editor.panel.editors["contrast"].track, LEFT)
    assert editor.view.edit == Edit()

    box = editor.panel.editors["exposure_ev"].number
    box.setFocus()
    box.selectAll()
    editor.qtbot.keyClicks(box, "1.25")
    editor.press(Qt.Key.Key_Return)
    assert (editor.view.edit, editor.window.shoot.current.rating) == (Edit(exposure_ev=1.25), 0)


def test_the_wheel_changes_no_setting(editor, raw):
    editor.open(raw)
    row = editor.panel.editors["strength"]
    for widget in (row.track, row.number, editor.panel.editors["model"].box):
        arguments = (QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(
            widget, QWheelEvent(QPointF(5, 5), QPointF(5, 5), *arguments, Qt.ScrollPhase.NoScrollPhase, False)
        )
    assert editor.view.edit == Edit()


def test_the_picker_the_curve_and_the_histogram(editor, tmp_path):
    editor.open(shoot(tmp_path / "warm.dng", flat((0.16, 0.1, 0.05), 200, 300)))
    editor.press("w")
    editor.drag(editor.canvas, editor.at(0.2, 0.2), editor.at(0.5, 0.5))
    grey = editor.settle().mean((0, 1))
    assert np.ptp(grey) < 2
    curve = editor.panel.editors["curve"]
    editor.drag(curve, curve.rect().center(), curve.rect().center() - QPoint(0, 30))
    lifted = editor.settle().mean()
    assert lifted > grey.mean() + 30
    histogram = editor.panel.histogram
    editor.until(lambda: histogram.output is not None and abs(2 * histogram.output[1].argmax() - lifted) < 4)


def test_clipping_warnings_mark_both_ends(editor, tmp_path):
    editor.open(shoot(tmp_path / "a.dng", np.hstack([flat(0), flat(0.1), flat(3)])))
    editor.press("j")
    black, grey, white = editor.settle()[40, [60, 180, 300]]
    assert (black.argmax(), white.argmax()) == (2, 0)
    assert np.ptp(black) > 200 > 5 > np.ptp(grey)


def test_a_display_profile_is_applied_once(launch, tmp_path):
    raw, profile = shoot(tmp_path / "a.dng", flat((0.2, 0.1, 0.06))), tmp_path / "screen.icc"
    plain = launch().open(raw).mean((0, 1))
    wide = QColorSpace(QColorSpace.NamedColorSpace.AdobeRgb)
    profile.write_bytes(wide.iccProfile().data())
    Preferences(display_profile=str(profile)).save()
    expected = (
        QColorSpace(QColorSpace.NamedColorSpace.SRgb)
        .transformationToColorSpace(wide)
        .map(QColor(*plain.round().astype(int).tolist()))
    )
    editor = launch()
    assert editor.open(raw).mean((0, 1)) == pytest.approx(expected.getRgb()[:3], abs=1.5)

    pictures, document = editor.window.views.pictures, editor.view.document
    editor.view.change("Strength", {"strength": 99})
    editor.until(lambda: pictures.of(document) and pictures.of(document).edit)
    assert pixels_of(pictures.srgb_image(document)).mean((0, 1)) == pytest.approx(plain, abs=2)
    assert pixels_of(pictures.image(document)).mean((0, 1)) == pytest.approx(expected.getRgb()[:3], abs=2)


def test_every_control_has_a_name_and_takes_the_keyboard(editor, folder):
    editor.open(folder)
    controls = [
        widget
        for widget in editor.window.centralWidget().findChildren(QWidget)
        if widget.isVisible() and widget.focusPolicy() != Qt.FocusPolicy.NoFocus and not widget.focusProxy()
    ]
    assert len(controls) > 60
    for widget in controls:
        assert widget.accessibleName() or isinstance(widget, QScrollBar), widget
        assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus, widget
