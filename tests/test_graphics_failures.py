"""A graphics device that draws wrongly, or fails, never leaves a wrong picture."""

import numpy as np
import pytest
import wgpu

from photosite import folders
from photosite.photo.warp import View
from photosite.preview.messages import NetworkSettings, Request
from photosite.preview.render_thread import RenderThread
from photosite.render import quick_bindings
from photosite.render.gpu import Gpu
from photosite.render.pyramid import Pyramid
from support import CLASSICAL, landscape, open_photo, photosite, render, shoot, user_cache


def fail_once(monkeypatch, owner, name, after=0):
    method, calls = getattr(owner, name), iter(range(10**6))

    def failing(*arguments):
        if next(calls) == after:
            raise wgpu.GPUValidationError("Parent device is lost")
        return method(*arguments)

    monkeypatch.setattr(owner, name, failing)


def test_a_device_that_draws_black_is_refused(raw, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Gpu, "run", lambda *_: None)
    assert photosite("export", raw, "-o", tmp_path / "out") == photosite("devices") == 1
    assert capsys.readouterr().err.count("draws wrongly") == 2
    assert list((tmp_path / "out").iterdir()) == []


def test_an_export_outlasts_a_lost_device(raw, tmp_path, monkeypatch):
    photosite("export", raw, "-o", tmp_path / "sound")
    fail_once(monkeypatch, Pyramid, "put")
    assert photosite("export", raw, "-o", tmp_path / "lost") == 0
    assert (tmp_path / "lost" / "a.jpg").read_bytes() == (tmp_path / "sound" / "a.jpg").read_bytes()


def test_a_tile_that_fails_to_upload_reaches_neither_the_screen_nor_the_cache(launch, tmp_path, monkeypatch):
    raw = shoot(tmp_path / "a.dng", landscape(1500, 2100), 3200)
    fail_once(monkeypatch, Pyramid, "put", after=3)
    recovered = (editor := launch()).open(raw)
    editor.until(lambda: list(user_cache().folder.glob("*/half-*")))
    editor.window.close()
    assert np.array_equal(launch().open(raw), recovered)
    user_cache().trim(0)
    assert np.array_equal(launch().open(raw), recovered)


@pytest.mark.parametrize("damage", [b"", b"ffi = (", b"\0\0"])
def test_damaged_bindings_in_the_cache_are_made_again(damage, capsys):
    header = "typedef struct { int a, b; } Pair;"
    quick_bindings.compiled(header)
    (file,) = (folders.user_cache() / "bindings").iterdir()
    file.write_bytes(damage)
    assert quick_bindings.compiled(header).sizeof("Pair") == 8
    assert file.read_bytes() != damage
    assert not capsys.readouterr().out


def test_several_views_are_rendered_at_once(qtbot, gpu, folder, request):
    class Listener:
        frame, failed = None, staticmethod(pytest.fail)
        miniature_ready = progressed = staticmethod(lambda _: None)

        def frame_ready(self, frame):
            self.frame = frame

    thread, asked = RenderThread(), {}
    request.addfinalizer(thread.close)
    for name, contrast in (("IMG_1", 0), ("IMG_1", 60), ("IMG_10", 0)):
        photo, edit = open_photo(folder / f"{name}.dng"), CLASSICAL.changed(contrast=contrast)
        asked[listener := Listener()] = photo, edit
        thread.request(listener, Request(photo, edit, View.whole(photo.warp(edit)), NetworkSettings(user_cache(), "")))
    qtbot.waitUntil(lambda: all(listener.frame for listener in asked), timeout=30_000)
    for listener, (photo, edit) in asked.items():
        assert np.array_equal(listener.frame.after[..., :3], render(gpu, photo, edit))
