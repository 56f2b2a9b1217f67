"""The program starts whatever has happened to its own files, and failures reach the log."""

import json
from pathlib import Path

import pytest

from photosite import folders, log
from photosite.errors import PhotositeError, explain
from photosite.export.presets import ExportPresets
from photosite.export.settings import ExportSettings
from photosite.learned import manifest
from photosite.store.lens_choices import choose_lens
from photosite.store.preferences import Preferences
from photosite.store.presets import Presets, presets_path
from support import photosite, shoot


def spoil(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("folder", "name", "text"),
    [
        ("config", "window.ini", '[General]\nrecent="[\\"/photos'),
        ("config", "window.ini", "[General]\nrecent=7\n"),
        ("config", "window.ini", '[General]\nexport="{\\"quality\\": \\"high\\"}"\n'),
        ("config", "window.ini", '[General]\nexport={"folder": "Export", "fo'),
        ("config", "preferences.json", '{"cache_gigabytes": '),
        ("config", "presets.json", "[1]"),
        ("data", "held-edits/0a.json", "[]"),
        ("data", "held-edits/journal.sqlite", "no database at all" * 99),
    ],
)
def test_a_damaged_file_is_set_aside_with_a_notice(launch, raw, folder, name, text):
    path = spoil(getattr(folders, f"user_{folder}")() / name, text)
    editor = launch()
    editor.open(raw)
    editor.view.presets.menu.aboutToShow.emit()
    editor.answer_dialog(editor.window.commands["export"])
    assert f"{path.name} is damaged" in editor.notice
    assert path.with_name(f"{path.name}.damaged").exists()
    editor.until((raw.parent / "Export" / "a.jpg").exists)


def test_a_preset_from_a_later_version_harms_no_other_and_is_kept():
    spoil(presets_path(), json.dumps({"Later": {"glow": "7"}, "Plain": {"contrast": "5"}}))
    presets = Presets(pytest.fail)
    presets.save("<b>Night</b> & “day”", values := {"temperature": None, "strength": 50, "curve": ((0, 0.1), (1, 1))})
    assert [presets.values(name) for name in ("Plain", "<b>Night</b> & “day”")] == [{"contrast": 5}, values]
    with pytest.raises(PhotositeError, match="glow"):
        presets.values("Later")


def test_a_damaged_list_of_own_models_leaves_the_network_on_and_says_so(tmp_path, capsys, request):
    spoil(folders.user_data() / "models" / "manifest.json", '{"mine": {"pattern"')
    manifest._installed.cache_clear()
    request.addfinalizer(manifest._installed.cache_clear)
    assert photosite("export", shoot(tmp_path / "a.dng"), "-o", tmp_path / "out") == 0
    assert "manifest.json is damaged" in capsys.readouterr().err


def test_a_failure_reaches_the_log_with_the_decoders_traceback(tmp_path, editor):
    (tmp_path / "a.dng").write_bytes(b"II*\0 and no more")
    assert photosite("export", tmp_path / "a.dng", "-o", tmp_path / "out") == 1
    shown = []
    editor.answer_dialog(
        editor.window.commands["log"], lambda dialog: shown.append(dialog.form.itemAt(0).widget().toPlainText())
    )
    assert "Traceback" in shown[0]
    assert "libraw.py" in shown[0]


def test_the_log_is_limited(tmp_path):
    log.start_log()
    for _ in range(30):
        explain(tmp_path, ValueError("x" * 50_000))
    sizes = [file.stat().st_size for file in folders.user_data().iterdir()]
    assert len(sizes) == 2
    assert max(sizes) <= log.LARGEST_BYTES


def test_an_entry_that_is_no_preset_harms_no_other_and_is_kept():
    spoil(presets_path(), json.dumps({"Plain": {"contrast": "5"}, "note": "from the studio"}, indent=1))
    (presets := Presets(pytest.fail)).save("New", {"shadows": 5})
    assert presets.values("Plain") == {"contrast": 5}
    with pytest.raises(PhotositeError, match=r"line 5.*not a set of named settings"):
        presets.values("note")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("presets.json", lambda: Presets(print).save("New", {})),
        ("export-presets.json", lambda: ExportPresets(print).save("New", ExportSettings(Path()))),
        ("lenses.json", lambda: choose_lens("New", "packed")),
        ("preferences.json", Preferences().save),
    ],
)
def test_settings_that_cannot_be_read_are_not_replaced_and_unknown_ones_stay(monkeypatch, name, save):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    path = spoil(folders.user_config() / name, '{"Old": {}}')
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", refuse)
        with pytest.raises(PermissionError):
            save()
    save()
    assert "Old" in json.loads(path.read_text())


@pytest.mark.parametrize("text", ['{"lightroom_sidecars": "false"}', '{"cache_folder": null}'])
def test_a_preference_of_the_wrong_kind_is_not_misread(text):
    spoil(folders.user_config() / "preferences.json", text)
    notices = []
    assert (Preferences.load(notices.append), len(notices)) == (Preferences(), 1)
