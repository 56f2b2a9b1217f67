"""Crop and perspective in the window: their page of controls, and what it and their tools do to the edit."""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QPushButton, QSizePolicy, QToolButton, QWidget

from photosite.edit.adjustments import CROP
from photosite.edit.edit import Edit
from photosite.edit.paths import Values
from photosite.photo import crop_frames, guides
from photosite.photo.straightening import TILTS
from photosite.photo.warp import Warp
from photosite.ui.develop.crop_tools import Cropper, LineTool, StraighteningTool
from photosite.ui.develop.tools import Tool
from photosite.ui.develop.workspace import page_of
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.gesture import Gesture
from photosite.ui.widgets.layouts import column, holder, row
from photosite.ui.widgets.plain import ComboBox, Label, button, icon, tool_button

if TYPE_CHECKING:
    from photosite.ui.develop.view import DevelopView

ORIGINAL = -1.0
RATIOS = {"Original": ORIGINAL, "Free": None} | {
    f"{longer} : {shorter}": longer / shorter
    for longer, shorter in ((1, 1), (5, 4), (4, 3), (7, 5), (3, 2), (16, 10), (16, 9), (2, 1), (65, 24))
}
UNCROPPED = {name: getattr(Edit, name) for name in ("crop", "crop_inscribed", *TILTS)}
SWAP_KEY = "X"
# In degrees.
MOST_MISALIGNMENT = 0.3
CROP_HINT = "Drag the frame or its edges, and outside it to straighten. Enter keeps the crop, and Esc cancels."
LEVEL_HINT = "Draw along the horizon, or along anything that should be level or upright."
GUIDES_HINT = "Draw along two edges that should be upright, two that should be level, or both. Their ends can be moved."


