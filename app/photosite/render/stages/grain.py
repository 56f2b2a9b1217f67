"""Gives back some of what the network removed, and fills in where it has not arrived."""

from photosite.edit.edit import Edit
from photosite.rect import Rect
from photosite.render.passes import Image
from photosite.render.stages.stage import Output, Stage, Work


class Grain(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return edit.learned

    def run(self, work: Work, rect: Rect) -> None:
        if work.classical:
            work.camera = grained(work, work.camera, work.classical, rect, "grain")


def grained(work: Work, learned: Image, classical: Image, rect: Rect, slot: str) -> Image:
    values = {"balance": work.sources.photo.profile.balance, "merged": bool(work.edit.frames)}
    return work.run("grain", rect, {"camera": learned, "classical": classical}, values, slot=slot)
