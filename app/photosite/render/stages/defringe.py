"""Removes purple and green rims."""

from photosite.edit.edit import Edit
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.stages.stage import Output, Stage, Work

WIDEST_RIM = 8
"""In the sensor's pixels."""


class Defringe(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return bool(output.space) and (edit.uses("purple_fringe") or edit.uses("green_fringe"))

    def margin(self, edit: Edit, view: View) -> int:
        return round(WIDEST_RIM * view.scale)

    def run(self, work: Work, rect: Rect) -> None:
        if (reach := self.margin(work.edit, work.view)) < 2:  # A rim is only part of a pixel.
            return
        values = {"reach": float(reach), "balance": work.sources.photo.profile.balance}
        work.camera = work.run("defringe", rect, {}, values)
