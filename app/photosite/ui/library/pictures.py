"""The thumbnails that are at hand, and what to ask for next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage, QTransform

from photosite.edit.edit import Edit
from photosite.preview.thumbnails import RENDERED_SIDE, Thumbnails, Wish
from photosite.store.document import Document
from photosite.ui.library.shoot import Shoot
from photosite.ui.widgets.display import Display
from photosite.ui.widgets.plain import image_of, pixels_of
from photosite.ui.widgets.relay import Relay

SIDES = (320, RENDERED_SIDE)
KEPT_BYTES = 96 * 2**20
KEEP_AFTER_MS = 1000


@dataclass(frozen=True)
class Thumbnail:
    image: QImage | None
    """None if the file cannot be read."""
    edit: Edit | None
    """What it shows; None for the camera's picture."""
    side: int
    failed: Edit | None = None
    """An edit that could not be rendered."""


class Pictures(QObject):
    changed = Signal()

    def __init__(self, shoot: Shoot, display: Display) -> None:
        super().__init__(shoot)
        self.display = display
        self.thumbnails = Thumbnails(Relay(self).to(self._take))
        self.developed: Document | None = None
        """The photo being edited, whose thumbnail comes from its view."""
        self._kept: dict[Document, Thumbnail] = {}
        self._bytes, self._side = 0, SIDES[0]
        self._wanted: Sequence[Document] = []
        self._unsaved: tuple[Wish, QImage] | None = None
        self._keeper = QTimer(self, singleShot=True, interval=KEEP_AFTER_MS)
        self._keeper.timeout.connect(self._save_developed)
        shoot.files_changed.connect(self._retry)

    def of(self, document: Document) -> Thumbnail | None:
        return self._kept.get(document)

    def image(self, document: Document) -> QImage | None:
        """In the screen's colours."""
        image = self.srgb_image(document)
        return image and self.display.from_srgb(image)

    def srgb_image(self, document: Document) -> QImage | None:
        """Turned as the edit is now, so that Rotate shows at once."""
        if not ((kept := self.of(document)) and kept.image):
            return None
        undone, turned = _turn(kept.edit).inverted()[0], _turn(document.known.edit)
        return kept.image.transformed(undone * turned)

    def want(self, documents: Sequence[Document], side: float) -> None:
        """The most urgent first."""
        self._wanted, self._side = documents, next((each for each in SIDES if each >= side), SIDES[-1])
        self._ask()

    def take_developed(self, edit: Edit, image: QImage) -> None:
        if (document := self.developed) and document.edited and edit == document.known.edit:
            if self._unsaved and self._unsaved[0].document is not document:
                self._save_developed()
            self._put(document, Thumbnail(image, edit, RENDERED_SIDE))
            self._unsaved = Wish(document, edit, RENDERED_SIDE), image
            self._keeper.start()

    def forget(self) -> None:
        self._kept, self._bytes = {}, 0
        self.want([], 0)

    def shut_down(self) -> None:
        self._save_developed()
        self.thumbnails.close()

    def _save_developed(self) -> None:
        if self._unsaved:
            self.thumbnails.keep(self._unsaved[0], pixels_of(self._unsaved[1]))
        self._unsaved = None

    def _ask(self) -> None:
        to_read, to_render = [], []
        for document in self._wanted:
            edit = document.known.edit if document.edited else None
            wish, kept = Wish(document, edit, self._side), self._kept.pop(document, None)
            if kept:
                self._kept[document] = kept  # as the most recently used
            if not kept or (kept.image and not edit and kept.edit):
                to_read.append(wish)
            elif kept.image and edit and edit not in (kept.edit, kept.failed):
                if document is not self.developed:
                    to_render.append(wish)
            elif kept.image and kept.side < self._side:
                (to_render if kept.edit else to_read).append(wish)
        self.thumbnails.reading.want(to_read)
        self.thumbnails.rendering.want(to_render)

    def _take(self, wish: Wish, pixels: np.ndarray | None) -> None:
        kept = self.of(wish.document)
        if wish.edit and pixels is None and kept:
            self._put(wish.document, Thumbnail(kept.image, kept.edit, wish.side, wish.edit))
        elif not (kept and kept.edit and kept.edit == wish.document.known.edit != wish.edit):  # That has overtaken it.
            self._put(wish.document, Thumbnail(None if pixels is None else image_of(pixels), wish.edit, wish.side))

    def _put(self, document: Document, thumbnail: Thumbnail) -> None:
        self._drop(document)
        self._kept[document] = thumbnail
        self._bytes += thumbnail.image.sizeInBytes() if thumbnail.image else 0
        while self._bytes > KEPT_BYTES and len(self._kept) > len(self._wanted):
            self._drop(next(iter(self._kept)))
        self.changed.emit()

    def _drop(self, document: Document) -> None:
        if (kept := self._kept.pop(document, None)) and kept.image:
            self._bytes -= kept.image.sizeInBytes()

    def _retry(self, documents: list[Document]) -> None:
        """Those that could not be read may have come back."""
        for document in documents:
            if (kept := self._kept.get(document)) and (not kept.image or kept.failed):
                self._drop(document)
        self.changed.emit()


def _turn(edit: Edit | None) -> QTransform:
    if not edit:
        return QTransform()
    return QTransform().rotate(90 * edit.quarter_turns) * QTransform.fromScale(-1 if edit.flipped else 1, 1)
