"""Adds up what the masks add to each adjustment. Later stages read the sums, so their cost does not grow with masks."""

from typing import Any

import numpy as np

from photosite.edit.controls import Place, Slider, controls_of
from photosite.edit.edit import Edit
from photosite.edit.masks import (
    MOST_PAINTED,
    OFFSETS,
    PAINTED,
    SHAPES,
    Brush,
    ColourRange,
    LuminanceRange,
    Mask,
    Object,
    Shape,
)
from photosite.errors import PhotositeError
from photosite.photo.objects import full_outline
from photosite.photo.ranges import COLOUR_FLOOR
from photosite.rect import Rect
from photosite.render.gpu import Shader, Texture
from photosite.render.passes import Image
from photosite.render.stages.stage import Offsets, Output, Stage, Work

CHANNELS = 4
# The time to compile a pass grows with the square of its parts.
PARTS_IN_A_PASS = 16


class Masks(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return bool(output.overlay) or any(mask.offsets for mask in edit.masks)

    def run(self, work: Work, rect: Rect) -> None:
        masks = work.edit.masks
        used = {name for mask in masks for name in mask.offsets}
        names = [name for name in OFFSETS if name in used and name != "strength"]
        groups = [names[first : first + CHANNELS] for first in range(0, len(names), CHANNELS)]
        # Strength is read first. By itself, it lets the stages between keep their results when another slider moves.
        groups += [["strength"]] * ("strength" in used and work.grain_in_alpha)
        for index, channels in enumerate(groups):
            terms = [
                (mask, [getattr(mask, name) * OFFSETS[name].shader_scale for name in channels])
                for mask in masks
                if mask.offsets.keys() & channels
            ]
            image = _sum(work, rect, f"masks {index}", terms)
            work.offsets |= {name: Offsets(image, channel, f"offsets_{index}") for channel, name in enumerate(channels)}
        if overlaid := [(mask, [1.0]) for mask in masks if mask.id == work.output.overlay]:
            work.overlay = _sum(work, rect, "overlay", overlaid)


def _sum(work: Work, rect: Rect, slot: str, terms: list[tuple[Mask, list[float]]]) -> Image:
    """In one pass, unless there are many parts, or more brushes and objects than a pass can have textures."""
    code = _Code(work, rect, None)
    for index, (mask, offsets) in enumerate(terms):
        if (painted := sum(isinstance(part, PAINTED) for part in mask.parts)) > MOST_PAINTED:
            raise PhotositeError(f"a mask in its edit has more than the limit of {MOST_PAINTED} brushes and objects")
        if code.painted + painted > MOST_PAINTED or code.parts >= PARTS_IN_A_PASS:
            code = _Code(work, rect, code.run(f"{slot} before {index}"))
        code.add(mask, offsets)
    return code.run(slot)


class _Code:
    """The masks' numbers are uniforms, so a pass is compiled again only when a shape comes or goes."""

    def __init__(self, work: Work, rect: Rect, earlier: Image | None) -> None:
        self._work, self._rect, self.painted, self.parts = work, rect, 0, 0
        (inputs, values), profile = work.warp_inputs(rect), work.sources.photo.profile
        self._inputs = {**inputs, "earlier": earlier} if earlier else dict(inputs)
        self._values = {**values, "balance": profile.balance * 2**profile.baseline_ev, "colour_floor": COLOUR_FLOOR}
        start = "pixel(earlier, u.earlier_place, position)" if earlier else "vec4f(0.0)"
        self._lines = ["let sensor = sensor_at(position);", f"var sum = {start};", "var weight = 0.0;"]

    def add(self, mask: Mask, offsets: list[float]) -> None:
        self.parts += len(mask.parts)
        for index, part in enumerate(mask.parts):
            weight = "1.0 - " * part.inverted + self._call(mask, part)
            # To subtract from, or intersect with, nothing at all would select nothing for good.
            before = "weight" if index else "0.0" if part.mode == "add" else "1.0"
            self._lines.append(f"weight = {part.mode}({before}, {weight});")
        self._lines.append(f"sum += weight * {self._uniform([*offsets, 0, 0, 0][:CHANNELS])};")

    def run(self, slot: str) -> Image:
        function = "\n".join(["fn shade(position: vec2f) -> vec4f {", *self._lines, "return sum;", "}"])
        return self._work.passes.run(slot, Shader("shapes", function), self._rect, self._inputs, self._values)

    def _call(self, mask: Mask, part: Shape) -> str:
        function, record = next((name, record) for name, record in SHAPES.items() if type(part) is record)
        arguments = ["sensor"]
        if isinstance(part, PAINTED):
            arguments.append(texture := f"painted_{self.painted}")
            self._inputs[texture] = self._painted(f"{mask.id}/{part.id}", part)
            self.painted += 1
        elif isinstance(part, LuminanceRange | ColourRange) and "camera" not in self._inputs:
            self._inputs["camera"] = self._work.camera
            self._lines.append("seen = pixel(camera, u.camera_place, position).rgb * u.balance;")
        for name, control in controls_of(record).items():
            if isinstance(control, Place):
                arguments.append(self._uniform(np.multiply(getattr(part, name), self._work.view.warp.sensor[2:])))
            elif isinstance(control, Slider):
                arguments.append(self._uniform(float(getattr(part, name) * control.shader_scale)))
        return f"{function}({', '.join(arguments)})"

    def _painted(self, name: str, part: Brush | Object) -> Texture:
        sources = self._work.sources
        if isinstance(part, Object) and self._work.view.level == 0:
            return sources.table(f"{name} in full", part.outline, lambda: full_outline(part.outline, sources.photo))
        return sources.painted(name, part)

    def _uniform(self, value: Any) -> str:
        self._values[name := f"value_{len(self._values)}"] = value
        return f"u.{name}"
