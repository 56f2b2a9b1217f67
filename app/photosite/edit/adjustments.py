"""The adjustments of a whole photo.

Each line below is the one declaration of an adjustment. Its widget, sidecar field, command-line option, shader
uniform, place in Copy Settings and, if it is local, its slider in every mask all follow from it.
"""

from dataclasses import dataclass

from photosite.edit.controls import Choice, Corners, OneOf, Packed, Point, Points, Slider, Switch, Whole, controls_of
from photosite.edit.controls import declare as _

LEARNED, BALANCE, LIGHT, PRESENCE, COLOUR, CURVES, MIXER, GRADING, PROFILE, DETAIL, LENS, FILM_GRAIN, CROP = GROUPS = (
    "Learned Demosaic", "White Balance", "Light", "Presence", "Colour", "Curves", "Colour Mixer", "Colour Grading",
    "Profile", "Detail", "Lens", "Film Grain", "Crop",
)  # fmt: skip
BANDS = ("red", "orange", "yellow", "green", "aqua", "blue", "purple", "magenta")
MIXES = {
    "hue": "Turns {} towards the band before or after it",
    "saturation": "Makes {} duller or purer",
    "luminance": "Darkens or brightens {}",
    "grey": "How dark or bright {} is in black and white",
}
WHEELS = ("shadow", "midtone", "highlight", "overall")
STANDARD, CAMERA = "standard", "camera"
FRAMINGS = ("camera", "whole", "recorded")
# Kelvins and tint, under the names and with the values that Lightroom has.
LIGHTS = {
    "Daylight": (5500, 10),
    "Cloudy": (6500, 10),
    "Shade": (7500, 10),
    "Tungsten": (2850, 0),
    "Fluorescent": (3800, 21),
    "Flash": (5500, 0),
}
DIAGONAL = ((0.0, 0.0), (1.0, 1.0))


def _band(band: str, mix: str) -> Slider:
    return Slider(MIXER, f"{band.capitalize()} {mix}", MIXES[mix].format(band), caption=band.capitalize())


