"""The demosaics as the view sees them: turned, cropped, scaled and corrected for the lens."""

from photosite.edit.edit import Edit
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.gpu import Shader
from photosite.render.passes import Image
from photosite.render.stages.stage import Stage, Work

LENS_GRIDS = ("shading", "lateral_colour")
FILTER_REACH = 4


class Resample(Stage):
    def margin(self, edit: Edit, view: View) -> int:
        return FILTER_REACH

    def run(self, work: Work, rect: Rect) -> None:
        edit, level, area = work.edit, work.view.level, work.sensor_area
        learned = work.sources.learned_at(level) if edit.learned else None

        def classical() -> Image:
            return work.sources.classical(level, area).source(level, area)

        if not (learned and learned.tiles_in(area)):
            work.camera = _resampled(work, rect, classical())
            return
        source, work.grain_in_alpha = learned.source(level, area), edit.uses("strength", neutral=100)
        if work.grain_in_alpha or not learned.covers(area):
            # On the sensor's pixels, so that only one picture has to be resampled and healed.
            inputs = {"learned": source, "classical": classical()}
            values = {"balance": work.sources.photo.profile.balance, "merged": bool(edit.frames)}
            source = work.passes.run("removed", Shader("removed"), area.halved(level), inputs, values)
        work.camera = _resampled(work, rect, source)


def _resampled(work: Work, rect: Rect, source: Image) -> Image:
    view, grids = work.view, work.sources.lens_textures(work.sources.photo.lens(work.edit))
    if view.scale == 1 and view.warp.shift and not grids:  # The pass would only copy.
        return Image(source.texture, source.rect.moved(*(-side for side in view.warp.shift)), source.version)
    inputs, values = work.warp_inputs(rect)
    inputs = {**inputs, **{name: grids.get(name, work.sources.blank) for name in LENS_GRIDS}, "source": source}
    values = {
        **values,
        **{name: name in grids for name in LENS_GRIDS},
        "source_origin": source.rect[:2],
        "source_size": source.rect[2:],
        "source_scale": 0.5**view.level,
        "reduce": bool(view.scale < 1),
        "spread": 0.3 * 0.5**view.level / view.scale - 0.15,
        "between_pixels": not view.warp.keeps_pixels,
    }
    return work.passes.run("resample", Shader("resample"), rect, inputs, values)
