"""What a camera profile gives the last stage. gpu_shaders/profile.wgsl uses it."""

from typing import Any

import numpy as np

from photosite.colorimetry import OUTPUT_SPACES
from photosite.edit.curves import CURVE_SAMPLES, curve_table
from photosite.edit.edit import Edit
from photosite.photo.colour import WORKING_SPACE
from photosite.raw.capture import HsvTable
from photosite.render.sources import Sources
from photosite.render.stages.stage import Optionals

# Goes with Photosite's tone curve, which is gentler than cameras' and Adobe's, and so adds less colour.
CAMERA_SATURATION = 1.08


def profile_inputs(sources: Sources, edit: Edit) -> tuple[Optionals, dict[str, Any]]:
    profile = sources.photo.profile_named(edit.profile)
    colour, white = profile.colour, (edit.temperature, edit.tint)
    hue_sat_map, prophoto = profile.hue_sat_map(*white), OUTPUT_SPACES["prophoto"]
    values: dict[str, Any] = {
        "baseline_ev": float(profile.baseline_ev),
        "working_from_camera": profile.working_from_camera(*white),
        "prophoto_from_working": prophoto.from_space(WORKING_SPACE),
        "working_from_prophoto": WORKING_SPACE.from_space(prophoto),
        "richness": CAMERA_SATURATION if colour.tone_curve is None else 1.0,
        "hue_sat_map_encoded": bool(hue_sat_map and hue_sat_map.encoded),
        "look_table_encoded": bool(colour.look and colour.look.encoded),
    }
    tables: Optionals = dict.fromkeys(("hue_sat_map", "look_table", "gain_table", "profile_curve"))
    if hue_sat_map:
        tables["hue_sat_map"] = sources.table("hue_sat_map", (profile, white), lambda: _wrapped(hue_sat_map))
    if look_table := colour.look:
        tables["look_table"] = sources.table("look_table", profile, lambda: _wrapped(look_table))
    if (points := colour.tone_curve) is not None:
        tables["profile_curve"] = sources.table("profile_curve", profile, lambda: _on_roots(points))
    if gain := colour.gain_table:
        tables["gain_table"] = sources.table("gain_table", profile, lambda: gain.gains[..., None])
    place, weights = (gain.origin + gain.spacing, (*gain.weights, gain.gamma)) if gain else ((0.0,) * 4, (0.0,) * 6)
    values |= {"gain_place": place, "gain_colours": weights[:3], "gain_ends": weights[3:]}
    return tables, values


def _wrapped(table: HsvTable) -> np.ndarray:
    """The first hue follows the last."""
    return np.concatenate([table.entries, table.entries[:, :1]], 1)


def _on_roots(points: np.ndarray) -> np.ndarray:
    """From the root of the scene's light to that of the display's, where even steps suit the shadows."""
    return np.sqrt(curve_table(points, np.linspace(0, 1, 2 * CURVE_SAMPLES) ** 2).clip(0))[None, :, None]
