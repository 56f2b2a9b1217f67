"""Merge and Unmerge in the window."""

import numpy as np
import pytest

import photosite
from bursts import burst, handheld, shapes
from photosite.preview import photo_preview
from photosite.store.merged_frames import frames_to_merge
from support import read_sidecar, shoot, update_sidecar

SCENE = shapes(0, 144, 192)


@pytest.fixture
def raws(tmp_path):
    return burst(tmp_path / "burst", handheld([SCENE] * 3), 25600)


def merge_all(editor):
    editor.window.commands["select_all"].trigger()
    editor.window.commands["merge"].trigger()


def test_merge_show_the_frames_used_lose_a_frame_and_unmerge(editor, raws, tmp_path, monkeypatch):
    monkeypatch.setattr(photo_preview, "FRAMES_CHECK_S", 0.05)
    view, merger, learned = editor.view, editor.view.merger, []
    single = editor.open(raws[1])
    view.shown.connect(lambda: learned.append(view.frame.learned))
    merge_all(editor)
    editor.until(lambda: not np.array_equal(editor.settle(), single))
    merged = editor.settle()
    assert all(learned)
    assert len(editor.window.listing.shown) == 1
    editor.until(lambda: [frame.file for frame in read_sidecar(raws[1]).frames] == ["0.dng", "2.dng"])
    editor.window.commands["reset"].trigger()
    assert len(view.edit.frames) == 2

    view.workspace.buttons["merge"].click()
    assert "3 frames" in merger.summary.text()
    merger.used.click()
    red, _, blue = editor.settle().mean((0, 1))
    assert blue > red + 60
    merger.used.click()

    away = raws[2].rename(tmp_path / "away.dng")
    editor.until(lambda: "the frame 2.dng is missing" in editor.notice and np.array_equal(editor.settle(), single))
    assert "2.dng is missing" in merger.status.text()
    away.rename(raws[2])
    editor.until(lambda: np.array_equal(editor.settle(), merged))
    assert merger.status.text() == editor.notice == ""

    merger.unmerge_button.click()
    editor.until(lambda: np.array_equal(editor.settle(), single) and not read_sidecar(raws[1]).frames)
    editor.until(lambda: len(editor.window.listing.shown) == 3)


def test_a_merge_with_a_foreign_frame_is_taken_back(editor, raws):
    shoot(raws[2], shapes(5, 144, 192), 25600)
    single = editor.open(raws[0])
    merge_all(editor)
    editor.until(lambda: "2.dng cannot be merged" in editor.notice and not editor.view.edit.frames)
    assert np.array_equal(editor.settle(), single)
    assert editor.notice.startswith("2.dng cannot be merged")
    assert len(editor.window.listing.shown) == 3


def test_a_bracket_on_screen_is_as_it_is_exported_also_from_the_cache(launch, tmp_path):
    scene = SCENE.copy()
    scene[30:110, 90:170] += 1.5
    raws = burst(tmp_path / "bracket", handheld([scene, scene / 4]), 400)
    update_sidecar(raws[0], {"frames": frames_to_merge(raws[0], raws[1:])}, exposure_ev=-2, highlights=-100)
    for _ in range(2):
        editor = launch()
        editor.open(raws[0])
        assert abs(editor.view.frame.after[..., :3] - photosite.picture(raws[0]).astype(int)).max() <= 1
        editor.window.close()
