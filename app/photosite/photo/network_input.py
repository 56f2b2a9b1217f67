"""Which network, told what noise, an edit asks of a photo."""

from photosite.edit.edit import Edit
from photosite.learned.engine import engine_for
from photosite.learned.inference import Inference
from photosite.learned.manifest import choose_model
from photosite.photo.photo import Photo


def inference_for(photo: Photo, edit: Edit, device: str = "") -> Inference | None:
    if not edit.learned or photo.why_not_learned:
        return None
    assert photo.mosaic.pattern is not None
    return Inference(
        engine_for(choose_model(edit.model, photo.mosaic.pattern), device),
        photo.mosaic,
        f"{photo.digest} {photo.repaired}",
        photo.profile.balance,
        photo.noise.scaled(edit.noise_level / 100),
    )
