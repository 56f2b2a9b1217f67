"""Brings calls from worker threads over to the window's."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal


class Relay(QObject):
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, call: Callable[[], None]) -> None:
        call()

    def to(self, function: Callable[..., None]) -> Callable[..., None]:
        return lambda *arguments: self._posted.emit(lambda: function(*arguments))
