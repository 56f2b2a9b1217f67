"""Values of a record by path, such as `exposure_ev`, `masks/k3` or `masks/k3/strength`, and their form as text.

The path of an item holds the whole item. Setting it to None removes the item, and a path into an item that is not
there reads as None and cannot be set. The path of a word, such as `keywords/sea`, holds whether it is there.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from photosite.edit.controls import Control, Items, Switch, controls_of
from photosite.edit.notes import Words

type Values = dict[str, Any]
type Plain = str | list[Plain] | dict[str, Plain] | None
"""What JSON and XMP can hold."""


class UnknownSettingError(ValueError):
    """A later version may know it."""


class BadValueError(ValueError):
    def __init__(self, path: str, text: str, expected: object) -> None:
        self.path, self.text, self.expected = path, text[:60], expected
        super().__init__(f"{path} takes {expected}, not “{self.text}”")


def value_at(record: Any, path: str) -> Any:
    name, item_id, rest = _split(path)
    value = getattr(record, name)
    if word := _word(type(record), path):
        return word in value
    if item_id:
        value = next((item for item in value if item.id == item_id), None)
    return value_at(value, rest) if rest and value is not None else value


def with_values[Record](record: Record, values: Mapping[str, Any]) -> Record:
    changed: Values = {}
    for path, value in values.items():
        name, item_id, rest = _split(path)
        if word := _word(type(record), path):
            words = changed.get(name, getattr(record, name))
            value = tuple(dict.fromkeys([*words, word])) if value else tuple(each for each in words if each != word)
        elif item_id:
            items = {item.id: item for item in changed.get(name, getattr(record, name))}
            if not rest:
                items[item_id] = value
            elif item_id in items:
                items[item_id] = with_values(items[item_id], {rest: value})
            value = tuple(items[key] for key in sorted(items) if items[key] is not None)
        changed[name] = value
    return replace(record, **changed)  # type: ignore[type-var]


def control_at(record: type, path: str) -> Control:
    """For the path of an item, that of its list."""
    name, _, rest = _split(path)
    if (control := controls_of(record).get(name)) is None:
        raise UnknownSettingError(f"“{name}” is not a setting that this version of Photosite knows")
    if _word(record, path):
        return Switch(control.group, control.label, "Whether it has the word")
    if not rest or not isinstance(control, Items):
        return control
    kinds = [kind for kind in control.kinds.values() if _split(rest)[0] in controls_of(kind)]
    return control_at([*kinds, *control.kinds.values()][0], rest)


def to_plain(record: type, values: Mapping[str, Any]) -> dict[str, Plain]:
    return {path: _plain(control_at(record, path), value) for path, value in values.items()}


def from_plain(record: type, plain: Mapping[str, Plain]) -> Values:
    """Raises ValueError with the path and what was expected. None stands for the default."""
    values = {}
    for path, entry in plain.items():
        control = control_at(record, path)
        if entry is None:
            values[path] = None if "/" in path else getattr(record, path)
        elif isinstance(control, Items):
            values[path] = _item(control, entry) if path.count("/") % 2 else _items(control, entry)
        elif not isinstance(entry, str):
            raise ValueError(f"{path} is not text")
        else:
            try:
                values[path] = control.parse(entry)
            except ValueError as error:
                raise BadValueError(path, entry, error) from error
    return values


def _split(path: str) -> tuple[str, str, str]:
    name, item_id, rest = [*path.split("/", 2), "", ""][:3]
    return name, item_id, rest


def _word(record: type, path: str) -> str:
    name, _, word = path.partition("/")
    return word if word and isinstance(controls_of(record).get(name), Words) else ""


def _plain(control: Control, value: Any) -> Plain:
    if value is None:
        return None
    if not isinstance(control, Items):
        return control.format(value)
    if isinstance(value, tuple):
        return [_plain(control, item) for item in value]
    kind, record = next((name, record) for name, record in control.kinds.items() if type(value) is record)
    given = {name: x for name in controls_of(record) if (x := getattr(value, name)) != getattr(record, name)}
    return {"id": value.id, "kind": kind, **to_plain(record, given)}


def _items(control: Items, entries: Plain) -> tuple[Any, ...]:
    if not isinstance(entries, list):
        raise ValueError(f"{control.label} is not a list")
    return tuple(sorted((_item(control, entry) for entry in entries), key=lambda item: item.id))


def _item(control: Items, entry: Plain) -> Any:
    if not isinstance(entry, dict) or not isinstance(item_id := entry.get("id"), str) or "/" in item_id or not item_id:
        raise ValueError(f"an entry of {control.label} has no id")
    if (kind := control.kinds.get(str(entry.get("kind")))) is None:
        raise UnknownSettingError(f"“{entry.get('kind')}” is not a kind that this version of Photosite knows")
    return kind(id=item_id, **from_plain(kind, {key: x for key, x in entry.items() if key not in ("id", "kind")}))
