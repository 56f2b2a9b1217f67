"""Sets the white balance from something neutral in the photo."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF

from photosite.ui.develop.tools import Picker
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.gesture import Gesture

if TYPE_CHECKING:
    from photosite.ui.develop.view import DevelopView


class GreyPicker(Picker):
    def __init__(self, view: DevelopView, actions: Actions) -> None:
        super().__init__(view.canvas.viewport, self._pick)
        self._view = view
        actions.add("pick", "Pick &Grey", partial(view.toggle_tool, self), "W")
        view.tool_changed.connect(lambda tool: view.panel.pick.setChecked(tool is self))

    def confirm(self) -> None:
        self.press(self.viewport.middle, 1)
        self.release(self.viewport.middle)

    def _pick(self, shares: QRectF, gesture: Gesture) -> None:
        view = self._view
        if view.photo:
            if balance := view.photo.grey_balance(view.edit, self.viewport.area_of(shares)):
                view.change("White Balance", balance, gesture)
                view.use_tool(None)
            else:
                view.noticed.emit("That area is too dark or too bright to judge by. Pick another.")
