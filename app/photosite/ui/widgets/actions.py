"""The window's commands by name. Each part declares its own, and menus and buttons only place them."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget


class Actions(QObject):
    starting = Signal()
    """Just before any of them runs."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._actions: dict[str, QAction] = {}
        self._of_photos: list[QAction] = []

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def add(self, name: str, text: str, run: Callable[[], object], *keys: str, always: bool = False) -> QAction:
        """Unless it is `always` there, it needs a photo."""
        action = self.adopt(name, QAction(text, self), *keys, always=always)
        action.triggered.connect(self.starting)
        action.triggered.connect(lambda: run())
        return action

    def adopt(self, name: str, action: QAction, *keys: str, always: bool = False) -> QAction:
        self._actions[name] = action
        action.setShortcuts([QKeySequence(key) for key in keys])
        self._window.addAction(action)  # Its keys work while the menus are hidden too.
        if not always:
            self._of_photos.append(action)
        return action

    def enable_for_photo(self, there_is_one: bool) -> None:
        for action in self._of_photos:
            action.setEnabled(there_is_one)
