"""What the window shows before anything is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QPushButton

from photosite.ui.shell.recent import Recent
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.layouts import column, holder, row
from photosite.ui.widgets.plain import Label, OneLine, button, icon, plain_tip

WIDTH, MOST_RECENT = 520, 6


class RecentButton(QPushButton):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("recent")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedHeight(34)
        self.path, self._name, self._place, picture = Path(), OneLine(), OneLine(role="quiet"), Label()
        picture.setPixmap(icon("cull-folder").pixmap(18))
        self._place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(layout := row(picture, self._name, self._place, spacing=10))
        layout.setContentsMargins(10, 0, 10, 0)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)

    def show_path(self, path: Path) -> None:
        self.path = path
        self._name.setText(path.name or str(path))
        self._place.setText(str(path.parent))
        self.setAccessibleName(f"Open {path}")
        self.setToolTip(plain_tip(str(path)))


class Welcome(QFrame):
    def __init__(self, actions: Actions, recent: Recent, open_paths: Callable[[list[Path]], None]) -> None:
        super().__init__()
        self.setObjectName("welcome")
        self._recent, logo = recent, Label()
        logo.setPixmap(icon("photosite").pixmap(80))
        lines = (logo, Label("Photosite", "title"), Label("Open a folder of raws, or drop one here.", "quiet"))
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        choices = {"Open Folder…": "open_folder", "Open Files…": "open", "Try a High-ISO Sample": "sample"}
        buttons = [button(text, actions[name].trigger) for text, name in choices.items()]
        buttons[0].setObjectName("primary")
        self._heading = Label("Recent", "listHeading")
        self.recent_buttons = [RecentButton() for _ in range(MOST_RECENT)]
        for each in self.recent_buttons:
            each.clicked.connect(partial(lambda clicked, *_: open_paths([clicked.path]), each))
        recents = column(self._heading, *self.recent_buttons, spacing=2)
        middle = holder(column(column(*lines, spacing=8), row(*buttons, spacing=10), recents, spacing=28))
        middle.setFixedWidth(WIDTH)
        self.setLayout(column(None, row(None, middle, None), None))

    def showEvent(self, event: QShowEvent) -> None:
        folders = self._recent.folders()
        self._heading.setVisible(bool(folders))
        for index, each in enumerate(self.recent_buttons):
            each.setVisible(index < len(folders))
        for each, folder in zip(self.recent_buttons, folders, strict=False):
            each.show_path(folder)
