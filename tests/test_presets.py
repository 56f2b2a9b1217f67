"""Presets, their amount, and Lightroom's presets and edits."""

import json

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from driver import LEFT
from photosite.edit.blending import blended
from photosite.edit.edit import Edit
from photosite.edit.masks import Linear
from photosite.edit.paths import with_values
from photosite.edit.spots import Spot
from photosite.errors import PhotositeError
from photosite.photo.lightroom_edit import taken_over
from photosite.store.lightroom.files import read_edit, read_preset
from photosite.store.presets import Presets, preset_values, presets_path
from photosite.ui.develop.preview_list import KEY
from support import flat, open_photo, shoot, update_sidecar


def lightroom(path, elements="", tiff="", **settings):
    """With a line for each setting, from line 3."""
    path.write_text(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">\n'
        '<rdf:Description xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" '
        f'xmlns:tiff="http://ns.adobe.com/tiff/1.0/" {tiff}\n'
        + "".join(f'crs:{name}="{value}"\n' for name, value in settings.items())
        + f">{elements}</rdf:Description></rdf:RDF></x:xmpmeta>"
    )
    return path


def sequence(name, *items):
    return f"<crs:{name}><rdf:Seq>" + "".join(f"\n<rdf:li>{x}</rdf:li>" for x in items) + f"</rdf:Seq></crs:{name}>"


def test_what_has_a_counterpart_is_mapped_and_the_rest_is_named(tmp_path):
    settings = {
        "Exposure2012": "+0.35", "Clarity2012": "-12", "HueAdjustmentAqua": "+5", "GrayMixerBlue": -30,
        "SplitToningShadowHue": 210, "ColorGradeGlobalSat": 4, "GrainFrequency": 60, "DefringePurpleAmount": 3,
        "PostCropVignetteAmount": -10, "WhiteBalance": "Custom", "Temperature": 4300, "ConvertToGrayscale": "True",
        "BlueHue": -20, "RedHue": 0, "ColorNoiseReduction": 25, "SharpenDetail": 25, "Glow": 7, "UUID": "0A",
    }  # fmt: skip
    notices = []
    path = lightroom(tmp_path / "a.xmp", sequence("ToneCurvePV2012Red", "0, 51", "255, 255"), **settings)
    assert preset_values(str(path), notices.append) == {
        "exposure_ev": 0.35, "clarity": -12, "aqua_hue": 5, "blue_grey": -30, "shadow_hue": 210,
        "grain_roughness": 60, "purple_fringe": 15, "vignetting": -10, "temperature": 4300, "monochrome": True,
        "red_curve": ((0, 0.2), (1, 1)), "overall_saturation": 4,
    }  # fmt: skip
    assert notices == ["a.xmp: Photosite has no counterpart to Calibration, Glow."]


def test_the_parametric_curve_and_a_gradient_are_carried_over(tmp_path):
    def correction(name, part):
        fields = f'crs:CorrectionName="{name}" crs:LocalExposure2012="-0.25"'
        return (
            f"<rdf:Description {fields}>{sequence('CorrectionMasks', f'<rdf:Description {part}/>')}</rdf:Description>"
        )

    sky = correction("Sky", 'crs:What="Mask/Gradient" crs:ZeroX="0.5" crs:ZeroY="0.6" crs:FullX="0.5" crs:FullY="0.2"')
    masks = sequence("MaskGroupBasedCorrections", sky, correction("Bride", 'crs:What="Mask/Image"'))
    imported = read_preset(lightroom(tmp_path / "a.xmp", masks, ParametricShadows=-50, ParametricHighlights=50))
    edit = with_values(Edit(), imported.values)
    assert [np.sign(y - x) for x, y in edit.curve] == [0, -1, -1, -1, 0, 1, 1, 1, 0]
    assert [(mask.name, mask.exposure_ev, mask.parts) for mask in edit.masks] == [
        ("Sky", -1, (Linear(id="00", start=(0.5, 0.2), end=(0.5, 0.6)),))
    ]
    assert imported.left_out == ("the mask “Bride”",)


