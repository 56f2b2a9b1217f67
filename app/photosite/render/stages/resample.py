"""The demosaics as the view sees them: turned, cropped, scaled and corrected for the lens."""

from photosite.edit.edit import Edit
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.gpu import Shader
from photosite.render.passes import Image
from photosite.render.pyramid import Pyramid
from photosite.render.stages.stage import Stage, Work

LENS_GRIDS = ("shading", "lateral_colour")
FILTER_REACH = 4


class Resample(Stage):
    def margin(self, edit: Edit, view: View) -> int:
        return FILTER_REACH

    def run(self, work: Work, rect: Rect) -> None:
        edit, level, area = work.edit, work.view.level, work.sensor_area
        learned = work.sources.learned_at(level) if edit.learned else None
        if not (learned and learned.tiles_in(area)):
            work.camera = _resampled(work, rect, "classical", work.sources.classical(level, area))
            return
        work.camera = _resampled(work, rect, "learned", learned)
        if edit.uses("strength", neutral=100) or not learned.covers(area):
            work.classical = _resampled(work, rect, "classical", work.sources.classical(level, area))


def _resampled(work: Work, rect: Rect, slot: str, pyramid: Pyramid) -> Image:
    view, grids = work.view, work.sources.lens_textures(work.sources.photo.lens(work.edit))
    source = pyramid.source(view.level, work.sensor_area)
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
    return work.passes.run(slot, Shader("resample"), rect, inputs, values)
