"""Bakes the mixer, the grading wheels and the three curves into one table, whenever one of them changes."""

import numpy as np

from photosite.colorimetry import OKLAB_CONES_FROM_SRGB, OKLAB_FROM_ROOTS, SRGB, RgbSpace
from photosite.edit.adjustments import BANDS, DIAGONAL, GRADING, MIXER, WHEELS
from photosite.edit.curves import curve_table
from photosite.edit.edit import Edit
from photosite.edit.mixer import band_table, grading_table
from photosite.rect import Rect
from photosite.render.gpu import Shader, Texture, Values
from photosite.render.passes import Image
from photosite.render.stages.stage import Work

SIDE = 32
CUBE_SLICES = 32
"""As in gpu_shaders/tables.wgsl."""
_MIXER = [f"{band}_{mix}" for band in BANDS for mix in ("hue", "saturation", "luminance")]
_GRADING = [f"{wheel}_{part}" for wheel in WHEELS for part in ("saturation", "luminance")]


def _curves(edit: Edit) -> tuple[tuple[tuple[float, float], ...], ...]:
    return edit.red_curve, edit.green_curve, edit.blue_curve


def needs_colour_table(edit: Edit) -> bool:
    sliders = _GRADING if edit.monochrome else _GRADING + _MIXER
    return any(getattr(edit, name) for name in sliders) or set(_curves(edit)) != {DIAGONAL}


def bands_texture(work: Work) -> Texture:
    return work.sources.table("bands", work.edit.of_groups({MIXER}), lambda: band_table(work.edit)[None])


def oklab_values(space: RgbSpace) -> Values:
    """What oklab.wgsl needs for colours of that space."""
    return {"cones_from_rgb": OKLAB_CONES_FROM_SRGB @ SRGB.from_space(space), "oklab_from_roots": OKLAB_FROM_ROOTS}


def colour_table(work: Work, space: RgbSpace) -> Image:
    edit, table, curves = work.edit, work.sources.table, _curves(work.edit)
    inputs = {
        "bands": bands_texture(work),
        "grading": table("grading", edit.of_groups({GRADING}), lambda: grading_table(edit)[None]),
        "curves": table(
            "curves", curves, lambda: np.dstack([curve_table(each) - curve_table(DIAGONAL) for each in curves])
        ),
    }
    values = {
        **(oklab := oklab_values(space)),
        "rgb_from_cones": np.linalg.inv(oklab["cones_from_rgb"]),
        "roots_from_oklab": np.linalg.inv(OKLAB_FROM_ROOTS),
        "srgb_from_rgb": SRGB.from_space(space),
        "rgb_from_srgb": space.from_space(SRGB),
        "encoding": space.curve,
        "side": float(SIDE),
    }
    rect = Rect(0, 0, SIDE * -(-SIDE // CUBE_SLICES), SIDE * CUBE_SLICES)
    return work.passes.run("colour table", Shader("colour_table"), rect, inputs, values)


def cube_slices(cube: np.ndarray) -> np.ndarray:
    """Blue × green × red × RGB, laid out flat as tables.wgsl reads it."""
    side, padded = len(cube), np.pad(cube, ((0, -len(cube) % CUBE_SLICES), (0, 0), (0, 0), (0, 0)))
    return np.hstack(list(padded.reshape(-1, CUBE_SLICES * side, side, 3)))
