"""The choice of a camera profile: Standard, Camera, or one of the user's DCP files."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from photosite.edit.adjustments import CAMERA, STANDARD
from photosite.edit.edit import Edit
from photosite.errors import PhotositeError, explain
from photosite.store.profile_files import PROFILES, read_profile, split_reference
from photosite.ui.widgets.layouts import row
from photosite.ui.widgets.plain import ComboBox

PASTED, OTHER = "#pasted", "#other"


class ProfileChoice(QWidget):
    changed = Signal(str, object, object)
    """What to call the change, its values by path, and the gesture."""
    noticed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.box, self._shown = ComboBox("Profile", {}), ""
        self.box.setToolTip("Camera matches the JPEG that the camera made")
        self.box.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.activated.connect(self._choose)
        self.setLayout(row(self.box))

    def show_edit(self, edit: Edit) -> None:
        if (shown := PASTED if edit.profile == CAMERA and edit.look else edit.profile) != self._shown:
            self._shown = shown
            self._list()

    def add_file(self, path: Path) -> None:
        from photosite.raw.dng_colour import read_dcp

        try:
            read_dcp(read_profile(str(path)))
            self.changed.emit("Profile", {"profile": PROFILES.install(path), "look": ""}, None)
        except (PhotositeError, OSError) as error:
            self.noticed.emit(explain(path, error))

    def _list(self) -> None:
        self.box.offer({"Standard": STANDARD, "Camera": CAMERA})
        if self._shown == PASTED:
            self.box.addItem("Camera, from another photo", PASTED)
        for reference in sorted({*PROFILES.installed(), self._shown} - {STANDARD, CAMERA, PASTED}):
            self.box.addItem(split_reference(reference)[0].stem, reference)
        self.box.addItem("Add a DCP File…", OTHER)
        self.box.choose(self._shown)

    def _choose(self) -> None:
        if (chosen := self.box.currentData()) == OTHER:
            if name := QFileDialog.getOpenFileName(self, "Add a DCP File", "", "Camera profiles (*.dcp *.DCP)")[0]:
                self.add_file(Path(name))
            self._list()
        elif chosen != PASTED:
            self.changed.emit("Profile", {"profile": chosen, "look": ""}, None)
