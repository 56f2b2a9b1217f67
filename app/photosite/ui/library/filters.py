"""Which photos to show. Nothing here reads a file, and each test is one quick pass, since there may be 20,000."""

from dataclasses import dataclass

from photosite.edit.notes import REJECTED
from photosite.store.document import Document

PICKED, UNFLAGGED, REJECTS = FLAGS = ("picked", "unflagged", "rejected")


@dataclass(frozen=True)
class Filter:
    """An empty field lets everything pass."""

    flags: frozenset[str] = frozenset()
    stars: tuple[int, int] | None = None
    """The fewest and the most."""
    labels: frozenset[str] = frozenset()
    lens: str = ""
    iso: tuple[float, float] | None = None
    text: str = ""
    """Each of its words must be in the path, title, caption, keywords, label, camera or lens."""

    def __bool__(self) -> bool:
        return self != Filter()

    def apply(self, documents: list[Document], top_folder: str = "") -> list[Document]:
        """Text does not match `top_folder`, which all paths begin with."""
        if lens := self.lens:
            documents = [each for each in documents if each.shot.lens == lens]
        if self.iso:
            lowest, highest = self.iso
            documents = [each for each in documents if lowest <= each.shot.iso <= highest]
        if self.flags:
            documents = [each for each in documents if flag_of(each) in self.flags]
        if self.stars:
            fewest, most = self.stars
            documents = [each for each in documents if fewest <= each.value("rating") <= most]
        if self.labels:
            documents = [each for each in documents if each.value("label") in self.labels]
        for word in self.text.casefold().split():
            documents = [each for each in documents if word in _words(each, len(top_folder))]
        return documents


def flag_of(document: Document) -> str:
    return REJECTS if document.value("rating") == REJECTED else PICKED if document.value("pick") else UNFLAGGED


def _words(document: Document, skipped: int) -> str:
    notes = (*map(document.value, ("title", "caption", "label")), *document.value("keywords"))
    return " ".join((str(document.raw)[skipped:], *notes, document.shot.camera, document.shot.lens)).casefold()
