"""Covers spots with other parts of the picture, in both demosaics alike."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from photosite.edit.edit import Edit
from photosite.edit.spots import MOST_SPOTS, Spot
from photosite.errors import PhotositeError
from photosite.photo.healing import LIGHT_FLOOR, PATCH_SIDE, area_of
from photosite.photo.warp import View, Warp
from photosite.rect import Rect
from photosite.render.gpu import Shader
from photosite.render.stages.stage import Output, Stage, Work

PATCHES_IN_A_ROW = 8


class _Placed(NamedTuple):
    spot: Spot
    area: Rect
    """On the sensor. The rest is in the view's pixels."""
    bounds: Rect
    step: tuple[int, int]
    """To its source. It is whole, so that the grain stays sharp."""


class Heal(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return bool(edit.spots) and output.space is not None

    def needs(self, edit: Edit, view: View, rect: Rect) -> Rect:
        sources = [(each.bounds & rect).moved(*each.step) for each in _within(edit, view, rect)]
        return Rect.around([rect, *sources])

    def run(self, work: Work, rect: Rect) -> None:
        if not (placed := _within(work.edit, work.view, rect)):
            return
        inputs, warp_values = work.warp_inputs(rect)
        values: dict[str, Any] = {**warp_values, "patch_side": float(PATCH_SIDE), "light_floor": LIGHT_FLOOR}
        lines = ["fn shade(position: vec2f) -> vec4f {", "var rgb = pixel(camera, u.camera_place, position);"]
        # The last is repeated with empty bounds up to a power of four, so that few shaders are ever compiled.
        for n in range(4 ** (((len(placed) - 1).bit_length() + 1) // 2)):
            _, area, bounds, step = placed[min(n, len(placed) - 1)]
            bounds = bounds.moved(-rect.left, -rect.top) if n < len(placed) else Rect(0, 0, 0, 0)
            values[f"bounds_{n}"], values[f"area_{n}"] = (*bounds[:2], bounds.right, bounds.bottom), tuple(area)
            values[f"source_{n}"] = (*step, n % PATCHES_IN_A_ROW, n // PATCHES_IN_A_ROW)
            lines.append(f"rgb = covered(rgb, position, u.bounds_{n}, u.area_{n}, u.source_{n});")
        shader = Shader("heal", "\n".join([*lines, "return rgb;", "}"]))
        spots, lens = tuple(each.spot for each in placed), work.sources.photo.lens(work.edit)
        atlas = work.sources.table(
            "patches", (spots, lens), lambda: _atlas([work.sources.patch(each, lens) for each in spots])
        )
        inputs = {**inputs, "patches": atlas}
        work.camera = work.passes.run("heal", shader, rect, {**inputs, "camera": work.camera}, values)
        if work.classical:
            work.classical = work.passes.run(
                "heal classical", shader, rect, {**inputs, "camera": work.classical}, values
            )


def _within(edit: Edit, view: View, rect: Rect) -> list[_Placed]:
    if len(edit.spots) > MOST_SPOTS:
        raise PhotositeError(f"its edit has more than the limit of {MOST_SPOTS} spots")
    return [each for spot in edit.spots if ((each := _placed(spot, view.warp, view.scale)).bounds & rect).area]


@lru_cache(4 * MOST_SPOTS)
def _placed(spot: Spot, warp: Warp, scale: float) -> _Placed:
    area = area_of(spot, warp.sensor)
    places = np.array([(0, 0), (0, 1), (1, 0), (1, 1), (0.5, 0.5)]) * area[2:] + area[:2]
    *corners, middle, source = (
        warp.to_picture(np.r_[places, places[-1:] + np.multiply(spot.offset, warp.sensor[2:])]) * scale
    )
    bounds = Rect.between(
        *np.floor(np.min(corners, 0)).astype(int).tolist(), *np.ceil(np.max(corners, 0)).astype(int).tolist()
    )
    across, down = (
        (source - middle).clip(-scale * max(warp.sensor[2:]), scale * max(warp.sensor[2:])).round().astype(int).tolist()
    )
    return _Placed(spot, area, bounds, (across, down))


def _atlas(patches: list[np.ndarray]) -> np.ndarray:
    patches = patches + patches[:1] * (-len(patches) % PATCHES_IN_A_ROW)
    rows = np.reshape(patches, (-1, PATCHES_IN_A_ROW, PATCH_SIDE, PATCH_SIDE, 4)).swapaxes(1, 2)
    return rows.reshape(-1, PATCHES_IN_A_ROW * PATCH_SIDE, 4)
