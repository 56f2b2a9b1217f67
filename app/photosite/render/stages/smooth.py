"""Classical noise reduction."""

from photosite.edit.edit import Edit
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.stages.stage import Output, Stage, Work

# Each level's step in the sensor's pixels, and how much of the noise's variance is left for it to find.
LEVELS = {1: 1, 2: 0.25, 4: 0.08, 8: 0.025}


class Smooth(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return bool(output.space) and (edit.uses("luminance_smoothing") or edit.uses("colour_smoothing"))

    def margin(self, edit: Edit, view: View) -> int:
        return sum(step for step, _ in _levels(view))

    def run(self, work: Work, rect: Rect) -> None:
        photo, rect = work.sources.photo, rect.grown(self.margin(work.edit, work.view))
        for index, (step, variance) in enumerate(_levels(work.view)):
            noise, rect = photo.noise.scaled(variance**0.5), rect.grown(-step)
            values = {
                "step": float(step),
                "balance": photo.profile.balance,
                "smooth_colour": work.edit.uses("colour_smoothing"),
                "smooth_luminance": work.edit.uses("luminance_smoothing"),
                "gain": noise.gain,
                "read_variance": noise.read_variance,
            }
            work.camera = work.run("smooth", rect, {}, values, slot=f"smooth {index}")


def _levels(view: View) -> list[tuple[int, float]]:
    """With steps in the view's pixels. A reduced view has averaged the finer noise away."""
    return [(round(step * view.scale), variance) for step, variance in LEVELS.items() if step * view.scale > 0.7]
