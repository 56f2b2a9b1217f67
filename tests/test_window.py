import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QColor, QColorSpace, QDropEvent, QImage, QWheelEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QMessageBox, QScrollBar, QWidget

from photosite.develop.edit import Edit
from photosite.develop.layers import Layer
from photosite.editor import easel
from photosite.export.settings import ExportSettings
from photosite.learned.engine import Engine
from photosite.store.cache import Cache
from photosite.store.preferences import Preferences
from photosite.store.sidecar import read_sidecar, sidecar_path, update_sidecar
from photosite.ui.application import dress
from photosite.ui.window import Window
from support import flat, landscape, shoot

LEFT = Qt.MouseButton.LeftButton
PATIENCE_MS = 30_000


class Editor:
    """Drives a window as a user would."""

    def __init__(self, qtbot):
        self.qtbot, self.window = qtbot, Window()
        self.view, self.panel, self.canvas = self.window.view, self.window.view.panel, self.window.view.canvas
        self.window.resize(1200, 760)
        self.window.show()
        with qtbot.waitActive(self.window):
            self.window.activateWindow()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def open(self, *paths):
        self.window.open_paths(paths)
        return self.settle()

    def settle(self):
        """Waits for the final frame, and returns what the canvas shows of the photo."""
        view = self.view

        def settled():
            finished = view.progress and not view.progress.running and (view.progress.total or view.progress.problem)
            idle = view.photo and (finished or not view.edit.learned or view.photo.why_not_learned)
            return idle and view.frame and view.frame.request is view.request and view.frame.view == view.request.view

        self.until(settled)
        area = self.canvas.viewport.placement.toRect().intersected(self.canvas.rect())
        image = self.canvas.grab(area).toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(float)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def drag(self, widget, *points):
        self.qtbot.mousePress(widget, LEFT, pos=points[0])
        for point in points[1:]:
            self.qtbot.mouseMove(widget, point)
        self.qtbot.mouseRelease(widget, LEFT, pos=points[-1])

    def drag_slider(self, name, *shares):
        track = self.panel.sliders[name].track
        self.drag(track, *(QPoint(round(share * track.width()), 10) for share in shares))

    def at(self, across, down):
        return self.canvas.viewport.point_at(QPointF(across, down)).toPoint()

    def answer_dialog(self, action, fill=lambda dialog: None):
        def answer():
            dialog = QApplication.activeModalWidget()
            fill(dialog)
            dialog.accept()

        QTimer.singleShot(0, answer)
        action.trigger()
        with self.qtbot.waitActive(self.window):
            self.window.activateWindow()

    @property
    def notice(self):
        return self.window.notice.label.text()


@pytest.fixture
def launch(qtbot, qapp):
    dress(qapp)
    editors = []
    yield lambda: editors.append(Editor(qtbot)) or editors[-1]
    for editor in editors:
        editor.window.exports.batches.clear()
        editor.window.close()
        editor.window.deleteLater()


@pytest.fixture
def editor(launch):
    return launch()


@pytest.fixture
def raw(tmp_path):
    return shoot(tmp_path / "one" / "a.dng", landscape(300, 420), 12800)


@pytest.fixture
def folder(tmp_path):
    for number in (1, 2, 3, 10):
        shoot(tmp_path / "many" / f"IMG_{number}.dng", landscape() * number / 8, 3200)
    (tmp_path / "many" / "IMG_1.JPG").touch()
    return tmp_path / "many"


def roughness(pixels):
    return np.diff(pixels[..., 1]).std()


def test_open_swap_in_drag_strength_and_reopen(launch, raw, monkeypatch):
    editor, frames = launch(), []
    editor.view.shown.connect(lambda: frames.append(editor.view.frame.after))
    clean = editor.open(raw)
    assert roughness(frames[0].astype(float)) > 3 * roughness(clean)
    assert "noise profile" in editor.panel.learned_status.text()
    assert "CPU" in editor.panel.learned_status.text()
    editor.window.shoot.save()
    assert not sidecar_path(raw).exists()

    monkeypatch.setattr(Engine, "infer", None)
    editor.drag_slider("strength", 0.97, 0.7, 0.5, 0.3)
    grainy, strength = editor.settle(), editor.view.edit.strength
    assert 20 < strength < 35
    assert roughness(grainy) > 2 * roughness(clean)
    editor.until(sidecar_path(raw).exists)
    editor.window.close()

    editor, learned = launch(), []
    monkeypatch.setattr(easel, "CACHE_PATIENCE_S", 60)
    editor.view.shown.connect(lambda: learned.append(editor.view.frame.learned))
    assert np.array_equal(editor.open(raw), grainy)
    assert all(learned)
    assert editor.panel.sliders["strength"].number.value() == strength
    assert (editor.view.progress.computed, editor.view.progress.problem) == (0, "")


