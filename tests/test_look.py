"""Pictures that pin the look. A change that alters one on purpose replaces it, and says so in the changelog."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from photosite.edit.edit import Edit
from reference import EDITS, LENS, chart, ideal_result
from support import open_photo, render, shoot

PICTURES = Path(__file__).parent / "data" / "pictures"


@pytest.mark.parametrize("lens", ["plain", "lens"])
@pytest.mark.parametrize("name", EDITS)
def test_the_picture_is_as_it_was(tmp_path, gpu, name, lens):
    photo = open_photo(shoot(tmp_path / "a.dng", chart(), 800, extra_tags=LENS * (lens == "lens")), repair=False)
    values = dict(EDITS[name])
    long_edge = values.pop("long_edge", None)
    picture = render(gpu, photo, Edit(**values), long_edge=long_edge, learned=ideal_result())
    Image.fromarray(picture.astype(np.uint8)).save(found := tmp_path / f"{name}-{lens}.png")
    assert abs(picture - np.asarray(Image.open(PICTURES / found.name))).max() <= 2, f"it is now {found}"
