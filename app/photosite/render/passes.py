"""Runs passes, and keeps the last result of each, so that moving a slider repeats only the passes after it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from photosite.rect import Rect
from photosite.render.gpu import Gpu, Shader, Texture, Values, shader_source


@dataclass(frozen=True)
class Image:
    texture: Texture
    rect: Rect
    """What it covers."""
    version: int = 0
    """It changes whenever the texture's pixels do."""


Inputs = Mapping[str, Image | Texture]
"""A plain texture never changes. For an image, the pass also gets the uniform NAME_place that images.wgsl takes."""


def _comparable(value: object) -> object:
    return value.tobytes() if isinstance(value, np.ndarray) else value


@lru_cache(256)
def uniforms_named(shader: Shader) -> frozenset[str]:
    return frozenset(re.findall(r"\bu\.(\w+)", shader_source(shader.name) + shader.functions + shader.prologue))


class Passes:
    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._results: dict[str, tuple[object, Image]] = {}
        self._kept: dict[str, tuple[object, Any]] = {}

    def kept[T](self, slot: str, key: object, make: Callable[[], T]) -> T:
        """What is made again only when `key` changes."""
        if slot not in self._kept or self._kept[slot][0] != key:
            self._kept[slot] = key, make()
        return self._kept[slot][1]

    def table(self, slot: str, key: object, make: Callable[[], np.ndarray]) -> Texture:
        """Like `Sources.table`, for what depends on the view."""
        return self.kept(slot, key, lambda: self._gpu.texture_of(make()))

    def run(
        self,
        slot: str,
        shader: Shader,
        rect: Rect,
        inputs: Inputs,
        values: Values,
        texel: str = "rgba16float",
        only: Sequence[Rect] = (),
    ) -> Image:
        """Into the slot's texture, unless that already holds the result of the same inputs.

        A pass that changes `only` some parts of its input `camera` is run on those alone, over a copy.
        """
        named = uniforms_named(shader)
        textures, values = {}, dict(values)
        for name, each in inputs.items():
            textures[name] = each.texture if isinstance(each, Image) else each
            if isinstance(each, Image) and f"{name}_place" in named:
                values[f"{name}_place"] = (rect.left - each.rect.left, rect.top - each.rect.top, *each.rect[2:])
        key = (shader, rect, texel, inputs, [_comparable(value) for value in values.values()])
        last_key, last = self._results.pop(slot, (None, None))
        if last is None or key != last_key:
            fits = last and (last.rect[2:], last.texture.format) == (rect[2:], texel)
            target = last.texture if last and fits else self._gpu.texture(rect.width, rect.height, texel)
            if only and isinstance(camera := inputs["camera"], Image):
                self._gpu.paste({camera.rect: camera.texture}, target, rect)
            self._gpu.run(shader, target, textures, values, *(part.moved(-rect.left, -rect.top) for part in only))
            last = Image(target, rect, last.version + 1 if last else 0)
        self._results[slot] = key, last
        return last
