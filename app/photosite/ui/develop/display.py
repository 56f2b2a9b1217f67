"""The one transform from rendered pixels to the screen's own colours."""

from pathlib import Path

import numpy as np
from PySide6.QtGui import QColorSpace, QColorTransform, QImage

from photosite.colorimetry import OUTPUT_SPACES, SRGB
from photosite.errors import PhotositeError
from photosite.ui.widgets.plain import image_of


class Display:
    """Without a profile the screen is taken for sRGB, which is also what a colour-managed desktop expects."""

    def __init__(self) -> None:
        self.space = SRGB
        self._transform: QColorTransform | None = None

    def use_profile(self, path: str) -> None:
        self.space, self._transform = SRGB, None
        if path:
            try:
                screen = QColorSpace.fromIccProfile(Path(path).read_bytes())
            except OSError as error:
                raise PhotositeError(f"The display profile {path} cannot be read ({error.strerror}).") from error
            if not screen.isValidTarget() or screen.colorModel() != QColorSpace.ColorModel.Rgb:
                raise PhotositeError(f"{path} is not the ICC profile of a display.")
            self.space = OUTPUT_SPACES["display-p3"]
            self._transform = QColorSpace(QColorSpace.NamedColorSpace.DisplayP3).transformationToColorSpace(screen)

    def image(self, pixels: np.ndarray) -> QImage:
        image = image_of(pixels)
        if transform := self._transform:
            image.applyColorTransform(transform)
        return image
