"""What a camera profile gives the last stage. gpu_shaders/profile.wgsl uses it."""

from typing import Any

import numpy as np

from photosite.colorimetry import OUTPUT_SPACES, SRGB, RgbSpace
from photosite.edit.adjustments import CAMERA
from photosite.edit.curves import CURVE_SAMPLES, curve_table
from photosite.edit.edit import Edit
from photosite.photo.camera_look import Look
from photosite.photo.colour import output_from_working
from photosite.raw.capture import HsvTable
from photosite.render.gpu import Texture
from photosite.render.sources import Sources

# Goes with Photosite's tone curve, which is gentler than cameras' and Adobe's, and so adds less colour.
CAMERA_SATURATION = 1.08


def profile_inputs(sources: Sources, edit: Edit, space: RgbSpace) -> tuple[dict[str, Texture], dict[str, Any]]:
    profile = sources.photo.profile_named(edit.profile)
    colour, white = profile.colour, (edit.temperature, edit.tint)
    hue_sat_map, look = profile.hue_sat_map(*white), Look.unpacked(edit.look) if edit.profile == CAMERA else None
    prophoto_from_working = output_from_working(OUTPUT_SPACES["prophoto"])
    values: dict[str, Any] = {
        "baseline_ev": float(profile.baseline_ev),
        "look_ev": look.exposure_ev if look else 0.0,
        "working_from_camera": profile.working_from_camera(*white),
        "prophoto_from_working": prophoto_from_working,
        "working_from_prophoto": np.linalg.inv(prophoto_from_working),
        "richness": CAMERA_SATURATION if colour.tone_curve is None else 1.0,
        "hue_sat_map_encoded": bool(hue_sat_map and hue_sat_map.encoded),
        "look_table_encoded": bool(colour.look and colour.look.encoded),
        "output_from_working": output_from_working(SRGB if look else space),
        "output_from_srgb": output_from_working(space) @ np.linalg.inv(output_from_working(SRGB)),
    }
    tables = dict.fromkeys(("hue_sat_map", "look_table", "gain_table", "camera_look"), sources.blank_volume)
    tables["profile_curve"] = sources.blank
    if hue_sat_map:
        tables["hue_sat_map"] = sources.table("hue_sat_map", (profile, white), lambda: _wrapped(hue_sat_map))
    if look_table := colour.look:
        tables["look_table"] = sources.table("look_table", profile, lambda: _wrapped(look_table))
    if (points := colour.tone_curve) is not None:
        tables["profile_curve"] = sources.table("profile_curve", profile, lambda: _on_roots(points))
    if gain := colour.gain_table:
        tables["gain_table"] = sources.table("gain_table", profile, lambda: gain.gains[..., None])
    if look:
        tables["camera_look"] = sources.table("camera_look", edit.look, lambda: look.table)
    place, weights = (gain.origin + gain.spacing, (*gain.weights, gain.gamma)) if gain else ((0.0,) * 4, (0.0,) * 6)
    values |= {"gain_place": place, "gain_colours": weights[:3], "gain_ends": weights[3:]}
    return tables, values | {name: table not in (sources.blank, sources.blank_volume) for name, table in tables.items()}


def _wrapped(table: HsvTable) -> np.ndarray:
    """The first hue follows the last."""
    return np.concatenate([table.entries, table.entries[:, :1]], 1)


def _on_roots(points: np.ndarray) -> np.ndarray:
    """From the root of the scene's light to that of the display's, where even steps suit the shadows."""
    return np.sqrt(curve_table(points, np.linspace(0, 1, 2 * CURVE_SAMPLES) ** 2).clip(0))[None, :, None]
