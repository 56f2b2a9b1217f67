"""The develop view's commands that need no tool: on the photo, and on how it is shown."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from photosite.edit.adjustments import BALANCE, LIGHT
from photosite.edit.controls import controls_of
from photosite.edit.edit import Edit
from photosite.edit.frames import Merging
from photosite.edit.paths import Values
from photosite.edit.turning import mirrored, turned
from photosite.errors import PhotositeError, explain
from photosite.photo.tone import automatic_light
from photosite.store.lens_choices import choose_lens
from photosite.ui.widgets.actions import Actions

if TYPE_CHECKING:
    from photosite.photo.photo import Photo
    from photosite.ui.develop.view import DevelopView


def add_photo_actions(view: DevelopView, actions: Actions) -> None:
    """All but the choice of a lens apply to the selection."""
    shoot = view.shoot

    def transform(text: str, change: Callable[[Edit], Edit]) -> Callable[[], None]:
        return partial(shoot.change_selection, text, lambda edit: change(edit).differences(edit))

    def reset(text: str, group: str) -> Callable[[], None]:
        return partial(shoot.change_selection, text, Edit().of_groups({group}))

    def toggle_learned() -> None:
        shoot.change_selection("Learned Demosaic", {"learned": not view.edit.learned})

    def auto_balance() -> None:
        shoot.measure_selection("Auto White Balance", lambda photo, edit: photo.automatic_balance(edit), view.photo)
        view.panel.show_edit(view.edit)

    actions.add("learned", "Switch &Learned Demosaic", toggle_learned, "L")
    actions.add("as_shot", "White Balance as &Shot", reset("White Balance", BALANCE))
    actions.add("auto_balance", "Auto &White Balance", auto_balance, "Ctrl+Shift+U")
    actions.add("choose_lens", "C&hoose the Lens…", partial(_ask_for_lens, view))
    actions.add("auto", "&Auto Light", lambda: shoot.measure_selection("Auto Light", _auto_light, view.photo), "Ctrl+U")
    untouched = {name: value for name, value in vars(Edit()).items() if name not in controls_of(Merging)}
    actions.add("reset", "Reset &All Settings", partial(shoot.change_selection, "Reset", untouched), "Ctrl+Shift+R")
    actions.add("reset_light", "Reset L&ight", reset("Reset Light", LIGHT))
    actions.add("rotate_left", "Rotate L&eft", transform("Rotate", partial(turned, clockwise=False)), "Ctrl+[")
    actions.add("rotate_right", "Rotate &Right", transform("Rotate", partial(turned, clockwise=True)), "Ctrl+]")
    actions.add("flip", "&Flip", transform("Flip", mirrored))


def add_view_actions(view: DevelopView, actions: Actions) -> None:
    canvas = view.canvas

    def switch(name: str, text: str, *keys: str) -> None:
        def follow() -> None:
            setattr(view, name, actions[name].isChecked())
            view.refresh()

        actions.add(name, text, follow, *keys).setCheckable(True)

    actions.add("fit", "&Fit", partial(canvas.zoom_to, None), "Ctrl+0")
    actions.add("actual_size", "&100%", partial(canvas.zoom_to, 1), "Ctrl+1")
    actions.add("toggle_zoom", "&Toggle Fit and 100%", canvas.toggle_zoom, "Z")
    actions.add("zoom_in", "Zoom &In", lambda: canvas.zoom_to(canvas.viewport.next_stop(True)), "Ctrl++", "Ctrl+=")
    actions.add("zoom_out", "Zoom &Out", lambda: canvas.zoom_to(canvas.viewport.next_stop(False)), "Ctrl+-")
    actions.add("sidebar", "Presets and &History", view.workspace.left_button.toggle, "F7")
    switch("before", "&Before", "B", "\\")
    switch("split", "Before and After, &Split", "Y")
    switch("warn_of_clipping", "&Clipping Warnings", "J")


def _auto_light(photo: Photo, edit: Edit) -> Values:
    return automatic_light(photo.overview(photo.lens(edit)), photo.profile.baseline_ev)


def _ask_for_lens(view: DevelopView) -> None:
    from photosite.ui.develop.lens_dialog import LensDialog

    if not ((photo := view.photo) and (document := view.shoot.current)):
        return
    dialog = LensDialog(view.panel, photo.lenses, photo.lens(view.edit).name)
    if dialog.ask():
        try:
            choose_lens(photo.lenses.key, chosen := dialog.chosen())
            view.shoot.change("Lens", [document], {"lens_profile": chosen, "lens_correction": True})
        except (PhotositeError, OSError) as error:
            view.noticed.emit(explain(document.raw, error))
    view.opener.reopen()  # The database may be another now.
