"""Fits the Camera profile: renders the photo small, as the camera framed it, and compares that with its JPEG."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from photosite.edit.edit import Edit
from photosite.errors import PhotositeError
from photosite.photo.camera_look import Look, fit_table
from photosite.photo.grids import on_grid
from photosite.photo.photo import Photo
from photosite.photo.warp import Warp
from photosite.raw.thumbnail import camera_picture

Develop = Callable[[Photo, Edit], np.ndarray]
"""To encoded sRGB, from 0 to 1."""

CELLS = 96
EXPOSURES_EV = np.arange(-3, 3.1, 0.5)
# A border that is no brighter than this was added to fill the preview's own format.
BAR_LEVEL = 6


def fit_look(photo: Photo, develop: Develop) -> Look:
    """A camera may or may not correct the lens in its JPEG, so each way is tried."""
    if (picture := camera_picture(photo.path)) is None:
        raise PhotositeError("it has no embedded JPEG for the Camera profile to match")
    wanted = _reduced(_without_bars(picture))
    ways = [Edit(), Edit(lens_fall_off=0), Edit(lens_correction=False)][: 3 if photo.lens(Edit()).name else 1]
    smalls = [_as_framed(photo, way, *wanted.shape[:2]) for way in ways]
    plain = Edit(sharpening=0)
    errors = [
        np.median(develop(smalls[0], plain.changed(exposure_ev=ev)).sum(2) - wanted.sum(2)) for ev in EXPOSURES_EV
    ]
    exposure_ev = float(np.interp(0, np.maximum.accumulate(errors), EXPOSURES_EV))
    fits = [fit_table(develop(small, plain.changed(exposure_ev=exposure_ev)), wanted) for small in smalls]
    return Look(exposure_ev, min(fits, key=lambda fit: fit[1])[0])


def _without_bars(picture: np.ndarray) -> np.ndarray:
    for _ in "yx":
        lit = np.flatnonzero(picture.max((1, 2)) > BAR_LEVEL)
        # Bars are alike on both sides, which a dark part of the scene seldom is.
        if len(lit) > len(picture) / 2 and lit[0] > 1 and abs(lit[0] - (len(picture) - 1 - lit[-1])) <= 1:
            picture = picture[lit[0] : lit[-1] + 1]
        picture = picture.swapaxes(0, 1)
    return picture


def _reduced(picture: np.ndarray) -> np.ndarray:
    size = [max(8, round(side * CELLS / max(picture.shape))) for side in picture.shape[1::-1]]
    return (
        np.asarray(Image.fromarray(np.ascontiguousarray(picture)).resize((size[0], size[1]), Image.Resampling.BOX))
        / 255
    )


def _as_framed(photo: Photo, lens_edit: Edit, rows: int, columns: int) -> Photo:
    """A small linear photo of the middle of the picture, in the preview's shape and lying as the sensor does."""
    description, lens = photo.description, photo.lens(lens_edit)
    warp = Warp.of(photo.mosaic.frame, description.chosen or description.crop, 1, Edit(), lens)
    size = min(warp.width / columns, warp.height / rows) * np.array([columns, rows])
    shares = np.stack(np.meshgrid(*((np.arange(3 * count) + 0.5) / (3 * count) - 0.5 for count in (columns, rows))), -1)
    sensor = warp.to_sensor(shares.reshape(-1, 2) * size + np.array([warp.width, warp.height]) / 2)
    rgb = on_grid(photo.overview(lens), sensor / warp.sensor[2:]) / photo.profile.balance
    return photo.with_pixels(rgb.reshape(rows, 3, columns, 3, 3).mean((1, 3)))
