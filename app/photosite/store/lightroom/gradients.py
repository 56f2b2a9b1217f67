"""Lightroom's masks, as far as they are plain gradients."""

import hashlib
from dataclasses import replace

from photosite.edit.masks import OFFSETS, Linear, Mask, Radial, Shape
from photosite.edit.paths import Values
from photosite.store.lightroom.settings import Settings

LISTS = [f"{kind}BasedCorrections" for kind in ("MaskGroup", "Gradient", "CircularGradient", "Paint")]
# Lightroom stores each from -1 to 1.
LOCAL_SLIDERS = {
    "LocalExposure2012": "exposure_ev", "LocalContrast2012": "contrast", "LocalHighlights2012": "highlights",
    "LocalShadows2012": "shadows", "LocalWhites2012": "whites", "LocalBlacks2012": "blacks", "LocalTexture": "texture",
    "LocalClarity2012": "clarity", "LocalDehaze": "dehaze", "LocalSaturation": "saturation",
    "LocalTemperature": "temperature", "LocalTint": "tint", "LocalSharpness": "sharpening",
}  # fmt: skip
LOCAL_STOPS = 4


def masks(settings: Settings, left_out: list[str]) -> Values:
    """A mask is taken whole or not at all. Its id follows from its content, so that it is never added twice."""
    values: Values = {}
    for number, correction in enumerate((each for name in LISTS for each in settings.structures(name)), 1):
        name = correction.text("CorrectionName") or f"Mask {number}"
        parts = [_shape(f"{n:02}", part) for n, part in enumerate(correction.structures("CorrectionMasks"))]
        ranged = any(each.number("Type") for each in correction.structures("CorrectionRangeMask"))
        if not parts or None in parts or ranged:
            left_out.append(f"the mask “{name}”")
            continue
        offsets, amount = {}, correction.number("CorrectionAmount", 0, 2, 1)
        for theirs, ours in LOCAL_SLIDERS.items():
            if ours in OFFSETS:
                scale = LOCAL_STOPS if ours == "exposure_ev" else 100
                offsets[ours] = OFFSETS[ours].clamp(round(correction.number(theirs, -1, 1) * scale * amount, 2))
        others = [key for key in correction.untaken if key.startswith("Local") and "Refine" not in key]
        if any(correction.text(key).strip("+-0.") for key in others if key != "LocalToningHue"):
            left_out.append(f"some sliders of the mask “{name}”")
        visible = correction.switch("CorrectionActive", True)
        mask = Mask(id="", name=name, visible=visible, parts=tuple(filter(None, parts)), **offsets)
        mask = replace(mask, id=f"0-{number:03}-{hashlib.sha256(repr(mask).encode()).hexdigest()[:8]}")
        values[f"masks/{mask.id}"] = mask
    return values


def _shape(shape_id: str, part: Settings) -> Shape | None:
    def place(*names: str) -> tuple[float, float]:
        return part.number(names[0], -10, 10, None), part.number(names[1], -10, 10, None)

    if part.number("MaskBlendMode") or not part.switch("MaskActive", True):
        return None
    if part.text("What") == "Mask/Gradient":
        inverted = part.switch("MaskInverted")
        return Linear(id=shape_id, inverted=inverted, start=place("FullX", "FullY"), end=place("ZeroX", "ZeroY"))
    if part.text("What") != "Mask/CircularGradient" or part.number("Angle", -360, 360):
        return None
    (left, top), (right, bottom) = place("Left", "Top"), place("Right", "Bottom")
    x, y = (left + right) / 2, (top + bottom) / 2
    return Radial(
        id=shape_id,
        inverted=part.switch("MaskInverted", not part.switch("Flipped")),
        centre=(x, y),
        first_axis=(right, y),
        second_axis=(x, bottom),
        feather=part.number("Feather", 0, 100, 50),
    )
