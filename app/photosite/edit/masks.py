"""Masks: where an adjustment applies, and what it adds there. Shapes lie on the sensor, to stay on their subject."""

import secrets
import time
from dataclasses import dataclass, make_dataclass, replace
from typing import Any

from photosite.edit.adjustments import BALANCE, CONTROLS
from photosite.edit.controls import Items, OneOf, Packed, Place, Point, Slider, Switch, Text, declare

MASK = "Mask"
ADD, SUBTRACT, INTERSECT = MODES = ("add", "subtract", "intersect")
MOST_PAINTED = 12
"""Brushes and objects in one mask. Each is a texture, and a pass may have only 16."""
# Together these keep a sidecar under its limit.
MOST_STROKES, MOST_STROKE_POINTS = 5000, 500
FEATHER = Slider(MASK, "Feather", "How much of the radius it takes to fade", 0, 100)
BRUSH_SIZE = Slider(MASK, "Size", "As a percentage of the photo's long side", 0.1, 40, 0.01, "%", True)


def new_id() -> str:
    """Later ones sort after earlier ones, and two windows never make the same."""
    return f"{time.time_ns():016x}{secrets.token_hex(2)}"


@dataclass(frozen=True, kw_only=True)
class Shape:
    """One part of a mask. A function in gpu_shaders/shapes.wgsl, named as in SHAPES, draws it from its fields."""

    id: str
    mode: str = declare(ADD, OneOf(MASK, "Mode", "How it combines with the parts before it", MODES))
    inverted: bool = declare(False, Switch(MASK, "Invert", "Take all that lies outside it"))


@dataclass(frozen=True, kw_only=True)
class Linear(Shape):
    start: Point = declare((0.5, 0.0), Place(MASK, "Start", "Up to here it has its full effect", in_panel=False))
    end: Point = declare((0.5, 0.5), Place(MASK, "End", "From here it has none", in_panel=False))


@dataclass(frozen=True, kw_only=True)
class Radial(Shape):
    centre: Point = declare((0.5, 0.5), Place(MASK, "Centre", "Of the ellipse", in_panel=False))
    first_axis: Point = declare((0.7, 0.5), Place(MASK, "First axis", "Its end on the ellipse", in_panel=False))
    second_axis: Point = declare((0.5, 0.7), Place(MASK, "Second axis", "Its end on the ellipse", in_panel=False))
    feather: float = declare(50, FEATHER)


@dataclass(frozen=True, kw_only=True)
class Stroke:
    id: str
    size: float = declare(5, BRUSH_SIZE)
    feather: float = declare(50, FEATHER)
    flow: float = declare(100, Slider(MASK, "Flow", "How much one stroke adds", 1, 100))
    erase: bool = declare(False, Switch(MASK, "Erase", "Take paint away (E)"))
    stop_at_edges: bool = declare(False, Switch(MASK, "Stop at edges", "Keep to the colour where the stroke begins"))
    points: str = declare("", Packed(MASK, "Points", "Places and pressures, as photo/strokes.py packs them"))


@dataclass(frozen=True, kw_only=True)
class Brush(Shape):
    strokes: tuple[Stroke, ...] = declare((), Items(MASK, "Strokes", "In order", {"stroke": Stroke}, in_panel=False))


@dataclass(frozen=True, kw_only=True)
class LuminanceRange(Shape):
    """Ranges judge the photo before any adjustment, so that they stay as they are while it is edited."""

    darkest: float = declare(50, Slider(MASK, "From", "The darkest tone that it selects fully", 0, 100))
    brightest: float = declare(100, Slider(MASK, "To", "The brightest tone that it selects fully", 0, 100))
    feather: float = declare(50, Slider(MASK, "Feather", "How softly it ends", 0, 100))


@dataclass(frozen=True, kw_only=True)
class ColourRange(Shape):
    red: float = declare(33.3, Slider(MASK, "Red", "Its share in the colour", 0, 100, in_panel=False))
    blue: float = declare(33.3, Slider(MASK, "Blue", "Its share in the colour", 0, 100, in_panel=False))
    reach: float = declare(30, Slider(MASK, "Range", "How unlike a colour may be", 1, 100))


@dataclass(frozen=True, kw_only=True)
class Object(Shape):
    outline: str = declare("", Packed(MASK, "Outline", "What was selected, so that rendering needs no model"))
    clicks: str = declare("", Packed(MASK, "Clicks", "As a stroke's points, with their kinds for pressures"))


PAINTED = Brush | Object
SHAPES: dict[str, type] = {
    "linear": Linear, "radial": Radial, "brush": Brush, "luminance_range": LuminanceRange, "colour_range": ColourRange,
    "object": Object,
}  # fmt: skip


def _offset_control(control: Slider) -> Slider:
    if control.group == BALANCE:  # Kelvins do not add up, so these are relative.
        return Slider(control.group, control.label, "From the photo's own")
    reach = control.high if control.low < 0 else control.high - control.low
    return replace(control, low=-reach, high=reach, local=False)


OFFSETS = {name: _offset_control(each) for name, each in CONTROLS.items() if isinstance(each, Slider) and each.local}
_Offsets: Any = make_dataclass(
    "_Offsets", [(name, float, declare(0, control)) for name, control in OFFSETS.items()], frozen=True, kw_only=True
)


@dataclass(frozen=True, kw_only=True)
class Mask(_Offsets):
    """It also has a field for each of OFFSETS, which it adds to the photo's value."""

    id: str
    name: str = declare("", Text(MASK, "Name", "What it selects", in_panel=False))
    visible: bool = declare(True, Switch(MASK, "Show", "Switch its effect on or off", in_panel=False))
    parts: tuple[Shape, ...] = declare((), Items(MASK, "Parts", "Its shapes", SHAPES, in_panel=False))

    @property
    def offsets(self) -> dict[str, float]:
        """Those that have an effect."""
        return {name: getattr(self, name) for name in OFFSETS if getattr(self, name) and self.visible and self.parts}
