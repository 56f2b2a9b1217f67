"""Runs a model on one tile."""

import threading
from functools import lru_cache

import numpy as np

from photosite import cores
from photosite.errors import PhotositeError
from photosite.learned import runtime
from photosite.learned.manifest import Model
from photosite.learned.tiling import inside_frame
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.rect import Rect

DEVICE = f"CPU, {cores.COUNT} core{'s' * (cores.COUNT > 1)}"
# The models know white balances in this range, and it serves them only as a hint of what is grey.
BALANCE_RANGE = (1, 4)
FLOAT16_EXPONENT = 0x7C00

_loading = threading.Lock()


@lru_cache(maxsize=2)
def _open(model: Model) -> runtime.InferenceSession:
    return runtime.open_session(model.graph)


def load(model: Model) -> runtime.InferenceSession:
    with _loading:
        return _open(model)


def infer_tile(
    model: Model, mosaic: Mosaic, balance: np.ndarray, noise: NoiseModel, tile: Rect, stop: runtime.RunOptions | None
) -> np.ndarray:
    """Linear camera RGB with an alpha of 1, as float16, for the part of `tile` that is inside the frame."""
    inputs = {
        "mosaic": mosaic.window(tile.grown(model.halo))[None, None],
        "balance": balance.clip(*BALANCE_RANGE).astype(np.float32).reshape(1, 3, 1, 1),
        "gain": np.full((1, 1, 1, 1), noise.gain, np.float32),
        "read_variance": np.full((1, 1, 1, 1), noise.read_variance, np.float32),
    }
    try:
        pixels = inside_frame(load(model).run(None, inputs, stop)[0][0], tile, mosaic.frame)
    except Exception as error:  # ONNX Runtime's exceptions share no base class.
        raise PhotositeError(f"the model “{model.id}” could not run ({error})") from error
    # By the bits, since NumPy's float16 arithmetic is slow.
    if pixels.size and (pixels.view(np.uint16) & FLOAT16_EXPONENT).max() == FLOAT16_EXPONENT:
        raise PhotositeError(f"the model “{model.id}” returned values that are not finite")
    return pixels
