"""The demosaics as the view sees them: turned, cropped, scaled and corrected for the lens."""

import numpy as np

from photosite.edit.edit import Edit
from photosite.photo.grids import on_grid
from photosite.photo.lens import Lens
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.gpu import Shader
from photosite.render.passes import Image
from photosite.render.stages.stage import Optionals, Stage, Work

FILTER_REACH = 4
# In the view's pixels. Smaller shifts of red and blue cannot be seen.
LEAST_LATERAL_COLOUR = 0.1
# The parts of an export then share one texture, which saves clearing a new one for each.
SIZE_STEP = 32


class Resample(Stage):
    def margin(self, edit: Edit, view: View) -> int:
        return FILTER_REACH

    def run(self, work: Work, rect: Rect) -> None:
        edit, level, area = work.edit, work.view.level, work.sensor_area
        learned = work.sources.learned_at(level) if edit.learned else None
        if not (learned and learned.tiles_in(area)):
            work.camera = _resampled(work, rect, _classical(work))
            return
        source, work.grain_in_alpha = learned.source(level, area), edit.uses("strength", neutral=100)
        if work.grain_in_alpha or not learned.covers(area):
            source = _with_removed(work, source)
        work.camera = _resampled(work, rect, source)


def _classical(work: Work) -> Image:
    level, area = work.view.level, work.sensor_area
    return work.sources.classical(level, area).source(level, area)


def _with_removed(work: Work, learned: Image) -> Image:
    """On the sensor's pixels, so that only one picture has to be resampled and healed."""
    left, top, *sides = work.sensor_area.halved(work.view.level)
    rect = Rect(left, top, *(side + -side % SIZE_STEP for side in sides))
    values = {"balance": work.sources.photo.profile.balance, "merged": bool(work.edit.frames)}
    return work.passes.run(
        "removed", Shader("removed"), rect, {"learned": learned, "classical": _classical(work)}, values
    )


def _resampled(work: Work, rect: Rect, source: Image) -> Image:
    view, lens = work.view, work.sources.photo.lens(work.edit)
    grids = work.sources.lens_textures(lens)
    if view.scale == 1 and view.warp.shift and not grids:  # The pass would only copy.
        return Image(source.texture, source.rect.moved(*(-side for side in view.warp.shift)), source.version)
    inputs, values = work.warp_inputs(rect)
    optional: Optionals = {name: grids.get(name) for name in ("shading", "lateral_colour")}
    if lens.lateral_colour is not None and abs(lens.lateral_colour).max() * view.scale < LEAST_LATERAL_COLOUR:
        optional["lateral_colour"] = None
    shaded = None
    if view.warp.lens and optional["shading"]:
        shaded = work.passes.kept("shaded", lens, lambda: _shaded_displacement(lens, view.warp.sensor))
    if shaded is not None:
        inputs, optional["shading"] = {"displacement": work.sources.table("shaded", lens, lambda: shaded)}, None
    bound, switches = work.bound(optional)
    values = {
        **values,
        **switches,
        "shading_in_displacement": shaded is not None,
        "source_origin": source.rect[:2],
        "source_size": source.rect[2:],
        "source_scale": 0.5**view.level,
        "reduce": bool(view.scale < 1),
        "spread": 0.3 * 0.5**view.level / view.scale - 0.15,
        "between_pixels": not view.warp.keeps_pixels,
    }
    return work.passes.run("resample", Shader("resample"), rect, {**inputs, **bound, "source": source}, values)


def _shaded_displacement(lens: Lens, sensor: Rect) -> np.ndarray | None:
    """The displacement with the shading as its third channel, which saves a tap; None if that would lose something."""
    assert lens.shading is not None and lens.optics.displacement is not None
    moves = lens.optics.displacement[:, :, 1]
    if np.ptp(lens.shading, axis=2).any() or len(lens.shading) > len(moves):
        return None
    nodes = np.dstack(np.meshgrid(*(np.linspace(0, 1, side) for side in moves.shape[1::-1])))
    gains = on_grid(lens.shading[..., 0], (nodes + moves / sensor[2:]).reshape(-1, 2))
    return np.dstack([moves, gains.reshape(moves.shape[:2])])
