"""The histogram of the finished picture, or of the raw data."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from photosite.raw.mosaic import Mosaic

BINS = 128
RAW_STOPS = 12
CHANNEL_COLOURS = ("#a83232", "#2f8a2f", "#3060a8")  # Together they are a neutral grey.


def output_counts(pixels: np.ndarray) -> np.ndarray:
    return np.array(
        [np.bincount(pixels[..., channel].ravel() // (256 // BINS), minlength=BINS) for channel in range(3)]
    )


def raw_counts(mosaic: Mosaic) -> np.ndarray:
    """Over stops below the sensor's white."""
    step = max(1, mosaic.frame.width // mosaic.period // 300)
    stops = np.log2(mosaic.binned(mosaic.frame, step).clip(2.0**-RAW_STOPS, 1)).reshape(-1, 3)
    return np.array([np.histogram(channel, BINS, (-RAW_STOPS, 0))[0] for channel in stops.T])


class Histogram(QAbstractButton):
    """Checked, it shows the raw data."""

    def __init__(self) -> None:
        super().__init__(checkable=True)
        self.output: np.ndarray | None = None
        self.mosaic: Mosaic | None = None
        self._raw: np.ndarray | None = None
        self.setFixedHeight(84)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Histogram, of the raw data when checked")
        self.setToolTip("Click to switch between the finished picture and the raw data, which is marked in stops")

    def set_mosaic(self, mosaic: Mosaic | None) -> None:
        self.mosaic, self.output, self._raw = mosaic, None, None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.isChecked() and self._raw is None and self.mosaic:
            self._raw = raw_counts(self.mosaic)
        counts, width, height = self._raw if self.isChecked() else self.output, self.width(), self.height()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.setPen(QColor("#303030"))
            divisions = RAW_STOPS if self.isChecked() else 4
            for division in range(1, divisions):
                painter.drawLine(division * width // divisions, 0, division * width // divisions, height)
            if counts is not None:
                self._paint_counts(painter, counts)
            self._paint_name(painter)

    def _paint_counts(self, painter: QPainter, counts: np.ndarray) -> None:
        width, height = self.width(), self.height()
        # A spike at either end would flatten all the rest.
        heights = np.minimum(1, (counts / max(1, counts[:, 2:-2].max())) ** 0.6) * (height - self._name_height)
        xs = np.linspace(0, width, BINS)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Screen)
        painter.setPen(Qt.PenStyle.NoPen)
        for channel, colour in zip(heights, CHANNEL_COLOURS, strict=True):
            outline = [QPointF(x, height - y) for x, y in zip(xs, channel, strict=True)]
            painter.setBrush(QColor(colour))
            painter.drawPolygon([QPointF(0, height), *outline, QPointF(width, height)])

    def _paint_name(self, painter: QPainter) -> None:
        """In a band of its own, which no peak reaches."""
        painter.setPen(self.palette().accent().color() if self.hasFocus() else QColor("#707070"))
        corner = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight
        painter.drawText(self.rect().adjusted(0, 1, -6, 0), corner, "Raw" if self.isChecked() else "Output")

    @property
    def _name_height(self) -> int:
        return self.fontMetrics().height() + 2
