"""What the photographer has asked for.

Each line below is the one declaration of an adjustment. Its widget, sidecar field, command-line option, shader
uniform and place in Copy Settings all follow from it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from photosite.edit.controls import Choice, Control, Corners, Points, Slider, Switch, Turns

T = TypeVar("T")
Point = tuple[float, float]

LEARNED, LENS, BALANCE, LIGHT, COLOUR, DETAIL, CROP = GROUPS = (
    "Learned Demosaic", "Lens", "White Balance", "Light", "Colour", "Detail", "Crop",
)  # fmt: skip
DIAGONAL = ((0.0, 0.0), (1.0, 1.0))


def _(default: T, control: Control) -> T:
    return field(default=default, metadata={"control": control})


@dataclass(frozen=True)
class Edit:
    learned: bool = _(True, Switch(LEARNED, "Learned Demosaic", "Demosaic and denoise with the network"))
    strength: float = _(100, Slider(LEARNED, "Strength", "Lower it to bring back neutral grain", 0, 100))
    model: str = _("balanced", Choice(LEARNED, "Model", "Which network to use"))
    noise_level: float = _(100, Slider(LEARNED, "Noise level", "Scales the noise that the network expects", 25, 300))
    repair: bool = _(True, Switch(LEARNED, "Repair hot pixels", "Replace hot and dead photosites first"))

    lens_correction: bool = _(True, Switch(LENS, "Correct the lens", "Undo distortion, fall-off and lateral colour"))
    vignetting: float = _(0, Slider(LENS, "Vignetting", "Darkens or brightens the corners"))

    # None is as shot.
    temperature: float | None = _(None, Slider(BALANCE, "Temperature", "Of the light", 2000, 25000, 10, "K", True))
    tint: float | None = _(None, Slider(BALANCE, "Tint", "From green to magenta", -150, 150))

    exposure_ev: float = _(0, Slider(LIGHT, "Exposure", "In stops", -5, 5, 0.01, "EV"))
    contrast: float = _(0, Slider(LIGHT, "Contrast", "About middle grey"))
    highlights: float = _(0, Slider(LIGHT, "Highlights", "Darkens or brightens bright areas"))
    shadows: float = _(0, Slider(LIGHT, "Shadows", "Darkens or brightens dark areas"))
    whites: float = _(0, Slider(LIGHT, "Whites", "Moves the white point"))
    blacks: float = _(0, Slider(LIGHT, "Blacks", "Moves the black point"))
    curve: tuple[Point, ...] = _(DIAGONAL, Points(LIGHT, "Tone curve", "Points that the tone curve passes through"))

    vibrance: float = _(0, Slider(COLOUR, "Vibrance", "Saturates dull colours most, and skin least"))
    saturation: float = _(0, Slider(COLOUR, "Saturation", "Saturates all colours alike"))
    monochrome: bool = _(False, Switch(COLOUR, "Black and white", "Leave out the colour"))

    sharpening: float = _(35, Slider(DETAIL, "Sharpening", "Judge it at 100%", 0, 150))
    luminance_smoothing: float = _(0, Slider(DETAIL, "Luma noise", "Smooths grain, without the network", 0, 100))
    colour_smoothing: float = _(0, Slider(DETAIL, "Colour noise", "Smooths blotches, without the network", 0, 100))

    crop: tuple[Point, ...] = _(DIAGONAL, Corners(CROP, "Crop", "Two corners, as shares of the straightened picture"))
    angle: float = _(0, Slider(CROP, "Straighten", "Degrees clockwise", -45, 45, 0.05, "°"))
    quarter_turns: int = _(0, Turns(CROP, "Rotate", "Quarter turns clockwise", 0, 3))
    flipped: bool = _(False, Switch(CROP, "Flip", "Mirror left and right, after rotating"))

    def changed(self, **values: Any) -> "Edit":
        return replace(self, **values)

    def differences(self, other: "Edit") -> dict[str, Any]:
        """This edit's values where they are not the other's."""
        return {name: value for name, value in vars(self).items() if value != getattr(other, name)}

    def of_groups(self, groups: set[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name, control in CONTROLS.items() if control.group in groups}

    def uniforms(self, *groups: str) -> dict[str, float]:
        return {
            name: getattr(self, name) / (1 if control.unit else 100)
            for name, control in CONTROLS.items()
            if isinstance(control, Slider) and control.group in groups
        }


CONTROLS: dict[str, Control] = {declared.name: declared.metadata["control"] for declared in fields(Edit)}


def format_values(values: Mapping[str, Any]) -> dict[str, str | None]:
    return {name: None if value is None else CONTROLS[name].format(value) for name, value in values.items()}


def parse_values(texts: Mapping[str, str | None]) -> dict[str, Any]:
    defaults = vars(Edit())
    return {name: defaults[name] if text is None else CONTROLS[name].parse(text) for name, text in texts.items()}