@pytest.mark.parametrize(
    ("elements", "settings", "message"),
    [
        ("", {"Texture": 5, "Contrast2012": "lots", "Dehaze": 3}, "line 4: Contrast2012 takes a number .* not “lots”"),
        ("", {"Exposure2012": "0,5"}, "line 3: Exposure2012 takes a number from -5 to 5, not “0,5”"),
        ("", {"Vibrance": "nan"}, "line 3: Vibrance"),
        (sequence("ToneCurvePV2012", "0, 0", "90; 80", "255, 255"), {}, "line 5: ToneCurvePV2012 takes points"),
        (sequence("ToneCurvePV2012", "0, 0", "255, 255", "9, 9"), {}, "line 6: .* from left to right, not “9, 9”"),
        ("\n<crs:Name>", {"Texture": 5}, "line 5"),
        ("", {"PresetType": "Look", "Texture": 5}, "line 3: .* a profile"),
        ("", {"RedHue": 5}, "has only Calibration"),
    ],
)
def test_a_faulty_preset_is_refused_with_its_line_and_the_cause(tmp_path, elements, settings, message):
    with pytest.raises(PhotositeError, match=rf"bad\.xmp.*{message}"):
        read_preset(lightroom(tmp_path / "bad.xmp", elements, **settings))


def test_a_faulty_preset_of_the_users_own_has_its_line_too():
    presets_path().parent.mkdir(parents=True)
    presets_path().write_text(json.dumps({"A": {"contrast": "5"}, "É": {"tint": "1", "contrast": "x"}}, indent=1))
    with pytest.raises(PhotositeError, match=r"presets\.json, line 7, .* contrast takes a number"):
        Presets(pytest.fail).values("É")


def test_importing_replaces_nothing_and_a_faulty_file_holds_up_no_other(tmp_path):
    presets = Presets(pytest.fail)
    presets.save("Night", {"contrast": 5})
    paths = [
        lightroom(tmp_path / "b.xmp", Texture=""),
        lightroom(tmp_path / "a.xmp", Name="Night", Texture=9, RedHue=4),
    ]
    for _ in range(2):
        report = presets.import_files(paths)
    assert (report.left_out, len(report.faults)) == ({"Calibration": ["Night 2"]}, 1)
    assert [presets.values(name) for name in presets.names()] == [{"contrast": 5}, {"texture": 9}]


def test_photosites_own_replace_each_other_and_leave_corrections_alone():
    presets, corrected = Presets(pytest.fail), Edit(exposure_ev=1, temperature=3000, shadows=20, angle=2)
    edits = [with_values(corrected, presets.values(name)) for name in presets.supplied()]
    assert len(set(edits)) == len(edits) >= 12
    assert {with_values(edit, preset_values("natural", pytest.fail)) for edit in edits} == {edits[0]}
    assert all(edit.differences(Edit()).items() >= corrected.differences(Edit()).items() for edit in edits)


def test_an_amount_goes_from_the_edit_to_the_preset_and_beyond():
    base = Edit(contrast=10, shadow_hue=350, shadow_saturation=20)
    preset = {
        "contrast": 70,
        "temperature": 8000,
        "curve": ((0, 0.2), (1, 1)),
        "shadow_hue": 30,
        "shadow_saturation": 20,
    }
    at = {amount: blended(base, preset, amount, {"temperature": 2000}) for amount in (0, 0.5, 1, 2)}
    assert (with_values(base, at[0]), at[1], at[2]["contrast"]) == (base, preset, 100)
    assert list(at[0.5].values()) == [40, 4000, ((0, 0.1), (1, 1)), 10, 19]


@pytest.mark.parametrize(("camera", "turned_to"), [(1, 1), (6, 6), (1, 8), (6, 3), (8, 2), (5, 6)])
def test_lightrooms_crop_lands_on_the_same_corners(tmp_path, camera, turned_to):
    photo = open_photo(shoot(tmp_path / "a.dng", flat(0.1, 200, 300), described={"orientation": camera}))
    corners = {"CropLeft": 0.3, "CropTop": 0.2, "CropRight": 0.8, "CropBottom": 0.85}
    lightroom(tmp_path / "a.xmp", "", f'tiff:Orientation="{turned_to}"', HasCrop="True", CropAngle=6, **corners)
    warp = photo.warp(with_values(Edit(), taken_over(read_edit(photo.path), photo)))
    # Where EXIF's orientations put the sensor's top left corner.
    first = np.array({1: (0, 0), 2: (1, 0), 3: (1, 1), 6: (1, 0), 8: (0, 1)}[turned_to])
    assert np.array(warp.sensor_shares([first, 1 - first])).ravel() == pytest.approx([*corners.values()], abs=0.005)
    assert (warp.width > warp.height) == (turned_to < 5)
    assert abs(warp.straightening.angle) == 6


@pytest.fixture
def plain(editor, raw):
    update_sidecar(raw, {"learned": False})
    return editor.open(raw)


def place_of(rows, text):
    return rows.visualItemRect(rows.findItems(text, Qt.MatchFlag.MatchExactly)[0]).center()


