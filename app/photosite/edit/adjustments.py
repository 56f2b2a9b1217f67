"""The adjustments of a whole photo.

Each line below is the one declaration of an adjustment. Its widget, sidecar field, command-line option, shader
uniform, place in Copy Settings and, if it is local, its slider in every mask all follow from it.
"""

from dataclasses import dataclass

from photosite.edit.controls import Choice, Corners, OneOf, Packed, Point, Points, Slider, Switch, Whole, controls_of
from photosite.edit.controls import declare as _

LEARNED, PROFILE, LENS, BALANCE, LIGHT, COLOUR, DETAIL, CROP = GROUPS = (
    "Learned Demosaic", "Profile", "Lens", "White Balance", "Light", "Colour", "Detail", "Crop",
)  # fmt: skip
STANDARD, CAMERA = "standard", "camera"
FRAMINGS = ("camera", "whole", "recorded")
DIAGONAL = ((0.0, 0.0), (1.0, 1.0))


@dataclass(frozen=True, kw_only=True)
class Adjustments:
    learned: bool = _(True, Switch(LEARNED, "Learned Demosaic", "Demosaic and denoise with the network"))
    strength: float = _(100, Slider(LEARNED, "Strength", "Lower it to bring back neutral grain", 0, 100, local=True))
    model: str = _("balanced", Choice(LEARNED, "Model", "Which network to use"))
    noise_level: float = _(100, Slider(LEARNED, "Noise level", "Scales the noise that the network expects", 25, 300))
    repair: bool = _(True, Switch(LEARNED, "Repair the sensor's faults", "Hot pixels, stripes and blotches"))

    profile: str = _(
        STANDARD, Choice(PROFILE, "Profile", "standard, camera to match its JPEG, or a DCP file", in_panel=False)
    )
    look: str = _("", Packed(PROFILE, "Look", "The Camera profile of the photo that it was pasted from"))

    lens_correction: bool = _(True, Switch(LENS, "Correct the lens", "Undo distortion, fall-off and lateral colour"))
    lens_profile: str = _("", Packed(LENS, "Lens profile", "One that another machine may lack"))
    lens_distortion: float = _(
        100, Slider(LENS, "Straightness", "How much of the profile's distortion to undo", 0, 200)
    )
    lens_fall_off: float = _(100, Slider(LENS, "Evenness", "How much of the profile's fall-off to undo", 0, 200))
    lateral_colour: bool = _(
        False, Switch(LENS, "Remove colour fringes", "Measured in the picture, if no profile has it")
    )
    distortion: float = _(0, Slider(LENS, "Distortion", "To the right undoes barrel, and to the left pincushion"))
    vignetting: float = _(0, Slider(LENS, "Vignetting", "Darkens or brightens the corners"))

    # None is as shot.
    temperature: float | None = _(
        None, Slider(BALANCE, "Temperature", "Of the light", 1200, 100_000, 10, "K", True, local=True)
    )
    tint: float | None = _(None, Slider(BALANCE, "Tint", "From green to magenta", -300, 300, local=True))

    exposure_ev: float = _(0, Slider(LIGHT, "Exposure", "In stops", -5, 5, 0.01, "EV", local=True))
    contrast: float = _(0, Slider(LIGHT, "Contrast", "About middle grey", local=True))
    highlights: float = _(0, Slider(LIGHT, "Highlights", "Darkens or brightens bright areas", local=True))
    shadows: float = _(0, Slider(LIGHT, "Shadows", "Darkens or brightens dark areas", local=True))
    whites: float = _(0, Slider(LIGHT, "Whites", "Moves the white point", local=True))
    blacks: float = _(0, Slider(LIGHT, "Blacks", "Moves the black point", local=True))
    curve: tuple[Point, ...] = _(DIAGONAL, Points(LIGHT, "Tone curve", "Points that the tone curve passes through"))

    vibrance: float = _(0, Slider(COLOUR, "Vibrance", "Saturates dull colours most, and skin least", local=True))
    saturation: float = _(0, Slider(COLOUR, "Saturation", "Saturates all colours alike", local=True))
    monochrome: bool = _(False, Switch(COLOUR, "Black and white", "Leave out the colour"))

    sharpening: float = _(35, Slider(DETAIL, "Sharpening", "Judge it at 100%", 0, 150, local=True))
    luminance_smoothing: float = _(
        0, Slider(DETAIL, "Luma noise", "Smooths grain, without the network", 0, 100, local=True)
    )
    colour_smoothing: float = _(
        0, Slider(DETAIL, "Colour noise", "Smooths blotches, without the network", 0, 100, local=True)
    )

    framing: str = _(
        "camera", OneOf(CROP, "Frame", "The aspect ratio chosen in the camera, or the whole sensor", FRAMINGS)
    )
    crop: tuple[Point, ...] = _(
        DIAGONAL, Corners(CROP, "Crop", "Two corners, as shares of the straightened picture", in_panel=False)
    )
    angle: float = _(0, Slider(CROP, "Straighten", "Degrees clockwise", -45, 45, 0.05, "°"))
    vertical: float = _(0, Slider(CROP, "Vertical", "Widens the top, as if the camera had been level"))
    horizontal: float = _(0, Slider(CROP, "Horizontal", "Enlarges the left, as if the camera had faced the wall"))
    quarter_turns: int = _(0, Whole(CROP, "Rotate", "Quarter turns clockwise", 0, 3, in_panel=False))
    flipped: bool = _(False, Switch(CROP, "Flip", "Mirror left and right, after rotating", in_panel=False))


CONTROLS = controls_of(Adjustments)
