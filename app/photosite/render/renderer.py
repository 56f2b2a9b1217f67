"""The pipeline from the layers to finished pixels, for the screen and for every export alike."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from photosite.colorimetry import SRGB, RgbSpace
from photosite.edit.edit import COLOUR, DETAIL, DIAGONAL, LENS, LIGHT, Edit
from photosite.photo import tone
from photosite.photo.colour import output_from_working
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.gpu import Texture, Values
from photosite.render.pyramid import Pyramid
from photosite.render.sources import Sources

TEXELS = {"uint8": "rgba8unorm", "uint16": "rgba16uint", "float32": "rgba32float"}
SMOOTHING_STEPS = (1, 2, 4, 8)
# How much of the noise is left for each level of smoothing to find.
SMOOTHING_VARIANCES = (1, 0.25, 0.08, 0.025)
LENS_GRIDS = ("shading", "distortion", "lateral_colour")


@dataclass(frozen=True)
class Output:
    space: RgbSpace | None = SRGB
    """None is linear camera RGB, as GrainBlend leaves it."""
    warn_of_clipping: bool = False


class Renderer:
    """Keeps each pass's last result, so that moving a slider repeats only the passes after it."""

    def __init__(self, scene: Sources) -> None:
        self.scene = scene
        self._results: dict[str, tuple[object, Texture]] = {}
        self._serials: dict[Texture | None, int] = {}
        self._runs = 0

    def render(self, edit: Edit, view: View, output: Output, into: np.ndarray) -> None:
        """Fills `into`, which has the region's size, and three or four channels."""
        smoothing = output.space and (edit.luminance_smoothing or edit.colour_smoothing)
        margin = 1 + (sum(SMOOTHING_STEPS) if smoothing else 0)
        grown = View(view.geometry, view.scale, view.region.grown(margin))
        area = self.sensor_area(edit, grown)
        textures, values = self._develop_inputs(edit, view, output.space) if output.space else ({}, {})
        values |= {"margin": float(margin), "warn_of_clipping": output.warn_of_clipping}
        # Where resampling would only copy pixels, the last pass reads the network's layer itself.
        in_place = view.scale == 1 and not (edit.angle or self.scene.lens_textures(edit.lens_correction))
        if output.space and in_place and not smoothing and (layer := self._learned_alone(edit, view, area)):
            camera, place = layer.source(0, area)
            values |= {**self.scene.highlights, **place, "from_layer": True}
        else:
            camera = self._blend(edit, grown, area)
            if smoothing:
                camera = self._smooth(camera, edit, view.scale)
            place = {"source_origin": (0, 0), "source_size": camera.size[:2]}
            values |= {**place, "rebuild_highlights": False, "from_layer": False}
        name = "develop" if output.space else "copy"
        result = self._run(name, name, view.region, textures | {"source": camera}, values, TEXELS[into.dtype.name])
        self.scene.gpu.download(result, into)

    def sensor_area(self, edit: Edit, view: View) -> Rect:
        """All of the sensor that a view can draw on."""
        photo, reach = self.scene.photo, (sum(SMOOTHING_STEPS) + 4) / view.scale
        if "distortion" in self.scene.lens_textures(edit.lens_correction):
            reach += photo.lens.reach
        return view.geometry.sensor_bounds(view.scale, view.region).grown(math.ceil(reach)) & photo.mosaic.frame

    def _learned_alone(self, edit: Edit, view: View, area: Rect) -> Pyramid | None:
        """The network's layer, if nothing of the classical one shows in `area`."""
        layer = self.scene.learned_at(view.level)
        return layer if layer and edit.learned and edit.strength == 100 and layer.covers(area) else None

    def _blend(self, edit: Edit, view: View, area: Rect) -> Texture:
        if alone := self._learned_alone(edit, view, area):
            return self._resample("learned", alone, edit, view, area)
        scene = self.scene
        learned = scene.learned_at(view.level) if edit.learned else None
        classical = self._resample("classical", scene.classical(view.level, area), edit, view, area)
        if not (learned and learned.tiles_in(area)):
            return classical
        textures = {"classical": classical, "learned": self._resample("learned", learned, edit, view, area)}
        values = {"grain": 1 - edit.strength / 100, "balance": scene.photo.profile.balance}
        return self._run("blend", "grain_blend", view.region, textures, values)

    def _resample(self, slot: str, layer: Pyramid, edit: Edit, view: View, area: Rect) -> Texture:
        scene, level = self.scene, view.level
        (source, place), grids = layer.source(level, area), scene.lens_textures(edit.lens_correction)
        values = {
            **scene.highlights,
            **{name: name in grids for name in LENS_GRIDS},
            **self._placement(view),
            **place,
            "source_scale": 0.5**level,
            "reduce": bool(view.scale < 1),
            "spread": 0.3 * 0.5**level / view.scale - 0.15,
            "between_pixels": "distortion" in grids or edit.angle != 0,
        }
        if level:
            values["rebuild_highlights"] = False  # The halving has done it.
        textures = dict.fromkeys(LENS_GRIDS, scene.blank) | grids | {"source": source}
        return self._run(slot, "resample", view.region, textures, values, version=layer.tiles_in(area))

    def _smooth(self, camera: Texture, edit: Edit, scale: float) -> Texture:
        photo = self.scene.photo
        for step, variance in zip(SMOOTHING_STEPS, SMOOTHING_VARIANCES, strict=True):
            if step * scale > 0.7:  # A reduced view has averaged the finer noise away.
                noise = photo.noise.scaled(variance**0.5)
                values = {
                    **edit.uniforms(DETAIL),
                    "step": float(round(step * scale)),
                    "balance": photo.profile.balance,
                    "gain": noise.gain,
                    "read_variance": noise.read_variance,
                }
                camera = self._run(f"smooth {step}", "smooth", Rect(0, 0, *camera.size[:2]), {"source": camera}, values)
        return camera

    def _develop_inputs(self, edit: Edit, view: View, space: RgbSpace) -> tuple[dict[str, Texture], dict[str, Any]]:
        scene, photo, frame = self.scene, self.scene.photo, view.geometry.frame(view.scale)
        local_tone, curve = bool(edit.highlights or edit.shadows), edit.curve != DIAGONAL
        textures = {
            "surroundings": scene.surroundings if local_tone else scene.blank,
            "curve": scene.gpu.texture_of(tone.curve_table(edit.curve)[None, :, None]) if curve else scene.blank,
        }
        return textures, {
            **edit.uniforms(LENS, LIGHT, COLOUR, DETAIL),
            **self._placement(view),
            "local_tone": local_tone,
            "curve": curve,
            "sharpen": edit.sharpening > 0,
            "colourful": float(not edit.monochrome),
            "centre": (frame.width / 2 - view.region.left, frame.height / 2 - view.region.top),
            "radius": math.hypot(frame.width, frame.height) / 2,
            "grey": tone.MIDDLE_GREY,
            "darkest": tone.DARKEST,
            "baseline_ev": float(photo.description.colour.baseline_exposure_ev),
            "balance": photo.profile.balance,
            "working_from_camera": photo.profile.working_from_camera(edit.temperature, edit.tint),
            "output_from_working": output_from_working(space),
            "encoding": space.curve,
        }

    def _placement(self, view: View) -> Values:
        return {
            "sensor_from_view": view.geometry.sensor_from_view(view.scale, view.region),
            "sensor_size": self.scene.photo.mosaic.frame[2:],
        }

    def _run(
        self,
        slot: str,
        name: str,
        size: Rect,
        textures: Mapping[str, Texture],
        values: Values,
        texel: str = "rgba16float",
        version: int = 0,
    ) -> Texture:
        """Runs a pass into the slot's texture, unless that already holds the result of the same inputs."""
        sources = [(texture, self._serials.get(texture)) for texture in textures.values()]
        inputs = (size[2:], texel, version, sources, [np.asarray(value).tobytes() for value in values.values()])
        last_inputs, target = self._results.get(slot, (None, None))
        if target is None or (*target.size[:2], target.format) != (size.width, size.height, texel):
            self._serials.pop(target, None)
            target = self.scene.gpu.texture(size.width, size.height, texel)
        if inputs != last_inputs:
            self.scene.gpu.run(name, target, textures, values)
            self._runs += 1
            self._serials[target] = self._runs
            self._results[slot] = inputs, target
        return target