class Cropping:
    def __init__(self, view: DevelopView, actions: Actions) -> None:
        self._view, self._actions, viewport = view, actions, view.canvas.viewport
        self.cropper = Cropper(viewport, self._change)
        self.level, self.guides = LineTool(viewport, self._level), LineTool(viewport, self._align)
        self._tools = (self.cropper, self.level, self.guides)
        self._at_start: Values | None = None
        """The settings that Cancel brings back, while one of the tools is in use."""
        self._turned: object = None
        self._reject_keys: list[QKeySequence] = []

        actions.add("crop", "&Crop", self._toggle, "R")
        actions.add("level", "Le&vel", partial(self._toggle_lines, self.level), "Shift+R")
        actions.add("guides", "&Perspective Guides", partial(self._toggle_lines, self.guides), "Shift+T")
        actions.add("swap_crop", "Swap the Crop's &Orientation", self._swap)
        actions.add("reset_crop", "Rese&t Crop", self._reset)

        self.ratio, self.size = ComboBox("Aspect ratio", RATIOS), Label(role="quiet", wrap=False)
        self.ratio.activated.connect(self._choose_ratio)
        self._hint = Label(role="quiet")
        self._buttons = {
            self.level: self._line_button("level", "Level", "Straighten by a line (Shift+R)"),
            self.guides: self._line_button("guides", "Guides", "Correct the perspective by lines (Shift+T)"),
        }
        reset = button("Reset", actions["reset_crop"].trigger, "Show the whole picture again, as it was taken")
        self.page = page_of("Crop", self._controls(), reset)
        view.tool_changed.connect(self._follow_tool)

    @property
    def in_use(self) -> bool:
        return isinstance(self._view.canvas.tool, StraighteningTool)

    def follow(self, warp: Warp | None) -> Warp | None:
        """Takes the picture's warp, or None between two photos. Returns the warp that the canvas should show."""
        if warp is None:
            self._at_start = self._turned = None
        if warp is None or not self.in_use:
            return warp
        edit, uncropped = self._view.edit, warp.uncropped()
        for tool in self._tools:
            tool.follow(warp, uncropped)
        if self._at_start is None:
            self._at_start = edit.of_groups({CROP})
        if self._turned != (turned := (edit.quarter_turns, edit.flipped, edit.framing)):
            self.guides.clear()
        if self._turned != turned or (self.cropper.ratio and not self._has_ratio(self.cropper.ratio)):
            self._find_ratio()
        self._turned = turned
        self.size.setText(f"{warp.width} × {warp.height} pixels, {warp.width * warp.height / 1e6:.1f} MP")
        return uncropped

    def cancel(self) -> None:
        """Esc first leaves a line tool, and then the crop as it was found."""
        if self._view.canvas.tool is not self.cropper:
            self._view.use_tool(self.cropper)
            return
        edit = self._view.edit
        if (at_start := edit.changed(**self._at_start or {})) != edit:
            self._view.change("Cancel Crop", at_start.of_groups({CROP}))
        self._view.use_tool(None)

    def implied_by(self, values: Values) -> Values:
        """A crop from Photosite 0.3 is measured in today's way from the first change that touches it."""
        photo, edit = self._view.photo, self._view.edit
        if not (photo and edit.crop_inscribed and values.keys() & UNCROPPED.keys()):
            return {}
        warp = photo.warp(edit)
        return {"crop": warp.straightening.crop(warp.cut), "crop_inscribed": False}

    def _controls(self) -> QWidget:
        editors = self._view.panel.editors
        swap = self._icon("swap_crop", "swap", "Swap the orientation", f" ({SWAP_KEY})")
        turns = [
            self._icon("rotate_left", "rotate-left", "Rotate left", " (Ctrl+[)"),
            self._icon("rotate_right", "rotate-right", "Rotate right", " (Ctrl+])"),
            self._icon("flip", "flip", "Flip left and right"),
        ]
        self.ratio.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        done = button("Done", lambda: self._view.use_tool(None), "Keep the crop (Enter)")
        done.setObjectName("primary")
        cancel = button("Cancel", self._cancel_all, "Go back to the crop as it was (Esc)")
        self._hint.setMinimumHeight(3 * self._hint.fontMetrics().lineSpacing())
        self._hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        return holder(
            column(
                column(row(self.ratio, swap), editors["framing"], row(self.size, None, *turns, spacing=2)),
                column(row(*self._buttons.values()), *(editors[name] for name in TILTS), spacing=4),
                self._hint,
                row(cancel, done),
                spacing=12,
            )
        )

    def _icon(self, action: str, icon_name: str, name: str, keys: str = "") -> QToolButton:
        widget = tool_button(name, icon(f"tool-{icon_name}"), name + keys, side=20)
        widget.clicked.connect(lambda: self._actions[action].trigger())
        return widget

    def _line_button(self, name: str, text: str, tip: str) -> QPushButton:
        widget = button(f" {text}", self._actions[name].trigger, tip)  # Qt leaves no gap after an icon.
        widget.setIcon(icon(f"tool-{name}"))
        widget.setCheckable(True)
        return widget

    def _toggle(self) -> None:
        self._view.use_tool(None if self.in_use else self.cropper)

    def _toggle_lines(self, tool: LineTool) -> None:
        self._view.use_tool(self.cropper if self._view.canvas.tool is tool else tool)

    def _cancel_all(self) -> None:
        self._view.use_tool(self.cropper)
        self.cancel()

    def _follow_tool(self, tool: Tool) -> None:
        for each, widget in self._buttons.items():
            widget.setChecked(tool is each)
        self._hint.setText(LEVEL_HINT if tool is self.level else GUIDES_HINT if tool is self.guides else CROP_HINT)
        if not self.in_use:
            self._at_start = self._turned = None
        # The key rejects a photo, but not while it is being cropped.
        swap, reject = self._actions["swap_crop"], self._actions["reject"]
        if self.in_use and not swap.shortcuts():
            self._reject_keys = reject.shortcuts()
            reject.setShortcuts([])
            swap.setShortcut(SWAP_KEY)
        elif not self.in_use and swap.shortcuts():
            swap.setShortcuts([])
            reject.setShortcuts(self._reject_keys)

    def _change(self, values: Values, gesture: Gesture | None = None) -> None:
        self._view.change("Straighten" if "angle" in values else "Crop", values, gesture)

    def _reset(self) -> None:
        self.guides.clear()
        self._turned = None
        self._view.shoot.change_selection("Reset Crop", UNCROPPED)

    def _ratio_of(self, choice: float | None) -> float | None:
        sides = self.cropper.straightening.width, self.cropper.straightening.height
        return max(sides) / min(sides) if choice == ORIGINAL else choice

    def _has_ratio(self, ratio: float | None) -> bool:
        shorter, longer = sorted(self.cropper.warp.cut[2:])
        return ratio is not None and math.isclose(longer, shorter * ratio, abs_tol=2 * (1 + ratio))

    def _find_ratio(self) -> None:
        choice = next((each for each in RATIOS.values() if self._has_ratio(self._ratio_of(each))), None)
        self.ratio.setCurrentIndex(list(RATIOS.values()).index(choice))
        self.cropper.ratio = self._ratio_of(choice)

    def _choose_ratio(self) -> None:
        choice = self.ratio.currentData()
        self._view.use_tool(self.cropper)
        if self._view.photo:
            self.cropper.ratio, picture, old = self._ratio_of(choice), self.cropper.straightening, self.cropper.warp.cut
            upright = old.height > old.width if old.height != old.width else picture.height > picture.width
            if ratio := self.cropper.ratio:
                self._reshape(1 / ratio if upright else ratio)

    def _swap(self) -> None:
        self._view.use_tool(self.cropper)
        if self._view.photo:
            old = self.cropper.warp.cut
            ratio = self.cropper.ratio or max(old[2:]) / min(old[2:])
            self._reshape(1 / ratio if old.width > old.height else ratio)

    def _reshape(self, shape: float) -> None:
        picture = self.cropper.straightening
        self._change({"crop": picture.crop(crop_frames.reshaped(picture, self.cropper.warp.cut, shape))})

    def _level(self, lines: np.ndarray, gesture: Gesture) -> None:
        self.level.clear()
        self._view.change("Level", guides.aligning(self.level.straightening, lines), gesture)
        self._view.use_tool(self.cropper)

    def _align(self, lines: np.ndarray, gesture: Gesture) -> None:
        if len(lines) < 2:
            return
        self._view.change("Guides", guides.aligning(self.guides.straightening, lines), gesture)
        upright = guides.are_upright(self.guides.straightening, lines)
        # One of each can only be met halfway, until there is a third.
        if sorted(upright) != [False, True]:
            missed = guides.misalignment(self.guides.straightening, lines) > MOST_MISALIGNMENT
            self._hint.setText("These guides ask for more than the sliders can give." if missed else GUIDES_HINT)
