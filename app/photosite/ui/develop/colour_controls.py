"""The panel's curves, colour mixer and grading wheels."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from photosite.edit.adjustments import BANDS, MIXES, WHEELS
from photosite.edit.edit import Edit
from photosite.ui.widgets.editors import Form
from photosite.ui.widgets.gesture import Gesture
from photosite.ui.widgets.layouts import column, holder, row
from photosite.ui.widgets.section import Note, Tabs, small_button
from photosite.ui.widgets.wheel import Wheel

CURVES = {"curve": "#dcdcdc", "red_curve": "#e86060", "green_curve": "#5cc060", "blue_curve": "#6090f0"}
# How the bands look on their sliders, in the degrees of a colour wheel.
BAND_HUES = (0, 30, 56, 115, 178, 220, 270, 315)


def _show_only(pages: list[QWidget], index: int) -> None:
    for page in sorted(pages, key=lambda page: page is pages[index]):  # Hiding comes first, so that nothing jumps.
        page.setVisible(page is pages[index])


def curves(form: Form) -> QLayout:
    tabs, editors = Tabs(["Tone", "Red", "Green", "Blue"]), [form.editors[name] for name in CURVES]
    for editor, colour in zip(editors, CURVES.values(), strict=True):
        editor.colour = QColor(colour)
    for editor in editors[1:]:
        editor.hide()
    tabs.chosen.connect(partial(_show_only, editors))
    return column(tabs, *editors)


class Mixer(QObject):
    """In black and white it has the grey sliders, and otherwise those of the chosen tab."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self.tabs, self._grey_title = Tabs(["Hue", "Saturation", "Luminance"]), Note("Black and white mix")
        self.drag = small_button(
            "Drag on the photo", "Drag up or down on a colour in the photo (T)", "target", checkable=True
        )
        self._form, self._monochrome = form, False
        self._pages: list[QWidget] = []
        self._body: QWidget | None = None
        self.tabs.chosen.connect(self._show_page)

    @property
    def mix(self) -> str:
        return "grey" if self._monochrome else list(MIXES)[self.tabs.index]

    def build(self) -> QLayout:
        for mix in MIXES:
            sliders = [self._form.editors[f"{band}_{mix}"] for band in BANDS]
            for index, slider in enumerate(sliders):
                slider.track.colours = _track_colours(index, mix)
            self._pages.append(holder(column(*sliders, spacing=0)))
        self._grey_title.setFixedHeight(self.tabs.sizeHint().height())
        self._body = holder(column(self.tabs, self._grey_title, *self._pages))
        self._show_page()
        return row(self._body)

    def show_edit(self, edit: Edit) -> None:
        if edit.monochrome != self._monochrome:
            self._monochrome = edit.monochrome
            self._show_page()

    def _show_page(self) -> None:
        if self._body:
            _show_only([self.tabs, self._grey_title], self._monochrome)
            _show_only(self._pages, list(MIXES).index(self.mix))


def _track_colours(band: int, mix: str) -> list[QColor]:
    def colour(offset: int = 0, saturation: float = 0.68, value: float = 0.8) -> QColor:
        return QColor.fromHsvF(BAND_HUES[(band + offset) % len(BANDS)] / 360, saturation, value)

    if mix == "hue":
        return [colour(-1), colour(), colour(1)]
    if mix == "saturation":
        return [colour(0, 0, 0.5), colour(0, 0.85)]
    return [colour(0, 0.7, 0.25), colour(), colour(0, 0.2, 0.95)]


class Grading(QObject):
    """Four wheels, and the sliders of the one that was last touched."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self.wheels: list[Wheel] = []
        self._form, self._edit, self._selected = form, Edit(), 0
        self._pages: list[QWidget] = []

    def build(self) -> QLayout:
        grid, editors = QGridLayout(), self._form.editors
        for index, name in enumerate(WHEELS):
            self.wheels.append(wheel := Wheel("Overall" if name == "overall" else f"{name.capitalize()}s"))
            wheel.changed.connect(partial(self._turn, name))
            wheel.touched.connect(partial(self._select, index))
            grid.addWidget(wheel, *divmod(index, 2))
            sliders = [editors[f"{name}_{part}"] for part in ("hue", "saturation", "luminance")]
            sliders[0].track.colours = [QColor.fromHsvF(step / 6 % 1, 0.68, 0.8) for step in range(7)]
            self._pages.append(holder(column(*sliders, spacing=0)))
        body = holder(column(grid, *self._pages, editors["grading_blending"], editors["grading_balance"], spacing=0))
        grid.setContentsMargins(0, 0, 0, 8)
        self._select(0)
        return row(body)

    def show_edit(self, edit: Edit) -> None:
        self._edit = edit
        for index, (name, wheel) in enumerate(zip(WHEELS, self.wheels, strict=False)):
            wheel.show_value(getattr(edit, f"{name}_hue"), getattr(edit, f"{name}_saturation"), index == self._selected)

    def _select(self, index: int) -> None:
        self._selected = index
        _show_only(self._pages, index)
        self.show_edit(self._edit)

    def _turn(self, name: str, hue: int, saturation: int, gesture: Gesture | None) -> None:
        values = {f"{name}_hue": hue, f"{name}_saturation": saturation}
        self._form.changed.emit(f"{name.capitalize()} tint", values, gesture)
