"""The choice of a camera profile and of a LUT, each among the user's own files too."""

from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from photosite.edit.adjustments import CAMERA, STANDARD
from photosite.edit.edit import Edit
from photosite.edit.paths import Values
from photosite.errors import PhotositeError, explain
from photosite.store.lut_files import read_lut
from photosite.store.profile_files import LUTS, PROFILES, UserFiles, split_reference
from photosite.ui.widgets.editors import captioned
from photosite.ui.widgets.plain import ComboBox

PASTED, OTHER = "#pasted", "#other"


class _FileChoice(QWidget):
    changed = Signal(str, object, object)
    """What to call the change, its values by path, and the gesture."""
    noticed = Signal(str)
    TITLE: ClassVar[str]
    ADD: ClassVar[str]
    BUILT_IN: ClassVar[dict[str, str]]
    LIBRARY: ClassVar[UserFiles]

    def __init__(self, tip: str) -> None:
        super().__init__()
        self.box = ComboBox(self.TITLE, {})
        self._shown: str | None = None
        self.box.setToolTip(tip)
        self.box.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.activated.connect(self._choose)
        self.setLayout(captioned(self.TITLE, self.box))

    def add_file(self, path: Path) -> None:
        try:
            self._check(path)
            self.changed.emit(self.TITLE, self._values(self.LIBRARY.install(path)), None)
        except (PhotositeError, OSError) as error:
            self.noticed.emit(str(error) if str(path) in str(error) else explain(path, error))

    def _check(self, path: Path) -> None:
        raise NotImplementedError

    def _values(self, reference: str) -> Values:
        raise NotImplementedError

    def _show(self, reference: str) -> None:
        if reference != self._shown:
            self._shown = reference
            self._list()

    def _list(self) -> None:
        self.box.offer(self.BUILT_IN)
        if self._shown == PASTED:
            self.box.addItem("Camera, from another photo", PASTED)
        for reference in sorted({*self.LIBRARY.installed(), self._shown or ""} - {*self.BUILT_IN.values(), PASTED, ""}):
            self.box.addItem(split_reference(reference)[0].stem, reference)
        self.box.addItem(f"{self.ADD}…", OTHER)
        self.box.choose(self._shown)

    def _choose(self) -> None:
        if (chosen := self.box.currentData()) == OTHER:
            suffix = self.LIBRARY.suffix
            name, _ = QFileDialog.getOpenFileName(self, self.ADD, "", f"{self.TITLE}s (*{suffix} *{suffix.upper()})")
            if name:
                self.add_file(Path(name))
            self._list()
        elif chosen != PASTED:
            self.changed.emit(self.TITLE, self._values(chosen), None)


class ProfileChoice(_FileChoice):
    TITLE, ADD, LIBRARY = "Profile", "Add a DCP File", PROFILES
    BUILT_IN: ClassVar = {"Standard": STANDARD, "Camera": CAMERA}

    def show_edit(self, edit: Edit) -> None:
        self._show(PASTED if edit.profile == CAMERA and edit.look else edit.profile)

    def _check(self, path: Path) -> None:
        from photosite.raw.dng_colour import read_dcp

        read_dcp(PROFILES.read(str(path)))

    def _values(self, reference: str) -> Values:
        return {"profile": reference, "look": ""}


class LutChoice(_FileChoice):
    TITLE, ADD, LIBRARY = "LUT", "Add a .cube File", LUTS
    BUILT_IN: ClassVar = {"None": ""}

    def show_edit(self, edit: Edit) -> None:
        self._show(edit.lut)

    def _check(self, path: Path) -> None:
        read_lut(str(path))

    def _values(self, reference: str) -> Values:
        return {"lut": reference}
