"""A photo's edit, and what is recorded with it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from photosite.edit.adjustments import Adjustments
from photosite.edit.controls import Items, Whole, controls_of, declare
from photosite.edit.frames import Merging
from photosite.edit.masks import Mask
from photosite.edit.notes import LIBRARY, Notes
from photosite.edit.paths import Values, with_values
from photosite.edit.spots import HEALING, Spot

MASKS = "Masks"


@dataclass(frozen=True, kw_only=True)
class Edit(Adjustments, Merging):
    """All that decides the picture."""

    masks: tuple[Mask, ...] = declare((), Items(MASKS, "Masks", "Local adjustments", {"mask": Mask}, in_panel=False))
    spots: tuple[Spot, ...] = declare((), Items(HEALING, "Spots", "Blemishes to cover", {"spot": Spot}, in_panel=False))

    def changed(self, **values: Any) -> Edit:
        return with_values(self, values)

    def uses(self, name: str, neutral: float = 0) -> bool:
        """Whether a slider has an effect anywhere."""
        return getattr(self, name) != neutral or any(name in mask.offsets for mask in self.masks)

    def differences(self, other: Edit) -> Values:
        """This edit's values where they are not the other's."""
        return {name: getattr(self, name) for name in controls_of(Edit) if getattr(self, name) != getattr(other, name)}

    def of_groups(self, groups: set[str]) -> Values:
        return {name: getattr(self, name) for name, control in controls_of(Edit).items() if control.group in groups}


@dataclass(frozen=True, kw_only=True)
class Version(Edit, Notes):
    """The original or one of its virtual copies."""

    @cached_property
    def edit(self) -> Edit:
        return Edit(**self.part(Edit))

    def part(self, record: type) -> Values:
        return {name: getattr(self, name) for name in controls_of(record)}


@dataclass(frozen=True, kw_only=True)
class Copy(Version):
    id: str
    number: int = declare(1, Whole(LIBRARY, "Number", "In its name, and its exports'", 1, 10**6, in_panel=False))


@dataclass(frozen=True, kw_only=True)
class State(Version):
    """All that a sidecar says of a photo."""

    copies: tuple[Copy, ...] = declare((), Items(LIBRARY, "Copies", "Virtual copies", {"copy": Copy}, in_panel=False))
