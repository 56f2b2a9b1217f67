"""Which network, told what noise, an edit asks of a photo."""

from photosite.develop.edit import Edit
from photosite.develop.photo import Photo
from photosite.learned.job import Inference
from photosite.learned.manifest import choose_model, models_for
from photosite.raw.pattern import name_of


def why_not_learned(photo: Photo) -> str:
    """Empty if the network can take the photo."""
    if photo.mosaic.pattern is None:
        kind = "monochrome" if photo.mosaic.samples.shape[2] == 1 else "already demosaiced"
        return f"This file is {kind}, so the network has no mosaic to work on."
    if not models_for(photo.mosaic.pattern):
        return f"There is no model for this sensor's pattern ({name_of(photo.mosaic.pattern)})."
    return ""


def inference_for(photo: Photo, edit: Edit) -> Inference | None:
    if not edit.learned or why_not_learned(photo):
        return None
    assert photo.mosaic.pattern is not None
    return Inference(
        choose_model(edit.model, photo.mosaic.pattern),
        photo.mosaic,
        f"{photo.digest} {photo.repaired}",
        photo.profile.balance,
        photo.noise.scaled(edit.noise_level / 100),
    )
