"""Which of Photosite's adjustments stand for Lightroom's, and which of Lightroom's have none."""

import re

import numpy as np

from photosite.edit.adjustments import BANDS, CAMERA, CONTROLS, DIAGONAL, LIGHTS, STANDARD
from photosite.edit.controls import Point, Slider
from photosite.edit.curves import curve_table
from photosite.edit.paths import Values
from photosite.store.lightroom.settings import Settings

# These have the same range and meaning in both programs. Presets that were not written by Lightroom itself often
# have the names that are marked as variants.
SLIDERS = {
    "Exposure2012": "exposure_ev", "Contrast2012": "contrast", "Highlights2012": "highlights", "Shadows2012": "shadows",
    "Whites2012": "whites", "Blacks2012": "blacks", "Texture": "texture", "Clarity2012": "clarity", "Dehaze": "dehaze",
    "Vibrance": "vibrance", "Saturation": "saturation", "Sharpness": "sharpening", "SharpenRadius": "sharpening_radius",
    "SharpenEdgeMasking": "edge_mask", "GrainAmount": "film_grain", "GrainSize": "grain_size",
    "GrainFrequency": "grain_roughness", "LensManualDistortionAmount": "distortion",
    "LensProfileDistortionScale": "lens_distortion", "LensProfileVignettingScale": "lens_fall_off",
    "ColorGradeBlending": "grading_blending",
    # Variants
    "SharpnessRadius": "sharpening_radius", "SharpnessEdgeMasking": "edge_mask", "SharpnessMasking": "edge_mask",
    "GrainRoughness": "grain_roughness", "ColorGradeBalance": "grading_balance",
} | {
    f"{theirs}{band.capitalize()}": f"{band}_{ours}"
    for theirs, ours in (
        ("HueAdjustment", "hue"), ("SaturationAdjustment", "saturation"), ("LuminanceAdjustment", "luminance"),
        ("GrayMixer", "grey"),
    )
    for band in BANDS
} | {
    f"ColorGrade{wheel}{part}": f"{'overall' if wheel == 'Global' else wheel.lower()}_{ours}"
    for wheel in ("Shadow", "Midtone", "Highlight", "Global")
    for part, ours in (("Hue", "hue"), ("Sat", "saturation"), ("Lum", "luminance"))
} | {
    f"SplitToning{name}": re.sub("(?<=.)([A-Z])", r"_\1", name).lower()
    for name in ("ShadowHue", "ShadowSaturation", "HighlightHue", "HighlightSaturation")
} | {"SplitToningBalance": "grading_balance"}  # fmt: skip
CURVES = {f"ToneCurvePV2012{channel.capitalize()}": f"{channel}_curve" for channel in ("red", "green", "blue")}
FRINGES = {"DefringePurpleAmount": "purple_fringe", "DefringeGreenAmount": "green_fringe"}
LOWEST_KELVIN = 2000
PLAIN_PROFILES = ("", "Adobe Standard", "Adobe Color", "Adobe Monochrome", "Embedded", "Default Color")
REGIONS = ("Shadows", "Darks", "Lights", "Highlights")

# Settings that have no counterpart: the pattern of their names, the value at which they do nothing, and what the user
# calls them. One with no name here either describes the file or only qualifies another setting.
WITHOUT_COUNTERPART = (
    ("(Red|Green|Blue)(Hue|Saturation)|ShadowTint", 0, "Calibration"),
    ("LuminanceSmoothing", 0, "Noise Reduction (Learned Demosaic does that)"),
    ("ColorNoiseReduction", 25, "Noise Reduction (Learned Demosaic does that)"),
    ("(Sharpen|Sharpness)Detail", 25, "Sharpening Detail"),
    ("Incremental(Temperature|Tint)", 0, "relative white balance"),
    ("Perspective(Upright|Vertical|Horizontal|Rotate|Aspect|X|Y)", 0, "Transform"),
    ("PerspectiveScale", 100, "Transform"),
    ("AutoTone", 0, "Auto Tone"),
    ("AutoGrayscaleMix", 0, "Auto B&W Mix"),
    ("HDREditMode", 0, "HDR"),
    ("Retouch(Areas|Info)|RemoveAreas", 0, "spot removal"),
    ("RedEyeInfo", 0, "red eye correction"),
    ("PointColors", 0, "Point Color"),
    ("LensBlur", 0, "Lens Blur"),
    ("CurveRefineSaturation", 100, "Refine Saturation"),
    ("Exposure|FillLight|HighlightRecovery|Clarity|Brightness|Contrast|Shadows", 0, "the tone sliders of Lightroom 3"),
    (
        "(Process|Compatible)?Version|PresetType|Cluster|UUID|Supports.*|Requires.*|.*Name(2012)?|Group|Description|"
        "Amount|Copyright|ContactInfo|CameraModelRestriction|Has(Settings|Crop)|AlreadyApplied|.*Digest|Stubbed|ShowIn.*|"
        "Crop.*|Upright.*|LensProfile.*|Defringe.*Hue(Lo|Hi)|(Luminance|Color)NoiseReduction.+|ToneCurve.*|"
        "(PostCrop)?Vignette.*|OverrideLookVignette|GrainSeed|ToneMapStrength|AsShot.*|Custom(Temperature|Tint)|"
        "AutoWhiteVersion|Preset|ColorVariance|SDR.*|HDRMaxValue|Table_.*|DepthMapInfo|RangeMaskMapInfo|Enable.*",
        0,
        "",
    ),
)
VIGNETTE_SHAPE = {"PostCropVignetteMidpoint": 50, "PostCropVignetteFeather": 50, "PostCropVignetteRoundness": 0}


