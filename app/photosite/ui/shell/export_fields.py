"""The export dialog's groups of fields. Each shows some settings, gives them back, and signals when they change."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRegularExpression, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPixmap, QRegularExpressionValidator
from PySide6.QtWidgets import QComboBox, QFileDialog, QFormLayout, QLabel, QLineEdit, QSpinBox, QWidget

from photosite.colorimetry import OUTPUT_SPACES
from photosite.edit.controls import Number
from photosite.edit.paths import Values
from photosite.export.settings import AMOUNTS, PICTURE_FORMATS, PLACES, SETTINGS, ExportSettings
from photosite.ui.widgets.dialog import typed_path
from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.plain import ComboBox, Label, button, check_box, fitted, image_of, pixels_of, select_on_focus

FORMATS = {"JPEG": "jpeg", "TIFF": "tiff", "Linear DNG": "dng", "Camera TIFF (linear, float)": "camera-tiff"}
MEDIA = {"Nothing": "none", "A screen": "screen", "Glossy paper": "glossy", "Matte paper": "matte"}
CAPTION_WIDTH, PREVIEW_SIZE = 92, (300, 170)


class Fields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.form = QFormLayout(self, verticalSpacing=7, horizontalSpacing=10)
        self.form.setContentsMargins(0, 0, 0, 0)

    def heading(self, text: str) -> None:
        self.form.addRow(Label(text, "group", wrap=False))

    def add(self, label: str, field: QWidget, *beside: QWidget | None) -> None:
        caption = Label(label, "quiet", wrap=False)
        caption.setFixedWidth(CAPTION_WIDTH)
        field.setAccessibleName(label or field.property("text"))
        if beside:
            self.form.addRow(caption, row(field, *beside))
        else:
            self.form.addRow(caption, field)

    def menu(self, name: str, choices: Mapping[str, object]) -> ComboBox:
        box = ComboBox(name, dict(choices))
        box.currentIndexChanged.connect(self.changed)
        return box

    def line(self, placeholder: str = "") -> QLineEdit:
        field = QLineEdit(placeholderText=placeholder)
        field.textChanged.connect(self.changed)
        return field

    def number(self, setting: str, suffix: str = "") -> QSpinBox:
        control = SETTINGS[setting]
        assert isinstance(control, Number)
        box = QSpinBox(minimum=int(control.low), maximum=int(control.high), suffix=suffix)
        box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        box.setFixedWidth(76)
        box.setAccessibleName(control.label)
        box.setToolTip(control.tip)
        box.valueChanged.connect(self.changed)
        select_on_focus(box)
        return box

    def chooser(self, field: QLineEdit, ask: Callable[[str], str]) -> QWidget:
        return button("Choose…", lambda: field.setText(ask(typed_path(field)) or field.text()))


class FileFields(Fields):
    def __init__(self) -> None:
        super().__init__()
        self.format, self.bits = self.menu("Format", FORMATS), self.menu("Depth", {"16 bits": 16, "8 bits": 8})
        self.quality = self.number("quality")
        self.space = self.menu("Colour space", {space.name: key for key, space in OUTPUT_SPACES.items()})
        self.long_edge = self.line("Full size")
        self.long_edge.setValidator(QRegularExpressionValidator(QRegularExpression(r"[1-9][0-9]{0,4}"), self))
        self.long_edge.setFixedWidth(76)
        self.long_edge.setToolTip("A larger photo is reduced to this. Leave it empty for the full size.")
        self.sharpen_for = self.menu("Sharpen for", MEDIA)
        self.sharpen_amount = self.menu("Amount", {amount.capitalize(): amount for amount in AMOUNTS})
        self.location = check_box("Keep the location", SETTINGS["location"].tip)
        self.location.toggled.connect(self.changed)
        self.heading("File")
        for label, field in (("Format", self.format), ("Quality", self.quality), ("Depth", self.bits)):
            self.add(label, field)
        self.add("Colour space", self.space)
        self.add("Long edge", self.long_edge, Label("pixels", "quiet"), None)
        self.add("", self.location)
        self.heading("Output sharpening")
        self.add("Sharpen for", self.sharpen_for)
        self.add("Amount", self.sharpen_amount)
        self.changed.connect(self._follow)

    @property
    def is_picture(self) -> bool:
        return self.format.currentData() in PICTURE_FORMATS

    def show_values(self, values: Values) -> None:
        for name, box in self._menus().items():
            box.setCurrentIndex(box.findData(values[name]))
        self.quality.setValue(values["quality"])
        self.long_edge.setText(str(values["long_edge"] or ""))
        self.location.setChecked(values["location"])
        self._follow()

    def values(self) -> Values:
        return {name: box.currentData() for name, box in self._menus().items()} | {
            "quality": self.quality.value(),
            "long_edge": min(65535, int(self.long_edge.text() or 0)) or None,
            "location": self.location.isChecked(),
        }

    def _menus(self) -> dict[str, QComboBox]:
        return {name: getattr(self, name) for name in ("format", "bits", "space", "sharpen_for", "sharpen_amount")}

    def _follow(self) -> None:
        is_tiff = self.format.currentData() == "tiff"
        self.form.setRowVisible(self.quality, not is_tiff)
        self.form.setRowVisible(self.bits, is_tiff)
        for field in (self.quality, self.space, self.long_edge, self.sharpen_for):
            field.setEnabled(self.is_picture)
        self.sharpen_amount.setEnabled(self.is_picture and self.sharpen_for.currentData() != "none")


class WatermarkFields(Fields):
    def __init__(self, picture: QImage | None) -> None:
        super().__init__()
        self.kind = self.menu("Watermark", {"None": "", "Text": "watermark", "Image": "watermark_image"})
        self.text, self.image = self.line("© Your name"), self.line("A PNG file, for example")
        self.place = self.menu("Place", {place.replace("-", " ").capitalize(): place for place in PLACES})
        self.height_share, self.opacity = self.number("watermark_size", " %"), self.number("watermark_opacity", " %")
        self._font_file, self._picture = "", _preview_pixels(picture)
        self._font_button = button("Font…", self._choose_font, "Choose a font's file. Cancel for the plain one.")
        self._choose_image = self.chooser(self.image, self._ask_for_image)
        self.sample = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        """Its owner lays it out, so that it keeps its colours while the fields are disabled."""
        self.sample.setObjectName("preview")
        self.sample.setMinimumSize(*(side + 12 for side in PREVIEW_SIZE))
        self.heading("Watermark")
        self.add("", self.text, self._font_button, self.image, self._choose_image)
        self.form.insertRow(1, Label("Kind", "quiet"), self.kind)
        self.text.setAccessibleName("Watermark's text")
        self.image.setAccessibleName("Watermark's image")
        self.add("Place", self.place)
        self.add("Size", self.height_share, None, Label("Opacity", "quiet"), self.opacity)
        self.changed.connect(self._follow)

    def show_values(self, values: Values) -> None:
        self._font_file = values["watermark_font"]
        self.kind.choose(next((name for name in ("watermark_image", "watermark") if values[name]), ""))
        self.text.setText(values["watermark"] or self.text.text())
        self.image.setText(values["watermark_image"] or self.image.text())
        self.place.choose(values["watermark_place"])
        self.height_share.setValue(round(values["watermark_size"]))
        self.opacity.setValue(round(values["watermark_opacity"]))
        self._follow()

    def values(self) -> Values:
        kind, image = self.kind.currentData(), typed_path(self.image)
        return {
            "watermark": self.text.text() if kind == "watermark" else "",
            "watermark_image": str(Path(image).absolute()) if image and kind == "watermark_image" else "",
            "watermark_font": self._font_file,
            "watermark_place": self.place.currentData(),
            "watermark_size": self.height_share.value(),
            "watermark_opacity": self.opacity.value(),
        }

    def preview(self, settings: ExportSettings) -> None:
        """Raises PhotositeError if the watermark cannot be made."""
        pixels = self._picture.copy()
        try:
            if settings.marked:
                from photosite.export.watermark import Watermark

                Watermark(settings).draw_on(pixels)
        finally:
            shown = QPixmap.fromImage(image_of(pixels))
            shown.setDevicePixelRatio(2)
            self.sample.setPixmap(shown)

    def _ask_for_image(self, start: str) -> str:
        return QFileDialog.getOpenFileName(self, "Watermark", start, "Images (*.png *.jpg *.jpeg *.tif *.tiff)")[0]

    def _choose_font(self) -> None:
        self._font_file = QFileDialog.getOpenFileName(self, "Font", self._font_file, "Fonts (*.ttf *.otf *.ttc)")[0]
        self.changed.emit()

    def _follow(self) -> None:
        kind = self.kind.currentData()
        for widget in (self.text, self._font_button, self.image, self._choose_image):
            widget.setVisible((kind == "watermark_image") == (widget in (self.image, self._choose_image)))
        for field in (self.text, self._font_button, self.place, self.height_share, self.opacity):
            field.setEnabled(bool(kind))


def _preview_pixels(picture: QImage | None) -> np.ndarray:
    """At twice the size at which it is shown, so that small letters stay legible."""
    width, height = (2 * side for side in PREVIEW_SIZE)
    if picture is None or picture.isNull():
        return np.full((height, height * 3 // 2, 3), 96, np.uint8)
    return pixels_of(fitted(picture, QSize(width, height)))
