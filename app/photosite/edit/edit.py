"""A photo's edit, and what is recorded with it."""

from dataclasses import dataclass
from typing import Any

from photosite.edit.adjustments import Adjustments
from photosite.edit.controls import Items, Whole, controls_of, declare
from photosite.edit.masks import Mask
from photosite.edit.paths import Values, with_values
from photosite.edit.spots import HEALING, Spot

MASKS = "Masks"
REJECTED = -1


@dataclass(frozen=True, kw_only=True)
class Edit(Adjustments):
    """All that decides the picture."""

    masks: tuple[Mask, ...] = declare((), Items(MASKS, "Masks", "Local adjustments", {"mask": Mask}, in_panel=False))
    spots: tuple[Spot, ...] = declare((), Items(HEALING, "Spots", "Blemishes to cover", {"spot": Spot}, in_panel=False))

    def changed(self, **values: Any) -> "Edit":
        return with_values(self, values)

    def uses(self, name: str, neutral: float = 0) -> bool:
        """Whether a slider has an effect anywhere."""
        return getattr(self, name) != neutral or any(name in mask.offsets for mask in self.masks)

    def differences(self, other: "Edit") -> Values:
        """This edit's values where they are not the other's."""
        return {name: getattr(self, name) for name in controls_of(Edit) if getattr(self, name) != getattr(other, name)}

    def of_groups(self, groups: set[str]) -> Values:
        return {name: getattr(self, name) for name, control in controls_of(Edit).items() if control.group in groups}


@dataclass(frozen=True, kw_only=True)
class State(Edit):
    """All that a sidecar says of a photo."""

    rating: int = declare(0, Whole("Library", "Rating", "Stars, or -1 for rejected", REJECTED, 5, in_panel=False))

    @property
    def edit(self) -> Edit:
        return Edit(**{name: getattr(self, name) for name in controls_of(Edit)})
