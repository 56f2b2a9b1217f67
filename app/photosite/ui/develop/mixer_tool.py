"""Dragging up or down on a colour in the photo moves the mixer's sliders for that colour."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from photosite.colorimetry import SRGB, oklab
from photosite.edit.adjustments import BANDS, MIXER
from photosite.edit.mixer import band_weights
from photosite.errors import PhotositeError
from photosite.photo.colour import output_from_working
from photosite.ui.develop.tools import Cursor, Tool
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.gesture import KEY_STEP, Gesture

if TYPE_CHECKING:
    from photosite.ui.develop.view import DevelopView

# In the screen's points: half the side of the area whose colour counts, and the drag that moves a slider by 1.
REACH, STEP = 4, 2
LEAST_WEIGHT, LEAST_CHROMA = 0.1, 0.012


class MixerTool(Tool):
    def __init__(self, view: DevelopView, actions: Actions) -> None:
        super().__init__(view.canvas.viewport)
        self._view, self._mixer = view, view.panel.mixer
        self._sliders: dict[str, tuple[float, float]] = {}
        """For each, its value when the drag began and its share in the drag."""
        self._gesture, self._top, self._ratio = Gesture(), 0.0, 1.0
        actions.add("mix", "Drag the Colour Mi&xer", partial(view.toggle_tool, self), "T")
        self._mixer.drag.clicked.connect(actions["mix"].trigger)
        view.tool_changed.connect(self._follow_tool)

    def _follow_tool(self, tool: Tool) -> None:
        self._mixer.drag.setChecked(tool is self)
        if tool is self:
            self._view.panel.reveal(MIXER)

    def cursor(self, point: QPointF, ratio: float) -> Cursor:
        return Cursor.SizeVerCursor

    def press(self, point: QPointF, ratio: float) -> None:
        self._gesture, self._top, self._ratio = Gesture(), point.y(), ratio
        self._take_colour(point)

    def drag(self, point: QPointF) -> None:
        self._move((self._top - point.y()) / self._ratio / STEP, self._gesture)

    def nudge(self, step: QPointF, resize: bool) -> None:
        """The arrow keys work on the colour in the middle of the view."""
        self._take_colour(self.viewport.middle)
        self._move(5 * (step.x() - step.y()), KEY_STEP)

    def _move(self, amount: float, gesture: Gesture) -> None:
        values = {
            name: round(min(max(start + share * amount, -100), 100)) for name, (start, share) in self._sliders.items()
        }
        self._view.change(MIXER, values, gesture)

    def _take_colour(self, point: QPointF) -> None:
        self._sliders, photo, edit = {}, self._view.photo, self._view.edit
        reach = QPointF(REACH, REACH) * self._ratio
        shares = QRectF(self.viewport.share_at(point - reach), self.viewport.share_at(point + reach)) & QRectF(
            0, 0, 1, 1
        )
        if photo is None or shares.isEmpty():
            return
        try:
            matrix = photo.profile_named(edit.profile).working_from_camera(edit.temperature, edit.tint)
        except PhotositeError:  # Rendering has reported it.
            return
        working = (matrix @ photo.colours_in(edit, self.viewport.area_of(shares)).mean(0)).clip(0)
        lightness, a, b = oklab(output_from_working(SRGB) @ working)
        if not np.hypot(a, b) > LEAST_CHROMA * lightness:
            self._view.noticed.emit("There is no colour at that place for the mixer to work on.")
            return
        weights = band_weights(np.degrees(np.arctan2(b, a)))
        for band, share in zip(BANDS, (weights / weights.max()).tolist(), strict=True):
            if share > LEAST_WEIGHT:
                name = f"{band}_{self._mixer.mix}"
                self._sliders[name] = getattr(edit, name), share
