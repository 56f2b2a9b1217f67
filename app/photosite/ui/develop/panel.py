"""The panel of adjustments, built from their declarations."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from photosite.edit.adjustments import BALANCE, CROP, GROUPS, LEARNED, LENS, LIGHT, PROFILE
from photosite.edit.edit import MASKS, Edit
from photosite.edit.spots import HEALING, Spot
from photosite.errors import PhotositeError
from photosite.learned.manifest import models_for
from photosite.noise.model import SOURCE_NAMES
from photosite.photo.white_balance import PRESETS
from photosite.preview.messages import Progress
from photosite.raw.pattern import name_of
from photosite.ui.develop.histogram import Histogram
from photosite.ui.develop.mask_panel import MaskPanel
from photosite.ui.develop.profile_choice import ProfileChoice
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.editors import Form
from photosite.ui.widgets.layouts import column, holder, row
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.plain import ComboBox, Label, button, check_box, plain_tip
from photosite.ui.widgets.section import Section

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

ORIGINAL = -1.0
ASPECTS = {"Free": None, "Original": ORIGINAL, "1 : 1": 1.0} | {
    f"{width} : {height}": width / height
    for wide in ((3, 2), (4, 3), (5, 4), (16, 9))
    for width, height in (wide, wide[::-1])
}
BALANCES = {"As shot": "as_shot", "Auto": "auto_balance"} | {name: name for name in (*PRESETS, "Custom")}


class Panel(QWidget):
    changed = Signal(str, object, object)
    """What to call the change, its values by path, and the gesture."""

    def __init__(self, actions: Actions, memory: Memory) -> None:
        super().__init__()
        self._actions = actions
        self.histogram, self.shooting_data = Histogram(), Label(role="quiet")
        self.learned_status, self.lens_status = Label(role="quiet"), Label(role="quiet")
        self.form, self.aspect = Form(self, Edit), ComboBox("Aspect ratio", ASPECTS)
        self.editors = self.form.editors
        self.profile, self.balance = ProfileChoice(), ComboBox("White balance", BALANCES)
        self.form.changed.connect(self.changed)
        self.profile.changed.connect(self.changed)
        self.balance.activated.connect(self._choose_balance)
        self.pick = self._command("Pick grey", "pick", "Click or drag on something neutral (W)")
        self.crop = self._command("Crop", "crop", "Show the crop frame (R)")
        self.pick.setCheckable(True)
        self.crop.setCheckable(True)
        self.editors["learned"].setObjectName("learned")
        self.editors["learned"].setText("")

        self.masks, self.spot_form, self.dust = MaskPanel(), Form(self, Spot), check_box("Show dust")
        self.heal = self._command("Heal", "heal", "Click on a blemish, or stroke along it (Q)")
        self.heal.setCheckable(True)
        self.dust.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.sections = {group: self._section(group, memory) for group in (*GROUPS, HEALING, MASKS)}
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

    def _section(self, group: str, memory: Memory) -> Section:
        switch = self.editors["learned"] if group == LEARNED else None
        section = Section(group, memory, switch)
        for editor in self.form.of_group(group):
            if editor is not switch:
                section.body.addWidget(editor)
        self._add_extras(section, group)
        return section

    def _command(self, text: str, name: str, tip: str) -> QPushButton:
        return button(text, lambda: self._actions[name].trigger(), tip)

    def _add_extras(self, section: Section, group: str) -> None:
        command = self._command
        if group == LEARNED:
            section.body.addWidget(self.learned_status)
        elif group == HEALING:
            remove = command("Remove", "remove_spot", "Take the selected spot away (Del)")
            section.body.addLayout(
                column(row(self.heal, remove, self.dust), *self.spot_form.editors.values(), spacing=3)
            )
        elif group == MASKS:
            section.body.addWidget(self.masks)
        elif group == PROFILE:
            section.body.addWidget(self.profile)
        elif group == LENS:
            lens = row(self.lens_status, command("Choose…", "choose_lens", "Say which lens it is"))
            lens.setStretch(0, 1)
            section.body.insertLayout(1, lens)
        elif group == BALANCE:
            section.body.insertLayout(0, row(self.balance, self.pick))
        elif group == LIGHT:
            auto = command("Auto", "auto", "Set the sliders from the picture (Ctrl+U)")
            section.body.insertLayout(0, row(auto, command("Reset", "reset_light", "Reset the light")))
        elif group == CROP:
            section.body.insertLayout(0, row(self.crop, self.aspect))
            turns = command("Rotate left", "rotate_left", "Ctrl+["), command("Rotate right", "rotate_right", "Ctrl+]")
            section.body.addLayout(row(*turns))
            flip = command("Flip", "flip", "Mirror left and right")
            section.body.addLayout(row(flip, command("Reset crop", "reset_crop", "Show the whole picture again")))

    def _choose_balance(self) -> None:
        if (name := self.balance.currentData()) in PRESETS:
            self.changed.emit("White Balance", dict(zip(("temperature", "tint"), PRESETS[name], strict=True)), None)
        elif name != "Custom":
            self._actions[name].trigger()

    def reveal(self, widget: QWidget) -> None:
        """Unfolds its section, and scrolls that to the top."""
        section = next(section for section in self.sections.values() if section.isAncestorOf(widget))
        section.header.setChecked(True)
        QTimer.singleShot(50, self, lambda: self.scroller.verticalScrollBar().setValue(section.y()))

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
        self.editors["framing"].setVisible(bool(photo.description.chosen or photo.description.whole))
        self.editors["model"].box.offer({_model_name(model.id): model.id for model in models_for(photo.mosaic.pattern)})
        self.show_progress(Progress(photo))

    def show_edit(self, edit: Edit) -> None:
        photo, editors = self._photo, self.editors
        self.form.show(edit, automatic=_as_shot(photo, edit) if photo else {})
        self.profile.show_edit(edit)
        named, balance = {"as_shot": (None, None), **PRESETS}, (edit.temperature, edit.tint)
        self.balance.choose(next((name for name, setting in named.items() if setting == balance), "Custom"))
        if photo:
            self._show_lens(photo, edit)
        possible = not (photo and photo.why_not_learned)
        editors["learned"].setEnabled(possible)
        editors["learned"].setChecked(possible and edit.learned)
        for name in ("strength", "noise_level", "model"):
            editors[name].setEnabled(possible and edit.learned)

    def _show_lens(self, photo: "Photo", edit: Edit) -> None:
        name, switch = photo.lens(edit).name, self.editors["lens_correction"]
        self.lens_status.setText(name or f"No profile for {photo.metadata.lens or 'this lens'}")
        switch.setEnabled(bool(name))
        switch.setChecked(bool(name) and edit.lens_correction)
        for amount in ("lens_distortion", "lens_fall_off"):
            self.editors[amount].setEnabled(switch.isChecked())

    def show_progress(self, progress: Progress) -> None:
        photo = progress.photo
        lines = [f"Noise from {SOURCE_NAMES[photo.noise.source]}", progress.device and f"Runs on {progress.device}"]
        if name_of(photo.mosaic.pattern) == "X-Trans":
            lines.append("X-Trans support is experimental")
        self.learned_status.setText(photo.why_not_learned or progress.problem or "\n".join(lines))


def _as_shot(photo: "Photo", edit: Edit) -> dict[str, float]:
    try:
        kelvin, tint = photo.profile_named(edit.profile).as_shot
    except PhotositeError:  # Rendering reports it.
        kelvin, tint = photo.profile.as_shot
    return {"temperature": round(kelvin, -1), "tint": round(tint)}


def _model_name(model: str) -> str:
    return "X-Trans" if model == "xtrans" else model.capitalize()
