"""The panel of adjustments, built from their declarations."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QFrame, QScrollArea, QSizePolicy, QToolButton, QWidget

from photosite.edit.controls import Corners, Points, Slider, Switch
from photosite.edit.edit import BALANCE, CONTROLS, CROP, GROUPS, LEARNED, LENS, LIGHT, Edit
from photosite.learned.manifest import models_for
from photosite.noise.model import SOURCE_NAMES
from photosite.preview.messages import Progress
from photosite.raw.pattern import name_of
from photosite.ui.develop.histogram import Histogram
from photosite.ui.widgets.curve import CurveEditor
from photosite.ui.widgets.plain import ComboBox, Label, button, column, holder, plain_tip, remembered, row
from photosite.ui.widgets.slider import SliderRow

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

ORIGINAL = -1.0
ASPECTS = {"Free": None, "Original": ORIGINAL, "1 : 1": 1.0} | {
    f"{width} : {height}": width / height
    for wide in ((3, 2), (4, 3), (5, 4), (16, 9))
    for width, height in (wide, wide[::-1])
}


class Section(QWidget):
    def __init__(self, title: str, switch: QCheckBox | None = None) -> None:
        super().__init__()
        self.body = column(spacing=3)
        self.body.setContentsMargins(12, 0, 10, 10)
        self._content, self._key = holder(self.body), f"sections/{title}"
        self.header = QToolButton()
        self.header.setText(title)
        self.header.setCheckable(True)
        self.header.setObjectName("section")
        self.header.setAccessibleName(f"{title} section")
        self.header.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        heading = holder(row(self.header, *([switch] if switch else [])), "heading")
        self.setLayout(column(heading, self._content, spacing=0))
        self.header.setChecked(bool(remembered().value(self._key, True, bool)))
        self._unfold(self.header.isChecked())
        self.header.toggled.connect(self._unfold)
        self.header.toggled.connect(lambda unfolded: remembered().setValue(self._key, unfolded))

    def _unfold(self, unfolded: bool) -> None:
        self._content.setVisible(unfolded)
        self.header.setIcon(QIcon(f"icons:{'unfolded' if unfolded else 'folded'}.svg"))


class Panel(QWidget):
    changed = Signal(str, dict, object)
    """What to call the change, the values, and the gesture."""
    commanded = Signal(str)
    """The name of one of the window's actions."""

    def __init__(self) -> None:
        super().__init__()
        self.histogram, self.shooting_data = Histogram(), Label(role="quiet")
        self.learned_status, self.lens_status = Label(role="quiet"), Label(role="quiet")
        self.model, self.aspect = ComboBox("Model", {}), ComboBox("Aspect ratio", ASPECTS)
        self.curve = CurveEditor()
        self.sliders: dict[str, SliderRow] = {}
        self.switches: dict[str, QCheckBox] = {}
        self.pick = button("Pick grey", partial(self.commanded.emit, "pick"), "Click or drag on something neutral (W)")
        self.crop = button("Crop", partial(self.commanded.emit, "crop"), "Show the crop frame (R)")
        self.pick.setCheckable(True)
        self.crop.setCheckable(True)
        self.model.activated.connect(lambda: self._change("model", self.model.currentData()))
        self.curve.changed.connect(partial(self._change, "curve"))

        self.sections = {group: self._section(group) for group in GROUPS}
        self.adjustments = holder(column(*self.sections.values(), None, spacing=0))
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setWidget(self.adjustments)
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.shooting_data.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(column(self.histogram, self.shooting_data, margin=10), self.scroller, spacing=0))
        self.setFixedWidth(max(320, self.fontMetrics().averageCharWidth() * 46))
        self._photo: Photo | None = None

    def _section(self, group: str) -> Section:
        section = Section(group, self._switch("learned", "") if group == LEARNED else None)
        if group == CROP:
            section.body.addLayout(row(self.crop, self.aspect))
        for name, control in CONTROLS.items():
            if control.group != group or name in ("learned", "flipped") or isinstance(control, Corners):
                continue
            if isinstance(control, Slider):
                self.sliders[name] = SliderRow(control)
                self.sliders[name].changed.connect(partial(self._change, name))
                section.body.addWidget(self.sliders[name])
            elif isinstance(control, Switch):
                section.body.addWidget(self._switch(name, control.label))
            elif isinstance(control, Points):
                section.body.addWidget(self.curve)
            elif name == "model":
                section.body.addLayout(row(SliderRow.caption(control.label), self.model, spacing=8))
        self._add_extras(section, group)
        return section

    def _add_extras(self, section: Section, group: str) -> None:
        def command(text: str, name: str, tip: str) -> QWidget:
            return button(text, partial(self.commanded.emit, name), tip)

        if group == LEARNED:
            section.body.addWidget(self.learned_status)
        elif group == LENS:
            section.body.insertWidget(1, self.lens_status)
        elif group == BALANCE:
            section.body.insertLayout(0, row(command("As shot", "as_shot", "The camera's white balance"), self.pick))
        elif group == LIGHT:
            auto = command("Auto", "auto", "Set the sliders from the picture (Ctrl+U)")
            section.body.insertLayout(0, row(auto, command("Reset", "reset_light", "Reset the light")))
        elif group == CROP:
            turns = command("Rotate left", "rotate_left", "Ctrl+["), command("Rotate right", "rotate_right", "Ctrl+]")
            section.body.addLayout(row(*turns))
            flip = command("Flip", "flip", "Mirror left and right")
            section.body.addLayout(row(flip, command("Reset crop", "reset_crop", "Show the whole picture again")))

    def _switch(self, name: str, text: str) -> QCheckBox:
        self.switches[name] = switch = QCheckBox(text)
        switch.setObjectName(name)
        switch.setAccessibleName(CONTROLS[name].label)
        switch.setToolTip(CONTROLS[name].tip)
        switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        switch.clicked.connect(lambda checked: self._change(name, checked))
        return switch

    def _change(self, name: str, value: Any, gesture: object = None) -> None:
        self.changed.emit(CONTROLS[name].label, {name: getattr(Edit(), name) if value is None else value}, gesture)

    def show_photo(self, photo: "Photo | None") -> None:
        self._photo = photo
        self.adjustments.setEnabled(photo is not None)
        self.histogram.set_mosaic(photo.mosaic if photo else None)
        if photo is None:
            for label in (self.shooting_data, self.learned_status, self.lens_status):
                label.setText("\n" * label.text().count("\n"))  # of the same height, so that nothing jumps
            return
        metadata = photo.metadata
        self.shooting_data.setText(f"{metadata.exposure}\n{metadata.camera}")
        self.shooting_data.setToolTip(plain_tip(f"{metadata.camera}\n{metadata.lens}\n{metadata.taken}".strip()))
        self.lens_status.setText(photo.lens.name or f"No profile for {metadata.lens or 'this lens'}")
        self.switches["lens_correction"].setEnabled(bool(photo.lens.name))
        self.model.offer({_model_name(model.id): model.id for model in models_for(photo.mosaic.pattern)})
        self.show_progress(Progress(photo))

    def show_edit(self, edit: Edit) -> None:
        defaults = vars(Edit())
        if self._photo:
            profile = self._photo.profile
            defaults |= {"temperature": round(profile.as_shot_kelvin, -1), "tint": round(profile.as_shot_tint)}
        for name, slider in self.sliders.items():
            if defaults[name] is not None:
                value = getattr(edit, name)
                slider.show_value(defaults[name] if value is None else value, defaults[name])
        for name, switch in self.switches.items():
            switch.setChecked(getattr(edit, name))
        if self._photo and not self._photo.lens.name:
            self.switches["lens_correction"].setChecked(False)
        self.curve.show_points(edit.curve)
        self.model.choose(edit.model)
        possible = self.model.count() > 0 or not self._photo
        self.switches["learned"].setEnabled(possible)
        self.switches["learned"].setChecked(possible and edit.learned)
        for widget in (self.sliders["strength"], self.sliders["noise_level"], self.model):
            widget.setEnabled(possible and edit.learned)

    def show_progress(self, progress: Progress) -> None:
        photo = progress.photo
        lines = [f"Noise from {SOURCE_NAMES[photo.noise.source]}", progress.device and f"Runs on {progress.device}"]
        if name_of(photo.mosaic.pattern) == "X-Trans":
            lines.append("X-Trans support is experimental")
        self.learned_status.setText(photo.why_not_learned or progress.problem or "\n".join(lines))


def _model_name(model: str) -> str:
    return "X-Trans" if model == "xtrans" else model.capitalize()
