"""What is known of the current photo, above the fields that describe the selection."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from photosite.edit.paths import Values
from photosite.store.document import Document
from photosite.ui.library.listing import Listing
from photosite.ui.library.metadata_editor import MetadataEditor
from photosite.ui.library.shoot import Shoot
from photosite.ui.library.words import naming, time_text
from photosite.ui.widgets.layouts import column
from photosite.ui.widgets.plain import OneLine, plain_tip

# The fields of a larger selection take a while to sum up, so news of it is gathered.
MOST_AT_ONCE, GATHER_MS = 200, 1000


class Details(QWidget):
    def __init__(self, shoot: Shoot, listing: Listing) -> None:
        super().__init__()
        self._shoot, self._listing = shoot, listing
        self.lines, self.metadata = [OneLine(), *(OneLine(role="quiet") for _ in range(5))], MetadataEditor()
        self.setLayout(column(column(*self.lines, spacing=4), self.metadata, spacing=14))
        self.metadata.changed.connect(self._change)
        self._soon = QTimer(self, singleShot=True, interval=GATHER_MS)
        self._soon.timeout.connect(self._follow)
        listing.selected.connect(self._follow)
        shoot.changed.connect(self._follow_news)
        shoot.scanned.connect(self._follow_news)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow_news(self) -> None:
        if len(self._shoot.selection()) <= MOST_AT_ONCE:
            self._follow()
        elif not self._soon.isActive():
            self._soon.start()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        texts = []
        if document := self._listing.current:
            shot = document.shot
            known = document.name, str(document.raw.parent), time_text(shot.time), shot.camera, shot.lens, shot.exposure
            texts = list(filter(None, known))
        for line, text in zip(self.lines, texts + [" "] * len(self.lines), strict=False):
            line.setText(text)
            line.setToolTip(text.strip() and plain_tip(text))
        self.metadata.show_documents(self._shoot.selection())

    def _change(self, text: str, documents: list[Document], values: Values) -> None:
        self._shoot.change(text, documents, values)
        self._shoot.said.emit(f"{text}: {naming(documents)}")
