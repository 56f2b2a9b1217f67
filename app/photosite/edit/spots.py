"""Spots and strokes that are covered with another part of the photo. They lie on the sensor, as its dust does."""

from dataclasses import dataclass

from photosite.edit.controls import OneOf, Packed, Place, Point, declare
from photosite.edit.masks import BRUSH_SIZE, FEATHER

HEALING = "Healing"
HEAL, CLONE = "heal", "clone"
MOST_SPOTS = 500


@dataclass(frozen=True, kw_only=True)
class Spot:
    id: str
    mode: str = declare(
        HEAL, OneOf(HEALING, "Mode", "Heal matches the light around it, and Clone copies", (HEAL, CLONE))
    )
    size: float = declare(2, BRUSH_SIZE)
    feather: float = declare(30, FEATHER)
    points: str = declare("", Packed(HEALING, "Points", "As those of a brush's stroke"))
    offset: Point = declare((0.0, 0.0), Place(HEALING, "Offset", "From the spot to its source", in_panel=False))
