"""Gives back some of what the network removed, which Resample has put into alpha."""

from photosite.edit.edit import Edit
from photosite.rect import Rect
from photosite.render.stages.stage import Output, Stage, Work


class Grain(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return edit.learned and edit.uses("strength", neutral=100)

    def run(self, work: Work, rect: Rect) -> None:
        if work.grain_in_alpha and not work.stage_after(self).adds_grain(work):
            work.camera = work.run("grain", rect, {}, {"grain": True, "balance": work.sources.photo.profile.balance})
            work.grain_in_alpha = False
