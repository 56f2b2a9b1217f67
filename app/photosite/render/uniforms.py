"""How a pass's numbers reach its WGSL, as the members of `u`.

Mesa's software adapter checks the bounds of a uniform buffer at every read, which takes five times as long as a
multiplication, and a third of some passes. What the vertex stage hands on is free, so there the numbers go that way.
"""

import math
from collections.abc import Mapping

import numpy as np

Shapes = tuple[tuple[str, tuple[int, ...]], ...]
TYPES = {(): "f32", (2,): "vec2f", (3,): "vec3f", (4,): "vec4f", (3, 3): "mat3x3f"}
WGSL = """
struct Uniforms {{ {members} }}
var<private> u: Uniforms;
@group(0) @binding(0) var<uniform> numbers: array<vec4f, {vectors}>;
struct Corner {{ @builtin(position) place: vec4f, {handed_on} }}

@vertex fn cover(@builtin(vertex_index) corner: u32) -> Corner {{
    return Corner(vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0), {sources});
}}

fn take_uniforms(corner: Corner) {{
    {assignments}
}}
"""


def packed(uniforms: Mapping[str, np.ndarray]) -> np.ndarray:
    """Matrices go column by column."""
    numbers = np.concatenate([*(value.ravel("F") for value in uniforms.values()), np.zeros(4, np.float32)])
    return numbers[: len(numbers) // 4 * 4]


def uniforms_wgsl(shapes: Shapes, most_handed_on: int) -> str:
    """The vertex stage, which hands on the first vectors of the numbers, and `take_uniforms`."""
    vectors = sum(math.prod(shape) for _, shape in shapes) // 4 + 1
    handed_on = range(min(vectors, most_handed_on))
    holders = [f"corner.vector_{index}" if index in handed_on else f"numbers[{index}]" for index in range(vectors)]
    numbers = (f"{holder}.{part}" for holder in holders for part in "xyzw")
    return WGSL.format(
        members="".join(f"{name}: {TYPES[shape]}, " for name, shape in shapes) or "nothing: f32",
        vectors=vectors,
        handed_on="".join(f"@location({index}) @interpolate(flat) vector_{index}: vec4f, " for index in handed_on),
        sources=", ".join(f"numbers[{index}]" for index in handed_on),
        assignments="\n    ".join(
            f"u.{name} = {TYPES[shape]}({', '.join(next(numbers) for _ in range(math.prod(shape)))});"
            for name, shape in shapes
        ),
    )
