"""The panel of adjustments, built from their declarations."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLayout, QToolButton, QWidget

from photosite.edit.adjustments import (
    BALANCE,
    COLOUR,
    CROP,
    CURVES,
    GRADING,
    GROUPS,
    LEARNED,
    LENS,
    LIGHT,
    LIGHTS,
    MIXER,
    PRESENCE,
    PROFILE,
)
from photosite.edit.edit import Edit
from photosite.errors import PhotositeError
from photosite.learned.manifest import models_for
from photosite.noise.model import SOURCE_NAMES
from photosite.preview.messages import Progress
from photosite.raw.pattern import name_of
from photosite.ui.develop.colour_controls import Grading, Mixer, curves
from photosite.ui.develop.histogram import Histogram
from photosite.ui.develop.profile_choice import LutChoice, ProfileChoice
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.editors import Form
from photosite.ui.widgets.layouts import column, holder, row, scrolling
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.plain import ComboBox, Label
from photosite.ui.widgets.section import Fold, Note, Section, small_button

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

BALANCES = {"As shot": "as_shot", "Auto": "auto_balance"} | {name: name for name in (*LIGHTS, "Custom")}
UNFOLDED_AT_FIRST = (LEARNED, BALANCE, LIGHT, PRESENCE, COLOUR)
# Each means nothing while the setting that it names is off.
DEPENDENTS = {
    "lut_amount": "lut", "capture_radius": "capture_sharpening", "grain_size": "film_grain",
    "grain_roughness": "film_grain",
}  # fmt: skip
DEFAULTS = {group: Edit().of_groups({group}) for group in GROUPS if group != CROP}
del DEFAULTS[LENS]["lens_profile"]  # It travels with the edit, and is no adjustment.


class Panel(QWidget):
    changed = Signal(str, object, object)
    """What to call the change, its values by path, and the gesture."""

    def __init__(self, actions: Actions, memory: Memory) -> None:
        super().__init__()
        self._actions, self._memory = actions, memory
        self._photo: Photo | None = None
        self.histogram, self.exposure, self.camera = Histogram(), Note(), Note()
        self.summary = holder(column(self.histogram, column(self.exposure, self.camera, spacing=0), margin=10))
        for line in (self.exposure, self.camera):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.learned_purpose, self.learned_status, self.lens_status = Note(), Label(role="quiet"), Note()
        self.form, self.balance = Form(self, Edit), ComboBox("White balance", BALANCES)
        self.editors, self.mixer, self.grading = self.form.editors, Mixer(self.form), Grading(self.form)
        self.profile = ProfileChoice("Camera matches the JPEG that the camera made")
        self.lut = LutChoice("A look from a .cube file that takes and gives sRGB")
        self.lut.noticed.connect(self.profile.noticed)
        for source in (self.form, self.profile, self.lut):
            source.changed.connect(self.changed)
        self.balance.activated.connect(self._choose_balance)
        self.pick = self._command("Pick grey", "pick", "Pick grey: click or drag on something neutral (W)", "picker")
        self.pick.setCheckable(True)
        self._auto = self._command("Auto", "auto", "Set the sliders from the picture (Ctrl+U)")
        self.editors["learned"].setObjectName("learned")
        self.editors["learned"].setText("")

        self.sections = {group: self._section(group) for group in DEFAULTS}
        self.adjustments = holder(column(*self.sections.values(), None, spacing=0))
        self.scroller = scrolling(self.adjustments)
        self.scroller.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or the sliders would shift
        self.setLayout(column(self.scroller))

    def _section(self, group: str) -> Section:
        builders: dict[str, Callable[[], QLayout]] = {
            LEARNED: self._learned,
            CURVES: partial(curves, self.form),
            MIXER: self.mixer.build,
            GRADING: self.grading.build,
            PROFILE: lambda: column(self.profile, self.lut, self.editors["lut_amount"]),
            LENS: self._lens,
        }
        beside_title = {
            LEARNED: [self.editors["learned"]],
            BALANCE: [self.balance, self.pick],
            LIGHT: [self._auto],
            MIXER: [self.mixer.drag],
        }
        build = builders.get(group, lambda: column(*self.form.of_group(group), spacing=0))
        section = Section(group, build, self._memory, *beside_title.get(group, ()), unfolded=group in UNFOLDED_AT_FIRST)
        section.header.clicked.connect(lambda: self._scroll_to(section))
        section.reset.clicked.connect(lambda: self.changed.emit(f"Reset {group}", dict(DEFAULTS[group]), None))
        return section

    def _learned(self) -> QLayout:
        def rest() -> QLayout:
            return column(
                *(self.editors[name] for name in ("model", "noise_level", "repair")), self.learned_status, spacing=3
            )

        more = Fold("More", rest, self._memory)
        more.header.setObjectName("more")
        more.header.setAccessibleName("More of Learned Demosaic")
        purpose = row(self.learned_purpose, more.header)
        purpose.setStretch(0, 1)
        return column(purpose, self.editors["strength"], more, spacing=2)

    def _lens(self) -> QLayout:
        switch, *others = self.form.of_group(LENS)
        lens = row(self.lens_status, self._command("Choose…", "choose_lens", "Say which lens it is"))
        lens.setStretch(0, 1)
        return column(switch, lens, *others, spacing=1)

    def _command(self, text: str, name: str, tip: str, icon: str = "") -> QToolButton:
        button = small_button(text, tip, icon)
        button.clicked.connect(lambda: self._actions[name].trigger())
        return button

    def _choose_balance(self) -> None:
        if (name := self.balance.currentData()) in LIGHTS:
            self.changed.emit("White Balance", dict(zip(("temperature", "tint"), LIGHTS[name], strict=True)), None)
        elif name != "Custom":
            self._actions[name].trigger()

    def reveal(self, group: str) -> None:
        """Unfolds its section, and scrolls that into view."""
        self.sections[group].header.setChecked(True)
        self._scroll_to(self.sections[group])

    def _scroll_to(self, section: Section) -> None:
        QTimer.singleShot(50, self, lambda: self.scroller.ensureWidgetVisible(section, 0, 0))

    def show_photo(self, photo: Photo | None) -> None:
        self._photo = photo
        self.adjustments.setEnabled(photo is not None)
        self.histogram.set_mosaic(photo.mosaic if photo else None)
        unfit = photo and photo.why_not_learned
        self.learned_purpose.setText(unfit or "Removes noise and keeps detail")
        if photo is None:
            for label in (self.exposure, self.camera, self.learned_status, self.lens_status):
                label.setText("\n" * label.text().count("\n"))  # of the same height, so that nothing jumps
            return
        metadata = photo.metadata
        self.exposure.setText(metadata.exposure)
        self.camera.setText(" · ".join(filter(None, (metadata.camera, metadata.lens))))
        self.editors["framing"].setVisible(bool(photo.description.chosen or photo.description.whole))
        self.editors["model"].box.offer({_model_name(model.id): model.id for model in models_for(photo.mosaic.pattern)})
        self.show_progress(Progress(photo))

    def show_edit(self, edit: Edit) -> None:
        photo, enable = self._photo, self.form.enable
        possible = not (photo and photo.why_not_learned)
        lens = photo.lens(edit).name if photo else ""
        shown = {
            "learned": possible and edit.learned,
            "lens_correction": edit.lens_correction and bool(lens or not photo),
        }
        self.form.show(edit, automatic=_as_shot(photo, edit) if photo else {}, instead=shown)
        for part in (self.profile, self.lut, self.mixer, self.grading):
            part.show_edit(edit)
        named, balance = {"as_shot": (None, None), **LIGHTS}, (edit.temperature, edit.tint)
        self.balance.choose(next((name for name, setting in named.items() if setting == balance), "Custom"))
        if photo:
            self.lens_status.setText(lens or f"No profile for {photo.metadata.lens or 'this lens'}")
        enable(possible, "learned")
        enable(shown["learned"], "strength", "noise_level", "model")
        enable(bool(lens), "lens_correction")
        enable(shown["lens_correction"], "lens_distortion", "lens_fall_off")
        for name, needed in DEPENDENTS.items():
            enable(edit.uses(needed, getattr(Edit, needed)), name)
        for group, section in self.sections.items():
            section.reset.setVisible(any(getattr(edit, name) != value for name, value in DEFAULTS[group].items()))

    def show_progress(self, progress: Progress) -> None:
        photo = progress.photo
        lines = [f"Noise from {SOURCE_NAMES[photo.noise.source]}", progress.device and f"Runs on {progress.device}"]
        if name_of(photo.mosaic.pattern) == "X-Trans":
            lines.append("X-Trans support is experimental")
        self.learned_status.setText(photo.why_not_learned or progress.problem or "\n".join(lines))


def _as_shot(photo: Photo, edit: Edit) -> dict[str, float]:
    try:
        kelvin, tint = photo.profile_named(edit.profile).as_shot
    except PhotositeError:  # Rendering reports it.
        kelvin, tint = photo.profile.as_shot
    return {"temperature": round(kelvin, -1), "tint": round(tint)}


def _model_name(model: str) -> str:
    return "X-Trans" if model == "xtrans" else model.capitalize()
