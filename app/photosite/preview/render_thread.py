"""The thread that renders for the window. Of each listener only the latest request counts, so nothing ever queues."""

import logging
import threading
from typing import TYPE_CHECKING

from photosite.errors import PhotositeError, explain
from photosite.preview.device import Device
from photosite.preview.messages import Listener, Request

if TYPE_CHECKING:
    from photosite.preview.photo_preview import PhotoPreview

log = logging.getLogger(__name__)


class RenderThread:
    """Each listener has a view of its own, of the same photo as another or of a different one."""

    def __init__(self, device: Device | None = None) -> None:
        self._requests: dict[Listener, Request] = {}
        self._previews: dict[Listener, PhotoPreview] = {}
        self._failed: dict[Listener, Request] = {}
        self._device = device or Device()
        self._woken = threading.Event()
        self._closing = False
        self._thread = threading.Thread(target=self._run, name="render")
        self._thread.start()

    def request(self, listener: Listener, request: Request | None) -> None:
        """None puts the listener's photo away, and stops its network."""
        others = {other: each for other, each in self._requests.items() if other is not listener}
        self._requests = others | ({listener: request} if request else {})
        self._woken.set()

    def close(self) -> None:
        self._closing = True
        self._woken.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            self._device.open()
        except Exception:  # The first request tries again, and reports it.
            log.exception("No graphics device could be opened")
        patience_s = None
        while self._woken.wait(patience_s) or patience_s is not None:
            self._woken.clear()
            if self._closing:
                break
            requests = self._requests
            self._drop([each for each in self._previews if not self._still_shows(each, requests.get(each))])
            due = [self._serve(*each) for each in requests.items()]
            patience_s = min((seconds for seconds in due if seconds is not None), default=None)
        self._drop(list(self._previews))

    def _still_shows(self, listener: Listener, request: Request | None) -> bool:
        return request is not None and request.photo is self._previews[listener].photo

    def _serve(self, listener: Listener, request: Request) -> float | None:
        """Returns how soon more will be due."""
        if self._failed.get(listener) is request:
            return None
        self._failed.pop(listener, None)
        try:
            try:
                return self._advance(listener, request)
            except PhotositeError:
                raise
            except Exception:
                # Nothing that the device held can be trusted.
                log.exception("Rendering failed, and starts afresh")
                self._drop(list(self._previews))
                self._device.forget()
                self._woken.set()
                return self._advance(listener, request)
        except Exception as error:
            self._failed[listener] = request
            self._drop([listener])
            listener.failed(explain(request.photo.path, error))
            return None

    def _advance(self, listener: Listener, request: Request) -> float | None:
        if listener not in self._previews:
            from photosite.preview.photo_preview import PhotoPreview

            self._previews[listener] = PhotoPreview(self._device.open(), request.photo, listener, self._woken.set)
        return self._previews[listener].advance(request)

    def _drop(self, listeners: list[Listener]) -> None:
        for listener in listeners:
            if preview := self._previews.pop(listener, None):
                preview.close()