def test_a_fitted_view_reopens_from_the_half_size_tiles_alone(launch, tmp_path, monkeypatch):
    def half_size_tiles():
        return sorted(Cache.configured().folder.glob("*/half-*"))

    scene = landscape(1500, 2101)
    scene[300:500, 400:700] = 3
    raw, editor = shoot(tmp_path / "a.dng", scene, 12800), launch()
    clean = editor.open(raw)
    editor.window.close()
    assert len(half_size_tiles()) == 6

    editor, frames = launch(), []
    editor.view.shown.connect(lambda: frames.append(editor.view.frame))
    with monkeypatch.context() as patch:
        patch.setattr(Layer, "put", lambda *_: None)
        assert np.array_equal(editor.open(raw), clean)
    assert all(frame.learned for frame in frames)
    editor.view.change("Noise level", {"noise_level": 30})
    editor.until(lambda: len(half_size_tiles()) == 12)
    assert roughness(editor.settle()) > 1.2 * roughness(clean)
    editor.view.change("Noise level", {"noise_level": 100})
    editor.window.close()

    for file in half_size_tiles()[::6]:
        file.write_bytes(b"damaged")
    editor = launch()
    assert np.array_equal(editor.open(raw), clean)
    editor.until(lambda: sum(file.stat().st_size > 10 for file in half_size_tiles()) == 11)


def test_the_switch_and_the_before_key(editor, raw):
    clean = editor.open(raw)
    editor.press("b")
    before = editor.settle()
    editor.press("b")
    assert np.array_equal(editor.settle(), clean)
    editor.panel.switches["learned"].click()
    assert np.array_equal(editor.settle(), before)
    assert not editor.panel.sliders["strength"].isEnabled()
    editor.until(lambda: not read_sidecar(raw).edit.learned)


def test_the_split_can_be_dragged(editor, raw):
    clean = editor.open(raw)
    editor.press("y")
    editor.settle()
    editor.drag(editor.canvas, editor.at(0.5, 0.2), editor.at(0.25, 0.2))
    split = editor.settle()
    assert np.array_equal(split[:, 130:], clean[:, 130:])
    assert roughness(split[:, :80]) > 3 * roughness(clean[:, :80])


def test_switching_off_or_leaving_cancels_the_network(editor, tmp_path, raw):
    large = shoot(tmp_path / "large.dng", flat(0.1, 3000, 4000), 3200)
    for leave in (lambda: editor.press("l"), lambda: editor.window.open_paths([raw])):
        Cache.configured().trim(0)
        editor.window.open_paths([large])
        editor.view.change("On", {"learned": True})
        editor.until(lambda: editor.canvas.progress is not None)
        total = editor.view.progress.total
        leave()
        editor.settle()
        assert editor.canvas.progress is None
        assert all(len(usage.entry.own_files()) < total for usage in Cache.configured().usage())


def test_an_export_from_the_dialog_matches_the_screen(editor, raw):
    editor.open(raw)
    editor.view.change("Edit", {"strength": 60, "shadows": 50, "temperature": 5000, "angle": 2, "vibrance": 30})
    screen = editor.settle()
    editor.answer_dialog(editor.window.menus.actions["export"], lambda dialog: dialog.format.choose("tiff"))
    editor.view.change("Later", {"monochrome": True})
    editor.until(lambda: "Exported 1 of 1" in editor.notice)
    assert abs(tifffile.imread(raw.parent / "Export" / "a.tif") / 257 - screen).max() <= 1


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
    editor.qtbot.mouseDClick(editor.panel.sliders["contrast"].track, LEFT)
    assert editor.view.edit == Edit()

    box = editor.panel.sliders["exposure_ev"].number
    box.setFocus()
    box.selectAll()
    editor.qtbot.keyClicks(box, "1.25")
    editor.press(Qt.Key.Key_Return)
    assert (editor.view.edit, editor.window.shoot.current.rating) == (Edit(exposure_ev=1.25), 0)


