"""Drags and key presses, and what makes many changes one step of undo."""

import time
from dataclasses import dataclass, field

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
FINE_PACE = 0.15


def pace_of(event: QMouseEvent) -> float:
    """How closely a control follows the pointer. Shift makes a drag fine."""
    return FINE_PACE if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1


@dataclass(frozen=True, eq=False)
class Gesture:
    """One drag, from press to release. It belongs to the photo that was shown when it began."""

    began: float = field(default_factory=time.monotonic)


KEY_STEP = Gesture(float("inf"))
"""Steps of one control by key or spin box are one change for as long as they come quickly."""
