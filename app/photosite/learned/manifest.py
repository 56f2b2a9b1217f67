"""The models that are installed: Photosite's own, and any in the user's data folder."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from photosite import folders
from photosite.errors import PhotositeError
from photosite.raw.pattern import phase_of

DEFAULT_MODELS = ("balanced", "xtrans")


@dataclass(frozen=True, eq=False)
class Model:
    id: str
    file: Path
    pattern: np.ndarray
    stride: int
    halo: int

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
def installed_models() -> dict[str, Model]:
    models: dict[str, Model] = {}
    for folder in (folders.bundled("models"), folders.user_data() / "models"):
        manifest = folder / "manifest.json"
        try:
            for name, entry in (json.loads(manifest.read_bytes()) if manifest.exists() else {}).items():
                file, pattern = folder / f"{name}.onnx", np.array(entry["pattern"])
                models.setdefault(name, Model(name, file, pattern, entry["stride"], entry["halo"]))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise PhotositeError(f"the list of models in {manifest} is damaged ({error})") from error
    return models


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
