import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from driver import LEFT
from photosite.edit.adjustments import GRADING, LENS, LIGHT, PROFILE
from photosite.edit.edit import Edit
from support import flat, shoot, update_sidecar


def test_the_light_sliders_show_on_a_small_screen_and_long_names_move_nothing(editor, raw):
    editor.window.resize(1366, 700)
    editor.open(raw)
    panel = editor.panel
    blacks, viewport = panel.editors["blacks"], panel.scroller.viewport()
    assert blacks.mapTo(viewport, blacks.rect().bottomLeft()).y() < viewport.height()
    assert not panel.editors["model"].isVisible()
    panel.sections[LENS].header.click()

    def places():
        QApplication.processEvents()
        return [(each.mapTo(editor.window, QPoint()), each.size()) for each in (blacks, panel.editors["vignetting"])]

    before = places()
    for line in (panel.camera, panel.lens_status):
        line.setText("A very long name of a lens, 100-400mm F4.5-5.6 " * 4)
    assert places() == before


def test_shift_makes_a_drag_fine_and_a_section_resets(editor, raw):
    editor.open(raw)
    track, reset = editor.panel.editors["exposure_ev"].track, editor.panel.sections[LIGHT].reset
    assert not reset.isVisible()
    for kind, x in ((QMouseEvent.Type.MouseButtonPress, 20), (QMouseEvent.Type.MouseMove, 60)):
        at = QPoint(x, 8)
        QApplication.sendEvent(track, QMouseEvent(kind, at, at, LEFT, LEFT, Qt.KeyboardModifier.ShiftModifier))
    assert 0.1 < editor.view.edit.exposure_ev < 0.3
    assert reset.isVisible()
    reset.click()
    assert editor.view.edit == Edit()


def test_the_mixer_is_dragged_on_the_picture_and_a_wheel_tints(editor, tmp_path):
    raw = shoot(tmp_path / "a.dng", np.hstack([flat((0.04, 0.09, 0.25), 300, 200), flat(0.1, 300, 200)]))
    update_sidecar(raw, {"learned": False})
    plain = editor.open(raw)
    editor.press("t")
    editor.panel.mixer.tabs.buttons[2].click()
    editor.drag(
        editor.canvas, editor.at(0.2, 0.3), editor.at(0.2, 0.3) + QPoint(0, 50), editor.at(0.2, 0.3) + QPoint(0, 120)
    )
    assert editor.view.edit == Edit(learned=False, blue_luminance=-60)
    assert editor.panel.editors["blue_luminance"].number.value() == -60
    assert editor.settle()[20, 20].sum() < plain[20, 20].sum() - 40
    editor.drag(editor.canvas, editor.at(0.8, 0.3), editor.at(0.8, 0.6))
    assert "no colour" in editor.notice

    editor.panel.sections[GRADING].header.click()
    QApplication.processEvents()
    disc = (wheel := editor.panel.grading.wheels[1]).disc().toRect()
    editor.drag(wheel, disc.center(), disc.center() - QPoint(0, disc.height() // 4))
    assert (editor.view.edit.midtone_hue, editor.view.edit.midtone_saturation // 10) in ((90, 4), (90, 5))
    assert editor.panel.editors["midtone_hue"].isVisible()


def test_a_lut_is_added_to_the_list_and_a_faulty_one_is_refused(editor, raw, tmp_path):
    update_sidecar(raw, {"learned": False})
    plain = editor.open(raw).mean()
    editor.panel.sections[PROFILE].header.click()
    (lut := tmp_path / "Negative.cube").write_text("LUT_1D_SIZE 2\n1 1 1\n0 0 zero\n")
    editor.panel.lut.add_file(lut)
    assert "Negative.cube cannot be used: line 3" in editor.notice
    lut.write_text("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    editor.panel.lut.add_file(lut)
    lut.unlink()
    assert abs(editor.settle().mean() + plain - 255) < 2
    assert editor.panel.lut.box.currentText() == "Negative"
