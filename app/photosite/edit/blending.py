"""Part of the way from an edit to a preset, or beyond it."""

import cmath
import math

import numpy as np

from photosite.edit.adjustments import CONTROLS, CROP, WHEELS
from photosite.edit.controls import Point, Points, Slider
from photosite.edit.curves import curve_table
from photosite.edit.edit import Edit
from photosite.edit.paths import Values, value_at

# An amount must not run the network again.
NOT_BY_DEGREES = ("noise_level",)


def blended(base: Edit, values: Values, amount: float, as_shot: Values) -> Values:
    """An amount of 0 gives the base's values, and 1 the preset's. What has no degrees, such as a switch or a crop, is
    the preset's at any other amount. `as_shot` has what a white balance of None stands for."""
    if amount in (0, 1):
        return dict(values) if amount else {path: value_at(base, path) for path in values}
    if values.get("lut", base.lut) != base.lut and "lut_amount" in values:
        base = base.changed(lut_amount=0)
    result = dict(values)
    for name, value in values.items():
        control, start = CONTROLS.get(name), value_at(base, name)
        if control is None or control.group == CROP or start == value or name in NOT_BY_DEGREES:
            continue
        if isinstance(control, Slider):
            first, last = (as_shot[name] if each is None else each for each in (start, value))
            result[name] = _between(control, first, last, amount)
        elif isinstance(control, Points):
            result[name] = _curve_between(start, value, amount)
    for wheel in WHEELS:
        if (names := (f"{wheel}_saturation", f"{wheel}_hue"))[0] in values and names[1] in values:
            # Straight across the wheel, so that a tint passes through no other hue.
            tints = [(getattr(base, names[0]), getattr(base, names[1])), (values[names[0]], values[names[1]])]
            first, last = (cmath.rect(saturation, math.radians(hue)) for saturation, hue in tints)
            saturation, turn = cmath.polar(first + (last - first) * amount)
            result |= {names[0]: min(100, round(saturation)), names[1]: round(math.degrees(turn)) % 360}
    return result


def _between(slider: Slider, first: float, last: float, amount: float) -> float:
    value = first * (last / first) ** amount if slider.logarithmic else first + (last - first) * amount
    return slider.clamp(round(round(value / slider.step) * slider.step, 6))


def _curve_between(first: tuple[Point, ...], last: tuple[Point, ...], amount: float) -> tuple[Point, ...]:
    xs = np.array(sorted({x for x, _ in first + last}))
    start, end = curve_table(first, xs), curve_table(last, xs)
    return tuple(zip(xs.tolist(), (start + (end - start) * amount).clip(0, 1).round(4).tolist(), strict=True))
