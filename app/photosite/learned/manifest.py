"""The models that are installed: Photosite's own, and any in the user's data folder."""

import hashlib
import json
import logging
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from photosite import folders
from photosite.errors import PhotositeError
from photosite.raw.pattern import phase_of

DEFAULT_MODELS = ("balanced", "xtrans")
HALF_SIZE = "half_size"


@dataclass(frozen=True, eq=False)
class Model:
    id: str
    file: Path
    pattern: np.ndarray
    stride: int
    halo: int
    half_size: Model | None = None
    """What takes its place on the smooth parts of a frame."""

    @cached_property
    def graph(self) -> bytes:
        """In 8 bits, for the CPU."""
        return self.file.read_bytes()

    @cached_property
    def gpu_graph(self) -> bytes:
        """The same weights in float16."""
        return self.file.with_suffix(".fp16.onnx").read_bytes()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.graph).hexdigest()


@cache
def _installed() -> tuple[dict[str, Model], str]:
    own, manifest = _own_models(), folders.user_data() / "models/manifest.json"
    try:
        users = _listed_in(manifest) if manifest.exists() else {}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        logging.getLogger(__name__).exception("%s is not used", manifest)
        return own, f"Your own models are not available, since {manifest} is damaged ({error})."
    return own | {name: model for name, model in users.items() if name not in own}, ""


def _own_models() -> dict[str, Model]:
    folder = folders.bundled("models")
    half_size = _listed_in(folder / HALF_SIZE / "manifest.json")[HALF_SIZE]
    return {
        name: replace(model, half_size=half_size) if np.array_equal(model.pattern, half_size.pattern) else model
        for name, model in _listed_in(folder / "manifest.json").items()
    }


def _listed_in(manifest: Path) -> dict[str, Model]:
    return {
        name: Model(
            name,
            manifest.parent / f"{name}.onnx",
            np.array(entry["pattern"], int, ndmin=2),
            int(entry["stride"]),
            int(entry["halo"]),
        )
        for name, entry in json.loads(manifest.read_bytes()).items()
    }


def installed_models() -> dict[str, Model]:
    return _installed()[0]


def models_notice() -> str:
    """Why the user's own models are missing, if they are."""
    return _installed()[1]


def models_for(pattern: np.ndarray | None) -> list[Model]:
    if pattern is None:
        return []
    return [model for model in installed_models().values() if phase_of(model.pattern, pattern)]


def choose_model(wanted: str, pattern: np.ndarray) -> Model:
    """The wanted model; or, if that is for another kind of sensor, the default for this kind."""
    if wanted not in installed_models():
        raise PhotositeError(f"the model “{wanted}” is not installed (there are {', '.join(installed_models())})")
    suitable = models_for(pattern)
    return min(suitable, key=lambda model: (model.id != wanted, model.id not in DEFAULT_MODELS))
