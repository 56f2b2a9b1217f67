import os
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from photosite.errors import PhotositeError
from photosite.learned import object_model
from photosite.photo.edge_fit import EdgeFit
from support import foliage, open_photo, read_sidecar, render, shoot

MODEL = Path(os.environ.get("PHOTOSITE_OBJECT_MODEL", ""))
needs_model = pytest.mark.skipif(
    not (MODEL / object_model.WEIGHTS).is_file(), reason="PHOTOSITE_OBJECT_MODEL names no folder with the weights"
)
Y, X = np.indices((480, 640))


def test_a_coarse_edge_moves_onto_the_pictures():
    guide = np.where((X < 300)[..., None], (0.5, 0.3, 0.2), (0.2, 0.3, 0.5)).astype(np.float32)
    weights = EdgeFit(guide).fitted(np.where(X < 304, 9.0, -9.0)[::8, ::8])
    assert weights[:, :298].min() > 0.95
    assert weights[:, 301:].max() < 0.25


def test_sky_is_followed_between_twigs():
    twigs = (X % 12 < 3) & (Y > 200) | (Y > 240)
    guide = np.where(twigs[..., None], 0.2, (0.6, 0.7, 0.8)).astype(np.float32)
    weights = EdgeFit(guide).fitted(np.where(Y < 196, 9.0, -9.0)[::8, ::8])
    assert weights[~twigs].mean() > 0.95 < weights[200:230][~twigs[200:230]].mean() + 0.05
    assert weights[205:][twigs[205:]].mean() < 0.05


def test_other_weights_are_refused(tmp_path):
    (tmp_path / object_model.WEIGHTS).write_bytes(b"something else")
    with pytest.raises(PhotositeError, match="is not that of"):
        object_model.install_from(tmp_path)
    assert not object_model.weights_path().exists()


def test_nothing_is_downloaded_unless_the_user_agrees(editor, raw, monkeypatch):
    downloads = []
    monkeypatch.setattr(object_model, "download", downloads.append)
    editor.open(raw)
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().reject())
    editor.window.commands["new_object"].trigger()
    assert (downloads, editor.view.edit.masks) == ([], ())


@needs_model
@pytest.mark.parametrize("orientation", [1, 6])
def test_a_click_selects_an_object_which_then_renders_without_the_model(editor, tmp_path, gpu, orientation):
    ball = np.hypot(X - 200, Y - 150) < 80
    scene = np.where(ball[..., None], np.float32((0.3, 0.05, 0.03)), foliage(640)[:480])
    raw = shoot(tmp_path / "a.dng", scene, described={"orientation": orientation})
    ball = np.rot90(ball, -(orientation == 6))
    object_model.install_from(MODEL)
    editor.open(raw)
    editor.press(Qt.Key.Key_S)
    editor.drag(editor.canvas, editor.at(*(np.argwhere(ball).mean(0) / ball.shape)[::-1]))
    editor.until(lambda: any(mask.parts[0].outline for mask in read_sidecar(raw).masks))

    object_model.weights_path().unlink()
    edit, photo = read_sidecar(raw).edit.changed(learned=False), open_photo(raw)
    brighter = edit.changed(**{f"masks/{edit.masks[0].id}/exposure_ev": 1})
    selected = (render(gpu, photo, brighter) - render(gpu, photo, edit)).max(2) > 12
    assert (selected ^ ball).sum() < 0.05 * ball.sum()
