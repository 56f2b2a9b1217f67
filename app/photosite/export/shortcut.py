"""A reduced export takes more of the frame at half size, and `fast` for the rest, as far as samples show that it would
look the same."""

import numpy as np

from photosite import cores
from photosite.colorimetry import SRGB
from photosite.edit.adjustments import BALANCE, CROP, LEARNED, LENS
from photosite.edit.controls import controls_of
from photosite.edit.edit import Edit
from photosite.learned.engine import engine_for
from photosite.learned.inference import Inference
from photosite.learned.manifest import installed_models
from photosite.learned.survey import CELL
from photosite.learned.tiling import part_in_view
from photosite.photo.colour import output_from_working
from photosite.photo.photo import Photo
from photosite.rect import Rect

LARGEST_SCALE = 0.5
# Below this, the samples would cost much of what they save.
LEAST_PIXELS = 4e6
SAMPLES_ACROSS, SAMPLE_SIDE = 4, 64
# The promise is 45 dB. The rest allows for the tone curve, and for the luck of the samples.
LEAST_MATCH_DB = 48
# Tried in turn: detail counts as smooth if this much more noise would hide it. Full frame has 0.003 at ISO 25600.
OVERLOOKED_GAINS = (0.1, 0.003)
# For each unit of a slider, the stops by which it may bring out a difference. Any other tool rules the shortcut out.
STOPS = {"exposure_ev": 1, "shadows": 0.02, "blacks": 0.01, "whites": 0.01, "highlights": 0.005}
STOPS |= dict.fromkeys(("contrast", "vibrance", "saturation"), 0.02)
HARMLESS_GROUPS = (LEARNED, LENS, BALANCE, CROP)


def for_reduced(full: Inference, photo: Photo, edit: Edit, scale: float, device: str) -> Inference:
    if full.engine.model.id != "balanced" or scale > LARGEST_SCALE or full.mosaic.frame.area < LEAST_PIXELS:
        return full
    used = {name for name in edit.differences(Edit()) if controls_of(Edit)[name].group not in HARMLESS_GROUPS}
    if not used <= STOPS.keys():
        return full
    # For a few samples, looking for the smooth parts would cost more than it saves.
    exact = full.changed(spares_smooth_parts=False)
    wanted = _samples(exact, photo, edit, scale)
    fast = full.changed(engine=engine_for(installed_models()["fast"], device))
    for gain in OVERLOOKED_GAINS:
        quick = fast.changed(overlooked=gain)
        errors = [np.mean((a - b) ** 2) for a, b in zip(_samples(quick, photo, edit, scale), wanted, strict=True)]
        if np.mean(errors) <= 10 ** (-LEAST_MATCH_DB / 10):
            return quick
    return full


def _samples(inference: Inference, photo: Photo, edit: Edit, scale: float) -> list[np.ndarray]:
    """Squares spread over the picture, reduced and roughly as they will be seen."""
    stops = photo.profile.baseline_ev + sum(each * max(0, getattr(edit, name)) for name, each in STOPS.items())
    matrix = 2**stops * output_from_working(SRGB) @ photo.profile.working_from_camera(edit.temperature, edit.tint)
    warp, frame = photo.warp(edit), inference.mosaic.frame
    area, cover = warp.sensor_bounds(warp.frame()) & frame, Rect.around(inference.tiles_in(frame))
    step = min(SAMPLE_SIDE // 4, 2 ** int(np.log2(1 / scale)))

    def sample(numbers: slice) -> np.ndarray:
        row, column = divmod(numbers.start, SAMPLES_ACROSS)
        shares = (column + (row + 0.5) / SAMPLES_ACROSS) / SAMPLES_ACROSS, (row + 0.5) / SAMPLES_ACROSS
        left, top = (int(share * side) for share, side in zip(shares, area[2:], strict=True))
        square = Rect(area.left + left, area.top + top, 1, 1).grown(SAMPLE_SIDE // 2) & frame
        rgb = inference.compute(part_in_view(cover, square, CELL))[..., :3].astype(np.float32)
        rows, columns = (side // step for side in rgb.shape[:2])
        reduced = rgb[: rows * step, : columns * step].reshape(rows, step, columns, step, 3).mean((1, 3))
        return ((reduced @ matrix.T).clip(0, 1) + 0.003) ** (1 / 2.4)

    return cores.over_bands(SAMPLES_ACROSS**2, sample, 1)
