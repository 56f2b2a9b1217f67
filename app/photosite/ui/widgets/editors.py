"""A widget for each kind of control, and a form of them for any record of an edit."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from photosite.edit.controls import Choice, Control, OneOf, Points, Slider, Switch, controls_of
from photosite.ui.widgets.curve import CurveEditor
from photosite.ui.widgets.gesture import Gesture
from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.plain import ComboBox, Label
from photosite.ui.widgets.slider import SliderRow


def captioned(text: str, widget: QWidget) -> QLayout:
    layout = row(label := Label(text, wrap=False), widget, spacing=8)
    label.setMinimumWidth(8 * label.fontMetrics().averageCharWidth())
    layout.setStretch(1, 1)
    return layout


class SwitchEditor(QCheckBox):
    changed = Signal(object, object)

    def __init__(self, control: Switch) -> None:
        super().__init__(control.label)
        self.setAccessibleName(control.label)
        self.setToolTip(control.tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda checked: self.changed.emit(checked, None))

    def show_value(self, value: bool, default: bool) -> None:
        self.setChecked(value)


class ChoiceEditor(QWidget):
    changed = Signal(object, object)

    def __init__(self, control: Choice | OneOf) -> None:
        super().__init__()
        options = control.options if isinstance(control, OneOf) else ()
        self.box = ComboBox(control.label, {option.capitalize(): option for option in options})
        self.box.activated.connect(lambda: self.changed.emit(self.box.currentData(), None))
        self.setToolTip(control.tip)
        self.setLayout(captioned(control.label, self.box))

    def show_value(self, value: str, default: str) -> None:
        self.box.choose(value)


# Each takes its control, has `show_value`, and signals `changed` with the value, or None for a reset, and the gesture.
EDITORS: dict[type[Control], Any] = {
    Slider: SliderRow,
    Switch: SwitchEditor,
    Choice: ChoiceEditor,
    OneOf: ChoiceEditor,
    Points: CurveEditor,
}


class _Editors(Mapping[str, Any]):
    """Each is built when it is first asked for."""

    def __init__(self, names: Collection[str], build: Callable[[str], Any]) -> None:
        self.built: dict[str, Any] = {}
        self._names, self._build = names, build

    def __getitem__(self, name: str) -> Any:
        if name not in self.built:
            self.built[name] = self._build(name)
        return self.built[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Form(QObject):
    """The editors of one kind of record. Its owner lays them out."""

    changed = Signal(str, object, object)
    """What to call the change, its values by path, and the gesture."""

    def __init__(self, parent: QObject, record: type) -> None:
        super().__init__(parent)
        self.controls = {name: control for name, control in controls_of(record).items() if control.in_panel}
        self.editors = _Editors(self.controls, self._build)
        self._record, self._path = record, ""
        self._values: Mapping[str, Any] = {}
        self._automatic: Mapping[str, Any] = {}
        self._enabled: dict[str, bool] = {}

    def of_group(self, group: str) -> list[Any]:
        return [self.editors[name] for name, control in self.controls.items() if control.group == group]

    def show(
        self,
        record: Any,
        path: str = "",
        automatic: Mapping[str, Any] | None = None,
        instead: Mapping[str, Any] | None = None,
    ) -> None:
        """`path` leads to the record, as in `masks/k3/`. `automatic` has what a value of None stands for."""
        self._path, self._values, self._automatic = path, {**vars(record), **(instead or {})}, automatic or {}
        for name, editor in self.editors.built.items():
            self._show(name, editor)

    def enable(self, enabled: bool, *names: str) -> None:
        for name in names:
            self._enabled[name] = enabled
            if editor := self.editors.built.get(name):
                editor.setEnabled(enabled)

    def _build(self, name: str) -> Any:
        editor = EDITORS[type(self.controls[name])](self.controls[name])
        editor.changed.connect(partial(self._change, name))
        editor.setEnabled(self._enabled.get(name, True))
        self._show(name, editor)
        return editor

    def _show(self, name: str, editor: Any) -> None:
        value, default = self._values.get(name), self._automatic.get(name, getattr(self._record, name))
        if default is not None:
            editor.show_value(default if value is None else value, default)

    def _change(self, name: str, value: Any, gesture: Gesture | None) -> None:
        value = getattr(self._record, name) if value is None else value
        self.changed.emit(self.controls[name].label, {self._path + name: value}, gesture)
