import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from photosite.errors import PhotositeError
from photosite.learned import object_model
from photosite.photo import objects
from photosite.photo.edge_fit import EdgeFit, at_full_size, resized
from photosite.raw.mosaic import Mosaic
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


@pytest.mark.parametrize("sign", [1, -1])
def test_a_cloudy_sky_is_followed_deep_into_a_tree_and_not_into_a_wall_of_its_colour(sign):
    clouds = (0.5 + 0.5 * np.sin(X / 60 + Y / 110))[..., None]
    sky = (0.5, 0.62, 0.8) + clouds * (0.35, 0.23, 0.05)
    twigs, wall = ((X % 14 < 3) | (Y % 22 < 3)) & (Y > 140) & (Y < 330) & (X < 300), (Y > 200) & (X > 440)
    shade = wall & ((Y < 230) | (X < 470)) | (Y > 400)
    guide = np.where((twigs | shade)[..., None], 0.2, sky).astype(np.float32)
    tree = (Y > 130) & (Y < 340) & (X < 310)
    weights = EdgeFit(guide).fitted(sign * np.where(tree | wall | shade, -9.0, 9.0)[::4, ::4])
    weights = weights if sign > 0 else 1 - weights
    assert weights[tree & ~twigs].min() > 0.9
    assert weights[twigs].mean() < 0.1 > weights[wall].mean()


@pytest.mark.parametrize("pattern", [np.array([[0, 1], [1, 2]]), None])
def test_an_outline_is_enlarged_along_the_sensors_own_edge(pattern):
    inside = (X - 320) * 0.3 + (Y - 240) > 0
    colours = np.where(inside[..., None], np.float32((0.3, 0.6, 0.5)), np.float32((0.05, 0.06, 0.02)))
    samples = colours if pattern is None else np.take_along_axis(colours, pattern[Y % 2, X % 2, None], 2)[..., 0]
    outline = (255 * resized(inside, (160, 120))).astype(np.uint8)
    plain, fitted = resized(outline, (640, 480)), at_full_size(outline, Mosaic(samples, pattern))
    assert abs(fitted / 255 - inside).sum() < 0.6 * abs(plain / 255 - inside).sum()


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


@pytest.mark.parametrize("light", [1, 0.2])
def test_a_face_is_not_taken_for_its_backdrop_in_dim_light(light):
    face = np.hypot(X - 320, Y - 240) < 70
    features = face & (Y % 30 < 4) & (abs(X - 320) < 40)
    guide = np.where(face[..., None], (0.7, 0.76, 0.95), (0.7, 0.85, 1.1)) * np.where(features, 0.4, 1)[..., None]
    weights = EdgeFit((light * guide).astype(np.float32)).fitted(np.where(face, 9.0, -9.0)[::4, ::4])
    assert weights[face].mean() > 0.95 > 0.01 > weights[~face].mean()


def test_what_the_model_is_barely_sure_of_is_selected_fully():
    weights = EdgeFit(np.full((480, 640, 3), 0.3, np.float32)).fitted(np.where(X < 300, 0.5, -0.5)[::8, ::8])
    assert (weights[:, :270].min(), weights[:, 330:].max()) == (1, 0)


def test_a_click_that_adds_takes_nothing_away_and_one_that_removes_adds_nothing(raw, monkeypatch):
    answers = {1: X < 200, 2: X > 400, 3: X > 100}
    model = SimpleNamespace(odds=lambda clicks: np.where(answers[len(clicks)], 9.0, -9.0)[::4, ::4])
    monkeypatch.setattr(objects, "ObjectModel", lambda picture: model)
    finder, clicks = objects.ObjectFinder(open_photo(raw)), [(0.2, 0.5, 1), (0.8, 0.5, 1), (0.1, 0.5, 0)]
    for count, expected in ((1, [1, 1, 0, 0]), (2, [1, 1, 0, 1]), (3, [0, 1, 0, 1]), (2, [1, 1, 0, 1])):
        outline = objects.outline_of(finder.packed_outline(clicks[:count]))
        assert (outline[30, [30, 100, 200, 350]] > 128).tolist() == expected
