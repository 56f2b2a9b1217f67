"""Offers to take over the edit that Lightroom has left beside a photo."""

from typing import TYPE_CHECKING

from photosite.edit.edit import Edit
from photosite.edit.paths import Values
from photosite.errors import PhotositeError
from photosite.store.presets import left_out_text
from photosite.ui.widgets.actions import Actions

if TYPE_CHECKING:
    from photosite.photo.photo import Photo
    from photosite.ui.develop.view import DevelopView


class LightroomOffer:
    def __init__(self, view: DevelopView, actions: Actions) -> None:
        self._view = view
        self._action = actions.add("take_over_lightroom", "Take Over &Lightroom's Edit", self._take_over)

    def consider(self, photo: Photo) -> None:
        """Only for a photo that has no edit here. Nobody has asked yet, so a faulty sidecar is passed over."""
        from photosite.store.lightroom.files import read_edit

        if self._view.edit == Edit():
            try:
                imported = read_edit(photo.path)
            except PhotositeError:
                return
            if imported and imported.is_edited:
                text = " ".join([*photo.notices, f"{photo.path.name} has been edited in Lightroom."])
                self._view.offered.emit(text, "Take Over the Edit", self._action.trigger)

    def _take_over(self) -> None:
        from photosite.photo.lightroom_edit import taken_over
        from photosite.store.lightroom.files import read_edit

        left_out: dict[str, None] = {}

        def measure(photo: Photo, edit: Edit) -> Values | None:
            """For all but the photo on screen it is called on another thread, and a signal comes over from there."""
            try:
                imported = read_edit(photo.path)
            except PhotositeError as error:
                self._view.noticed.emit(str(error))
                return None
            if imported is None:
                self._view.noticed.emit(f"There is no {photo.path.stem}.xmp with settings of Lightroom's.")
            elif not left_out.keys() >= set(imported.left_out):
                left_out.update(dict.fromkeys(imported.left_out))
                self._view.noticed.emit(f"The edit was taken over. {left_out_text(list(left_out))}")
            return taken_over(imported, photo) if imported else None

        self._view.noticed.emit("")
        self._view.shoot.measure_selection("Lightroom's Edit", measure, self._view.photo)
