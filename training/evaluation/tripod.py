"""Scores the installed models on real frames of a still scene.

The truth is the mean of base-ISO mosaics. Each photosite is compared in its own colour only, so the truth owes nothing
to any demosaic.
"""

from pathlib import Path

import numpy as np
import torch

from photosite import camera_rgb
from photosite.learned.manifest import models_for
from photosite.photo.photo import Photo
from photosite.raw.decode import decode
from photosite.raw.files import raws_in
from photosite.raw.pattern import repeated
from training.evaluation.held_out import decibels, encoded, similarity

UNCLIPPED = 0.9


def print_tripod_scores(clean: Path, noisy: list[Path]) -> None:
    for raw in noisy:
        for name, (psnr, ssim) in tripod_scores(clean, raw).items():
            print(f"{raw.name}, {name}: {psnr:.2f} dB, SSIM {ssim:.3f}")


def tripod_scores(clean: Path, noisy: Path) -> dict[str, tuple[float, float]]:
    """PSNR and SSIM of the frame as shot, and after each model."""
    photo, references = Photo.of(noisy, decode(noisy)), raws_in(clean)
    pattern, shape = photo.mosaic.pattern, photo.mosaic.samples.shape
    if pattern is None or not references:
        raise SystemExit(f"{noisy} must be a mosaic, and {clean} must hold raws")
    truth = np.zeros(shape, np.float32)
    for raw in references:
        mosaic = Photo.of(raw, decode(raw)).mosaic
        if mosaic.samples.shape != shape or mosaic.pattern is None or not np.array_equal(mosaic.pattern, pattern):
            raise SystemExit(f"{raw} and {noisy} are from different sensors")
        truth += mosaic.samples / len(references)
    colours = repeated(pattern, *shape)

    def shown(samples: np.ndarray) -> torch.Tensor:
        linear = torch.from_numpy(samples * photo.profile.balance[colours]).float()
        return torch.pixel_unshuffle(encoded(linear).clamp(0, 1)[None, None, *whole], len(pattern)).permute(0, 2, 3, 1)

    def score(samples: np.ndarray) -> tuple[float, float]:
        fitted = shown(_fitted(samples, truth, colours))
        return decibels(fitted, shown(truth)), similarity(fitted, shown(truth))

    whole = tuple(slice(side - side % len(pattern)) for side in shape)
    scores = {"as shot": score(photo.mosaic.samples)}
    for model in models_for(pattern):
        rgb = camera_rgb(noisy, learned=True, model=model.id, strength=100, noise_level=100)
        scores[model.id] = score(np.take_along_axis(rgb, colours[..., None], 2)[..., 0])
    return scores


def _fitted(samples: np.ndarray, truth: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Takes out each colour's difference in exposure and black. A fit the other way would reward noise."""
    fitted = np.empty_like(truth)
    for colour in range(3):
        sites = colours == colour
        usable = sites & (truth < UNCLIPPED) & (samples < UNCLIPPED)
        slope, offset = np.polyfit(truth[usable], samples[usable], 1)
        fitted[sites] = (samples[sites] - offset) / slope
    return fitted
