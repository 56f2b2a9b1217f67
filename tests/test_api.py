import shutil
import subprocess
import sys

import numpy as np
import pytest
import tifffile

import photosite
from photosite import cli
from photosite.edit.edit import Copy
from photosite.raw.capture import CameraColour
from photosite.store.presets import Presets
from support import camera_rgb, decibels, landscape, open_photo, render, shoot, update_sidecar


def test_a_raw_in_and_an_array_out(tmp_path, gpu):
    raw = shoot(tmp_path / "a.dng")
    edit = update_sidecar(raw, {"contrast": 20})
    assert np.array_equal(photosite.picture(raw, strength=50), render(gpu, open_photo(raw), edit.changed(strength=50)))
    small = photosite.picture(str(raw), bits=16, long_edge=84)
    assert (small.shape, small.dtype) == ((60, 84, 3), np.uint16)
    assert decibels(photosite.camera_rgb(raw), camera_rgb(landscape())) > 50


def test_mistakes_are_named(tmp_path):
    (tmp_path / "a.dng").touch()
    with pytest.raises(photosite.PhotositeError, match=r"a\.dng: the file is empty"):
        photosite.picture(tmp_path / "a.dng")
    with pytest.raises(ValueError, match="strength takes a number from 0 to 100"):
        photosite.picture(tmp_path / "a.dng", strength=500)


def test_it_needs_no_qt(tmp_path):
    script = "import sys, photosite; photosite.picture(sys.argv[1]); assert 'PySide6' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, shoot(tmp_path / "a.dng")], check=True)


OPEN_AND_EXPORT = """
import pathlib, sys
from PySide6.QtWidgets import QApplication
from photosite.export.settings import ExportSettings
from photosite.ui.shell.window import Window

application, window, raw = QApplication([]), Window(), pathlib.Path(sys.argv[1])
window.view.settled.connect(lambda: window.export(ExportSettings(raw.parent)))
window.exports.offered.connect(lambda *_: window.close())
window.open_paths([raw])
window.show()
application.exec()
"""


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_opening_and_exporting_make_no_network_connection(tmp_path):
    raw, log = shoot(tmp_path / "a.dng"), tmp_path / "calls"
    trace = ["strace", "--follow-forks", "--trace=%network,execve", "--output", log]
    subprocess.run([*trace, sys.executable, "-c", OPEN_AND_EXPORT, raw], check=True, timeout=120)
    assert raw.with_suffix(".jpg").exists()
    assert "multiprocessing" in log.read_text()  # so the decoder was traced too
    assert "AF_INET" not in log.read_text()


def test_a_copy_and_a_preset_over_which_other_choices_win(tmp_path):
    raw, plain = shoot(tmp_path / "a.dng"), {"learned": False}
    update_sidecar(raw, {"copies": (Copy(id="a", number=2, exposure_ev=1, contrast=20),)})
    Presets(pytest.fail).save("Bright", {"exposure_ev": 1, "contrast": 50})
    expected = photosite.picture(raw, copy=2, **plain)
    assert not np.array_equal(photosite.picture(raw, **plain), expected)
    assert np.array_equal(photosite.picture(raw, preset="bright", contrast=20, **plain), expected)
    options = ["--copy=0", "--preset=Bright", "--contrast=20", "--no-learned", "--format=tiff", "--bits=8"]
    assert cli.main(["export", str(raw), "-o", str(tmp_path), *options]) == 0
    assert np.array_equal(tifffile.imread(tmp_path / "a.tif"), expected)
    with pytest.raises(photosite.PhotositeError, match="no copy 1"):
        photosite.picture(raw, copy=1)


def test_a_value_may_be_given_as_on_the_command_line_and_a_wrong_one_is_named(tmp_path):
    raw = shoot(tmp_path / "a.dng")
    assert photosite.picture(raw, crop="0,0 0.5,1", learned=False).shape == (120, 84, 3)
    for name, value in (("crop", [0, 0, 0.5, 1]), ("exposure_ev", "bright"), ("contrast", [1])):
        with pytest.raises(ValueError, match=f"{name} takes"):
            photosite.picture(raw, **{name: value})
    with pytest.raises(ValueError, match="radii of at least"):
        photosite.picture(raw, masks=["radial 0.5,0.5 1e-9,1e-9 exposure_ev=1"])
    with pytest.raises(photosite.PhotositeError, match=r"a\.dng: it has no embedded JPEG"):
        photosite.picture(raw, profile="camera", learned=False)


def test_a_notice_comes_as_a_warning(tmp_path):
    raw = shoot(tmp_path / "a.dng", described={"colour": CameraColour()})
    with pytest.warns(UserWarning, match="No colour matrix"):
        photosite.camera_rgb(raw, learned=False)
