"""The ways to open photos: by dialog, by path, from the recent ones, and the sample."""

import contextlib
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from photosite.errors import PhotositeError, explain
from photosite.preview.folder_watch import Folders
from photosite.raw.files import SUFFIXES, expand, has_raw_suffix
from photosite.ui.library.shoot import Shoot
from photosite.ui.shell.recent import Recent
from photosite.ui.widgets.actions import Actions
from photosite.ui.widgets.memory import Memory
from photosite.ui.widgets.relay import Relay

# A folder that takes longer to list is opened when it has been, and the window carries on meanwhile.
PATIENCE_S = 0.5


@dataclass(frozen=True)
class Found:
    raws: list[Path]
    folders: Folders
    first: int = 0
    as_grid: bool = False
    is_sample: bool = False


def find(paths: Sequence[Path], subfolders: bool) -> Found:
    """One file brings its folder. A folder with no raws of its own, such as a card, brings its subfolders."""
    raws = expand(paths, subfolders=subfolders)
    if not raws and not subfolders:
        return find(paths, subfolders=True)
    if not raws:
        raise PhotositeError(f"There are no raw files in {paths[0]}.")
    if list(paths) == raws:
        with contextlib.suppress(OSError, ValueError):
            if len(paths) == 1:
                siblings = expand([paths[0].parent])
                return Found(siblings, Folders((paths[0].parent,)), siblings.index(paths[0]))
        return Found(raws, Folders(), as_grid=len(raws) > 1)
    whole = Folders(tuple(dict.fromkeys(paths)), subfolders) if all(path.is_dir() for path in paths) else Folders()
    return Found(raws, whole, as_grid=len(raws) > 1)


class Opening(QObject):
    starting = Signal()
    """A folder is about to be opened."""
    found = Signal(object)
    noticed = Signal(str)

    def __init__(self, window: QWidget, shoot: Shoot, actions: Actions, memory: Memory) -> None:
        super().__init__(window)
        self.recent = Recent(window, memory, self.open_paths)
        self._window, self._shoot, self._memory, self._relay = window, shoot, memory, Relay(self)
        self._awaited: Future[Found] | None = None
        add = partial(actions.add, always=True)
        add("open", "&Open…", self.ask_for_files, "Ctrl+O")
        add("open_folder", "Open &Folder…", self.ask_for_folder, "Ctrl+Shift+O")
        add("sample", "Open the &Sample", self.open_sample)
        add("close", "&Close", lambda: self._open(Found([], Folders())), "Ctrl+W")
        self._subfolders = add("subfolders", "Include Su&bfolders", self._switch_subfolders)
        self._subfolders.setCheckable(True)
        self._subfolders.setEnabled(False)
        actions.adopt("recent", self.recent.menu.menuAction(), always=True)

    def open_paths(self, paths: Sequence[Path]) -> None:
        paths, subfolders = [path.absolute() for path in paths], self._memory.recall("subfolders", bool, False)

        def take(found: Found) -> None:
            self.recent.add(paths[0])
            self._open(found)

        if not has_raw_suffix(paths[0].name):
            self.starting.emit()
        self._look(paths[0], f"Looking through {paths[0]}…", partial(find, paths, subfolders), take)

    def open_sample(self) -> None:
        def make() -> Found:
            from photosite.simulate.sample import sample_raw

            return Found([sample_raw()], Folders(), is_sample=True)

        self._look(Path("The sample"), "Photographing the sample…", make, self._open, patience_s=0)

    def ask_for_files(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(SUFFIXES))
        kinds, brief = f"Raw files ({patterns});;All files (*)", QFileDialog.Option.HideNameFilterDetails
        names, _ = QFileDialog.getOpenFileNames(self._window, "Open", self.recent.last_folder(), kinds, options=brief)
        if names:
            self.open_paths([Path(name) for name in names])

    def ask_for_folder(self) -> None:
        self.starting.emit()
        if name := QFileDialog.getExistingDirectory(self._window, "Open Folder", self.recent.last_folder()):
            self.open_paths([Path(name)])

    def shut_down(self) -> None:
        self._awaited = None

    def _open(self, found: Found) -> None:
        self._awaited = None
        self._subfolders.setEnabled(bool(found.folders.paths))
        self._subfolders.setChecked(found.folders.subfolders)
        self.found.emit(found)

    def _switch_subfolders(self) -> None:
        shoot = self._shoot
        folders = replace(shoot.folders, subfolders=not shoot.folders.subfolders)
        self._subfolders.setChecked(shoot.folders.subfolders)

        def look() -> Found:
            if not (raws := folders.raws()):
                raise PhotositeError(f"{folders.paths[0]} has raw files only in its subfolders.")
            return Found(raws, folders)

        def take(found: Found) -> None:
            self._memory.keep("subfolders", folders.subfolders)
            self._subfolders.setChecked(folders.subfolders)
            shoot.relist(found.raws, folders)
            shoot.listed.emit()
            shoot.said.emit(f"{len(found.raws):,} raws {'with' if folders.subfolders else 'without'} the subfolders")

        self._look(folders.paths[0], "Looking through the subfolders…", look, take)

    def _look(
        self,
        path: Path,
        meanwhile: str,
        look: Callable[[], Found],
        take: Callable[[Found], None],
        patience_s: float = PATIENCE_S,
    ) -> None:
        future = self._awaited = Future()

        def run() -> None:
            try:
                future.set_result(look())
            except Exception as error:
                future.set_exception(error)

        def end(_: object = None) -> None:
            if future is self._awaited:
                self.noticed.emit("")
                if (error := future.exception()) is None:
                    take(future.result())
                elif isinstance(error, Exception):
                    self.noticed.emit(str(error) if isinstance(error, PhotositeError) else explain(path, error))

        # A drive that hangs must not keep the program from ending.
        threading.Thread(target=run, name="opening", daemon=True).start()
        if wait([future], patience_s).done:
            end()
        else:
            self.noticed.emit(meanwhile)
            future.add_done_callback(self._relay.to(end))
