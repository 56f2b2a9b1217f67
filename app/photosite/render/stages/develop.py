"""From camera RGB to encoded colours: the profile, sharpening, light and saturation."""

import math

from photosite.edit.adjustments import BANDS, CAMERA, DIAGONAL
from photosite.edit.curves import curve_table
from photosite.edit.edit import Edit
from photosite.photo import tone
from photosite.photo.camera_look import Look
from photosite.photo.colour import WORKING_SPACE, output_from_working
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.stages.colour_table import bands_texture, oklab_values
from photosite.render.stages.finish import developed_space, needs_finish
from photosite.render.stages.profile import profile_inputs
from photosite.render.stages.sharpening import is_wide, sharpening_inputs, sharpening_margin
from photosite.render.stages.stage import Optionals, Stage, Work


class Develop(Stage):
    def margin(self, edit: Edit, view: View) -> int:
        return sharpening_margin(edit, view)

    def adds_grain(self, work: Work) -> bool:
        return bool(work.output.space) and not work.output.reveal_dust and not is_wide(work.edit, work.view)

    def run(self, work: Work, rect: Rect) -> None:
        if work.output.space is None or work.output.reveal_dust:
            work.camera = work.run("dust" if work.output.space else "copy", rect, {}, {}, texel=work.texel)
            return
        edit, photo, frame = work.edit, work.sources.photo, work.view.warp.frame(work.view.scale)
        space, inputs = developed_space(edit, work.output.space), _tables(work)
        values = {
            **oklab_values(WORKING_SPACE),
            "look_ev": Look.unpacked(edit.look).exposure_ev if edit.profile == CAMERA else 0.0,
            "presence": inputs["before_presence"] is not None,
            "local_balance": "temperature" in work.offsets or "tint" in work.offsets,
            "vignette": edit.uses("vignetting"),
            "vibrant": edit.uses("vibrance"),
            "desaturated": edit.saturation < 0 or "saturation" in work.offsets,
            "lower_whites": edit.whites < 0 or "whites" in work.offsets,
            "grain": work.grain_in_alpha,
            "monochrome": edit.monochrome,
            "centre": (frame.width / 2 - rect.left, frame.height / 2 - rect.top),
            "radius": math.hypot(frame.width, frame.height) / 2,
            "grey": tone.MIDDLE_GREY,
            "darkest": tone.DARKEST,
            "balance": photo.profile.balance,
            "output_from_working": output_from_working(space),
            "encoding": space.curve,
        }
        for more_inputs, more_values in (
            work.warp_inputs(rect),
            profile_inputs(work.sources, edit),
            sharpening_inputs(work, rect),
        ):
            inputs.update(more_inputs)
            values.update(more_values)
        texel = "rgba16uint" if needs_finish(edit, work.output) else work.texel
        work.demosaiced, work.camera = work.camera, work.run("develop", rect, inputs, values, texel=texel)


def _tables(work: Work) -> Optionals:
    edit, table, photo = work.edit, work.sources.table, work.sources.photo
    inputs: Optionals = dict.fromkeys(("surroundings", "before_presence", "curve", "bands"))
    if edit.uses("highlights") or edit.uses("shadows"):
        lens = photo.lens(edit)
        inputs["surroundings"] = table("surroundings", lens, lambda: tone.surroundings(photo.overview(lens)))
        inputs["before_presence"] = work.before_presence
    if edit.curve != DIAGONAL:
        inputs["curve"] = table("curve", edit.curve, lambda: curve_table(edit.curve)[None, :, None])
    if edit.monochrome and any(getattr(edit, f"{band}_grey") for band in BANDS):
        inputs["bands"] = bands_texture(work)
    return inputs
