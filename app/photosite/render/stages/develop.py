"""The last stage: light, colour and sharpening, and the output's encoding."""

import math

from photosite.edit.adjustments import BALANCE, COLOUR, DETAIL, DIAGONAL, LENS, LIGHT
from photosite.edit.curves import curve_table
from photosite.edit.edit import Edit
from photosite.photo import tone
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.stages.profile import profile_inputs
from photosite.render.stages.stage import Stage, Work


class Develop(Stage):
    def margin(self, edit: Edit, view: View) -> int:
        return 1

    def run(self, work: Work, rect: Rect) -> None:
        if work.output.space is None:
            work.camera = work.run("copy", rect, {}, {}, texel=work.texel)
            return
        edit, sources, photo = work.edit, work.sources, work.sources.photo
        frame, (inputs, values) = work.view.warp.frame(work.view.scale), work.warp_inputs(rect)
        local_tone, curved = edit.uses("highlights") or edit.uses("shadows"), edit.curve != DIAGONAL
        tables, profile_values = profile_inputs(sources, edit, work.output.space)
        inputs = {**inputs, **tables, "surroundings": sources.blank, "curve": sources.blank}
        inputs["overlay"] = work.overlay or work.camera
        if local_tone:
            lens = photo.lens(edit)
            inputs["surroundings"] = sources.table(
                "surroundings", lens, lambda: tone.surroundings(photo.overview(lens))
            )
        if curved:
            inputs["curve"] = sources.table("curve", edit.curve, lambda: curve_table(edit.curve)[None, :, None])
        values = {
            **values,
            **profile_values,
            "local_tone": local_tone,
            "local_balance": "temperature" in work.offsets or "tint" in work.offsets,
            "curve": curved,
            "reveal_dust": work.output.reveal_dust,
            "overlay": work.overlay is not None,
            "sharpen": edit.uses("sharpening"),
            "warn_of_clipping": work.output.warn_of_clipping,
            "colourful": float(not edit.monochrome),
            "centre": (frame.width / 2 - rect.left, frame.height / 2 - rect.top),
            "radius": math.hypot(frame.width, frame.height) / 2,
            "grey": tone.MIDDLE_GREY,
            "darkest": tone.DARKEST,
            "balance": photo.profile.balance,
            "encoding": work.output.space.curve,
        }
        groups = (LENS, BALANCE, LIGHT, COLOUR, DETAIL)
        work.camera = work.run("develop", rect, inputs, values, groups=groups, texel=work.texel)
