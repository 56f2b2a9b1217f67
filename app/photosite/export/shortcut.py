"""A reduced export takes `fast` in place of `balanced`, and more of the frame at half size, if samples show that it
would look the same."""

import numpy as np

from photosite import cores
from photosite.colorimetry import SRGB
from photosite.edit.adjustments import BALANCE, CROP, LEARNED, LENS
from photosite.edit.controls import controls_of
from photosite.edit.edit import Edit
from photosite.learned.engine import engine_for
from photosite.learned.inference import Inference
from photosite.learned.manifest import installed_models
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
# Fine detail under this noise, which is that of a full-frame sensor at ISO 25600, does not survive the reduction.
OVERLOOKED_GAIN = 3e-3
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
    quick = full.changed(engine=engine_for(installed_models()["fast"], device), overlooked=OVERLOOKED_GAIN)
    # For a few samples, looking for the smooth parts would cost more than it saves.
    return (
        quick
        if match_db(full.changed(spares_smooth_parts=False), quick, photo, edit, scale) >= LEAST_MATCH_DB
        else full
    )


def match_db(full: Inference, quick: Inference, photo: Photo, edit: Edit, scale: float) -> float:
    """Of the two results, reduced and roughly as they will be seen, on squares spread over the picture."""
    stops = photo.profile.baseline_ev + sum(each * max(0, getattr(edit, name)) for name, each in STOPS.items())
    matrix = 2**stops * output_from_working(SRGB) @ photo.profile.working_from_camera(edit.temperature, edit.tint)
    warp, cover = photo.warp(edit), Rect.around(full.tiles_in(full.mosaic.frame))
    area = warp.sensor_bounds(warp.frame()) & full.mosaic.frame
    step = min(SAMPLE_SIDE // 4, 2 ** int(np.log2(1 / scale)))

    def error(numbers: slice) -> float:
        row, column = divmod(numbers.start, SAMPLES_ACROSS)
        shares = (column + (row + 0.5) / SAMPLES_ACROSS) / SAMPLES_ACROSS, (row + 0.5) / SAMPLES_ACROSS
        left, top = (int(share * side) for share, side in zip(shares, area[2:], strict=True))
        square = Rect(area.left + left, area.top + top, 1, 1).grown(SAMPLE_SIDE // 2) & full.mosaic.frame
        shown = []
        for each in (full, quick):
            rgb = each.compute(part_in_view(cover, square, each.engine.model.stride))[..., :3].astype(np.float32)
            rows, columns = (side // step for side in rgb.shape[:2])
            reduced = rgb[: rows * step, : columns * step].reshape(rows, step, columns, step, 3).mean((1, 3))
            shown.append(((reduced @ matrix.T).clip(0, 1) + 0.003) ** (1 / 2.4))
        return float(np.mean((shown[0] - shown[1]) ** 2))

    return float(-10 * np.log10(np.mean(cores.over_bands(SAMPLES_ACROSS**2, error, 1)) + 1e-12))
