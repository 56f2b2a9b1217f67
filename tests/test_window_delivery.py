"""The metadata editor and the export dialog."""

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from photosite.edit.masks import new_id
from photosite.store.cache import Cache
from photosite.store.changes import Change
from photosite.store.document import Document, record
from photosite.store.journal import Journal
from photosite.store.preferences import Preferences
from photosite.ui.library import metadata_editor
from photosite.ui.library.metadata_editor import MetadataEditor
from photosite.ui.shell.export_dialog import ExportDialog
from photosite.ui.shell.export_queue import ExportQueue
from photosite.ui.widgets.memory import Memory
from support import shoot, update_sidecar


@pytest.fixture
def photos(tmp_path):
    journal, notes = (
        Journal(pytest.fail),
        [{"title": "One", "keywords": ("sea", "Paris, Texas")}, {"keywords": ("sea",)}],
    )
    photos = [Document(shoot(tmp_path / f"{number}.dng", seed=number), journal) for number in range(2)]
    for photo, values in zip(photos, notes, strict=True):
        update_sidecar(photo.raw, values, creator="Me", learned=False)
        photo.reload()
    return photos


@pytest.fixture
def metadata(qtbot, photos, monkeypatch):
    monkeypatch.setattr(metadata_editor, "AT_ONCE", 1)
    qtbot.addWidget(editor := MetadataEditor())
    journal = photos[0].record.journal
    editor.changed.connect(lambda _, documents, values: record(journal, documents, Change(new_id(), values)))
    editor.show_documents(photos)
    qtbot.waitUntil(lambda: editor.fields["creator"].text() == "Me")
    return editor


def test_what_photos_do_not_share_stays_unless_it_is_typed_over(qtbot, metadata, photos):
    title, keywords = metadata.fields["title"], metadata.fields["keywords"]
    assert (title.text(), keywords.toPlainText()) == ("", "sea, Paris, Texas*")
    qtbot.keyClicks(title, "Never")
    qtbot.keyClick(title, Qt.Key.Key_Escape)
    keywords.setPlainText("Paris, Texas*, low  tide;")
    qtbot.keyClick(keywords, Qt.Key.Key_Return)
    found = [(photo.state.title, photo.state.keywords) for photo in photos]
    assert found == [("One", ("Paris, Texas", "low tide")), ("", ("low tide",))]
    keywords.setPlainText("Paris, Texas, low tide")
    metadata.finish_typing()
    assert photos[1].state.keywords == ("low tide", "Paris, Texas")


def test_typing_goes_to_the_photos_that_it_was_begun_for(qtbot, metadata, photos):
    metadata.show_documents(photos[:1])
    qtbot.keyClicks(metadata.fields["caption"], "<b>First</b>")
    metadata.show_documents(photos[:1])
    metadata.show_documents(photos[1:])
    assert [photo.state.caption for photo in photos] == ["<b>First</b>", ""]
    assert metadata.fields["caption"].toPlainText() == ""


def test_the_dialog_takes_typing_shows_the_name_and_remembers(qtbot, photos):
    def dialog():
        qtbot.addWidget(made := ExportDialog(None, photos, Memory(pytest.fail), pytest.fail))
        return made

    first = dialog()
    qtbot.keyClicks(first.file.long_edge, "1600")
    first.name.setText("{colour}")
    assert (first.confirm.isEnabled(), "not {colour}" in first.problem.text()) == (False, True)
    first.name.setText("gig-{number}")
    first.start_number.setValue(41)
    first.watermark.kind.choose("watermark")
    assert (first.example.text(), first.confirm.isEnabled()) == ("gig-041.jpg", False)
    qtbot.keyClicks(first.watermark.text, "Proof")
    first.confirm.click()
    (settings,) = dialog().deliveries()
    assert (settings, settings.long_edge, settings.watermark) == (first.settings(), 1600, "Proof")


def test_ticked_presets_get_a_folder_each_which_can_be_shown(qtbot, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", (shown := []).append)
    monkeypatch.setattr("photosite.ui.shell.export_queue.MOST_READ_AT_ONCE", 1)
    qtbot.addWidget(dialog := ExportDialog(None, photos, Memory(pytest.fail), pytest.fail))
    qtbot.addWidget(exports := ExportQueue())
    dialog.presets.tick(["Web", "Print"])
    with qtbot.waitSignal(exports.offered, timeout=60_000) as offer:
        exports.export(photos, dialog.deliveries(), Cache.of(Preferences()), Preferences())
    exports.shut_down()
    offer.args[2]()
    assert offer.args[:2] == [f"Exported 4 of 4 to {tmp_path / 'Export'}.", "Show Folder"]
    assert [url.toLocalFile() for url in shown] == [(tmp_path / "Export").as_posix()]
    assert [Image.open(tmp_path / "Export" / name).format for name in ("Web/1.jpg", "Print/1.tif")] == ["JPEG", "TIFF"]


@pytest.mark.parametrize("name", ["title", "caption"])
def test_the_key_for_the_trash_deletes_a_word_while_typing(editor, raw, name):
    editor.open(raw)
    editor.window.commands["info"].trigger()
    editor.window.views.details.metadata.fields[name].setFocus()
    editor.qtbot.keyClicks(QApplication.focusWidget(), "First dance")
    editor.press(Qt.Key.Key_Backspace, Qt.KeyboardModifier.ControlModifier)
    editor.press(Qt.Key.Key_Return)
    assert editor.view.document.value(name) == "First"
