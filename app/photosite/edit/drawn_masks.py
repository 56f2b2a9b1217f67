"""Masks as the command line describes them: on the picture, and in words."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from photosite.edit.controls import Point, controls_of
from photosite.edit.masks import OFFSETS, Linear, Mask, Radial, Shape
from photosite.edit.paths import BadValueError, Values, from_plain

USAGE = "“radial X,Y RX,RY NAME=VALUE...” or “linear X,Y X,Y NAME=VALUE...”"
# Places are stored to six decimals, which would leave a smaller shape no direction.
LEAST_SIZE = 0.0001


@dataclass(frozen=True)
class DrawnMask:
    kind: str
    points: tuple[Point, ...]
    """In shares of the picture."""
    offsets: Values

    @staticmethod
    def parse(text: str) -> DrawnMask:
        kind, *words = re.sub(r"\s*([,=])\s*", r"\1", text).split() or [""]
        if kind not in ("linear", "radial") or len(words) < 3 or not all("=" in word for word in words[2:]):
            raise ValueError(USAGE)
        first, second = (controls_of(Linear)["start"].parse(word) for word in words[:2])
        if (math.dist(first, second) if kind == "linear" else min(second)) < LEAST_SIZE:
            raise ValueError("two different points" if kind == "linear" else f"radii of at least {LEAST_SIZE:g}")
        texts = {name.replace("-", "_"): value for name, _, value in (word.partition("=") for word in words[2:])}
        if unknown := texts.keys() - OFFSETS.keys():
            raise ValueError(f"any of {', '.join(OFFSETS)}, not {unknown.pop()}")
        (x, y), (across, down) = first, second
        points = (first, second) if kind == "linear" else (first, (x + across, y), (x, y + down))
        try:
            return DrawnMask(kind, points, from_plain(Mask, texts))
        except BadValueError as error:
            raise ValueError(f"{error.expected} for {error.path}") from error

    def on_sensor(self, mask_id: str, to_sensor: Callable[[Sequence[Point]], list[Point]]) -> Mask:
        points = to_sensor(self.points)
        shape: Shape
        if self.kind == "linear":
            shape = Linear(id="1", start=points[0], end=points[1])
        else:
            shape = Radial(id="1", centre=points[0], first_axis=points[1], second_axis=points[2])
        return Mask(id=mask_id, parts=(shape,), **self.offsets)
