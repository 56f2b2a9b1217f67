import numpy as np
import pytest
import tifffile

import photosite as api
from photosite.edit.adjustments import BALANCE
from photosite.edit.edit import Edit
from photosite.edit.masks import OFFSETS, Linear, Mask, Radial
from photosite.export import parts
from photosite.ui.widgets.editors import Form
from support import BARREL, CLASSICAL, flat, landscape, open_photo, photosite, render, shoot, update_sidecar

LEFT = Linear(id="1", start=(0.45, 0), end=(0.55, 0))
TOP = Linear(id="2", start=(0, 0.45), end=(0, 0.55))


@pytest.mark.parametrize("name", [name for name, control in OFFSETS.items() if control.group != BALANCE])
def test_inside_a_mask_a_setting_equals_the_global_one_and_outside_nothing_changes(tmp_path, gpu, name):
    photo, offset = open_photo(shoot(tmp_path / "a.dng", iso=6400)), {"strength": -60, "exposure_ev": 1}.get(name, 50)
    edit = Edit(learned=name == "strength")
    masked = render(gpu, photo, edit.changed(masks=(Mask(id="m", parts=(LEFT,), **{name: offset}),)))
    everywhere, plain = (
        render(gpu, photo, edit.changed(**{name: getattr(edit, name) + offset})),
        render(gpu, photo, edit),
    )
    assert abs(masked - everywhere)[:, :58].max() <= 1 < abs(everywhere - plain)[:, :58].max()
    assert abs(masked - plain)[:, 95:].max() <= 1


def test_a_masks_white_balance_warms_and_tints(tmp_path, gpu):
    masks = Mask(id="a", parts=(LEFT,), temperature=60), Mask(id="b", parts=(TOP,), tint=60)
    picture = render(gpu, open_photo(shoot(tmp_path / "a.dng", flat(0.1), 1)), CLASSICAL.changed(masks=masks))
    (red, green, blue), pink = picture[-9, 9], picture[9, -9]
    assert red > green + 10 > blue + 20
    assert pink[1] < pink[[0, 2]].min() - 10
    assert np.ptp(picture[-9, -9]) <= 1


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [1, 1, 1, 0]),
        ({"mode": "subtract"}, [0, 0, 1, 0]),
        ({"mode": "intersect"}, [1, 0, 0, 0]),
        ({"inverted": True}, [1, 0, 1, 1]),
    ],
)
def test_parts_combine(tmp_path, gpu, changes, expected):
    mask = Mask(id="m", parts=(LEFT, Linear(**vars(TOP) | changes)), exposure_ev=1)
    picture = render(gpu, open_photo(shoot(tmp_path / "a.dng", flat(0.1), 1)), CLASSICAL.changed(masks=(mask,)))
    assert (picture[[9, 9, -9, -9], [9, -9, 9, -9], 1] > 140).tolist() == expected


@pytest.mark.parametrize(
    "changes", [{"quarter_turns": 1, "flipped": True}, {"crop": ((0.1, 0.1), (0.6, 0.8)), "angle": 9}, {"vertical": 60}]
)
def test_a_mask_stays_on_its_subject(tmp_path, gpu, changes):
    y, x = np.indices((200, 300)) + 0.5
    scene = flat(0.1, 200, 300) / (1 + (np.hypot(x - 90, y - 70) < 30))[..., None]
    photo = open_photo(shoot(tmp_path / "a.dng", scene, 1, extra_tags=[BARREL]))
    disc = Radial(id="1", centre=(0.3, 0.35), first_axis=(0.4, 0.35), second_axis=(0.3, 0.5), feather=0)
    edit = CLASSICAL.changed(**changes)
    dark = render(gpu, photo, edit)[..., 1] < 112
    lifted = render(gpu, photo, edit.changed(masks=(Mask(id="m", parts=(disc,), exposure_ev=2),)))[..., 1] > 150
    assert (dark & lifted).sum() > 0.93 * (dark | lifted).sum()


def test_the_option_describes_a_mask_on_the_picture(tmp_path, monkeypatch):
    raw = shoot(tmp_path / "a.dng", flat(0.1, 200, 300), 1, described={"orientation": 6})
    update_sidecar(raw, {"crop": ((0, 0), (1, 0.5)), "learned": False})
    masks = ["radial 0.25,0.5 0.2,0.4 exposure-ev=1", "linear 1,0 0.8,0 exposure_ev=-1 contrast=0"]
    monkeypatch.setattr(parts, "PART_SIDE", 64)
    assert photosite("export", raw, "-o", tmp_path, "--format", "tiff", "--mask", masks[0], "--mask", masks[1]) == 0
    picture = tifffile.imread(tmp_path / "a.tif")
    monkeypatch.undo()
    assert abs(picture.astype(int) - api.picture(raw, bits=16, masks=masks)).max() < 64
    brighter, plain, darker = (api.picture(raw, exposure_ev=stops)[75, 100, 1] for stops in (1, 0, -1))
    assert picture[[75, 75, 47, 75, 13, 75], [50, 68, 50, 92, 50, 199], 1] / 257 == pytest.approx(
        [brighter, brighter, brighter, plain, plain, darker], abs=1.5
    )


@pytest.mark.parametrize(
    "text", ["", "radial 0.5,0.5 0,1 shadows=1", "linear 0,0 1,1 glow=1", "linear 0,0 1,1 shadows=999"]
)
def test_a_faulty_mask_is_a_wrong_option(tmp_path, text):
    with pytest.raises(SystemExit, match="2"):
        photosite("export", shoot(tmp_path / "a.dng", landscape()), "-o", tmp_path, "--mask", text)


def test_a_masks_sliders_come_from_the_same_declarations(qtbot):
    form, changes = Form(None, Mask), []
    form.changed.connect(lambda *change: changes.append(change[:2]))
    form.show(Mask(id="k3", strength=-30), "masks/k3/")
    assert form.editors.keys() == OFFSETS.keys()
    assert form.editors["strength"].number.value() == -30
    form.editors["strength"].number.setValue(-50)
    assert changes == [("Strength", {"masks/k3/strength": -50})]


def test_many_masks_add_up_and_one_with_no_area_adds_nothing(tmp_path, gpu):
    photo = open_photo(shoot(tmp_path / "a.dng"))
    point = Radial(id="1", first_axis=(0.5, 0.5), second_axis=(0.5, 0.5))
    many = [Mask(id=f"m{number}", parts=(LEFT,), exposure_ev=0.025) for number in range(40)]
    found = render(gpu, photo, CLASSICAL.changed(masks=(*many, Mask(id="p", parts=(point,), exposure_ev=2))))
    expected = render(gpu, photo, CLASSICAL.changed(masks=(Mask(id="m", parts=(LEFT,), exposure_ev=1),)))
    assert abs(found - expected).max() <= 1
