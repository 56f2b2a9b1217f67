"""The list of masks, and the controls of the one that is selected. masking.py gives them their meaning."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from photosite.edit.adjustments import GROUPS, LIGHT
from photosite.edit.edit import Edit
from photosite.edit.masks import Brush, ColourRange, Linear, LuminanceRange, Mask, Object, Radial, Shape, Stroke
from photosite.ui.widgets.editors import Form
from photosite.ui.widgets.layouts import chain_focus, column, holder, row
from photosite.ui.widgets.plain import ComboBox, Label, button, check_box, icon, tool_button

KINDS: dict[type, tuple[str, str]] = {
    Object: ("Object", "Click on it, or drag a box around it. Click again to add, or with Alt to remove."),
    Brush: ("Brush", "Paint on the photo. The right button pans."),
    Linear: ("Linear Gradient", "Drag across the photo, or drag a handle."),
    Radial: ("Radial Gradient", "Drag out from its centre, or drag a handle."),
    LuminanceRange: ("Luminance Range", "Click or drag on the tones to select."),
    ColourRange: ("Colour Range", "Click or drag on the colour to select."),
}
ID = Qt.ItemDataRole.UserRole
MOST_ROWS = 6


class MaskPanel(QWidget):
    changed = Signal(str, object, object)
    """What to call the change, its values by path, and the gesture."""
    brush_changed = Signal(str, object, object)
    asked = Signal(str, object)
    """What a button asks for, and the kind of shape if it takes one."""
    listed_as = Signal(str, str, bool)
    """A mask's id, with the name and the tick that the user has given it in the list."""
    selected = Signal(str, str)
    """The ids of a mask and of one of its parts. Either may be empty."""

    def __init__(self) -> None:
        super().__init__()
        self.list, self.parts, self.hint = QListWidget(), ComboBox("Part of the mask", {}), Label(role="quiet")
        self.list.setAccessibleName("Masks")
        self.list.setObjectName("masks")
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setToolTip("Double-click renames a mask, and its box hides it")
        self.overlay, new = check_box("Show in red"), QGridLayout()
        new.setSpacing(4)
        for number, kind in enumerate(KINDS):
            new.addWidget(self._new_button(kind), *divmod(number, 3))
        self._commands = holder(row(self._button("Duplicate"), self._button("Delete"), self._button("Done")))
        self._forms: dict[type, tuple[Form, QWidget]] = {}
        self._part_forms, self._mask_form = column(spacing=3), column(spacing=3)
        parts = row(self.parts, self._menu_button("Add", "new_part"), self._button("Remove"))
        parts.setStretch(0, 1)
        self._details = holder(
            column(self._commands, self.overlay, parts, self.hint, self._part_forms, self._mask_form)
        )
        self.setLayout(column(new, self.list, self._details))
        self._mask: Mask | None = None
        self._listed: object = None
        self.list.currentItemChanged.connect(lambda item: self.selected.emit(item.data(ID) if item else "", ""))
        self.list.itemChanged.connect(self._change_item, Qt.ConnectionType.QueuedConnection)
        self.parts.activated.connect(lambda: self._mask and self.selected.emit(self._mask.id, self.parts.currentData()))
        self.show_edit(Edit(), None, None, Stroke(id=""))

    def form(self, record: type) -> Form:
        """Each is built when it is first needed, which keeps the start quick."""
        if record not in self._forms:
            form = Form(self, record)
            form.changed.connect(self.brush_changed if record is Stroke else self.changed)
            self._forms[record] = form, holder(column(*_in_groups(form), spacing=3))
            (self._mask_form if record is Mask else self._part_forms).addWidget(self._forms[record][1])
            chain_focus(self.layout())
        return self._forms[record][0]

    def show_edit(self, edit: Edit, mask: Mask | None, part: Shape | None, brush: Stroke) -> None:
        self._mask = mask
        self._list(edit, mask, part)
        shown: list[tuple[object, str]] = [(mask, f"masks/{mask.id}/")] if mask else []
        shown += [(part, f"masks/{mask.id}/parts/{part.id}/")] if mask and part else []
        shown += [(brush, "")] if isinstance(part, Brush) else []
        for record, path in shown:
            self.form(type(record)).show(record, path)
        for kind, (_, widget) in self._forms.items():
            widget.setVisible(any(type(record) is kind for record, _ in shown))
        self.hint.setText(KINDS[type(part)][1] if part else "")
        self._details.setVisible(mask is not None)

    def _list(self, edit: Edit, mask: Mask | None, part: Shape | None) -> None:
        rows = [(each.id, each.name, each.visible) for each in edit.masks]
        parts = {f"{n + 1}. {KINDS[type(each)][0]}": each.id for n, each in enumerate(mask.parts if mask else ())}
        with QSignalBlocker(self.list):
            if (rows, parts) != self._listed:
                self._listed = rows, parts
                self.parts.offer(parts)
                while self.list.count() > len(rows):
                    self.list.takeItem(len(rows))
                for index, (mask_id, name, visible) in enumerate(rows):
                    item = self.list.item(index) or QListWidgetItem(self.list)
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                    item.setCheckState(Qt.CheckState.Checked if visible else Qt.CheckState.Unchecked)
                    item.setData(ID, mask_id)
                    item.setText(name or "Mask")
                self.list.setFixedHeight(max(0, self.list.sizeHintForRow(0)) * min(len(rows), MOST_ROWS) + 6)
                self.list.setVisible(bool(rows))
            self.list.setCurrentRow([each[0] for each in rows].index(mask.id) if mask else -1)
        self.parts.choose(part and part.id)

    def _change_item(self, item: QListWidgetItem) -> None:
        self.listed_as.emit(item.data(ID), item.text(), item.checkState() == Qt.CheckState.Checked)

    def _button(self, text: str) -> QPushButton:
        return button(text, self._asking(text.lower(), None))

    def _new_button(self, kind: type) -> QToolButton:
        name = KINDS[kind][0].split()[0]
        widget = tool_button(f"New {KINDS[kind][0]}", icon(f"tool-{name.lower()}"), side=20)
        widget.setObjectName("tile")
        widget.setText(name)
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        widget.clicked.connect(lambda: self.asked.emit("new_mask", kind))
        return widget

    def _menu_button(self, text: str, name: str) -> QPushButton:
        widget = button(text, lambda: None)
        widget.setMenu(menu := QMenu(widget))
        for kind, (label, _) in KINDS.items():
            menu.addAction(label, self._asking(name, kind))
        return widget

    def _asking(self, name: str, kind: type | None) -> Callable[[], None]:
        return partial(self.asked.emit, name, kind)


def _in_groups(form: Form) -> list[QWidget]:
    """A mask's sliders stand under headings, with the most used first so that a small screen shows them."""
    widgets = [editor for name, editor in form.editors.items() if form.controls[name].group not in GROUPS]
    for group in dict.fromkeys((LIGHT, *GROUPS)):
        if editors := form.of_group(group):
            widgets += [heading := Label(group, "pageTitle"), *editors]
            heading.setContentsMargins(0, 8, 0, 0)
    return widgets
