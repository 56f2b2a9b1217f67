"""The network's result in the window: its arrival, its controls and its cache."""

import threading

import numpy as np
import pytest

from photosite.edit.edit import Edit
from photosite.export.parts import PartRenderer
from photosite.learned.engine import Engine
from photosite.learned.result import LearnedResult
from photosite.photo.network_input import inference_for
from photosite.photo.warp import View
from photosite.preview import photo_preview
from photosite.preview.device import Device
from photosite.preview.messages import NetworkSettings
from photosite.preview.preparation import prepare
from photosite.raw.pattern import BAYER, shifted
from photosite.render import half_size
from photosite.render.pyramid import Pyramid
from photosite.render.sources import Sources
from photosite.render.stages.stage import Output
from photosite.store.sidecar import sidecar_path
from support import flat, landscape, open_photo, read_sidecar, shoot, update_sidecar, user_cache


def roughness(pixels):
    return np.diff(pixels[..., 1]).std()


def test_open_swap_in_drag_strength_and_reopen(launch, raw, monkeypatch):
    editor, frames = launch(), []
    editor.view.shown.connect(lambda: frames.append(editor.view.frame.after))
    clean = editor.open(raw)
    assert roughness(frames[0].astype(float)) > 3 * roughness(clean)
    assert "noise profile" in editor.panel.learned_status.text()
    assert "CPU" in editor.panel.learned_status.text()
    assert not sidecar_path(raw).exists()

    monkeypatch.setattr(Engine, "infer", None)
    editor.drag_slider("strength", 0.97, 0.7, 0.5, 0.3)
    grainy, strength = editor.settle(), editor.view.edit.strength
    assert 20 < strength < 35
    assert roughness(grainy) > 2 * roughness(clean)
    editor.until(sidecar_path(raw).exists)
    editor.window.close()

    editor, learned = launch(), []
    monkeypatch.setattr(photo_preview, "CACHE_PATIENCE_S", 60)
    editor.view.shown.connect(lambda: learned.append(editor.view.frame.learned))
    assert np.array_equal(editor.open(raw), grainy)
    assert all(learned)
    assert editor.panel.editors["strength"].number.value() == strength
    assert (editor.view.progress.computed, editor.view.progress.problem) == (0, "")


def test_a_fitted_view_reopens_from_the_half_size_tiles_alone(launch, tmp_path, monkeypatch):
    def half_size_tiles():
        return sorted(user_cache().folder.glob("*/half-*"))

    scene = landscape(1500, 2101)
    scene[300:500, 400:700] = 3
    raw, editor = shoot(tmp_path / "a.dng", scene, 12800), launch()
    clean = editor.open(raw)
    editor.window.close()
    assert len(half_size_tiles()) == 6

    editor, frames = launch(), []
    editor.view.shown.connect(lambda: frames.append(editor.view.frame))
    with monkeypatch.context() as patch:
        patch.setattr(Pyramid, "put", lambda *_: None)
        assert np.array_equal(editor.open(raw), clean)
    assert all(frame.learned for frame in frames)
    editor.view.change("Noise level", {"noise_level": 30})
    editor.until(lambda: len(half_size_tiles()) == 12)
    assert roughness(editor.settle()[:60]) > 1.2 * roughness(clean[:60])  # clear of the scene's own edges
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
    editor.panel.editors["learned"].click()
    assert np.array_equal(editor.settle(), before)
    assert not editor.panel.editors["strength"].isEnabled()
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
        user_cache().trim(0)
        editor.window.open_paths([large])
        editor.view.change("On", {"learned": True})
        editor.until(lambda: editor.canvas.progress)
        total = editor.view.progress.total
        leave()
        editor.settle()
        assert editor.canvas.progress is None
        assert 0 < max(len(usage.entry.own_files()) for usage in user_cache().usage()) < total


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


def test_noise_level_runs_the_network_again_and_is_stored(editor, raw):
    clean = editor.open(raw)
    editor.drag_slider("noise_level", 0.27, 0.15, 0.08)
    editor.until(lambda: len(user_cache().usage()) == 2 and roughness(editor.settle()) > 2 * roughness(clean))
    editor.until(lambda: read_sidecar(raw).edit.noise_level < 50)


def test_moving_noise_level_never_shows_the_classical_picture(editor, raw):
    editor.open(raw)
    frames = []
    editor.view.shown.connect(lambda: frames.append(editor.view.frame))
    for count, level in enumerate((130, 170), 2):
        editor.view.change("Noise level", {"noise_level": level})
        editor.until(lambda count=count: len(user_cache().usage()) == count)
    editor.settle()
    assert len(frames) > 2
    assert all(frame.learned for frame in frames)


@pytest.mark.parametrize("way", ["exported", "prepared"])
def test_a_photo_that_was_never_on_screen_has_its_half_size_cached(gpu, tmp_path, way):
    scene = landscape(700, 1201)
    scene[300:500, 400:700] = 3
    photo = open_photo(shoot(tmp_path / "a.dng", scene, 12800, pattern=shifted(BAYER, 1, 1)))
    edit, cache = Edit(model="fast"), user_cache()
    if way == "exported":
        view = View.whole(photo.warp(edit))
        PartRenderer(gpu, cache).pixels(photo, edit, view, Output(), "uint8", lambda _: None)
    else:
        prepare(photo, edit, NetworkSettings(cache, ""), Device(), threading.Event())

    result, sources, frame = LearnedResult(inference_for(photo, edit), cache), Sources(gpu, photo), photo.mosaic.frame
    whole = sources.start_learned()
    for tile in result.read_cached(frame):
        whole.put(*tile)
    halves = np.empty((2, 350, 601, 4), np.float16)
    for pyramid, half in zip((whole, half_size.recall(sources, result.entry)), halves, strict=True):
        gpu.download(pyramid.source(1, frame).texture, half)
    assert np.array_equal(*halves)
