"""The way from the demosaics to finished pixels, for the screen and for every export alike."""

import numpy as np

from photosite.edit.adjustments import CAMERA
from photosite.edit.edit import Edit
from photosite.photo.mask_reach import with_masks_near
from photosite.photo.photo import Photo
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.passes import Passes
from photosite.render.sources import Sources
from photosite.render.stages.defringe import Defringe
from photosite.render.stages.develop import Develop
from photosite.render.stages.finish import Finish
from photosite.render.stages.grain import Grain
from photosite.render.stages.heal import Heal
from photosite.render.stages.masks import Masks
from photosite.render.stages.presence import Presence
from photosite.render.stages.resample import Resample
from photosite.render.stages.sharpening import CaptureSharpening
from photosite.render.stages.smooth import Smooth
from photosite.render.stages.stage import Output, Stage, Work

STAGES = (
    Resample(), Heal(), Masks(), Grain(), Smooth(), Defringe(), CaptureSharpening(), Presence(), Develop(), Finish(),
)  # fmt: skip
TEXELS = {"uint8": "rgba8unorm", "uint16": "rgba16uint", "float32": "rgba32uint"}


class Renderer:
    """Draws one view again and again. Several can share their sources."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._passes = Passes(sources.gpu)

    def render(self, edit: Edit, view: View, output: Output, into: np.ndarray) -> None:
        """Fills `into`, which has the region's size, and three or four channels."""
        edit = self.with_look(edit) if output.space else edit
        plan, area = _plan(edit, view, output)
        if edit.masks and not output.overlay:
            edit = with_masks_near(edit, area, view.warp.sensor)
        work = Work(
            self.sources, self._passes, edit, view, output, TEXELS[into.dtype.name], area, [stage for stage, _ in plan]
        )
        for stage, rect in plan:
            stage.run(work, rect)
        self.sources.gpu.download(work.camera.texture, into)

    def with_look(self, edit: Edit) -> Edit:
        """The Camera profile matches the photo's own JPEG, unless the edit has brought another photo's look."""
        if edit.profile != CAMERA or edit.look:
            return edit
        if not self.sources.fitted_look:
            from photosite.render.look_fitting import fit_look

            self.sources.fitted_look = fit_look(self.sources.photo, self._develop_small).packed()
        return edit.changed(look=self.sources.fitted_look)

    def _develop_small(self, photo: Photo, edit: Edit) -> np.ndarray:
        pixels = np.empty(photo.mosaic.samples.shape, np.uint16)
        Renderer(Sources(self.sources.gpu, photo)).render(edit, View.whole(photo.warp(edit)), Output(), pixels)
        return pixels / 65535


def sensor_area(edit: Edit, view: View, output: Output) -> Rect:
    """All of the sensor that a view draws on."""
    return _plan(edit, view, output)[1]


def _plan(edit: Edit, view: View, output: Output) -> tuple[list[tuple[Stage, Rect]], Rect]:
    """The active stages, each with the rectangle that the later ones need of it; and the sensor's area."""
    plan: list[tuple[Stage, Rect]] = []
    rect = view.region
    for stage in reversed(STAGES):
        if stage.is_active(edit, output):
            plan.insert(0, (stage, rect))
            rect = stage.needs(edit, view, rect)
    return plan, view.warp.sensor_bounds(rect, view.scale) & view.warp.sensor
