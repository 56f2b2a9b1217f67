"""Opens the raw of the photo being edited, and again whenever the decoded photo would be another."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from photosite.preview.loader import Loader
from photosite.preview.messages import NetworkSettings
from photosite.store.document import Document
from photosite.store.journal import PhotoKey
from photosite.ui.library.shoot import Shoot
from photosite.ui.widgets.relay import Relay

if TYPE_CHECKING:
    from photosite.photo.photo import Photo


class Opener(QObject):
    opened = Signal(object)
    """With the Photo."""
    failed = Signal(str)

    def __init__(self, shoot: Shoot) -> None:
        super().__init__(shoot)
        relay = Relay(self).to
        self.loader = Loader(relay(self._take_photo), relay(self._take_failure))
        self._document: Document | None = None
        self._repair_asked = True
        self._repair_opened: bool | None = None
        """None until the document's photo is there."""
        shoot.changed.connect(self._follow_edit)
        shoot.files_changed.connect(self._follow_files)

    def open(self, document: Document | None) -> None:
        self._document, self._repair_opened = document, None
        self.loader.rest()
        self.reopen()

    def reopen(self) -> None:
        if document := self._document:
            self._repair_asked = document.edit.repair
            self.loader.open(document.key, document.edit)

    def prepare(self, other: Document, network: NetworkSettings) -> None:
        if not self._is_opening:
            self.loader.prepare(other.key, other.edit, network)

    def stop_preparing(self) -> None:
        if not self._is_opening:
            self.loader.rest()

    @property
    def _is_opening(self) -> bool:
        """The loader does only the latest thing asked of it, and that must then stay this."""
        return self._repair_opened != self._repair_asked

    def _follow_edit(self, documents: list[Document]) -> None:
        if self._document and self._document in documents and self._document.edit.repair != self._repair_asked:
            self.reopen()

    def _follow_files(self, documents: list[Document], tables_changed: bool) -> None:
        """A photo that could not be opened may be back, and its noise may now be known."""
        if tables_changed or (self._repair_opened is None and self._document in documents):
            self.reopen()

    def _take_photo(self, key: PhotoKey, photo: Photo) -> None:
        if self._document and key in (self._document.key, self._document.key._replace(fingerprint="")):
            self._repair_opened = photo.repaired is not None
            self.opened.emit(photo)

    def _take_failure(self, key: PhotoKey, message: str) -> None:
        if self._document and key.raw == self._document.raw and self._repair_opened is None:
            self.failed.emit(f"Cannot open {key.raw.name}\n\n{message}")
