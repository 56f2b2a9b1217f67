"""The one transform from rendered pixels to the screen's own colours."""

from pathlib import Path

import numpy as np
from PySide6.QtGui import QColorSpace, QImage

from photosite.colorimetry import OUTPUT_SPACES, SRGB
from photosite.errors import PhotositeError
from photosite.ui.widgets.plain import image_of

QT_SRGB, QT_P3 = QColorSpace(QColorSpace.NamedColorSpace.SRgb), QColorSpace(QColorSpace.NamedColorSpace.DisplayP3)


class Display:
    """Without a profile the screen is taken for sRGB, which is also what a colour-managed desktop expects."""

    def __init__(self) -> None:
        self.profile = ""
        self.space = SRGB
        """What frames are rendered in."""
        self._screen: QColorSpace | None = None

    def use_profile(self, path: str) -> None:
        self.profile, self.space, self._screen = "", SRGB, None
        if path:
            try:
                screen = QColorSpace.fromIccProfile(Path(path).read_bytes())
            except OSError as error:
                raise PhotositeError(f"The display profile {path} cannot be read ({error.strerror}).") from error
            if not screen.isValidTarget() or screen.colorModel() != QColorSpace.ColorModel.Rgb:
                raise PhotositeError(f"{path} is not the ICC profile of a display.")
            self.profile, self.space, self._screen = path, OUTPUT_SPACES["display-p3"], screen

    def image(self, rendered: np.ndarray) -> QImage:
        return self._converted(image_of(rendered), QT_P3, self._screen)

    def srgb_image(self, rendered: np.ndarray) -> QImage:
        """For a thumbnail, which is kept in the cache for any screen."""
        return self._converted(image_of(rendered), QT_P3, QT_SRGB)

    def from_srgb(self, image: QImage) -> QImage:
        return self._converted(image, QT_SRGB, self._screen)

    def _converted(self, image: QImage, source: QColorSpace, target: QColorSpace | None) -> QImage:
        if self.profile and target is not None:
            image = QImage(image)
            image.applyColorTransform(source.transformationToColorSpace(target))
        return image
