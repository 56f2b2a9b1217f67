"""Texture, Clarity and Dehaze."""

from typing import Any

import numpy as np

from photosite.edit.edit import Edit
from photosite.photo.presence import Grids
from photosite.photo.tone import DARKEST
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.passes import Image
from photosite.render.stages.blur import in_both_directions, reach_of
from photosite.render.stages.stage import Optionals, Output, Stage, Work

# The size of what Texture works on: a share of the sensor's long side, and at least so many of its pixels.
TEXTURE_SHARE, FINEST_TEXTURE = 1 / 1100, 2.5
# In pixels. What is wider is filtered at half the size.
WIDEST_SIGMA = 3.5


class Presence(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return bool(output.space) and any(map(edit.uses, ("texture", "clarity", "dehaze")))

    def margin(self, edit: Edit, view: View) -> int:
        halvings, sigma = _texture_size(view)
        return (reach_of(sigma) + 2) << halvings if edit.uses("texture") else 0

    def run(self, work: Work, rect: Rect) -> None:
        edit, sources, (warp_inputs, warp_values) = work.edit, work.sources, work.warp_inputs(rect)
        inputs: Optionals = {**warp_inputs, **dict.fromkeys(("detail", "contrasts", "hazes"))}
        values: dict[str, Any] = {**warp_values, "balance": sources.photo.profile.balance, "darkest": DARKEST}
        values |= {"step": 1.0, "detail_corner": (0.0, 0.0), "levels": (0.0, 1.0), "airlight": np.ones(3)}
        if edit.uses("texture"):
            step, detail = 2.0 ** _texture_size(work.view)[0], _detail(work, rect)
            inputs["detail"] = detail
            values |= {"step": step, "detail_corner": np.divide(rect[:2], step) - detail.rect[:2]}
        if edit.uses("clarity") or edit.uses("dehaze"):
            lens = sources.photo.lens(edit)
            grids = work.passes.kept("grids", lens, lambda: Grids(sources.photo.overview(lens)))
            values["levels"] = grids.levels[0], np.ptp(grids.levels)
            if edit.uses("clarity"):
                inputs["contrasts"] = sources.table("contrasts", lens, lambda: grids.contrasts()[..., None])
            if edit.uses("dehaze"):
                inputs["hazes"] = sources.table("hazes", lens, lambda: grids.hazes()[..., None])
                values["airlight"] = grids.airlight
        work.before_presence, work.camera = work.camera, work.run("presence", rect, inputs, values)


def _texture_size(view: View) -> tuple[int, float]:
    """How often the view is halved for it, and the filter's width there."""
    sigma = max(TEXTURE_SHARE * max(view.warp.sensor[2:]), FINEST_TEXTURE) * view.scale
    halvings = (sigma > WIDEST_SIGMA) + (sigma > 2 * WIDEST_SIGMA)
    return halvings, sigma / 2**halvings


def _detail(work: Work, rect: Rect) -> Image:
    halvings, sigma = _texture_size(work.view)
    small = rect.halved(halvings).grown(bool(halvings))
    read = small.grown(reach_of(sigma))
    corner = np.multiply(read[:2], 2.0**halvings) - work.camera.rect[:2]
    stops = work.run("texture_stops", read, {}, {"step": 1 << halvings, "corner": corner})
    return in_both_directions(work, "texture_detail", "texture", stops, small, [sigma])