def test_a_preset_shows_under_the_pointer_and_is_applied_by_a_click_with_an_amount(editor, plain):
    presets, start = editor.view.presets, editor.view.edit
    editor.qtbot.mouseMove(presets.list.viewport(), place_of(presets.list, "Black and White"))
    editor.until(lambda: editor.view.request.edit.monochrome)
    assert np.ptp(editor.settle()[:100], axis=2).max() <= 1
    editor.qtbot.mouseMove(editor.canvas)
    editor.until(lambda: editor.view.request.edit == editor.view.edit == start)

    for name in ("Landscape", "Vivid"):
        editor.qtbot.mouseClick(presets.list.viewport(), LEFT, pos=place_of(presets.list, name))
    vibrance = editor.view.edit.vibrance
    presets.amount.number.setValue(50)
    assert (editor.view.edit.vibrance, editor.view.edit.dehaze) == (vibrance / 2, 0)
    presets.amount.number.setValue(0)
    assert editor.view.edit == start
    editor.view.change("Vibrance", {"vibrance": 3})
    assert not presets.amount.isEnabled()


def test_single_settings_are_copied_and_pasted_spots_join_those_that_are_there(editor, folder):
    editor.open(folder)
    editor.view.change("Edit", {"contrast": 20, "shadows": 30, "spots/a": (dust := Spot(id="a"))})
    editor.answer_dialog(editor.window.commands["copy"], lambda dialog: dialog.choose({"shadows", "spots"}))
    editor.window.commands["next"].trigger()
    editor.view.change("Edit", {"contrast": -5, "spots/b": (pimple := Spot(id="b"))})
    editor.window.commands["paste"].trigger()
    assert editor.view.edit == Edit(contrast=-5, shadows=30, spots=(dust, pimple))


def test_lightrooms_edit_is_offered_and_taken_over(editor, raw):
    offers = []
    editor.view.offered.connect(lambda *offer: offers.append(offer))
    before = lightroom(
        raw.with_suffix(".xmp"), Shadows2012="+40", WhiteBalance="As Shot", Temperature=4000, RedHue=9
    ).read_text()
    editor.open(raw)
    assert editor.view.edit == Edit()
    offers[0][2]()
    editor.until(lambda: editor.view.edit == Edit(shadows=40))
    assert "Calibration" in editor.notice
    assert raw.with_suffix(".xmp").read_text() == before


def test_any_step_of_the_history_is_returned_to_also_after_a_restart(launch, raw):
    editor = launch()
    editor.open(raw)
    for values in ({"contrast": 10}, {"shadows": 20}, {"rating": 3}, {"contrast": 30}):
        editor.view.change("Edit", values)
    editor.window.quit_at_once()
    editor = launch()
    editor.open(raw)
    steps = editor.view.history.list
    editor.until(lambda: steps.count() == 4)
    keys = [item.data(KEY) for item in steps.rows()]
    wanted = [Edit(contrast=30, shadows=20), Edit(contrast=10, shadows=20), Edit(contrast=10), Edit()]
    for number in (2, 1, 3, 0, 2):
        editor.qtbot.mouseClick(steps.viewport(), LEFT, pos=steps.visualItemRect(steps.item(number)).center())
        assert (editor.view.edit, editor.window.shoot.current.rating) == (wanted[number], 3)
    editor.view.change("Edit", {"whites": 5})
    editor.until(lambda: [item.data(KEY) for item in steps.rows()][1:] == keys and steps.item(0).isSelected())
    editor.window.commands["undo"].trigger()
    editor.until(lambda: steps.item(3).isSelected())


def test_a_preset_is_deleted_from_its_row(editor, raw):
    Presets(pytest.fail).save("Mine", {"contrast": 5})
    editor.open(raw)
    rows = editor.view.presets.list
    rows.customContextMenuRequested.emit(place_of(rows, "Mine"))
    (menu := QApplication.activePopupWidget()).hide()
    editor.answer_dialog(menu.actions()[0])
    assert Presets(pytest.fail).names() == rows.findItems("Mine", Qt.MatchFlag.MatchExactly) == []


def test_each_selected_photo_takes_over_its_own_edit(editor, folder):
    for number in (1, 3):
        lightroom(folder / f"IMG_{number}.xmp", Texture=number)
    editor.open(folder)
    editor.window.commands["select_all"].trigger()
    editor.window.commands["take_over_lightroom"].trigger()
    editor.until(lambda: [document.edit.texture for document in editor.window.shoot.documents] == [1, 0, 3, 0])


def test_the_tint_of_a_relative_white_balance_is_not_taken_for_an_absolute_one(tmp_path):
    imported = read_preset(lightroom(tmp_path / "a.xmp", Temperature="+300", Tint="+5", Contrast2012="5"))
    assert (imported.values, imported.left_out) == ({"contrast": 5}, ("relative white balance",))
