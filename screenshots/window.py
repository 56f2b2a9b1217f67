"""Screenshots of the window at each of the manual's jobs."""

from collections.abc import Callable
from functools import partial

from PIL import Image, ImageFilter

from photosite.edit.adjustments import COLOUR, CURVES, GRADING, LIGHT
from photosite.edit.notes import REJECTED
from photosite.edit.paths import Values
from photosite.ui.shell.export_dialog import ExportDialog
from screenshots.driver import SIZE, Editor, grab, in_new_window, rest, wait_for
from screenshots.photos import PHOTOS, Camera

FILMSTRIP = ("Morning at sea", "Pink house", "Lake Sherburne", "Canyon", "Seeding", "Yala mountain", "Blossom")


def open_among_others(editor: Editor, camera: Camera, title: str, iso: int = 400, width: int = 1500) -> None:
    others = [camera.picture(each, 300) for each in FILMSTRIP if each != title]
    pictures = [*others[:2], camera.picture(title, width), *others[2:]]
    editor.open([camera.shoot(picture, iso) for picture in pictures][2])


def split(editor: Editor, camera: Camera) -> Image.Image:
    open_among_others(editor, camera, "Phare du Petit Minou", 12800, 1800)
    editor.move(shadows=20, vibrance=10)
    editor.view.canvas.viewport.focus = (0.51, 0.37)
    editor.run("split")
    editor.run("actual_size")
    return editor.picture()


def developing(editor: Editor, camera: Camera) -> Image.Image:
    open_among_others(editor, camera, "Yala mountain")
    editor.move(exposure_ev=0.3, highlights=-45, shadows=35, clarity=15, vibrance=20)
    editor.move(curve=((0, 0.02), (0.25, 0.22), (0.72, 0.76), (1, 1)))
    editor.move(shadow_hue=215, shadow_saturation=15, highlight_hue=45, highlight_saturation=15)
    editor.unfold_only(LIGHT, CURVES)
    return editor.picture()


def presets(editor: Editor, camera: Camera) -> Image.Image:
    open_among_others(editor, camera, "Beacon Street sunset")
    editor.move(exposure_ev=0.2, highlights=-40, shadows=30)
    editor.view.presets.apply("Teal and Orange")
    editor.unfold_only(COLOUR, GRADING)
    return editor.picture()


def cropping(editor: Editor, camera: Camera) -> Image.Image:
    tilted = camera.picture("Pink house", 1680).rotate(3, Image.Resampling.BICUBIC).crop((90, 60, 1590, 1060))
    editor.open(camera.shoot(tilted, 200))
    editor.run("crop")
    editor.view.change("Straighten", {"angle": 3})
    editor.move(crop=((0.2, 0.08), (0.95, 0.83)))
    return editor.picture()


def masks(editor: Editor, camera: Camera) -> Image.Image:
    open_among_others(editor, camera, "Perched osprey")
    masking = editor.view.masking

    def add(command: str, name: str, **offsets: float) -> None:
        editor.run(command)
        assert masking.mask
        values: Values = {"name": name, **offsets}
        editor.view.change(name, {f"masks/{masking.mask.id}/{key}": value for key, value in values.items()})

    add("new_linear", "Darker top", exposure_ev=-0.5)
    add("new_object", "Osprey", exposure_ev=0.3, texture=25)
    editor.click(0.38, 0.5)
    wait_for(lambda: getattr(masking.part, "outline", ""))
    return editor.picture()


def culling(editor: Editor, camera: Camera) -> Image.Image:
    titles = [title for title in PHOTOS if title not in ("Oakland Zoo otters", "Larung Gar by night")]
    raws = [camera.shoot(camera.picture(title, 600), 400) for title in titles[:5]]
    otters = camera.picture("Oakland Zoo otters", 600)
    for after_s, blur in ((600, 2), (0, 0), (0, 1)):
        camera.shoot(otters.filter(ImageFilter.GaussianBlur(blur)), 1600, after_s=after_s)
    for title in titles[5:]:
        camera.shoot(camera.picture(title, 600), 400)
    editor.window.resize(SIZE[0], 700)
    editor.window.views.toolbar.size_slider.setValue(215)
    editor.open(raws[0], "grid")
    notes = {"title": "Phare du Petit Minou", "creator": "William Bout", "copyright": "CC0"}
    marks: dict[int, Values] = {
        0: {"rating": 5, "pick": True, **notes, **{f"keywords/{word}": True for word in ("lighthouse", "sea")}},
        1: {"rating": 4, "label": "Blue"},
        3: {"rating": 3, "pick": True},
        5: {"rating": REJECTED},
        6: {"rating": 3, "pick": True},
        9: {"rating": 4, "label": "Green"},
        10: {"rating": 2, "label": "Red"},
        12: {"rating": 3},
    }
    for index, values in marks.items():
        editor.shoot.change("Mark", [editor.listing.shown[index]], values)
    editor.window.views.details.lines[1].hide()  # The folder is a temporary one.
    return editor.picture()


def merging(editor: Editor, camera: Camera) -> Image.Image:
    editor.open(camera.burst(camera.picture("Singaporean cityscape", 1200), 25600, 6)[0])
    editor.run("select_all")
    editor.run("merge")
    editor.view.workspace.show_page("merge")
    return editor.picture()


def exporting(editor: Editor, camera: Camera) -> Image.Image:
    open_among_others(editor, camera, "Morning at sea", width=600)
    window, photos = editor.window, editor.listing.shown[2:]
    dialog = ExportDialog(window, photos, window.memory, print, window.views.pictures.image(photos[0]))
    dialog.presets.select("Web")
    dialog.presets.chosen.emit("Web")
    dialog.folder.setText("Export")
    dialog.name.setText("{date}-{number}")
    dialog.watermark.show_values(dialog.settings().values() | {"watermark": "Proof", "watermark_size": 10})
    dialog.watermark.changed.emit()
    dialog.show()
    rest()
    return grab(dialog)


SCENES = {
    "editor": split, "developing": developing, "presets": presets, "crop": cropping, "masks": masks,
    "culling": culling, "merging": merging, "exporting": exporting,
}  # fmt: skip
PICTURES: dict[str, Callable[[Camera], Image.Image]] = {
    name: partial(in_new_window, scene) for name, scene in SCENES.items()
}
