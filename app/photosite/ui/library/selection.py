"""Which of the shown photos are selected, and which of those is current."""

import itertools
from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from photosite.store.document import Document
from photosite.ui.library.shoot import Shoot


class Selection(QObject):
    chosen = Signal(object)
    """With the photo that is current now, or None."""
    selected = Signal()

    def __init__(self, shoot: Shoot) -> None:
        super().__init__(shoot)
        self.shown: list[Document] = []
        self.positions: dict[Document, int] = {}
        self.current: Document | None = None
        self.selection: set[Document] = set()
        self.comparing = False
        """Then moving on replaces only the current photo in the selection, and actions apply to that alone."""
        self._shoot = shoot
        self._anchor: Document | None = None
        shoot.revisited.connect(self._show_one_of)

    def set_comparing(self, comparing: bool) -> None:
        self.comparing = comparing
        self.select(self.selection, self.current)

    def select(self, documents: Iterable[Document], current: Document | None) -> None:
        """The current photo is always among the selected."""
        self.selection = self.positions.keys() & itertools.chain(documents, [current])
        if self.comparing or len(self.selection) == 1:
            self._shoot.selected = [current] if current else []
        else:
            self._shoot.selected = [each for each in self.shown if each in self.selection]
        if current is not self.current:
            self.current = current
            self.chosen.emit(current)
        self.selected.emit()

    def go_to(self, document: Document | None) -> None:
        self._anchor, kept = document, self.selection if self.comparing else set()
        self.select(kept if document in kept else [each for each in kept if each is not self.current], document)

    def extend_to(self, document: Document) -> None:
        ends = [self.positions[each] for each in (self._anchor, document) if each and each in self.positions]
        self.select(self.shown[min(ends) : max(ends) + 1], document)

    def toggle(self, document: Document) -> None:
        self._anchor = document
        if document not in self.selection:
            self.select(self.selection, document)
        elif rest := self.selection - {document}:
            self.select(rest, self.current if self.current in rest else min(rest, key=self.positions.__getitem__))

    def beside(self, by: int) -> Document | None:
        """Where a step leads. Of two that are compared one stays, and among more it moves from one to the next."""
        if not self.current:
            return None
        here = self.positions[self.current]
        if not self.comparing:
            return self.shown[here + by] if 0 <= here + by < len(self.shown) else None
        ahead = self.shown[here + 1 :] if by > 0 else self.shown[:here][::-1]
        return next((each for each in ahead if (each in self.selection) == (len(self.selection) > 2)), None)

    def step(self, by: int) -> None:
        if document := self.beside(by):
            self.go_to(document)

    def _show(self, shown: list[Document]) -> None:
        self.shown, self.positions = shown, dict(zip(shown, itertools.count()))

    def _show_one_of(self, documents: list[Document]) -> None:
        """Undo may reach back to another photo; show it, so that nothing changes unseen."""
        if self.current not in documents and (shown := [each for each in documents if each in self.positions]):
            self.go_to(shown[0])