def test_the_wheel_changes_no_setting(editor, raw):
    editor.open(raw)
    row = editor.panel.sliders["strength"]
    for widget in (row.track, row.number, editor.panel.model):
        arguments = (QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(
            widget, QWheelEvent(QPointF(5, 5), QPointF(5, 5), *arguments, Qt.ScrollPhase.NoScrollPhase, False)
        )
    assert editor.view.edit == Edit()


def test_crop_with_an_aspect_and_by_dragging(editor, raw):
    editor.open(raw)
    editor.panel.aspect.choose(1.0)
    editor.panel.aspect.activated.emit(0)
    editor.settle()
    editor.drag(editor.canvas, editor.at(6 / 7, 1), editor.at(0.7, 0.8), editor.at(0.5, 0.5))
    editor.press(Qt.Key.Key_Return)
    assert editor.settle().shape[:2] == pytest.approx((150, 150), abs=1)


def test_the_picker_the_curve_and_the_histogram(editor, tmp_path):
    editor.open(shoot(tmp_path / "warm.dng", flat((0.16, 0.1, 0.05), 200, 300)))
    editor.press("w")
    editor.drag(editor.canvas, editor.at(0.2, 0.2), editor.at(0.5, 0.5))
    grey = editor.settle().mean((0, 1))
    assert np.ptp(grey) < 2
    curve = editor.panel.curve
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


def test_cull_filter_and_copy_settings(editor, folder):
    editor.open(folder)
    window, actions = editor.window, editor.window.menus.actions
    documents = window.shoot.documents
    assert [document.raw.stem for document in documents] == ["IMG_1", "IMG_2", "IMG_3", "IMG_10"]
    editor.until(lambda: sum(image is not None for image in window.filmstrip.images.values()) == 4)
    editor.until(lambda: len(Cache.configured().usage()) == 2)  # the next photo, ahead of time
    for key in ("3", Qt.Key.Key_Right, "x", Qt.Key.Key_Right, "5"):
        editor.press(key)
    editor.until(lambda: [read_sidecar(document.raw).rating for document in documents] == [3, -1, 5, 0])

    window.toolbar.filter.choose("★★★ or more")
    window.toolbar.filter.activated.emit(0)
    editor.view.change("Edit", {"exposure_ev": 1, "angle": 3})
    editor.answer_dialog(actions["copy"])
    actions["select_all"].trigger()
    actions["paste"].trigger()
    assert [document.edit for document in documents] == [
        Edit(exposure_ev=1),
        Edit(),
        Edit(exposure_ev=1, angle=3),
        Edit(),
    ]
    actions["undo"].trigger()
    assert documents[0].edit == Edit()


def test_a_preset_is_saved_and_applied(editor, folder):
    editor.open(folder)
    editor.view.change("Edit", {"contrast": 25})
    menu = editor.window.clipboard.presets_menu
    menu.aboutToShow.emit()
    editor.answer_dialog(menu.actions()[0], lambda dialog: dialog.name.setText("R&B"))
    editor.window.filmstrip.step(1)
    menu.aboutToShow.emit()
    assert menu.actions()[-1].text() == "R&&B"
    menu.actions()[-1].trigger()
    assert editor.window.shoot.documents[1].edit == Edit(contrast=25)


def test_a_bad_file_is_explained_and_a_batch_ends_with_its_failures(editor, folder, tmp_path):
    (bad := folder / "<b>IMG_0.dng").touch()
    editor.window.open_paths([bad])
    editor.until(lambda: bad.name in editor.canvas.message and "empty" in editor.canvas.message)
    editor.window.filmstrip.selectAll()
    editor.window.export(ExportSettings(tmp_path / "out"))
    editor.until(lambda: "Exported 4 of 5" in editor.notice)
    box = editor.window.findChild(QMessageBox)
    assert bad.name in box.text()
    assert box.textFormat() == Qt.TextFormat.PlainText
    box.close()


def test_an_export_can_be_cancelled(editor, folder, tmp_path):
    editor.open(folder)
    editor.window.filmstrip.selectAll()
    editor.window.export(ExportSettings(tmp_path / "out"))
    editor.window.exports.cancel()
    editor.until(lambda: "Cancelled" in editor.notice)
    assert len(list((tmp_path / "out").iterdir())) < 4


def test_a_missing_model_falls_back_says_why_and_keeps_the_edit(editor, raw):
    update_sidecar(raw, {"model": "absent"})
    rough = editor.open(raw)
    assert "“absent” is not installed" in editor.notice
    editor.drag_slider("contrast", 0.5, 0.6)
    editor.until(lambda: read_sidecar(raw).edit.contrast)
    assert read_sidecar(raw).edit.model == "absent"
    editor.view.change("Model", {"model": "fast"})
    editor.until(lambda: editor.view.progress.total)
    assert roughness(editor.settle()) < roughness(rough) / 3


def test_outside_changes_and_unusable_sidecars_get_a_notice(editor, raw):
    editor.open(raw)
    update_sidecar(raw, {"exposure_ev": 1})
    editor.until(lambda: "Another program" in editor.notice)
    assert editor.panel.sliders["exposure_ev"].number.value() == 1
    sidecar_path(raw).write_text(sidecar_path(raw).read_text().replace('Version="1"', 'Version="9"'))
    editor.drag_slider("contrast", 0.5, 0.6)
    editor.until(lambda: "newer Photosite" in editor.notice and "kept" in editor.notice)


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
    assert launch().open(raw).mean((0, 1)) == pytest.approx(expected.getRgb()[:3], abs=1.5)


def test_the_sample_a_drop_and_the_recent_list(editor, raw):
    next(button for button in editor.window.findChildren(QAbstractButton) if "Sample" in button.text()).click()
    editor.settle()
    assert editor.view.photo.metadata.iso == 25600
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(raw)])
    editor.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))
    editor.settle()
    assert editor.view.photo.path == raw
    assert editor.window.recent.paths()[0] == str(raw)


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


def test_noise_level_runs_the_network_again_and_is_stored(editor, raw):
    clean = editor.open(raw)
    editor.drag_slider("noise_level", 0.27, 0.15, 0.08)
    editor.until(lambda: len(Cache.configured().usage()) == 2 and roughness(editor.settle()) > 2 * roughness(clean))
    editor.until(lambda: read_sidecar(raw).edit.noise_level < 50)
