"""What is said of a photo, as opposed to what is done to it."""

from dataclasses import dataclass

from photosite.edit.controls import Control, Switch, Text, Whole, declare, storable

LIBRARY = "Library"
REJECTED = -1
LABELS = ("Red", "Yellow", "Green", "Blue", "Purple")


@dataclass(frozen=True)
class Words(Control):
    """A set, in the order of its making. The path `keywords/sea` holds whether that one is in it."""

    def parse(self, text: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(tidy_word, text.split("\n")))))

    def format(self, value: tuple[str, ...]) -> str:
        return "\n".join(map(tidy_word, value))


def tidy_word(text: str) -> str:
    return " ".join(storable(text).split())


@dataclass(frozen=True, kw_only=True)
class Notes:
    rating: int = declare(0, Whole(LIBRARY, "Rating", "Stars, or -1 for rejected", REJECTED, 5, in_panel=False))
    pick: bool = declare(False, Switch(LIBRARY, "Pick", "A keeper", in_panel=False))
    label: str = declare("", Text(LIBRARY, "Label", "A colour, or another program's text", in_panel=False))
    title: str = declare("", Text(LIBRARY, "Title", "A short name for the photo", in_panel=False))
    caption: str = declare("", Text(LIBRARY, "Caption", "What the photo shows", in_panel=False))
    keywords: tuple[str, ...] = declare((), Words(LIBRARY, "Keywords", "Separated by commas", in_panel=False))
    creator: str = declare("", Text(LIBRARY, "Creator", "Who took it; separate names by semicolons", in_panel=False))
    copyright: str = declare("", Text(LIBRARY, "Copyright", "Such as © 2026 and your name", in_panel=False))
