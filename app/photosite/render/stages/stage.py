"""What a stage is, and what it works on."""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from photosite.colorimetry import SRGB, RgbSpace
from photosite.edit.adjustments import BALANCE, CONTROLS
from photosite.edit.controls import Slider
from photosite.edit.edit import Edit
from photosite.edit.masks import OFFSETS
from photosite.photo.warp import View, scaling, translation
from photosite.rect import Rect
from photosite.render.gpu import Shader, Texture, Values
from photosite.render.passes import Image, Inputs, Passes, uniforms_named
from photosite.render.sources import Sources

Optionals = dict[str, Image | Texture | None]
"""The inputs of a pass, with None for those that the edit does not call for."""
VOLUMES = {"hue_sat_map", "look_table", "gain_table", "camera_look", "contrasts", "hazes"}
"""Inputs that have three dimensions."""


@dataclass(frozen=True)
class Output:
    space: RgbSpace | None = SRGB
    """None is linear camera RGB, as the grain leaves it."""
    warn_of_clipping: bool = False
    overlay: str = ""
    """The id of a mask to show in red."""
    reveal_dust: bool = False


class Offsets(NamedTuple):
    """Where to find how much the masks add to an adjustment."""

    image: Image
    channel: int
    input_name: str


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
    stages: list[Stage]
    """The active ones."""
    camera: Image = field(init=False)
    """The picture so far. Each stage replaces it."""
    grain_in_alpha: bool = False
    """Whether `camera` holds what the network removed, of which Strength is yet to give some back."""
    before_presence: Image | None = None
    """The picture as the guide of Shadows and Highlights knows it, if `camera` is no longer that."""
    demosaiced: Image | None = None
    """The picture in camera RGB, once `camera` is developed."""
    overlay: Image | None = None
    offsets: dict[str, Offsets] = field(default_factory=dict)
    """For each adjustment that a mask adds to."""

    def stage_after(self, stage: Stage) -> Stage:
        return self.stages[self.stages.index(stage) + 1]

    def run(
        self, name: str, rect: Rect, inputs: Optionals, values: Values, *, slot: str = "", texel: str = "rgba16float"
    ) -> Image:
        """A pass that reads `camera`, and finds each slider that it names in `u`, as it is at its pixel."""
        (given, switches), prologue = self.bound({"camera": self.camera, **inputs}), ""
        values = {**switches, **values}
        for slider, control in _sliders_in(name).items():
            # The photo's own white balance is in a matrix.
            own = 0 if control.group == BALANCE else getattr(self.edit, slider)
            values[slider] = float(own * control.shader_scale)
            if slider in self.offsets:
                image, channel, source = self.offsets[slider]
                given[source] = image
                total = f"u.{slider} + pixel({source}, u.{source}_place, position)[{channel}]"
                low, high = (float(end * control.shader_scale) for end in (control.low, control.high))
                prologue += f"u.{slider} = clamp({total}, {low}, {high});\n"
        return self.passes.run(slot or name, Shader(name, prologue=prologue), rect, given, values, texel)

    def bound(self, inputs: Optionals) -> tuple[dict[str, Image | Texture], Values]:
        """For each input, the pass gets a constant of its name in capitals that says whether it is there."""
        volume, flat = self.sources.blank_volume, Image(self.sources.blank, Rect(0, 0, 1, 1))
        given = {key: each or (volume if key in VOLUMES else flat) for key, each in inputs.items()}
        return given, {key: each is not None for key, each in inputs.items()}

    def warp_inputs(self, rect: Rect) -> tuple[Inputs, Values]:
        """What warp.wgsl needs, in a pass over `rect`."""
        warp, scale, sources = self.view.warp, self.view.scale, self.sources
        # A reduced picture's sides are whole pixels, and it still ends where the full one does.
        to_picture = scaling(warp.width / warp.frame(scale).width, warp.height / warp.frame(scale).height)
        return {"displacement": sources.lens_textures(warp.lens)["displacement"] if warp.lens else sources.blank}, {
            "ideal_from_view": warp.matrix @ to_picture @ translation(rect.left, rect.top),
            "sensor_size": warp.sensor[2:],
            "perspective": bool(warp.matrix[2, :2].any()),
            "displacement": bool(warp.lens),
        }


@cache
def _sliders_in(shader: str) -> dict[str, Slider]:
    named = uniforms_named(Shader(shader))
    return {
        name: OFFSETS[name] if control.group == BALANCE else control
        for name, control in CONTROLS.items()
        if name in named and isinstance(control, Slider)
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

    def adds_grain(self, work: Work) -> bool:
        """Whether it can do the Grain stage's work as it reads its input, which saves a pass."""
        return False

    def run(self, work: Work, rect: Rect) -> None:
        raise NotImplementedError
