"""A reduced export may take a cheaper network, and then stays within 45 dB of the full one's result."""

import numpy as np
import pytest

from photosite.edit.edit import Edit
from photosite.export import shortcut
from photosite.export.parts import PartRenderer
from photosite.photo.network_input import inference_for
from photosite.photo.warp import View
from photosite.render.stages.stage import Output
from support import decibels, flat, landscape, open_photo, shoot


@pytest.mark.parametrize(
    ("iso", "edit", "scale", "model"),
    [
        (400, Edit(), 0.3, "fast"),
        (400, Edit(), 0.6, "balanced"),
        (400, Edit(clarity=50), 0.3, "balanced"),
        (400, Edit(model="best"), 0.3, "best"),
        (102400, Edit(), 0.5, "balanced"),
    ],
)
def test_only_a_difference_that_cannot_be_seen_is_allowed(tmp_path, gpu, monkeypatch, iso, edit, scale, model):
    # On smooth parts the models are the same, so the ground is speckled.
    scene = landscape(400, 600) * np.random.default_rng(0).uniform(0.6, 1.4, (50, 75, 1)).repeat(8, 0).repeat(8, 1)
    photo = open_photo(shoot(tmp_path / "a.dng", scene, iso))
    view = View.whole(photo.warp(edit), round(600 * scale))
    full = PartRenderer(gpu).pixels(photo, edit, view, Output(), "uint16", lambda _: None)
    monkeypatch.setattr(shortcut, "LEAST_PIXELS", 0)
    assert shortcut.for_reduced(inference_for(photo, edit), photo, edit, scale, "").engine.model.id == model
    quick = PartRenderer(gpu).pixels(photo, edit, view, Output(), "uint16", lambda _: None)
    assert np.array_equal(quick, full) == (model != "fast")
    assert model != "fast" or decibels(quick / 65535, full / 65535) > 45


def test_the_softer_the_scene_the_more_of_it_goes_to_half_size(tmp_path, monkeypatch):
    monkeypatch.setattr(shortcut, "LEAST_PIXELS", 0)
    y, x = np.indices((400, 600))[..., None]
    overlooked = []
    for waves in (np.sin(x / 4) * np.sin(y / 5), np.sin(1.2 * x) * np.sin(0.3 * y)):
        photo = open_photo(shoot(tmp_path / "a.dng", flat(0.2, 400, 600) * (1 + 0.6 * waves), 400))
        overlooked.append(shortcut.for_reduced(inference_for(photo, Edit()), photo, Edit(), 0.5, "").overlooked)
    assert overlooked[0] == max(shortcut.OVERLOOKED_GAINS) > overlooked[1]
