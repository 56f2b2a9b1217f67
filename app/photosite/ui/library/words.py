"""How photos and their marks are put into words."""

from collections.abc import Sequence
from datetime import UTC, datetime

from photosite.edit.notes import REJECTED
from photosite.store.document import Document


def counted(count: int, noun: str = "photo", plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def naming(documents: Sequence[Document]) -> str:
    return documents[0].name if len(documents) == 1 else counted(len(documents))


def marks_text(document: Document) -> str:
    rating = document.value("rating")
    stars = "Rejected" if rating == REJECTED else counted(rating, "star") if rating else ""
    return ", ".join(filter(None, ["Picked" if document.value("pick") else "", stars, document.value("label")]))


def time_text(time: float) -> str:
    if time <= 0:
        return ""
    taken = datetime.fromtimestamp(time, UTC)
    return f"{taken.day} {taken:%B %Y, %H:%M:%S}"
