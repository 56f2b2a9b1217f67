from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PySide6.QtCore import Qt

from photosite.edit.spots import Spot
from photosite.export import parts
from photosite.photo.healing import best_offset
from photosite.photo.strokes import packed_points
from support import BARREL, CLASSICAL, open_photo, photosite, read_sidecar, render, shoot, update_sidecar

Y, X = np.indices((400, 600)) + 0.5


def sky(*specks):
    scene = np.stack([0.05 + X / 6000, 0.08 + Y / 4000, 0.2 + (X + Y) / 9000], -1)
    for x, y in specks:
        scene *= 1 - 0.5 * (np.hypot(X - x, Y - y) < 7)[..., None]
    return scene.astype(np.float32)


def spot_on(photo, *points, **settings):
    spot = Spot(id="1", size=5, points=packed_points(np.array([(x / 600, y / 400, 1) for x, y in points])), **settings)
    return replace(spot, offset=best_offset(spot, photo, photo.lens(CLASSICAL), ()))


@pytest.mark.parametrize("changes", [{}, {"quarter_turns": 1, "angle": 5}, {"learned": True, "strength": 50}])
@pytest.mark.parametrize("place", [(200, 150), (12, 390)])
def test_a_speck_is_healed_without_a_trace(tmp_path, gpu, changes, place):
    clean = open_photo(shoot(tmp_path / "a.dng", sky(), 1, extra_tags=[BARREL]))
    dusty = open_photo(shoot(tmp_path / "b.dng", sky(place, (place[0] + 40, place[1])), 1, extra_tags=[BARREL]))
    spots = tuple(replace(spot_on(dusty, (place[0] + step, place[1])), id=str(step)) for step in (0, 40))
    edit = CLASSICAL.changed(**changes)
    assert abs(render(gpu, dusty, edit.changed(spots=spots)) - render(gpu, clean, edit)).max() <= 4


def test_a_stroke_heals_a_wire_and_nothing_else_changes(tmp_path, gpu):
    wire = (abs(Y - X / 2) < 2) & (abs(X - 250) < 60)
    clean, photo = (
        open_photo(shoot(tmp_path / "a.dng", sky() * (1 - share * wire[..., None]), 1)) for share in (0, 0.8)
    )
    healed = render(gpu, photo, CLASSICAL.changed(spots=(spot_on(photo, (188, 94), (312, 156)),)))
    assert abs(healed - render(gpu, clean)).max() <= 4
    assert abs(healed - render(gpu, photo))[abs(Y - X / 2) > 20].max() <= 1


def test_clone_copies_its_source_as_it_is(tmp_path, gpu):
    photo = open_photo(shoot(tmp_path / "a.dng", sky((500, 300)), 1))
    spot = replace(spot_on(photo, (200, 100), mode="clone"), offset=(0.5, 0.5))
    picture = render(gpu, photo, CLASSICAL.changed(spots=(spot,)))
    assert picture[94:106, 194:206] == pytest.approx(picture[294:306, 494:506], abs=1)


def test_an_export_in_parts_has_no_seam_though_the_source_is_far_away(tmp_path, gpu, monkeypatch):
    photo = open_photo(raw := shoot(tmp_path / "a.dng", sky((200, 128)), 800))
    spots = (
        replace(spot_on(photo, (200, 128)), offset=(0.5, 0.6)),
        replace(spot_on(photo, (90, 380)), id="2", offset=(0.3, -0.85)),
    )
    edit = update_sidecar(raw, {"spots": spots})
    monkeypatch.setattr(parts, "PART_SIDE", 64)
    assert photosite("export", raw, "-o", tmp_path, "--format=tiff", "--bits=8") == 0
    assert abs(tifffile.imread(tmp_path / "a.tif") - render(gpu, photo, edit)).max() <= 2


def test_dust_is_shown_healed_by_a_click_and_pasted_to_the_next_photo(editor, tmp_path):
    raws = [shoot(tmp_path / "shoot" / f"{n}.dng", sky((300, 200)) * n, 1) for n in (1, 2)]

    def unevenness():
        picture = editor.settle()
        return np.ptp(picture[len(picture) // 2 - 9 :, picture.shape[1] // 2 - 9 :][:18, :18, 1])

    editor.open(raws[0])
    editor.press(Qt.Key.Key_Q)
    editor.view.healer.dust.setChecked(True)
    assert unevenness() > 150
    editor.view.healer.dust.setChecked(False)
    editor.view.healer.form.editors["size"].number.setValue(6)
    editor.drag(editor.canvas, editor.at(0.5, 0.5))
    editor.press("]")
    (spot,) = editor.view.edit.spots
    assert spot.size == 7.5
    editor.drag(editor.canvas, editor.at(0.5 + spot.offset[0], 0.5 + spot.offset[1]), editor.at(0.7, 0.4))
    assert editor.view.edit.spots[0].offset == pytest.approx((0.2, -0.1), abs=0.01)
    editor.press(Qt.Key.Key_Escape)
    assert unevenness() <= 5

    editor.answer_dialog(editor.window.commands["copy"], lambda dialog: dialog.choose({"spots"}))
    editor.window.commands["next"].trigger()
    assert unevenness() > 20
    editor.window.commands["paste"].trigger()
    assert unevenness() <= 5
    editor.until(lambda: read_sidecar(raws[1]).spots)
    editor.press(Qt.Key.Key_Q)
    editor.drag(editor.canvas, editor.at(0.5, 0.5))
    editor.press(Qt.Key.Key_Delete)
    assert not editor.view.edit.spots
