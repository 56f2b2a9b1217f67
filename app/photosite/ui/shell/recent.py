"""The menu of recently opened files and folders."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from photosite.raw.files import has_raw_suffix
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.plain import plain_menu_text

MOST_RECENT = 10


class Recent:
    def __init__(self, parent: QWidget, memory: Memory, open_paths: Callable[[list[Path]], None]) -> None:
        self._memory, self._open_paths = memory, open_paths
        self.menu = QMenu("Open &Recent", parent)
        self.menu.aboutToShow.connect(self._fill)

    def paths(self) -> list[str]:
        return self._memory.recall("recent", lambda stored: [str(Path(path)) for path in stored], [])

    def folders(self) -> list[Path]:
        """A raw stands for its folder. No drive is asked, since one may be away."""
        return list(dict.fromkeys(Path(path).parent if has_raw_suffix(path) else Path(path) for path in self.paths()))

    def add(self, path: Path) -> None:
        self._store(list(dict.fromkeys([str(path), *self.paths()]))[:MOST_RECENT])

    def last_folder(self) -> str:
        return next((str(Path(path).parent) for path in self.paths()), str(Path.home()))

    def _store(self, paths: list[str]) -> None:
        self._memory.keep("recent", paths)

    def _fill(self) -> None:
        self.menu.clear()
        for path in self.paths():
            self.menu.addAction(plain_menu_text(path), partial(self._open_paths, [Path(path)]))
        self.menu.addSeparator()
        self.menu.addAction("Clear the List", partial(self._store, [])).setEnabled(bool(self.paths()))
