"""Files in the window: opening, culling, copying settings and exporting."""

import os

import tifffile
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QMessageBox

from driver import LEFT
from photosite.edit.edit import Edit
from photosite.export.settings import ExportSettings
from photosite.store.sidecar import sidecar_path
from support import read_sidecar, shoot, update_sidecar, user_cache


def test_an_export_from_the_dialog_matches_the_screen(editor, raw):
    editor.open(raw)
    editor.view.change("Edit", {"strength": 60, "shadows": 50, "temperature": 5000, "angle": 2, "vibrance": 30})
    screen = editor.settle()
    editor.answer_dialog(editor.window.commands["export"], lambda dialog: dialog.format.choose("tiff"))
    editor.view.change("Later", {"monochrome": True})
    editor.until(lambda: "Exported 1 of 1" in editor.notice)
    assert abs(tifffile.imread(raw.parent / "Export" / "a.tif") / 257 - screen).max() <= 1


def test_cull_filter_and_copy_settings(editor, folder):
    editor.open(folder)
    window, actions = editor.window, editor.window.commands
    documents = window.shoot.documents
    assert [document.raw.stem for document in documents] == ["IMG_1", "IMG_2", "IMG_3", "IMG_10"]
    editor.until(lambda: all(map(window.views.pictures.image, documents)))
    editor.until(lambda: len(user_cache().usage()) == 2)  # the next photo, ahead of time
    for key in ("3", Qt.Key.Key_Right, "x", Qt.Key.Key_Right, "5"):
        editor.press(key)
    editor.until(lambda: [read_sidecar(document.raw).rating for document in documents] == [3, -1, 5, 0])

    editor.choose(window.views.filter_bar.stars, "★★★ or more")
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
    menu = editor.view.presets.menu
    menu.aboutToShow.emit()
    editor.answer_dialog(menu.actions()[0], lambda dialog: dialog.name.setText("R&B"))
    editor.window.listing.step(1)
    menu.aboutToShow.emit()
    assert menu.actions()[-1].text() == "R&&B"
    menu.actions()[-1].trigger()
    assert editor.window.shoot.documents[1].edit == Edit(contrast=25)


def test_a_bad_file_is_explained_and_a_batch_ends_with_its_failures(editor, folder, tmp_path):
    (bad := folder / ("&lt;IMG_0.dng" if os.name == "nt" else "<b>IMG_0.dng")).touch()
    editor.window.open_paths([bad])
    editor.until(lambda: bad.name in editor.canvas.message and "empty" in editor.canvas.message)
    editor.window.commands["select_all"].trigger()
    editor.window.export(ExportSettings(tmp_path / "out"))
    editor.until(lambda: "Exported 4 of 5" in editor.notice)
    box = editor.window.findChild(QMessageBox)
    assert bad.name in box.text()
    assert box.textFormat() == Qt.TextFormat.PlainText
    box.close()


def test_an_export_can_be_cancelled(editor, folder, tmp_path):
    editor.open(folder)
    editor.window.commands["select_all"].trigger()
    editor.window.export(ExportSettings(tmp_path / "out"))
    editor.window.exports.cancel()
    editor.until(lambda: "Cancelled" in editor.notice)
    assert len(list((tmp_path / "out").iterdir())) < 4


def test_outside_changes_and_unusable_sidecars_get_a_notice(editor, raw):
    editor.open(raw)
    update_sidecar(raw, {"exposure_ev": 1})
    editor.until(lambda: "Another program" in editor.notice)
    assert editor.panel.editors["exposure_ev"].number.value() == 1
    sidecar_path(raw).write_text(sidecar_path(raw).read_text().replace('Version="2"', 'Version="9"'))
    editor.drag_slider("contrast", 0.5, 0.6)
    editor.until(lambda: "newer Photosite" in editor.notice and "kept" in editor.notice)


def test_the_sample_a_drop_and_the_recent_list(editor, raw):
    next(button for button in editor.window.findChildren(QAbstractButton) if "Sample" in button.text()).click()
    editor.settle()
    assert editor.view.photo.metadata.iso == 25600
    assert (editor.canvas.viewport.zoom, editor.view.split, bool(editor.canvas.picture.before)) == (1, True, True)
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(raw)])
    editor.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))
    editor.until(lambda: editor.view.photo and editor.view.photo.path == raw)
    assert not editor.view.split
    assert editor.window.opening.recent.paths()[0] == str(raw)


def test_quitting_during_an_export_asks_first(editor, folder, tmp_path):
    def answer(choice):
        QTimer.singleShot(0, lambda: getattr(QApplication.activeModalWidget(), choice).click())
        return editor.window.close()

    editor.open(folder)
    editor.window.commands["select_all"].trigger()
    for number in range(30):
        editor.window.export(ExportSettings(tmp_path / str(number)))
    assert not answer("decline")
    assert editor.window.isVisible()
    assert answer("confirm")
    assert len(list(tmp_path.glob("*/*.jpg"))) < 120


def test_the_notices_of_an_export_that_succeeds_are_shown(editor, tmp_path):
    editor.open(shoot(tmp_path / "a.dng", described={"noise_profile": (40, 3)}))
    editor.window.export(ExportSettings(tmp_path / "out"))
    editor.until(lambda: "Exported 1 of 1" in editor.notice)
    assert "a.dng: The DNG's noise profile" in editor.notice
