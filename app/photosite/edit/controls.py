"""The kinds of thing that an Edit holds. Each knows its text form, for sidecars and the command line."""

import math
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cache
from typing import Any

Point = tuple[float, float]
FARTHEST_PLACE = 100


@dataclass(frozen=True)
class Control:
    group: str
    label: str
    tip: str
    _: KW_ONLY
    in_panel: bool = True
    """False if a tool or a command sets it, and it has no widget."""
    caption: str = ""
    """A shorter label, for its own place in the panel."""

    def parse(self, text: str) -> Any:
        """Raises ValueError with what was expected."""
        return text.strip()

    def format(self, value: Any) -> str:
        return str(value)


@dataclass(frozen=True)
class Text(Control):
    def parse(self, text: str) -> str:
        return text

    def format(self, value: str) -> str:
        return storable(value)


@dataclass(frozen=True)
class Packed(Control):
    """Data that Photosite makes for itself, as packed.py writes it. It has neither a widget nor an option."""

    _: KW_ONLY
    in_panel: bool = False


@dataclass(frozen=True)
class Choice(Control):
    """One of a list that depends on the photo or on what is installed."""


@dataclass(frozen=True)
class Switch(Control):
    def parse(self, text: str) -> bool:
        word = text.strip().lower()
        if word not in ("true", "false"):
            raise ValueError("True or False")
        return word == "true"


@dataclass(frozen=True)
class Number(Control):
    low: float
    high: float

    def parse(self, text: str) -> float:
        value = number_or_nan(text)
        if not self.low <= value <= self.high:
            raise ValueError(f"a number from {self.low:g} to {self.high:g}")
        return value

    def clamp(self, value: float) -> float:
        return min(self.high, max(self.low, value))

    def format(self, value: float) -> str:
        return repr(float(value)).removesuffix(".0")


@dataclass(frozen=True)
class Whole(Number):
    def parse(self, text: str) -> int:
        return round(super().parse(text))


@dataclass(frozen=True)
class Slider(Number):
    low: float = -100
    high: float = 100
    step: float = 1
    unit: str = ""
    """Without a unit it is a percentage, and reaches the shader as a fraction."""
    logarithmic: bool = False
    _: KW_ONLY
    local: bool = False
    """Whether a mask can add to it."""

    @property
    def shader_scale(self) -> float:
        return 1 if self.unit else 0.01


@dataclass(frozen=True)
class Place(Control):
    """A point in shares of the sensor's width and height. It may lie outside the sensor."""

    def parse(self, text: str) -> Point:
        numbers = _numbers(text)
        if len(numbers) != 2 or not all(abs(number) <= FARTHEST_PLACE for number in numbers):
            raise ValueError(f"x,y between -{FARTHEST_PLACE} and {FARTHEST_PLACE}")
        return numbers[0], numbers[1]

    def format(self, value: Point) -> str:
        return _point_text(value)


@dataclass(frozen=True)
class Points(Control):
    """Points in the unit square, from left to right."""

    def parse(self, text: str) -> tuple[Point, ...]:
        numbers = _numbers(text)
        xs, ys = numbers[::2], numbers[1::2]
        if len(xs) != len(ys) or len(xs) < 2 or not all(0 <= n <= 1 for n in numbers) or xs != sorted(set(xs)):
            raise ValueError("x,y pairs between 0 and 1, from left to right")
        return tuple(zip(xs, ys, strict=True))

    def format(self, value: tuple[Point, ...]) -> str:
        return " ".join(map(_point_text, value))


@dataclass(frozen=True)
class Corners(Points):
    def parse(self, text: str) -> tuple[Point, ...]:
        corners = super().parse(text)
        if len(corners) != 2 or corners[0][1] >= corners[1][1]:
            raise ValueError("left,top right,bottom between 0 and 1")
        return corners


@dataclass(frozen=True)
class OneOf(Control):
    options: tuple[str, ...]

    def parse(self, text: str) -> str:
        if text.strip() not in self.options:
            raise ValueError(f"one of {', '.join(self.options)}")
        return text.strip()


@dataclass(frozen=True, eq=False)
class Items(Control):
    """A list of records, each with an `id` that never changes. They are kept in the order of their ids."""

    kinds: Mapping[str, type]


def declare[T](default: T, control: Control) -> T:
    """A field of a record, which is a frozen dataclass."""
    return field(default=default, metadata={"control": control})


def controls_of(record: type) -> dict[str, Control]:
    return _declared(record)  # mypy does not take a dataclass's type for hashable, as `cache` would ask.


@cache
def _declared(record: Any) -> dict[str, Control]:
    return {each.name: each.metadata["control"] for each in fields(record) if each.metadata}


def storable(text: str) -> str:
    """XML cannot hold most control characters, or half of a surrogate pair."""
    return re.sub("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "", text)


def _point_text(point: Point) -> str:
    return f"{float(point[0])!r},{float(point[1])!r}"


def _numbers(text: str) -> list[float]:
    return [number_or_nan(word) for word in text.replace(",", " ").split()]


def number_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan  # which no range holds
