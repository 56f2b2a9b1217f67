"""Truth from the user's own low-ISO raws. A demosaicer's output would teach its faults, so they are binned instead."""

import hashlib
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from photosite.colorimetry import SRGB
from photosite.errors import PhotositeError, explain
from photosite.photo.colour import output_from_working
from photosite.photo.photo import Photo
from photosite.raw.decode import decode
from photosite.raw.files import expand
from photosite.raw.pattern import repeated
from training.data.crops import SIDE, cut_crops, save_crops
from training.data.pairs import LINEAR_FROM_CODE

# In the quietest photos of an old or small camera, middle grey has about this signal-to-noise ratio.
LEAST_SNR = 25
MOST_CLIPPED = 0.05
LEAST_CROPS = 4
BURST_S = 3
VALIDATION_SHARE = 0.1


def add_raws(folder: Path, store: Path) -> None:
    count, last_taken = 0, None
    for raw in expand([folder]):
        try:
            photo = Photo.of(raw, decode(raw))
            taken = _time_of(photo)
            in_burst = taken and last_taken and abs(taken - last_taken) < np.timedelta64(BURST_S, "s")
            last_taken = taken
            if in_burst:
                raise PhotositeError("left out, as part of a burst")
            crops = cut_crops(_binned(photo), [1.0, 2.0], photo.digest)
            if len(crops) < LEAST_CROPS:
                raise PhotositeError("left out, as blurred or empty")
        except (PhotositeError, OSError) as error:
            print(explain(raw, error), file=sys.stderr)
            continue
        # Photos of one day resemble each other, so a day is held out whole.
        day = hashlib.sha256((photo.metadata.taken[:10] or photo.digest).encode()).digest()
        count += save_crops(crops, store, photo.digest[:16], held_out=day[0] / 256 < VALIDATION_SHARE)
    print(f"{count} crops were added to {store}")


def _time_of(photo: Photo) -> np.datetime64 | None:
    try:
        return np.datetime64(photo.metadata.taken.replace(":", "-", 2)) if photo.metadata.taken else None
    except ValueError:
        return None


def _binned(photo: Photo) -> Image.Image:
    """Half the size for Bayer and a third for X-Trans, in sRGB. Every colour is resampled to the same centres."""
    mosaic, crop = photo.mosaic, photo.description.crop
    if mosaic.pattern is None or min(crop.width, crop.height) < 3 * SIDE:
        raise PhotositeError("left out, as too small or no mosaic")
    if photo.noise.variance_at(0.1) ** 0.5 > 0.1 / LEAST_SNR:
        raise PhotositeError("left out, as too noisy")
    if (mosaic.samples >= 1).mean() > MOST_CLIPPED:
        raise PhotositeError("left out, as clipped")
    factor, colours = 2 if mosaic.period == 2 else 3, repeated(mosaic.pattern, *mosaic.samples.shape)

    def reduced(plane: np.ndarray) -> np.ndarray:
        image = Image.fromarray(plane[crop.slices].astype(np.float32))
        return np.asarray(image.resize((crop.width // factor, crop.height // factor), Image.Resampling.BICUBIC))

    camera = np.stack([reduced(mosaic.samples * (colours == c)) / reduced(colours == c) for c in range(3)], -1)
    linear = camera @ (output_from_working(SRGB) @ photo.profile.working_from_camera(None, None)).T
    # Brightened until only highlights clip, which makes the most of 8 bits.
    linear /= np.clip(np.percentile(linear, 99.5), 0.25, 1)
    return Image.fromarray(np.rint(np.interp(linear, LINEAR_FROM_CODE, np.arange(256))).astype(np.uint8))
