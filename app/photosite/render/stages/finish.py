"""What works on encoded colours: the camera's look, the colour table, a LUT, film grain, and the window's overlays."""

from typing import Any

import numpy as np

from photosite.colorimetry import SRGB, RgbSpace
from photosite.edit.adjustments import CAMERA
from photosite.edit.edit import Edit
from photosite.photo import film_grain
from photosite.photo.camera_look import Look
from photosite.rect import Rect
from photosite.render.stages import colour_table
from photosite.render.stages.stage import Optionals, Output, Stage, Work
from photosite.store.lut_files import read_lut

LONGEST_CURVE = 4096


def _has_lut(edit: Edit) -> bool:
    return bool(edit.lut and edit.lut_amount)


def developed_space(edit: Edit, output_space: RgbSpace) -> RgbSpace:
    """The camera's look and a LUT take and give sRGB."""
    return SRGB if edit.profile == CAMERA or _has_lut(edit) else output_space


def needs_finish(edit: Edit, output: Output) -> bool:
    tables = edit.profile == CAMERA or _has_lut(edit) or colour_table.needs_colour_table(edit)
    wanted = tables or edit.uses("film_grain") or output.overlay or output.warn_of_clipping
    return bool(wanted and output.space and not output.reveal_dust)


class Finish(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return needs_finish(edit, output)

    def run(self, work: Work, rect: Rect) -> None:
        edit, output, sources, (warp_inputs, warp_values) = work.edit, work.output, work.sources, work.warp_inputs(rect)
        assert output.space
        space, pitches = (
            developed_space(edit, output.space),
            film_grain.pitches(edit.grain_size, max(work.view.warp.sensor)),
        )
        inputs: Optionals = {**warp_inputs, "overlay": work.overlay}
        inputs |= dict.fromkeys(("camera_look", "colour_table", "grain_tile", "demosaiced", "shading"))
        if edit.profile == CAMERA:
            inputs["camera_look"] = sources.table("camera_look", edit.look, lambda: Look.unpacked(edit.look).table)
        if colour_table.needs_colour_table(edit):
            inputs["colour_table"] = colour_table.colour_table(work, space)
        if edit.uses("film_grain"):
            key = pitches, work.view.scale
            inputs["grain_tile"] = work.passes.table("grain_tile", key, lambda: film_grain.tile(*key))
        if output.warn_of_clipping:
            inputs["demosaiced"] = work.before_presence or work.demosaiced
            inputs["shading"] = sources.lens_textures(sources.photo.lens(edit)).get("shading")
        lut_inputs, lut_values = _lut(work)
        values = {
            **warp_values,
            **lut_values,
            "monochrome": edit.monochrome,
            "colour_table_side": float(colour_table.SIDE),
            "from_srgb": space != output.space,
            "output_from_srgb": output.space.from_space(SRGB),
            "encoding": output.space.curve,
            "grain_pitches": pitches,
            "grain_shares": film_grain.shares(edit.grain_roughness),
            "warn_of_clipping": output.warn_of_clipping,
            "can_saturate": sources.photo.can_saturate,
        }
        work.camera = work.run("finish", rect, inputs | lut_inputs, values, texel=work.texel)


def _lut(work: Work) -> tuple[Optionals, dict[str, Any]]:
    reference = work.edit.lut
    lut = work.passes.kept("lut", reference, lambda: read_lut(reference)) if _has_lut(work.edit) else None
    curves, cube = (lut.curves, lut.cube) if lut else (None, None)
    inputs: Optionals = {
        "lut_curves": curves and work.sources.table("lut_curves", reference, lambda: _shortened(curves.entries)[None]),
        "lut_cube": cube and work.sources.table("lut_cube", reference, lambda: colour_table.cube_slices(cube.entries)),
    }
    values: dict[str, Any] = {"lut_side": float(len(cube.entries) if cube else 2)}
    for name, table in (("lut_curves", curves), ("lut_cube", cube)):
        lowest, highest = (table.lowest, table.highest) if table else (np.zeros(3), np.ones(3))
        values |= {f"{name}_lowest": lowest, f"{name}_range": highest - lowest}
    return inputs, values


def _shortened(entries: np.ndarray) -> np.ndarray:
    """To what a texture can hold."""
    at = np.linspace(0, len(entries) - 1, min(len(entries), LONGEST_CURVE))
    return np.transpose([np.interp(at, np.arange(len(entries)), channel) for channel in entries.T])
