"""SAM 2.1 tiny, by Meta (Apache-2.0), which finds the object under a click.

Only its graphs come with Photosite. They read their weights from the model hub's file, which the user installs.
"""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from photosite import folders
from photosite.errors import PhotositeError
from photosite.store.atomic import write_atomically

WEIGHTS, WEIGHTS_BYTES = "model.safetensors", 155_908_064
WEIGHTS_SHA256 = "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"
URL = f"https://huggingface.co/facebook/sam2.1-hiera-tiny/resolve/de431c4043854a71d8101e17995dfe596bf101a5/{WEIGHTS}"
SIDE = 1024
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
OUTSIDE, INSIDE, BOX_START, BOX_END = range(4)
Click = tuple[float, float, int]
"""Its place in shares of the picture, and one of those four."""


def weights_path() -> Path:
    return folders.user_data() / "objects" / WEIGHTS


def install_from(folder: Path) -> None:
    with (folder / WEIGHTS).open("rb") as file:
        _install(file, lambda share: None)


def download(on_progress: Callable[[float], None]) -> None:
    """A plain request, which tells the hub nothing but the file's address."""
    from urllib.request import urlopen

    try:
        with urlopen(URL, timeout=300) as answer:
            _install(answer, on_progress)
    except OSError as error:
        raise PhotositeError(f"{URL} could not be downloaded ({error})") from error


def _install(file: BinaryIO, on_progress: Callable[[float], None]) -> None:
    data = bytearray()
    while len(data) <= WEIGHTS_BYTES and (chunk := file.read(2**21)):
        data += chunk
        on_progress(len(data) / WEIGHTS_BYTES)
    if hashlib.sha256(data).hexdigest() != WEIGHTS_SHA256:
        raise PhotositeError(f"its {WEIGHTS} is not that of facebook/sam2.1-hiera-tiny")
    weights_path().parent.mkdir(parents=True, exist_ok=True)
    write_atomically(weights_path(), bytes(data))


class ObjectModel:
    """It looks at one picture, which takes seconds, and then answers clicks on it quickly."""

    def __init__(self, picture: np.ndarray) -> None:
        """`picture` is upright encoded RGB from 0 to 1, with SIDE pixels each way."""
        from photosite.learned.runtime import open_with_weights

        graphs = folders.bundled("models") / "objects"
        self._decoder = open_with_weights(graphs / "decoder.onnx", weights_path())
        planes = np.moveaxis((picture - MEAN) / DEVIATION, 2, 0)[None].astype(np.float32)
        features = open_with_weights(graphs / "encoder.onnx", weights_path()).run(None, {"picture": planes})
        self._features = dict(zip(("fine", "middle", "coarse"), features, strict=True))

    def odds(self, clicks: Sequence[Click]) -> np.ndarray:
        """The log odds that each place is in the object, on a coarse square grid."""
        table = np.array(sorted(clicks, key=lambda click: click[2] < BOX_START))[None, None]
        prompt = {"points": (table[..., :2] * SIDE).astype(np.float32), "labels": table[..., 2].astype(np.int64)}
        masks, scores = self._decoder.run(None, self._features | prompt)
        if len(clicks) > 1:
            return masks[0]
        # The model may be surest of a thing beside the click.
        x, y = (table[0, 0, 0, :2] * len(masks[0])).astype(int).clip(0, len(masks[0]) - 1)
        return masks[1 + np.argmax(scores[1:] + (masks[1:, y, x] > 0))]
