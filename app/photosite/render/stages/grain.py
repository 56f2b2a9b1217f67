"""Gives back some of what the network removed, and fills in where it has not arrived."""

from photosite.edit.edit import Edit
from photosite.rect import Rect
from photosite.render.stages.stage import Output, Stage, Work


class Grain(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return edit.learned

    def run(self, work: Work, rect: Rect) -> None:
        if work.classical:
            values = {"balance": work.sources.photo.profile.balance}
            work.camera = work.run("grain", rect, {"classical": work.classical}, values)
