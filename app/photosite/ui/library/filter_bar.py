"""The bar that filters and sorts the photos."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QLineEdit, QSizePolicy

from photosite.ui.library.cell import LABEL_COLOURS
from photosite.ui.library.filters import PICKED, REJECTS, UNFLAGGED, Filter
from photosite.ui.library.listing import BY_NAME, BY_TIME, NEWEST_FIRST, ORDERS, Listing
from photosite.ui.library.marks import label_icon, mark_button
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.plain import ComboBox, icon, leave_field

STARS = {
    "Any stars": None,
    "No stars": (0, 0),
    **{"★" * stars + " or more": (stars, 5) for stars in range(1, 5)},
    "★" * 5: (5, 5),
    **{"★" * stars + " only": (stars, stars) for stars in range(1, 5)},
}
ISOS = {
    "Any ISO": None,
    **{f"ISO {iso} or less": (1, iso) for iso in (200, 800, 3200)},
    **{f"ISO {iso} or more": (iso, 2**31) for iso in (800, 1600, 3200, 6400, 12800)},
}
FLAGS = {
    PICKED: ("Show picks", "flag-pick"),
    UNFLAGGED: ("Show photos with no flag", "flag-none"),
    REJECTS: ("Show rejects", "flag-reject"),
}
TYPING_PAUSE_MS = 120


class Choice(ComboBox):
    """As narrow as there is need of, while its list has the width of its texts."""

    def __init__(self, name: str, choices: Callable[[], dict[str, Any]], width: int) -> None:
        super().__init__(name, choices())
        self._choices = choices
        self.setToolTip(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(60)
        self.setMaximumWidth(width)

    def showPopup(self) -> None:
        chosen = self.currentText()
        self.offer(self._choices() | {chosen: self.currentData()})
        self.setCurrentText(chosen)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()


class FilterBar(QFrame):
    def __init__(self, listing: Listing, actions: Actions, memory: Memory) -> None:
        super().__init__()
        self.setObjectName("filters")
        self._listing, self._memory = listing, memory
        self.text = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.text.setAccessibleName("Search")
        self.text.setToolTip("In names, titles, captions, keywords, cameras and lenses")
        self.text.addAction(icon("cull-search"), QLineEdit.ActionPosition.LeadingPosition)
        self.text.setMinimumWidth(90)
        self.text.setMaximumWidth(220)
        self.flags = {flag: mark_button(name, icon(picture)) for flag, (name, picture) in FLAGS.items()}
        self.labels = {label: mark_button(f"Show {label.lower()} labels", label_icon(label)) for label in LABEL_COLOURS}
        self.stars, self.iso = Choice("Show by stars", STARS.copy, 140), Choice("Show by ISO", ISOS.copy, 150)
        self.lens = Choice("Show by lens", self._lenses, 190)
        orders = {"By name": BY_NAME, "By capture time": BY_TIME, "Newest first": NEWEST_FIRST}
        self.order = Choice("Order", orders.copy, 140)
        listing.order = memory.recall("order", lambda order: ORDERS[ORDERS.index(order)], BY_NAME)
        self.order.choose(listing.order)

        self._clearing = actions.add("clear_filter", "Clear the Fil&ter", self.clear, "Ctrl+L", always=True)
        stacking = actions.add(
            "stack_bursts", "Fold Each B&urst", lambda: listing.set_stacked(stacking.isChecked()), "Ctrl+G", always=True
        )
        stacking.setCheckable(True)
        self._typing = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._typing.timeout.connect(self._apply)
        self.text.textEdited.connect(lambda: self._typing.start())
        self.text.returnPressed.connect(lambda: leave_field(self.text))
        for button in (*self.flags.values(), *self.labels.values()):
            button.clicked.connect(self._apply)
        for box in (self.stars, self.lens, self.iso):
            box.activated.connect(self._apply)
        self.order.activated.connect(self._apply_order)
        listing.arranged.connect(lambda: self._clearing.setEnabled(bool(listing.filter)))

        flags, labels = row(*self.flags.values(), spacing=0), row(*self.labels.values(), spacing=0)
        layout = row(self.text, flags, self.stars, labels, self.lens, self.iso)
        layout.addWidget(actions.button("clear_filter", "Clear"))
        layout.addStretch(0)
        layout.addWidget(self.order)
        layout.addWidget(actions.button("stack_bursts", "Fold each burst", "cull-bursts"))
        layout.addWidget(actions.button("subfolders", "Include subfolders", "cull-subfolders"))
        layout.setContentsMargins(8, 4, 8, 4)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def clear(self) -> None:
        self.reset()
        self._apply()

    def reset(self) -> None:
        """Only what it shows."""
        self.text.clear()
        for button in (*self.flags.values(), *self.labels.values()):
            button.setChecked(False)
        for box in (self.stars, self.lens, self.iso):
            box.setCurrentIndex(0)

    def _lenses(self) -> dict[str, str]:
        lenses = {document.shot.lens for document in self._listing.everything}
        return {"Any lens": ""} | {lens: lens for lens in sorted(lenses, key=str.casefold) if lens}

    def _apply(self) -> None:
        wanted = Filter(
            frozenset(flag for flag, button in self.flags.items() if button.isChecked()),
            STARS[self.stars.currentText()],
            frozenset(label for label, button in self.labels.items() if button.isChecked()),
            self.lens.currentData(),
            ISOS[self.iso.currentText()],
            self.text.text().strip(),
        )
        self._listing.set_filter(wanted)

    def _apply_order(self) -> None:
        self._memory.keep("order", self.order.currentData())
        self._listing.set_order(self.order.currentData())
