"""Adds up what the masks add to each adjustment. Later stages read the sums, so their cost does not grow with masks."""

from typing import Any

import numpy as np

from photosite.edit.controls import Place, Slider, controls_of
from photosite.edit.edit import Edit
from photosite.edit.masks import OFFSETS, SHAPES, Mask, Shape
from photosite.rect import Rect
from photosite.render.gpu import Shader
from photosite.render.stages.stage import Output, Stage, Work

CHANNELS = 4


class Masks(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return any(mask.offsets for mask in edit.masks)

    def run(self, work: Work, rect: Rect) -> None:
        names = [name for name in OFFSETS if any(name in mask.offsets for mask in work.edit.masks)]
        for first in range(0, len(names), CHANNELS):
            channels = names[first : first + CHANNELS]
            inputs, warp_values = work.warp_inputs(rect)
            code = _Code(work.view.warp.sensor)
            for mask in work.edit.masks:
                if mask.offsets.keys() & channels:
                    code.add(mask, [getattr(mask, name) * OFFSETS[name].shader_scale for name in channels])
            values = {**warp_values, **code.values}
            image = work.passes.run(f"masks {first}", Shader("shapes", code.function()), rect, inputs, values)
            work.offsets |= {name: (image, channel) for channel, name in enumerate(channels)}


class _Code:
    """One pass for all masks. Their numbers are uniforms, so it is compiled again only when a shape comes or goes."""

    def __init__(self, sensor: Rect) -> None:
        self.values: dict[str, Any] = {}
        self._sensor = sensor
        self._lines = ["let sensor = sensor_at(position);", "var sum = vec4f(0.0);", "var weight = 0.0;"]

    def add(self, mask: Mask, offsets: list[float]) -> None:
        for index, part in enumerate(mask.parts):
            weight = f"1.0 - {self._call(part)}" if part.inverted else self._call(part)
            # To subtract from, or intersect with, nothing at all would select nothing for good.
            before = "weight" if index else "0.0" if part.mode == "add" else "1.0"
            self._lines.append(f"weight = {part.mode}({before}, {weight});")
        self._lines.append(f"sum += weight * {self._uniform([*offsets, 0, 0, 0][:CHANNELS])};")

    def function(self) -> str:
        return "\n".join(["fn shade(position: vec2f) -> vec4f {", *self._lines, "return sum;", "}"])

    def _call(self, part: Shape) -> str:
        function, record = next((name, record) for name, record in SHAPES.items() if type(part) is record)
        arguments = ["sensor"]
        for name, control in controls_of(record).items():
            if isinstance(control, Place):
                arguments.append(self._uniform(np.multiply(getattr(part, name), self._sensor[2:])))
            elif isinstance(control, Slider):
                arguments.append(self._uniform(float(getattr(part, name) * control.shader_scale)))
        return f"{function}({', '.join(arguments)})"

    def _uniform(self, value: Any) -> str:
        self.values[name := f"value_{len(self.values)}"] = value
        return f"u.{name}"
