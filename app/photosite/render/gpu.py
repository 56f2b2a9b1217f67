"""Runs WGSL passes. A pass is a file in gpu_shaders/ with a function `shade(position) -> vec4f`.

Its textures and uniforms are declared nowhere but in the call that runs it: their names and types become WGSL.
A bool or an int becomes a constant in capitals, so that what is switched off costs nothing.
"""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import wgpu

from photosite import folders
from photosite.photo.colour import LUMINANCE
from photosite.rect import Rect
from photosite.render.uniforms import Shapes, packed, uniforms_wgsl

type Texture = wgpu.GPUTexture
DeviceError = wgpu.GPUError
Values = Mapping[str, Any]
"""Numbers, vectors and 3×3 matrices by name."""

ROW_ALIGNMENT = 256
ENTRY_POINT = """
@fragment fn paint(corner: Corner) -> @location(0) %s {
    take_uniforms(corner);
    let position = corner.place.xy;
    %s
    return %s;
}
"""
# By the end of the target's format. OpenGL may refuse to draw 32-bit floats, so their bits go into integers.
RESULTS = {
    "float": ("vec4f", "shade(position)"),
    "unorm": ("vec4f", "shade(position)"),
    "16uint": ("vec4u", "vec4u(saturate(shade(position)) * 65535.0 + 0.5)"),
    "32uint": ("vec4u", "bitcast<vec4u>(shade(position))"),
}


@dataclass(frozen=True)
class Shader:
    name: str
    functions: str = ""
    """WGSL that is added to the file's."""
    prologue: str = ""
    """Statements that may change `u` for this `position`, before `shade` runs."""


@cache
def shader_source(name: str) -> str:
    text = (folders.bundled("gpu_shaders") / f"{name}.wgsl").read_text(encoding="utf-8")
    return re.sub(r"^#include (\w+)$", lambda include: shader_source(include[1]), text, flags=re.MULTILINE)


