"""A widget for each kind of control, and a form of them for any record of an edit."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from photosite.edit.controls import Choice, Control, OneOf, Points, Slider, Switch, controls_of
from photosite.ui.widgets.curve import CurveEditor
from photosite.ui.widgets.gesture import Gesture
from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.plain import ComboBox
from photosite.ui.widgets.slider import SliderRow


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
        self.setLayout(row(SliderRow.caption(control.label), self.box, spacing=8))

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


class Form(QObject):
    """The editors of one kind of record. Its owner lays them out."""

    changed = Signal(str, object, object)
    """What to call the change, its values by path, and the gesture."""

    def __init__(self, parent: QObject, record: type) -> None:
        super().__init__(parent)
        self.controls = {name: control for name, control in controls_of(record).items() if control.in_panel}
        self.editors = {name: EDITORS[type(control)](control) for name, control in self.controls.items()}
        self._record, self._path = record, ""
        for name, editor in self.editors.items():
            editor.changed.connect(partial(self._change, name))

    def of_group(self, group: str) -> list[Any]:
        return [editor for name, editor in self.editors.items() if self.controls[name].group == group]

    def show(self, record: Any, path: str = "", automatic: Mapping[str, Any] | None = None) -> None:
        """`path` leads to the record, as in `masks/k3/`. `automatic` has what a value of None stands for."""
        self._path = path
        for name, editor in self.editors.items():
            value, default = getattr(record, name), (automatic or {}).get(name, getattr(self._record, name))
            if default is not None:
                editor.show_value(default if value is None else value, default)

    def _change(self, name: str, value: Any, gesture: Gesture | None) -> None:
        value = getattr(self._record, name) if value is None else value
        self.changed.emit(self.controls[name].label, {self._path + name: value}, gesture)
