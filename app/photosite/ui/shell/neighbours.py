"""Works ahead on the photos before and after the one being edited, so that a step shows them at once."""

import logging
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QSizeF, QTimer

from photosite.preview.loader import KEPT_BYTES
from photosite.preview.messages import Frame, Progress, Request
from photosite.preview.render_thread import RenderThread
from photosite.store.document import Document
from photosite.store.journal import PhotoKey
from photosite.ui.develop.picture_area import Picture
from photosite.ui.develop.view import DevelopView
from photosite.ui.library.listing import Listing
from photosite.ui.shell.export_queue import ExportQueue
from photosite.ui.widgets.relay import Relay

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

# A pan or a drag comes to rest first.
REST_MS = 200


class ReadyFrame(NamedTuple):
    request: Request
    picture: Picture
    learned: bool


class Neighbours(QObject):
    """It has a render thread of its own, so that no slider waits for it."""

    def __init__(self, view: DevelopView, listing: Listing, exports: ExportQueue) -> None:
        super().__init__(view)
        self.frames: dict[Document, ReadyFrame] = {}
        self._view, self._listing, self._exports, self._relay = view, listing, exports, Relay(self)
        self._photos: dict[Document, Photo | None] = {}
        self._render_thread: RenderThread | None = None
        self._rendering: tuple[Document, Request] | None = None
        self._outdated: set[Document] = set()
        self._last_request: Request | None = None
        self._document: Document | None = None
        self._direction, self._stepped, self._settled, self._preparing = 1, False, False, False
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._work)
        view.opened.connect(self._follow_step)
        view.shown.connect(self._follow_frame)
        view.settled.connect(self._follow_settling)
        view.progress_changed.connect(self._follow_progress)
        self._loader = view.opener.loader
        self._loader.on_prepared = self._relay.to(self._follow_prepared)

    def stand_in(self, document: Document) -> Picture | None:
        """Its frame for the canvas as that is now, if there is one."""
        ready = self.frames.get(document)
        return ready.picture if ready and ready.request == self._request_for(document, ready.request.photo) else None

    def shut_down(self) -> None:
        self._follow_step(None)
        if self._render_thread:
            self._render_thread.close()

    def _wanted(self) -> list[Document]:
        """The one that the user is moving towards comes first."""
        photo, beside = self._view.photo, self._listing.beside
        room = KEPT_BYTES // photo.mosaic.samples.nbytes - 1 if photo else 2
        return list(filter(None, [beside(self._direction), beside(-self._direction)]))[: max(1, room)]

    def _request_for(self, document: Document, photo: Photo) -> Request | None:
        if not (last := self._view.request or self._last_request):
            return None
        warp = photo.warp(edit := document.edit)
        view = replace(self._view.canvas.viewport, picture=QSizeF(warp.width, warp.height)).view(warp)
        return replace(last, photo=photo, edit=edit, view=view, overlay="", cached_only=True)

    def _follow_step(self, document: Document | None) -> None:
        earlier, self._document = self._document, document
        backwards, forwards = (earlier is self._listing.beside(by) for by in (1, -1))
        self._stepped = bool(document and earlier and (backwards or forwards))
        self._direction, self._settled, self._preparing = -1 if self._stepped and backwards else 1, False, False
        near = [document, *self._wanted()] if document else []
        self.frames = {each: frame for each, frame in self.frames.items() if each in near}
        self._photos = {each: photo for each, photo in self._photos.items() if each in near and photo}
        self._last_request = self._last_request if document else None
        self._rest.stop()
        self._render(None)

    def _follow_frame(self) -> None:
        view, document = self._view, self._document
        frame, picture = view.frame, view.canvas.picture
        if document and frame and picture and frame.view == frame.request.view:
            self.frames[document] = ReadyFrame(replace(frame.request, cached_only=True), picture, frame.learned)
            self._photos[document] = frame.request.photo
        if view.request is not self._last_request:
            self._last_request = view.request
            self._rest.start()

    def _follow_settling(self) -> None:
        self._settled = True
        self._rest.start()

    def _follow_progress(self, progress: Progress) -> None:
        if progress.running:
            self._settled = self._preparing = False

    def _follow_prepared(self, key: PhotoKey) -> None:
        self._outdated |= {each for each, ready in self.frames.items() if each.key == key and not ready.learned}
        self._work()

    def _work(self) -> None:
        """One thing at a time, each of which leads here again. After a step, it does not wait for the network."""
        busy = self._exports.batches or self._rendering or self._rest.isActive()
        if busy or not (self._document and self._view.frame and (self._settled or self._stepped)):
            return
        for document in (wanted := self._wanted()):
            if document not in self._photos:
                self._photos[document], take = None, self._relay.to(partial(self._take_photo, document))
                self._loader.fetch(document.key, document.edit, partial(self._is_awaited, document), take)
                return
            if (photo := self._photos[document]) and (document in self._outdated or not self.stand_in(document)):
                self._outdated.discard(document)
                request = self._request_for(document, photo)
                self._render((document, request) if request else None)
                return
        if wanted and self._settled and not self._preparing:
            self._preparing = True
            self._view.opener.prepare(wanted[0], self._view.network)

    def _is_awaited(self, document: Document) -> bool:
        return document in self._photos

    def _take_photo(self, document: Document, photo: Photo | None, problem: str) -> None:
        if document in self._photos:
            self._photos[document] = photo
            self._work()

    def _render(self, job: tuple[Document, Request] | None) -> None:
        self._rendering = job
        if job or self._render_thread:
            self._render_thread = self._render_thread or RenderThread(self._loader.device)
            self._render_thread.request(self, job[1] if job else None)

    def _take_frame(self, frame: Frame | None, picture: Picture | None) -> None:
        if self._rendering and (frame is None or frame.request is self._rendering[1]):
            document = self._rendering[0]
            if frame and picture:
                self.frames[document] = ReadyFrame(frame.request, picture, frame.learned)
            else:
                self._photos[document] = None
            self._render(None)
            self._work()

    # The render thread's listener. These four are called on its thread.

    def frame_ready(self, frame: Frame) -> None:
        self._relay.to(self._take_frame)(frame, Picture.of(frame, self._view.display))

    def miniature_ready(self, frame: Frame) -> None: ...

    def progressed(self, progress: Progress) -> None: ...

    def failed(self, message: str) -> None:
        logging.getLogger(__name__).error("Rendering ahead failed: %s", message)  # The user is told on opening it.
        self._relay.to(self._take_frame)(None, None)
