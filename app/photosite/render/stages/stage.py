"""What a stage is, and what it works on."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from photosite.colorimetry import SRGB, RgbSpace
from photosite.edit.adjustments import BALANCE, CONTROLS
from photosite.edit.controls import Slider
from photosite.edit.edit import Edit
from photosite.edit.masks import OFFSETS
from photosite.photo.warp import View, scaling, translation
from photosite.rect import Rect
from photosite.render.gpu import Shader, Values
from photosite.render.passes import Image, Inputs, Passes
from photosite.render.sources import Sources


@dataclass(frozen=True)
class Output:
    space: RgbSpace | None = SRGB
    """None is linear camera RGB, as the grain leaves it."""
    warn_of_clipping: bool = False
    overlay: str = ""
    """The id of a mask to show in red."""
    reveal_dust: bool = False


@dataclass
class Work:
    """One view on its way through the stages."""

    sources: Sources
    passes: Passes
    edit: Edit
    view: View
    output: Output
    texel: str
    sensor_area: Rect
    camera: Image = field(init=False)
    """The picture so far. Each stage replaces it."""
    classical: Image | None = None
    """The classical demosaic, if `camera` is the learned one and needs it."""
    overlay: Image | None = None
    offsets: dict[str, tuple[Image, int]] = field(default_factory=dict)
    """For each adjustment that a mask adds to, the image and the channel that hold how much."""

    def run(
        self,
        name: str,
        rect: Rect,
        inputs: Inputs,
        values: Values,
        *,
        groups: Iterable[str] = (),
        slot: str = "",
        texel: str = "rgba16float",
    ) -> Image:
        """A pass that reads `camera`, and finds the sliders of `groups` in `u` as they are at its pixel."""
        inputs, values, prologue = {"camera": self.camera, **inputs}, dict(values), ""
        for slider, control in CONTROLS.items():
            if isinstance(control, Slider) and control.group in groups:
                own: Any = getattr(self.edit, slider)
                if control.group == BALANCE:  # The photo's own is in a matrix.
                    control, own = OFFSETS[slider], 0
                values[slider] = float(own * control.shader_scale)
                if slider in self.offsets:
                    image, channel = self.offsets[slider]
                    source = f"offsets_{list(self.offsets).index(slider) // 4}"
                    inputs[source] = image
                    total = f"u.{slider} + pixel({source}, u.{source}_place, position)[{channel}]"
                    low, high = (float(end * control.shader_scale) for end in (control.low, control.high))
                    prologue += f"u.{slider} = clamp({total}, {low}, {high});\n"
        return self.passes.run(slot or name, Shader(name, prologue=prologue), rect, inputs, values, texel)

    def warp_inputs(self, rect: Rect) -> tuple[Inputs, Values]:
        """What warp.wgsl needs, in a pass over `rect`."""
        warp, scale, sources = self.view.warp, self.view.scale, self.sources
        return {"displacement": sources.lens_textures(warp.lens)["displacement"] if warp.lens else sources.blank}, {
            "ideal_from_view": warp.matrix @ scaling(1 / scale, 1 / scale) @ translation(rect.left, rect.top),
            "sensor_size": warp.sensor[2:],
            "perspective": bool(warp.matrix[2, :2].any()),
            "displacement": bool(warp.lens),
        }


class Stage:
    def is_active(self, edit: Edit, output: Output) -> bool:
        """A stage that is not active costs nothing."""
        return True

    def margin(self, edit: Edit, view: View) -> int:
        """How far beyond its own rectangle it reads the picture so far, in the view's pixels."""
        return 0

    def needs(self, edit: Edit, view: View, rect: Rect) -> Rect:
        """All that it reads of the picture so far."""
        return rect.grown(self.margin(edit, view))

    def run(self, work: Work, rect: Rect) -> None:
        raise NotImplementedError
