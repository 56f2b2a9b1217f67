"""The menu of recently opened files and folders."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from photosite.ui.widgets.plain import plain_menu_text, remembered

MOST_RECENT = 10


class Recent:
    def __init__(self, parent: QWidget, open_paths: Callable[[list[Path]], None]) -> None:
        self._open_paths = open_paths
        self.menu = QMenu("Open &Recent", parent)
        self.menu.aboutToShow.connect(self._fill)

    def paths(self) -> list[str]:
        return json.loads(str(remembered().value("recent", "[]")))

    def add(self, path: Path) -> None:
        self._store(list(dict.fromkeys([str(path), *self.paths()]))[:MOST_RECENT])

    def last_folder(self) -> str:
        return next((str(Path(path).parent) for path in self.paths()), str(Path.home()))

    def _store(self, paths: list[str]) -> None:
        remembered().setValue("recent", json.dumps(paths))

    def _fill(self) -> None:
        self.menu.clear()
        for path in self.paths():
            self.menu.addAction(plain_menu_text(path), partial(self._open_paths, [Path(path)]))
        self.menu.addSeparator()
        self.menu.addAction("Clear the List", partial(self._store, [])).setEnabled(bool(self.paths()))