def _wheel(wheel: str, part: str) -> Slider:
    label, tones = f"{wheel.capitalize()} {part}", "all tones" if wheel == "overall" else f"the {wheel}s"
    tip, *limits = {
        "hue": (f"Of the tint for {tones}: 0 is red, 120 green and 240 blue", 0, 360, 1, "°"),
        "saturation": (f"How strongly to tint {tones}", 0, 100),
        "luminance": (f"Darkens or brightens {tones}",),
    }[part]
    return Slider(GRADING, label, tip, *limits)  # type: ignore[arg-type]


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
    lut: str = _("", Choice(PROFILE, "LUT", "A .cube file that takes and gives sRGB", in_panel=False))
    lut_amount: float = _(100, Slider(PROFILE, "LUT amount", "How much of the LUT to apply", 0, 200))

    lens_correction: bool = _(True, Switch(LENS, "Correct the lens", "Undo distortion, fall-off and lateral colour"))
    lens_profile: str = _("", Packed(LENS, "Lens profile", "One that another machine may lack"))
    lens_distortion: float = _(
        100, Slider(LENS, "Distortion correction", "How much of the profile's distortion to undo", 0, 200)
    )
    lens_fall_off: float = _(
        100, Slider(LENS, "Fall-off correction", "How much of the profile's fall-off to undo", 0, 200)
    )
    lateral_colour: bool = _(
        False, Switch(LENS, "Remove colour fringes", "Measured in the picture, if no profile has it")
    )
    distortion: float = _(
        0, Slider(LENS, "Distortion by hand", "To the right undoes barrel, and to the left pincushion")
    )
    vignetting: float = _(0, Slider(LENS, "Vignetting", "Darkens or brightens the corners"))
    purple_fringe: float = _(
        0, Slider(LENS, "Purple fringe", "Removes purple rims at bright edges", 0, 100, local=True)
    )
    green_fringe: float = _(0, Slider(LENS, "Green fringe", "Removes green rims at bright edges", 0, 100, local=True))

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

    texture: float = _(0, Slider(PRESENCE, "Texture", "Softens or brings out fine detail, such as skin's", local=True))
    clarity: float = _(0, Slider(PRESENCE, "Clarity", "Local contrast, mostly in the midtones", local=True))
    dehaze: float = _(0, Slider(PRESENCE, "Dehaze", "Adds or removes haze", local=True))

    vibrance: float = _(0, Slider(COLOUR, "Vibrance", "Saturates dull colours most, and skin least", local=True))
    saturation: float = _(0, Slider(COLOUR, "Saturation", "Saturates all colours alike", local=True))
    monochrome: bool = _(False, Switch(COLOUR, "Black and white", "Leave out the colour"))

    curve: tuple[Point, ...] = _(DIAGONAL, Points(CURVES, "Tone curve", "Points that the tone curve passes through"))
    red_curve: tuple[Point, ...] = _(DIAGONAL, Points(CURVES, "Red curve", "The same for red alone"))
    green_curve: tuple[Point, ...] = _(DIAGONAL, Points(CURVES, "Green curve", "The same for green alone"))
    blue_curve: tuple[Point, ...] = _(DIAGONAL, Points(CURVES, "Blue curve", "The same for blue alone"))

    red_hue: float = _(0, _band("red", "hue"))
    orange_hue: float = _(0, _band("orange", "hue"))
    yellow_hue: float = _(0, _band("yellow", "hue"))
    green_hue: float = _(0, _band("green", "hue"))
    aqua_hue: float = _(0, _band("aqua", "hue"))
    blue_hue: float = _(0, _band("blue", "hue"))
    purple_hue: float = _(0, _band("purple", "hue"))
    magenta_hue: float = _(0, _band("magenta", "hue"))

    red_saturation: float = _(0, _band("red", "saturation"))
    orange_saturation: float = _(0, _band("orange", "saturation"))
    yellow_saturation: float = _(0, _band("yellow", "saturation"))
    green_saturation: float = _(0, _band("green", "saturation"))
    aqua_saturation: float = _(0, _band("aqua", "saturation"))
    blue_saturation: float = _(0, _band("blue", "saturation"))
    purple_saturation: float = _(0, _band("purple", "saturation"))
    magenta_saturation: float = _(0, _band("magenta", "saturation"))

    red_luminance: float = _(0, _band("red", "luminance"))
    orange_luminance: float = _(0, _band("orange", "luminance"))
    yellow_luminance: float = _(0, _band("yellow", "luminance"))
    green_luminance: float = _(0, _band("green", "luminance"))
    aqua_luminance: float = _(0, _band("aqua", "luminance"))
    blue_luminance: float = _(0, _band("blue", "luminance"))
    purple_luminance: float = _(0, _band("purple", "luminance"))
    magenta_luminance: float = _(0, _band("magenta", "luminance"))

    red_grey: float = _(0, _band("red", "grey"))
    orange_grey: float = _(0, _band("orange", "grey"))
    yellow_grey: float = _(0, _band("yellow", "grey"))
    green_grey: float = _(0, _band("green", "grey"))
    aqua_grey: float = _(0, _band("aqua", "grey"))
    blue_grey: float = _(0, _band("blue", "grey"))
    purple_grey: float = _(0, _band("purple", "grey"))
    magenta_grey: float = _(0, _band("magenta", "grey"))

    shadow_hue: float = _(0, _wheel("shadow", "hue"))
    shadow_saturation: float = _(0, _wheel("shadow", "saturation"))
    shadow_luminance: float = _(0, _wheel("shadow", "luminance"))
    midtone_hue: float = _(0, _wheel("midtone", "hue"))
    midtone_saturation: float = _(0, _wheel("midtone", "saturation"))
    midtone_luminance: float = _(0, _wheel("midtone", "luminance"))
    highlight_hue: float = _(0, _wheel("highlight", "hue"))
    highlight_saturation: float = _(0, _wheel("highlight", "saturation"))
    highlight_luminance: float = _(0, _wheel("highlight", "luminance"))
    overall_hue: float = _(0, _wheel("overall", "hue"))
    overall_saturation: float = _(0, _wheel("overall", "saturation"))
    overall_luminance: float = _(0, _wheel("overall", "luminance"))
    grading_blending: float = _(
        50, Slider(GRADING, "Grading blending", "How far the wheels overlap", 0, 100, caption="Blending")
    )
    grading_balance: float = _(
        0, Slider(GRADING, "Grading balance", "Favours the shadows' wheel or the highlights'", caption="Balance")
    )

    sharpening: float = _(35, Slider(DETAIL, "Sharpening", "Judge it at 100%", 0, 150, local=True))
    sharpening_radius: float = _(
        1, Slider(DETAIL, "Sharpening radius", "The size of what is sharpened", 0.5, 3, 0.1, "px")
    )
    edge_mask: float = _(0, Slider(DETAIL, "Edge mask", "Keeps sharpening to edges, and off skin and sky", 0, 100))
    capture_sharpening: float = _(0, Slider(DETAIL, "Capture sharpening", "Undoes the lens's softness", 0, 100))
    capture_radius: float = _(
        0.8, Slider(DETAIL, "Lens softness", "The blur that capture sharpening undoes", 0.5, 2, 0.05, "px")
    )
    luminance_smoothing: float = _(
        0, Slider(DETAIL, "Luminance noise", "Smooths grain, without the network", 0, 100, local=True)
    )
    colour_smoothing: float = _(
        0, Slider(DETAIL, "Colour noise", "Smooths blotches, without the network", 0, 100, local=True)
    )

    film_grain: float = _(0, Slider(FILM_GRAIN, "Film grain", "Adds grain", 0, 100, local=True, caption="Amount"))
    grain_size: float = _(25, Slider(FILM_GRAIN, "Grain size", "From fine to coarse", 0, 100, caption="Size"))
    grain_roughness: float = _(
        50, Slider(FILM_GRAIN, "Grain roughness", "From even to clumped", 0, 100, caption="Roughness")
    )

    framing: str = _(
        "camera", OneOf(CROP, "Frame", "The aspect ratio chosen in the camera, or the whole sensor", FRAMINGS)
    )
    crop: tuple[Point, ...] = _(
        DIAGONAL,
        Corners(CROP, "Crop", "Two corners, as shares of the picture before it is straightened", in_panel=False),
    )
    crop_inscribed: bool = _(
        False,
        Switch(
            CROP,
            "Crop as in 0.3",
            "The crop is in shares of the largest frame that straightening leaves",
            in_panel=False,
        ),
    )
    angle: float = _(0, Slider(CROP, "Straighten", "Degrees clockwise", -45, 45, 0.05, "°"))
    vertical: float = _(0, Slider(CROP, "Vertical", "Widens the top, as if the camera had been level", step=0.1))
    horizontal: float = _(
        0, Slider(CROP, "Horizontal", "Enlarges the left, as if the camera had faced the wall", step=0.1)
    )
    skew: float = _(0, Slider(CROP, "Skew", "Squares corners that lean", -15, 15, 0.05, "°"))
    stretch: float = _(0, Slider(CROP, "Stretch", "To the right makes things taller, and to the left wider"))
    quarter_turns: int = _(0, Whole(CROP, "Rotate", "Quarter turns clockwise", 0, 3, in_panel=False))
    flipped: bool = _(False, Switch(CROP, "Flip", "Mirror left and right, after rotating", in_panel=False))


CONTROLS = controls_of(Adjustments)
