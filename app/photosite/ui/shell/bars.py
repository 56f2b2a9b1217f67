"""The bars above and below the photos."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QMenuBar, QProgressBar, QSizePolicy, QSlider, QWidget

from photosite.ui.library.listing import Listing
from photosite.ui.library.marks import Marks
from photosite.ui.library.tile_area import FIRST_CELL, LARGEST_CELL, SMALLEST_CELL
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.layouts import holder, row
from photosite.ui.widgets.plain import Label, OneLine, button

HEADER_HEIGHT, TOOLBAR_HEIGHT = 32, 32


class Activity(QWidget):
    """Shows the progress of one long task, and nothing when there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.label, self._bar = Label(role="quiet", wrap=False), QProgressBar(textVisible=False)
        self._bar.setFixedSize(80, 4)
        self._bar.setAccessibleName("Progress")
        self.setLayout(row(self.label, self._bar, spacing=8))
        self._tasks: dict[object, tuple[str, int, int]] = {}
        self.hide()

    def report(self, source: object, text: str, done: int, total: int) -> None:
        self._tasks[source] = text, done, total
        self._tasks = {key: task for key, task in self._tasks.items() if task[1] < task[2]}
        if self._tasks:
            text, done, total = next(iter(self._tasks.values()))
            self.label.setText(f"{text}: {done:,} of {total:,}")
            self._bar.setValue(100 * done // total)
        self.setVisible(bool(self._tasks))


class Header(QFrame):
    """The menus, the choice of view, what goes on in the background, and Export."""

    def __init__(self, actions: Actions, *statuses: QWidget) -> None:
        super().__init__()
        self.setObjectName("header")
        self.setFixedHeight(HEADER_HEIGHT)
        self.menus, self.activity = QMenuBar(), Activity()
        self.menus.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        views = [actions.button(f"view_{name}", name.title(), f"view-{name}") for name in ("grid", "edit", "compare")]
        for view in views:
            view.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._views = holder(row(*views, spacing=2), "views")
        self._export = button("Export…", actions["export"].trigger, "Export the selected photos (Ctrl+E)")
        self._export.setObjectName("primary")
        # Both sides ask for no room of their own, so the middle stays where it is.
        sides = holder(row(self.menus)), holder(row(None, *statuses, self.activity, self._export, spacing=12))
        for side in sides:
            side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout = row(sides[0], self._views, sides[1])
        layout.setContentsMargins(4, 0, 8, 0)
        for side in sides:
            layout.setStretchFactor(side, 1)
        self.setLayout(layout)

    def show_for_photos(self, some_are_open: bool) -> None:
        self._views.setVisible(some_are_open)
        self._export.setVisible(some_are_open)


class ToolBar(QFrame):
    def __init__(self, actions: Actions, listing: Listing) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        self.setFixedHeight(TOOLBAR_HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._listing = listing
        self.marks, self.caption, self.zoom = (
            Marks(actions),
            OneLine(role="quiet", keep_end=False),
            Label(role="quiet", wrap=False),
        )
        self.zoom.setFixedWidth(self.fontMetrics().horizontalAdvance("1600%"))
        self.zoom.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        self.size_slider.setRange(SMALLEST_CELL, LARGEST_CELL)
        self.size_slider.setValue(FIRST_CELL)
        self.size_slider.setPageStep(50)
        self.size_slider.setSingleStep(20)
        self.size_slider.setFixedWidth(150)
        self.size_slider.setAccessibleName("Thumbnail size")
        self.size_slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tools = (
            actions.button("fit", "Fit"),
            actions.button("actual_size", "1:1"),
            actions.button("before", "Before"),
            actions.button("split", "Split", "view-split"),
            actions.button("warn_of_clipping", "Clipping", "view-clipping"),
            actions.button("filter_bar", "Filter", "cull-filter"),
        )
        self.for_photos = holder(row(self.zoom, *tools, spacing=2))
        self.for_grid = holder(row(Label("Size", "quiet", wrap=False), self.size_slider, spacing=10))
        advance = actions.button("auto_advance", "Advance after marking", "cull-advance")
        layout = row(self.marks, advance, self.caption, self.for_photos, self.for_grid, spacing=10)
        layout.setContentsMargins(8, 0, 8, 0)
        layout.setStretchFactor(self.caption, 1)
        self.setLayout(layout)

    def follow(self) -> None:
        listing, current = self._listing, self._listing.current
        shown, selected, parts = len(listing.shown), len(listing.selection), []
        if current and current in listing.positions:
            if selected > 1:
                parts.append(f"{selected:,} of {shown:,} selected")
            elif len(listing.everything) > 1:
                parts.append(f"{listing.positions[current] + 1:,} of {shown:,}")
            parts.append(current.name)
        if hidden := len(listing.everything) - shown:
            parts.append(f"{hidden:,} hidden")
        self.caption.setText("  ·  ".join(parts))
        self.marks.show_marks(current)
