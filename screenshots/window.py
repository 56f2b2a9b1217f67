"""Screenshots of the window at each of the manual's jobs."""

import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from PIL import Image, ImageFilter, ImageQt
from PySide6.QtCore import QEvent, QPointF, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from photosite import folders
from photosite.edit.adjustments import COLOUR, CURVES, GRADING, LIGHT
from photosite.edit.notes import REJECTED
from photosite.edit.paths import Values
from photosite.ui.shell.application import apply_theme, start_heartbeat
from photosite.ui.shell.export_dialog import ExportDialog
from photosite.ui.shell.window import Window
from screenshots.photos import PHOTOS, Camera

SIZE = (1440, 900)
PATIENCE_S, REST_S = 120, 1.5
FILMSTRIP = ("Morning at sea", "Pink house", "Lake Sherburne", "Canyon", "Seeding", "Yala mountain", "Blossom")


def wait_for(condition: Callable[[], object]) -> None:
    end = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > end:
            raise TimeoutError("the window did not get there")
        QApplication.processEvents()
        time.sleep(0.02)


def rest() -> None:
    """For what the window does a moment later, such as listing the history."""
    end = time.monotonic() + REST_S
    wait_for(lambda: time.monotonic() > end)


def grab(widget: QWidget) -> Image.Image:
    return ImageQt.fromqpixmap(widget.grab()).convert("RGB")


class Editor:
    def __init__(self) -> None:
        self.window = Window()
        self.view, self.shoot, self.listing = self.window.view, self.window.shoot, self.window.listing
        start_heartbeat(self.window)
        self.window.resize(*SIZE)
        self.window.show()

    def open(self, raw: Path, view: str = "edit") -> None:
        self.window.open_paths([raw.parent])
        wait_for(lambda: len(self.listing.shown) == len(list(raw.parent.glob("*.dng"))))
        self.listing.go_to(next(each for each in self.listing.shown if each.raw == raw))
        self.window.views.show(view)
        self.settle()

    def run(self, command: str) -> None:
        self.window.commands[command].trigger()

    def move(self, **values: Any) -> None:
        """Each is a step of the history, as if its slider had been dragged."""
        for name, value in values.items():
            self.view.change(name.removesuffix("_ev").replace("_", " ").capitalize(), {name: value})

    def click(self, across: float, down: float) -> None:
        point = self.view.canvas.viewport.point_at(QPointF(across, down)).toPoint()
        QTest.mouseClick(self.view.canvas, Qt.MouseButton.LeftButton, pos=point)

    def unfold_only(self, *groups: str) -> None:
        for group, section in self.view.panel.sections.items():
            section.header.setChecked(group in groups)

    def settle(self) -> None:
        view, pictures = self.view, self.window.views.pictures

        def is_final() -> object:
            done = view.progress and view.progress.total and not view.progress.running
            return done and view.frame and view.frame.request is view.request

        rest()
        wait_for(lambda: not view.document or is_final())
        wait_for(lambda: len(self.listing.shown) == 1 or all(map(pictures.of, self.listing.shown)))
        rest()

    def picture(self) -> Image.Image:
        self.settle()
        self.window.toast.hide()
        return grab(self.window)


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


@cache
def application() -> QApplication:
    apply_theme(started := QApplication(["photosite"]))
    return started


def in_new_window(scene: Callable[[Editor, Camera], Image.Image], camera: Camera) -> Image.Image:
    application()
    QSettings(str(folders.user_config() / "window.ini"), QSettings.Format.IniFormat).clear()
    editor = Editor()
    try:
        return scene(editor, camera)
    finally:
        editor.window.quit_at_once()
        editor.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


SCENES = {
    "editor": split, "developing": developing, "presets": presets, "crop": cropping, "masks": masks,
    "culling": culling, "merging": merging, "exporting": exporting,
}  # fmt: skip
PICTURES: dict[str, Callable[[Camera], Image.Image]] = {
    name: partial(in_new_window, scene) for name, scene in SCENES.items()
}