class Gpu:
    """A graphics adapter, or Mesa's software one. Any thread may call it."""

    def __init__(self, adapter: wgpu.GPUAdapter) -> None:
        self._device = adapter.request_device_sync()
        self.name = f"{adapter.info['device']} ({adapter.info['backend_type']})"
        self.is_software = adapter.info["adapter_type"] == "CPU"
        self._sampler = self._device.create_sampler(min_filter="linear", mag_filter="linear")
        self._pipelines: dict[tuple[object, ...], wgpu.GPURenderPipeline] = {}
        self._lock = threading.RLock()

    def texture(self, width: int, height: int, texel: str = "rgba16float", layers: int | None = None) -> Texture:
        usage = "TEXTURE_BINDING|COPY_SRC|COPY_DST" + "|RENDER_ATTACHMENT" * ("32float" not in texel and not layers)
        with self._lock:
            return self._device.create_texture(
                size=(width, height, layers or 1), dimension="3d" if layers else "2d", format=texel, usage=usage
            )

    def texture_of(self, pixels: np.ndarray) -> Texture:
        """Rows × columns stay bytes or float32. With an axis of channels they become float16 RGBA, filled up with ones.

        With a further axis in front, the texture has three dimensions.
        """
        if pixels.ndim > 2 and (missing := 4 - pixels.shape[-1]):
            pixels = np.concatenate([pixels, np.ones_like(pixels, shape=(*pixels.shape[:-1], missing))], -1)
        layers = len(pixels) if pixels.ndim == 4 else None
        height, width = pixels.shape[1:3] if layers else pixels.shape[:2]
        plane = ("r8unorm", "uint8") if pixels.dtype == np.uint8 else ("r32float", "float32")
        texel, sample = plane if pixels.ndim == 2 else ("rgba16float", "float16")
        return self._filled(self.texture(width, height, texel, layers), np.ascontiguousarray(pixels, sample))

    def texture_of_pairs(self, samples: np.ndarray) -> Texture:
        """Each texel holds two float32 samples that lie side by side."""
        return self._filled(self.texture(samples.shape[1] // 2, len(samples), "rg32float"), samples)

    def _filled(self, texture: Texture, pixels: np.ndarray) -> Texture:
        _, height, layers = texture.size
        with self._lock:
            layout = {"bytes_per_row": pixels.nbytes // layers // height, "rows_per_image": height}
            self._device.queue.write_texture({"texture": texture}, pixels, layout, texture.size)
            self._device.queue.submit([])  # or the staging copies would pile up
        return texture

    def joined(self, tiles: Mapping[Rect, Texture], area: Rect) -> Texture:
        """What the tiles hold of `area`, with zeros between them."""
        return self.paste(tiles, self.texture(area.width, area.height), area)

    def paste(self, tiles: Mapping[Rect, Texture], whole: Texture, area: Rect) -> Texture:
        """Copies the tiles into a texture that covers `area`."""
        with self._lock:
            encoder = self._device.create_command_encoder()
            for tile, texture in tiles.items():
                if part := tile & area:
                    encoder.copy_texture_to_texture(
                        {"texture": texture, "origin": (part.left - tile.left, part.top - tile.top, 0)},
                        {"texture": whole, "origin": (part.left - area.left, part.top - area.top, 0)},
                        (part.width, part.height, 1),
                    )
            self._device.queue.submit([encoder.finish()])
        return whole

    def download(self, texture: Texture, into: np.ndarray) -> None:
        """Fills `into`, of the texture's size and sample type, with its first channels."""
        width, height, _ = texture.size
        row_bytes = -(-width * 4 * into.itemsize // ROW_ALIGNMENT) * ROW_ALIGNMENT
        with self._lock:
            buffer = self._device.create_buffer(size=row_bytes * height, usage="COPY_DST|MAP_READ")
            encoder = self._device.create_command_encoder()
            encoder.copy_texture_to_buffer(
                {"texture": texture}, {"buffer": buffer, "bytes_per_row": row_bytes}, texture.size
            )
            self._device.queue.submit([encoder.finish()])
            buffer.map_sync("READ")
            rows = np.frombuffer(buffer.read_mapped(copy=False), into.dtype).reshape(height, -1, 4)
            # NumPy is five times as slow over runs of three samples as over one channel at a time.
            for channels in [slice(None)] if into.shape[2] == 4 else range(into.shape[2]):
                into[..., channels] = rows[:, :width, channels]
            buffer.destroy()

    def finish(self) -> None:
        """Waits for all that has been asked, which also frees the textures that it held."""
        with self._lock:
            self._device.queue.on_submitted_work_done_sync()

    def run(
        self,
        shader: Shader,
        target: Texture,
        textures: Mapping[str, Texture],
        values: Values,
        *regions: Rect,
    ) -> None:
        """With `regions`, the rest of the target stays as it is."""
        constants = {key.upper(): value for key, value in values.items() if isinstance(value, int)}
        uniforms = {key: np.asarray(value, np.float32) for key, value in values.items() if not isinstance(value, int)}
        shapes = tuple((key, value.shape) for key, value in uniforms.items())
        with self._lock:
            pipeline = self._pipeline(shader, _declarations(constants, textures), shapes, target, textures)
            buffer = self._device.create_buffer_with_data(data=packed(uniforms), usage="UNIFORM")
            resources = [buffer, self._sampler, *(texture.create_view() for texture in textures.values())]
            bindings = self._device.create_bind_group(
                layout=pipeline.get_bind_group_layout(0),
                entries=[{"binding": index, "resource": resource} for index, resource in enumerate(resources)],
            )
            encoder = self._device.create_command_encoder()
            attachment = {"view": target.create_view(), "load_op": "load", "store_op": "store"}
            drawing = encoder.begin_render_pass(color_attachments=[attachment])
            drawing.set_pipeline(pipeline)
            drawing.set_bind_group(0, bindings)
            for region in regions or [Rect(0, 0, *target.size[:2])]:
                drawing.set_scissor_rect(*region)
                drawing.draw(3)
            drawing.end()
            self._device.queue.submit([encoder.finish()])

    def _pipeline(
        self, shader: Shader, declarations: str, shapes: Shapes, target: Texture, textures: Mapping[str, Texture]
    ) -> wgpu.GPURenderPipeline:
        kinds = [(_sample_type(texture), texture.dimension) for texture in textures.values()]
        key = (shader, declarations, shapes, target.format, *kinds)
        if key not in self._pipelines:
            kind, result = next(each for ending, each in RESULTS.items() if target.format.endswith(ending))
            most_handed_on = (self._device.limits["max-inter-stage-shader-variables"] - 1) * self.is_software
            entry_points = uniforms_wgsl(shapes, most_handed_on) + ENTRY_POINT % (kind, shader.prologue, result)
            code = declarations + shader_source(shader.name) + shader.functions + entry_points
            module = self._device.create_shader_module(code=code)
            slots: list[dict[str, Any]] = [
                {"buffer": {}, "visibility": "VERTEX|FRAGMENT"},
                {"sampler": {}},
                *({"texture": {"sample_type": kind, "view_dimension": dimension}} for kind, dimension in kinds),
            ]
            layout = self._device.create_bind_group_layout(
                entries=[{"binding": index, "visibility": "FRAGMENT", **slot} for index, slot in enumerate(slots)]
            )
            self._pipelines[key] = self._device.create_render_pipeline(
                layout=self._device.create_pipeline_layout(bind_group_layouts=[layout]),
                vertex={"module": module, "entry_point": "cover"},
                fragment={"module": module, "entry_point": "paint", "targets": [{"format": target.format}]},
            )
        return self._pipelines[key]


def _sample_type(texture: Texture) -> str:
    return "uint" if "uint" in texture.format else "unfilterable-float" if "32" in texture.format else "float"


def _declarations(constants: Mapping[str, int], textures: Mapping[str, Texture]) -> str:
    bound = ["bilinear: sampler"]
    bound += [
        f"{key}: texture_{each.dimension}<{'u32' if 'uint' in each.format else 'f32'}>"
        for key, each in textures.items()
    ]
    return "\n".join(
        [
            f"const LUMINANCE = vec3f{tuple(LUMINANCE.tolist())};",
            *(f"const {key} = {str(value).lower()};" for key, value in constants.items()),
            *(f"@group(0) @binding({index}) var {variable};" for index, variable in enumerate(bound, 1)),
            "",
        ]
    )
