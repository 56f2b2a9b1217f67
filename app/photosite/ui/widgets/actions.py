"""The window's commands by name. Each part declares its own, and menus and buttons only place them."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QToolButton, QWidget

from photosite.ui.widgets.plain import icon, tool_button


class Actions(QObject):
    starting = Signal()
    """Just before any of them runs."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.declared: dict[str, Callable[[], object]] = {}
        """What each does."""
        self.instead: dict[str, Callable[[], object]] = {}
        """What some do in the view that is shown now."""
        self._window = window
        self._actions: dict[str, QAction] = {}
        self._of_photos: list[QAction] = []
        window.installEventFilter(self)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        """Qt's text fields claim most of their keys from the shortcuts, but not the one that deletes a word."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            typing = isinstance(self._window.focusWidget(), QLineEdit | QPlainTextEdit)
            if typing and event.key() == Qt.Key.Key_Backspace:
                event.accept()
                return True
        return False

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def add(self, name: str, text: str, run: Callable[[], object], *keys: str, always: bool = False) -> QAction:
        """Unless it is `always` there, it needs a photo."""
        action, self.declared[name] = self.adopt(name, QAction(text, self), *keys, always=always), run
        action.triggered.connect(self.starting)
        action.triggered.connect(lambda: self.instead.get(name, run)())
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

    def button(self, name: str, text: str, icon_name: str = "") -> QToolButton:
        action, widget = self[name], tool_button(text, icon(icon_name) if icon_name else None)
        action.setIconText(text)
        action.setIcon(widget.icon())
        action.setIconVisibleInMenu(False)
        action.setToolTip(tip_of(action))
        widget.setDefaultAction(action)
        return widget


def plain_text(action: QAction) -> str:
    return action.text().partition("\t")[0].replace("&", "").rstrip("…")


def tip_of(action: QAction) -> str:
    return f"{plain_text(action)} ({keys})" if (keys := keys_text(action)) else plain_text(action)


def keys_text(action: QAction) -> str:
    """Its first key, as the system writes it. A text may name another after a tab."""
    return action.text().partition("\t")[2] or action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
