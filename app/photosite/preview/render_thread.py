"""The thread that renders for the window. Only the latest request counts, so nothing ever queues behind a slider."""

import queue
import threading
from typing import TYPE_CHECKING

from photosite.errors import explain
from photosite.preview.messages import Listener, Request, Task

if TYPE_CHECKING:
    from photosite.preview.photo_preview import PhotoPreview
    from photosite.render.gpu import Gpu


class RenderThread:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._request: Request | None = None
        self._tasks: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        self._gpu: Gpu | None = None
        self._preview: PhotoPreview | None = None
        self._closing = False
        self._thread = threading.Thread(target=self._run, name="darkroom")
        self._thread.start()
        self._tasks.put(self._warm_up)

    def request(self, request: Request | None) -> None:
        """None puts the photo away, and stops the network."""
        self._request = request
        self._tasks.put(None)

    def close(self) -> None:
        self._closing = True
        self.request(None)
        self._thread.join()

    def _warm_up(self) -> None:
        # Imported on this thread, so that the window is up before the graphics stack is.
        from photosite.render.gpu import Gpu

        self._gpu = self._gpu or Gpu()

    def _run(self) -> None:
        patience: float | None = None
        while not self._closing:
            try:
                self._do_tasks(patience)
                patience = self._serve(self._request)
            except Exception as error:
                request, patience = self._request, None
                self._listener.failed(explain(request.photo.path, error) if request else str(error))
        self._serve(None)

    def _do_tasks(self, patience: float | None) -> None:
        try:
            while True:
                if task := self._tasks.get(timeout=patience):
                    task()
                patience = 0
        except queue.Empty:
            pass

    def _serve(self, request: Request | None) -> float | None:
        if self._preview and (request is None or request.photo is not self._preview.photo):
            self._preview.close()
            self._preview = None
        if request is None:
            return None
        if self._preview is None:
            from photosite.preview.photo_preview import PhotoPreview

            self._warm_up()
            assert self._gpu
            self._preview = PhotoPreview(self._gpu, request.photo, self._listener, self._tasks.put)
        return self._preview.advance(request)