def adjustments(settings: Settings, left_out: list[str]) -> Values:
    """Only those that the file mentions. What cannot be carried over is added to `left_out`."""
    values: Values = {}
    for theirs, ours in SLIDERS.items():
        if theirs in settings and isinstance(slider := CONTROLS[ours], Slider):
            if slider.unit == "°":
                values[ours] = settings.number(theirs, -360, 360) % 360
            else:
                values[ours] = settings.number(theirs, slider.low, slider.high)
    if "SplitToningBalance" in settings:
        values.setdefault("grading_blending", 100)  # as Lightroom opens what was made before Color Grading
    values |= {ours: 5 * settings.number(theirs, 0, 20) for theirs, ours in FRINGES.items() if theirs in settings}
    values |= {ours: _curve(settings, theirs) for theirs, ours in CURVES.items() if theirs in settings}
    for part in (_balance, _profile, _tone_curve, _lens):
        values |= part(settings, left_out)
    return values


def name_the_rest(settings: Settings, left_out: list[str]) -> None:
    """Those that nothing has asked for, unless they do nothing."""
    for name, value in settings.untaken.items():
        found = (entry[1:] for entry in WITHOUT_COUNTERPART if re.fullmatch(entry[0], name))
        neutral, label = next(found, (0, name))
        superseded = "Lightroom 3" in label and "Exposure2012" in settings
        if label and not superseded and not _is_idle(value, neutral):
            left_out.append(label)


def _is_idle(value: object, neutral: float) -> bool:
    if isinstance(value, list):  # An unused Point Color is a row of -1.
        return all(re.fullmatch(r"(-1(\.0*)?[, ]*)*", str(each).strip()) for each in value)
    if isinstance(value, dict):
        return str(value.get("Active")).lower() == "false"
    return bool(re.fullmatch(rf"|false|[+-]?(0|{neutral})(\.0*)?", str(value).strip().lower()))


def _balance(settings: Settings, left_out: list[str]) -> Values:
    kind, values = settings.text("WhiteBalance"), {}
    if kind in LIGHTS:
        values = dict(zip(("temperature", "tint"), map(float, LIGHTS[kind]), strict=True))
    if "Temperature" in settings:
        if (kelvin := settings.number("Temperature", -50_000, 50_000)) >= LOWEST_KELVIN:
            values["temperature"] = kelvin
        elif kelvin:  # Its maker meant a shift from the photo's own.
            left_out.append("relative white balance")
    if "Tint" in settings:
        tint = settings.number("Tint", -150, 150)
        if "Temperature" not in settings or "temperature" in values:
            values["tint"] = tint
        elif tint:
            left_out.append("relative white balance")
    if kind == "Auto" and "temperature" not in values:
        left_out.append("Auto white balance")
    return {"temperature": None, "tint": None} if kind == "As Shot" else values


def _profile(settings: Settings, left_out: list[str]) -> Values:
    values: Values = {}
    looks = [look.text("Name") for look in settings.structures("Look")]
    if (profile := settings.text("CameraProfile")) or any(looks):
        values = {"profile": CAMERA if profile.startswith("Camera ") else STANDARD, "look": ""}
    for name in (profile, *looks):
        if name not in (*PLAIN_PROFILES, "Camera Standard") and not name.startswith("ACR "):
            left_out.append(f"the profile “{name}”")
    treatment = settings.text("Treatment")
    if settings.switch("ConvertToGrayscale") or "Monochrome" in f"{treatment} {profile} {looks}":
        values["monochrome"] = True
    elif "ConvertToGrayscale" in settings or treatment or any(looks):
        values["monochrome"] = False
    return values


def _lens(settings: Settings, left_out: list[str]) -> Values:
    values: Values = {}
    # Off, Lightroom still applies the corrections that a camera records, so that switches nothing off here.
    if settings.switch("LensProfileEnable"):
        values["lens_correction"] = True
    if "AutoLateralCA" in settings:
        values["lateral_colour"] = settings.switch("AutoLateralCA")
    if amounts := [settings.number(name) for name in ("PostCropVignetteAmount", "VignetteAmount") if name in settings]:
        values["vignetting"] = min(100, max(-100, sum(amounts)))
    shaped = any(settings.number(name, default=usual) != usual for name, usual in VIGNETTE_SHAPE.items())
    if shaped and values.get("vignetting"):
        left_out.append("the vignette's shape")
    return values


def _curve(settings: Settings, name: str) -> tuple[Point, ...]:
    return tuple((round(x / 255, 4), round(y / 255, 4)) for x, y in settings.points(name)) or DIAGONAL


def _tone_curve(settings: Settings, left_out: list[str]) -> Values:
    """The parametric curve becomes points, under the point curve. Adobe does not publish its exact shape."""
    points = _curve(settings, "ToneCurvePV2012")
    amounts = np.array([settings.number(f"Parametric{region}") for region in REGIONS]) / 100
    splits = {"Shadow": 25, "Midtone": 50, "Highlight": 75}
    dark, middle, light = (settings.number(f"Parametric{name}Split", 1, 99, at) / 100 for name, at in splits.items())
    if not amounts.any():
        return {"curve": points} if "ToneCurvePV2012" in settings else {}
    xs = np.linspace(0, 1, 9)
    ys = xs.copy()
    for amount, peak, start, end in zip(
        amounts,
        (dark / 2, (dark + middle) / 2, (middle + light) / 2, (light + 1) / 2),
        (0, 0, dark, middle),
        (middle, light, 1, 1),
        strict=True,
    ):
        ys += amount * 0.11 * np.sin(np.interp(xs, (start, peak, end), (0, np.pi / 2, np.pi)))
    ys = curve_table(points, np.maximum.accumulate(ys.clip(0, 1))).clip(0, 1)
    return {"curve": tuple(zip(xs.tolist(), ys.round(4).tolist(), strict=True))}
