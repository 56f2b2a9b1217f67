"""A graphics device that threads can share. Each one keeps some 200 MB for its textures, even when idle."""

import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from photosite.render.gpu import Gpu


class Device:
    def __init__(self) -> None:
        self._gpu: Gpu | None = None
        self._lock = threading.Lock()

    def open(self) -> Gpu:
        # Imported on a worker's thread, so that the window is up before the graphics stack is.
        from photosite.render.devices import open_gpu

        with self._lock:
            self._gpu = self._gpu or open_gpu()
            return self._gpu

    def forget(self) -> None:
        """After a driver's reset the device is gone, and the next use opens another."""
        self._gpu = None
