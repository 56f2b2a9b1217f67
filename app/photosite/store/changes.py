"""Changes to a photo, which apply to whatever its state really is when their turn comes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from photosite.edit.edit import State
from photosite.edit.paths import Values, value_at, with_values


@dataclass(frozen=True)
class Change:
    id: str
    """The steps of one gesture share it."""
    values: Values = field(default_factory=dict)
    undoes: str = ""
    """In place of values: the id of the change to take back."""
    name: str = ""
    """For a list of the steps."""

    @cached_property
    def lists(self) -> set[str]:
        """The names of those that it changes a part of."""
        return {path.partition("/")[0] for path in self.values if "/" in path}


class Outcome(NamedTuple):
    """What a change found, and what it left."""

    before: Values
    after: Values

    @property
    def effective(self) -> Outcome:
        """Without the values that it left as they were."""
        paths = [path for path, value in self.after.items() if self.before[path] != value]
        return Outcome({path: self.before[path] for path in paths}, {path: self.after[path] for path in paths})

    def reversal(self, state: State) -> Values:
        """A value that something else has changed since is not this change's to take back."""
        return {path: self.before[path] for path, value in self.after.items() if value_at(state, path) == value}


def apply_changes(
    state: State, changes: Iterable[Change], earlier: Callable[[str], Outcome | None]
) -> tuple[State, dict[str, Outcome]]:
    """`earlier` knows the outcomes of changes that are already part of `state`."""
    outcomes: dict[str, Outcome] = {}

    def outcome_of(change_id: str) -> Outcome:
        return outcomes.get(change_id) or earlier(change_id) or Outcome({}, {})

    for change in changes:
        values = outcome_of(change.undoes).reversal(state) if change.undoes else change.values
        so_far = outcome_of(change.id)
        before = {path: value_at(state, path) for path in values} | so_far.before
        state = with_values(state, values)
        # Not `values` itself: a path into a mask or a copy that has gone stays unset.
        outcomes[change.id] = Outcome(before, so_far.after | {path: value_at(state, path) for path in values})
    return state, outcomes
