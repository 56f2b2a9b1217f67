"""Capture sharpening, and what Sharpening gives the Develop stage.

Radii are in the sensor's pixels, so that a reduced view shows what is left of them in a reduced export.
"""

from photosite.edit.edit import Edit
from photosite.photo.warp import View
from photosite.rect import Rect
from photosite.render.gpu import Values
from photosite.render.stages.blur import in_both_directions, reach_of
from photosite.render.stages.stage import Optionals, Output, Stage, Work

# In the view's pixels. A smaller blur cannot be seen.
LEAST_RADIUS = 0.16
EDGE_REACH, LEAST_MASKED_SCALE = 2, 0.4


class CaptureSharpening(Stage):
    def is_active(self, edit: Edit, output: Output) -> bool:
        return bool(output.space and edit.capture_sharpening)

    def margin(self, edit: Edit, view: View) -> int:
        return reach_of(max(_blurs(edit, view)))

    def run(self, work: Work, rect: Rect) -> None:
        if (sigmas := _blurs(work.edit, work.view))[0] > LEAST_RADIUS:
            blurs = in_both_directions(work, "blur", "capture", work.camera, rect, sigmas)
            work.camera = work.run("capture", rect, {"blurs": blurs}, {})


def _blurs(edit: Edit, view: View) -> list[float]:
    # At full size the limit on rims holds back part of the effect, which a reduced view cannot see.
    sigma = edit.capture_radius * view.scale * (0.8 + 0.2 * view.scale)
    return [sigma * times**0.5 for times in (1, 2, 3, 3)]


def _sigma(edit: Edit, view: View) -> float:
    """That of the four neighbours' mean at a radius of 1."""
    return edit.sharpening_radius * view.scale * 0.5**0.5


def _restoration(view: View) -> float:
    """Makes up for what resampling takes from a reduced view: most if a level of the pyramid is barely reduced."""
    of_level = view.scale * 2**view.level
    return 0.8 * of_level - 0.2 if of_level < 1 else 0.2


def is_wide(edit: Edit, view: View) -> bool:
    """Whether Sharpening needs a blur. Up to a radius of one pixel, the four neighbours are enough."""
    return edit.uses("sharpening") and edit.sharpening_radius * view.scale > 1


def sharpening_margin(edit: Edit, view: View) -> int:
    return max(reach_of(_sigma(edit, view)) if is_wide(edit, view) else 1, EDGE_REACH * bool(edit.edge_mask))


def sharpening_inputs(work: Work, rect: Rect) -> tuple[Optionals, Values]:
    """For gpu_shaders/sharpen.wgsl."""
    edit, radius, blurs = work.edit, work.edit.sharpening_radius * work.view.scale, None
    reduced = work.view.scale < 1
    if is_wide(edit, work.view):
        blurs = in_both_directions(work, "blur", "sharpening", work.camera, rect, [_sigma(edit, work.view)] * 4)
    # So far reduced, edges cannot be told from the rest, and the mask's mean effect will do.
    edges_only = bool(edit.edge_mask and work.view.scale > LEAST_MASKED_SCALE)
    share = radius**2 * (1 if edges_only else 1 - edit.edge_mask / 200)
    return {"blurs": blurs}, {
        "sharpen": edit.uses("sharpening") or reduced,
        "reduced": reduced,
        "restoration": _restoration(work.view),
        "neighbours_share": float(share),
        "edges_only": edges_only,
    }
