"""Stars, flags, labels and virtual copies, and the actions that give them to the selection."""

from collections.abc import Callable, Sequence
from functools import partial

from photosite.edit.notes import LABELS, REJECTED
from photosite.edit.paths import Values
from photosite.store.document import Document
from photosite.ui.library.filters import PICKED, REJECTS, UNFLAGGED, flag_of
from photosite.ui.library.listing import Listing
from photosite.ui.library.shoot import Shoot
from photosite.ui.library.words import counted, naming
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.memory import Memory

Documents = Sequence[Document]
LABEL_KEYS = dict(zip(LABELS, "6789", strict=False))


class Culling:
    def __init__(self, shoot: Shoot, listing: Listing, actions: Actions, memory: Memory) -> None:
        self._shoot, self._listing = shoot, listing

        def add(name: str, text: str, mark: Callable[[Documents], None], keys: str = "") -> None:
            actions.add(name, text, partial(self._mark_selection, mark), *keys)

        for stars in range(6):
            text = counted(stars, "Star") if stars else "No Stars"
            add(f"rate_{stars}", text, partial(self.rate, stars=stars), str(stars))
        add("flag_pick", "&Pick", partial(self.flag, flag=PICKED), "P")
        add("reject", "&Reject", partial(self.flag, flag=REJECTS), "X")
        add("unflag", "&No Flag", partial(self.flag, flag=UNFLAGGED), "U")
        for label in LABELS:
            add(f"label_{label.lower()}", f"&{label}", partial(self.label, label=label), LABEL_KEYS.get(label, ""))
        add("label_none", "&No Label", partial(self.label, label=""))
        actions.add("virtual_copy", "Make a &Virtual Copy", self.make_copies, "Ctrl+'")
        actions.add("remove_copy", "Remove the Virtual Cop&y", lambda: self.remove_copies(shoot.selection()))
        actions.add("select_all", "&Select All", lambda: listing.select(listing.shown, listing.current), "Ctrl+A")
        actions.add("select_one", "Select &Only This Photo", lambda: listing.select((), listing.current), "Ctrl+D")
        actions.add("previous", "Pre&vious\tLeft", partial(listing.step, -1), "Ctrl+PgUp")
        actions.add("next", "&Next\tRight", partial(listing.step, 1), "Ctrl+PgDown")
        self._advancing = actions.add(
            "auto_advance", "&Advance After Marking", partial(self._switch_advance, memory), "Shift+A", always=True
        )
        self._advancing.setCheckable(True)
        self._advancing.setChecked(memory.recall("auto_advance", bool, False))

    def rate(self, documents: Documents, stars: int) -> None:
        told = f"Gave {counted(stars, 'star')} to" if stars else "Took the stars from"
        self._mark("Rating", told, documents, {"rating": stars})

    def flag(self, documents: Documents, flag: str) -> None:
        """The flag that all have already is taken off."""
        if flag == REJECTS and any(flag_of(each) != flag for each in documents):
            self._mark("Reject", "Rejected", documents, {"rating": REJECTED, "pick": False})
            return
        pick = flag == PICKED and any(flag_of(each) != flag for each in documents)
        text, told = ("Pick", "Picked") if pick else ("No Flag", "Took the flag from")

        def values_of(document: Document) -> Values:
            return {"pick": pick} | ({"rating": 0} if document.rating == REJECTED else {})

        if pick or any(each.stale or flag_of(each) != UNFLAGGED for each in documents):
            self._shoot.change_each(text, documents, values_of)
        self._shoot.said.emit(f"{told} {naming(documents)}")

    def toggle_flag(self, documents: Documents, clicked: Document) -> None:
        self.flag(documents, PICKED if flag_of(clicked) == UNFLAGGED else UNFLAGGED)

    def label(self, documents: Documents, label: str) -> None:
        """The label that all have already is taken off."""
        label = label if any(each.value("label") != label for each in documents) else ""
        told = f"Gave a {label.lower()} label to" if label else "Took the label from"
        self._mark("Label", told, documents, {"label": label})

    def make_copies(self) -> None:
        # Two copies of one raw in one step would get the same number.
        documents = list({each.original: each for each in reversed(self._shoot.selection())}.values())[::-1]
        earlier = set(documents[0].versions())
        self._shoot.change_each("Virtual Copy", documents, Document.copying)
        self._shoot.said.emit(f"Made a virtual copy of {naming(documents)}")
        new = [each for each in documents[0].versions() if each not in earlier and each in self._listing.positions]
        if len(documents) == 1 and new:
            self._listing.go_to(new[0])

    def remove_copies(self, documents: Documents) -> None:
        copies = [each for each in documents if each.copy]
        self._shoot.change_each("Remove Virtual Copy", copies, Document.removal)
        told = f"Removed {counted(len(copies), 'virtual copy', 'virtual copies')}"
        self._shoot.said.emit(told if copies else "No virtual copy is selected")

    def _mark(self, text: str, told: str, documents: Documents, values: Values) -> None:
        self._shoot.change(text, documents, values)
        self._shoot.said.emit(f"{told} {naming(documents)}")

    def _mark_selection(self, mark: Callable[[Documents], None]) -> None:
        documents, following = self._shoot.selection(), self._listing.beside(1)
        mark(documents)
        # If the filter has taken the photo away, the next one is there already.
        still_shown = documents == [self._listing.current]
        if self._advancing.isChecked() and still_shown and following in self._listing.positions:
            self._listing.go_to(following)

    def _switch_advance(self, memory: Memory) -> None:
        memory.keep("auto_advance", advancing := self._advancing.isChecked())
        self._shoot.said.emit("A mark now moves on to the next photo" if advancing else "A mark no longer moves on")
