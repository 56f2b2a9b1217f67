"""The kinds of thing that an Edit holds. Each knows its text form, for sidecars and the command line."""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Control:
    group: str
    label: str
    tip: str

    def parse(self, text: str) -> Any:
        """Raises ValueError with what was expected."""
        return text.strip()

    def format(self, value: Any) -> str:
        return str(value)


@dataclass(frozen=True)
class Choice(Control):
    pass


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
        value = _number(text)
        if not self.low <= value <= self.high:
            raise ValueError(f"a number from {self.low:g} to {self.high:g}")
        return value

    def clamp(self, value: float) -> float:
        return min(self.high, max(self.low, value))

    def format(self, value: float) -> str:
        return repr(float(value)).removesuffix(".0")


@dataclass(frozen=True)
class Turns(Number):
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


@dataclass(frozen=True)
class Points(Control):
    """Points in the unit square, from left to right."""

    def parse(self, text: str) -> tuple[tuple[float, float], ...]:
        numbers = [_number(word) for word in text.replace(",", " ").split()]
        xs, ys = numbers[::2], numbers[1::2]
        if len(xs) != len(ys) or len(xs) < 2 or not all(0 <= n <= 1 for n in numbers) or xs != sorted(set(xs)):
            raise ValueError("x,y pairs between 0 and 1, from left to right")
        return tuple(zip(xs, ys, strict=True))

    def format(self, value: tuple[tuple[float, float], ...]) -> str:
        return " ".join(f"{float(x)!r},{float(y)!r}" for x, y in value)


@dataclass(frozen=True)
class Corners(Points):
    def parse(self, text: str) -> tuple[tuple[float, float], ...]:
        corners = super().parse(text)
        if len(corners) != 2 or corners[0][1] >= corners[1][1]:
            raise ValueError("left,top right,bottom between 0 and 1")
        return corners


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan  # which no range holds
