"""Training pairs: a scene seen by a random camera, clean and as a noisy mosaic."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from photosite.raw.pattern import repeated
from photosite.simulate.sensor import BALANCE, CAMERA_FROM_SRGB, Sensor
from training.data.scenes import DRAWN_SCENES, bright_points, facade, faint_stars, haze
from training.data.sensor_noise import record

DRAWN_SHARE = 0.125
FACADE_SHARE = 0.1
BRIGHT_POINTS_SHARE = 0.05
FAINT_STARS_SHARE = 0.03
# Least squares would dim a star by as much as it is in doubt, and photographers mind that more than a little noise.
FAINT_STARS_WEIGHT = 4
# Of soft scenes: the shares that are haze, and sharp but faint; and how far the others are enlarged.
HAZE_SHARE, FAINT_SHARE, MAGNIFICATIONS = 0.12, 0.25, (1.7, 4.5)
TYPICAL_CAMERA_FROM_SRGB = CAMERA_FROM_SRGB * BALANCE[:, None]
_codes = np.arange(256, dtype=np.float32) / 255
LINEAR_FROM_CODE = np.where(_codes <= 0.04045, _codes / 12.92, ((_codes + 0.055) / 1.055) ** 2.4)


class Pair(NamedTuple):
    """One pair, or a batch of them. The first four fields are the network's inputs."""

    mosaic: Tensor
    balance: Tensor
    gain: Tensor
    read_variance: Tensor
    truth: Tensor
    display_from_camera: Tensor
    weight: Tensor
    """How much each pixel's error counts."""

    def to(self, device: torch.device | str) -> Pair:
        return Pair(*(field.to(device) for field in self))

    @staticmethod
    def stack(pairs: list[Pair]) -> Pair:
        return Pair(*(torch.stack(field) for field in zip(*pairs, strict=True)))


def training_batch(
    crops: list[np.ndarray], count: int, side: int, pattern: np.ndarray, rng: Generator, **kind: bool
) -> Pair:
    return Pair.stack([training_pair(crops, side, pattern, rng, **kind) for _ in range(count)])


def training_pair(
    crops: list[np.ndarray], side: int, pattern: np.ndarray, rng: Generator, *, soft: bool = False, noisy: bool = False
) -> Pair:
    """A `soft` scene has little fine detail above the noise. `noisy` makes high ISOs more likely."""
    starry = rng.random() < FAINT_STARS_SHARE
    scene, weight = (_dark(haze(side, rng), rng), 1) if starry else _random_scene(crops, side, rng, soft)
    camera_from_scene = TYPICAL_CAMERA_FROM_SRGB * rng.lognormal(0, 0.22, (3, 3))
    camera_from_scene /= camera_from_scene.sum(1, keepdims=True)
    scene_from_camera = np.linalg.inv(camera_from_scene)
    if rng.random() < 0.08:  # LED light and flowers lie outside sRGB
        camera_from_scene += rng.random() * (np.eye(3) - camera_from_scene)
    warmth = rng.normal(0, 0.25)
    balance = np.array([2 * np.exp(-warmth), 1, 1.65 * np.exp(warmth)]) * rng.lognormal(0, [0.08, 0, 0.08])

    # One frame in eight is blown in places, and one in four is dark and will be pushed.
    stops = rng.choice([rng.uniform(-1.5, 0), rng.uniform(0, 1.5), rng.uniform(-5, -1)], p=[0.66, 0.1, 0.24])
    exposure = 2.0**stops
    light = scene @ (camera_from_scene * exposure / balance[:, None]).T.astype(np.float32)

    if rng.random() < 0.06:
        light = _with_lateral_colour(light, rng)

    # The gain is drawn as it looks after the push: from ISO 50 to 102400 on full frame.
    gain = max(min(exposure, 1) * 10 ** rng.triangular(-5.7, -2.8 if soft or noisy else -3.3, -1.5), 2e-6)
    if starry:
        sigmas = faint_stars(side, rng)
        light += sigmas * np.sqrt(gain * light[..., 1].mean() + (2 * gain) ** 2 + 1.5e-4**2) / balance
        weight = 1 + FAINT_STARS_WEIGHT * sigmas[..., 1].clip(0, 1)
    colours = repeated(pattern, side, side)
    samples, told_gain, told_variance = record(_sample(light, pattern), colours, gain, rng)
    display_from_camera = scene_from_camera * balance / exposure
    return _pair(samples, balance, told_gain, told_variance, np.minimum(light, 1), display_from_camera, weight)


def validation_pair(crop: np.ndarray, iso: int, pattern: np.ndarray, rng: Generator) -> Pair:
    """A fixed full-frame camera with plain shot and read noise."""
    gain, read = Sensor(iso).gain, Sensor(iso).read_variance ** 0.5
    camera_from_scene = CAMERA_FROM_SRGB * 0.7
    light = LINEAR_FROM_CODE[crop] @ camera_from_scene.T
    noisy = rng.normal(rng.poisson(_sample(light, pattern) / gain) * gain, read)
    return _pair(np.minimum(noisy, 1), BALANCE, gain, read**2, light, np.linalg.inv(camera_from_scene))


def _random_scene(
    crops: list[np.ndarray], side: int, rng: Generator, soft: bool
) -> tuple[np.ndarray, np.ndarray | float]:
    """Linear sRGB, and the weight of each pixel in the loss."""
    if soft:
        return _soft_scene(crops, side, rng), 1
    if rng.random() > BRIGHT_POINTS_SHARE:
        return _plain_scene(crops, side, rng), 1
    ground = _dark(haze(side, rng) if rng.random() < 0.7 else _plain_scene(crops, side, rng), rng)
    points = bright_points(side, rng)
    # A point's own error is large and hardly shows. It must not drown the error of the dark ground beside it.
    weight = 0.02 + 0.98 / (1 + (points.max(-1) / ground.mean()) ** 2)
    return (ground + points).astype(np.float32), weight


def _soft_scene(crops: list[np.ndarray], side: int, rng: Generator) -> np.ndarray:
    kind = rng.random()
    if kind < HAZE_SHARE:
        return haze(side, rng).astype(np.float32)
    if kind < HAZE_SHARE + FAINT_SHARE:
        scene = magnified(_plain_scene(crops, int(side / 1.25), rng), side, 0)
        return scene + rng.uniform(0.4, 0.9) * (scene.mean((0, 1)) - scene)
    small = _plain_scene(crops, int(side / np.exp(rng.uniform(*np.log(MAGNIFICATIONS)))), rng)
    return magnified(small, side, rng.uniform(0, 1.3))


def magnified(scene: np.ndarray, side: int, blur: float) -> np.ndarray:
    """`blur` is a Gaussian's σ in the result's pixels."""
    apart = ((np.arange(side) + 0.5) * len(scene) / side - 0.5)[:, None] - np.arange(len(scene))
    lanczos = np.sinc(apart) * np.sinc(apart / 3) * (abs(apart) < 3)
    gaussian = np.exp(-np.minimum(((np.arange(side)[:, None] - np.arange(side)) / (blur + 1e-3)) ** 2 / 2, 30))
    weights = gaussian @ lanczos
    weights = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
    return (weights @ np.ascontiguousarray(scene.transpose(2, 0, 1), np.float32) @ weights.T).transpose(1, 2, 0).clip(0)


def _dark(scene: np.ndarray, rng: Generator) -> np.ndarray:
    return (scene + 1e-6) * (10 ** rng.uniform(-2.6, -1.3) / (scene.mean() + 1e-6))


def _plain_scene(crops: list[np.ndarray], side: int, rng: Generator) -> np.ndarray:
    kind, crop = rng.random(), crops[rng.integers(len(crops))]
    if kind < DRAWN_SHARE:
        scene = DRAWN_SCENES[rng.integers(len(DRAWN_SCENES))](side + 2, rng).astype(np.float32)
    else:
        top, left = rng.integers(0, len(crop) - side - 1, 2)
        codes = crop[top : top + side + 2, left : left + side + 2]
        scene = LINEAR_FROM_CODE[facade(codes, rng) if kind < DRAWN_SHARE + FACADE_SHARE else codes]
        if rng.random() < 0.04:  # a silhouette, where there is only read noise
            scene = np.maximum(scene - np.quantile(scene, rng.uniform(0.3, 0.9)), 0)
        if rng.random() < 0.35:
            scene = _with_softer_colour(scene, rng)
        if rng.random() < 0.15:  # coloured light
            scene = scene * (1 - 0.97 * rng.random(3) * rng.permutation([0, 1, 1])).astype(np.float32)
    scene = np.rot90(scene, int(rng.integers(4)))[:: rng.choice([-1, 1])]
    spill = float(rng.uniform(0, 0.25)) if rng.random() < 0.35 else 0.0  # a lens blur of up to σ = 0.7 px
    scene = scene[1:-1] * (1 - 2 * spill) + (scene[2:] + scene[:-2]) * spill
    return scene[:, 1:-1] * (1 - 2 * spill) + (scene[:, 2:] + scene[:, :-2]) * spill


def _with_softer_colour(scene: np.ndarray, rng: Generator) -> np.ndarray:
    """A reduced photo has more colour detail from pixel to pixel than a lens usually delivers."""
    root = np.sqrt(scene)
    grey = (root @ np.array([0.3, 0.59, 0.11], np.float32))[..., None]
    colour = (root - grey) * float(rng.uniform(0.5, 1))
    for _ in range(rng.integers(1, 3)):
        colour[1:-1] = (colour[:-2] + colour[1:-1] + colour[2:]) / 3
        colour[:, 1:-1] = (colour[:, :-2] + colour[:, 1:-1] + colour[:, 2:]) / 3
    return (grey + colour).clip(0) ** 2


def _with_lateral_colour(light: np.ndarray, rng: Generator) -> np.ndarray:
    """Shifts red and blue by up to half a pixel, as a lens does away from its centre."""
    for channel in (0, 2):
        plane, share = light[..., channel].T if rng.random() < 0.5 else light[..., channel], rng.uniform(0, 0.5)
        plane = plane[:: rng.choice([-1, 1])]
        plane[1:] += share * (plane[:-1] - plane[1:])
    return light


def _sample(light: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    rows, columns = np.ogrid[: light.shape[0], : light.shape[1]]
    return light[rows, columns, pattern[rows % len(pattern), columns % len(pattern)]]


def _pair(
    mosaic: np.ndarray,
    balance: np.ndarray,
    gain: float,
    read_variance: float,
    truth: np.ndarray,
    matrix: np.ndarray,
    weight: np.ndarray | float = 1,
) -> Pair:
    weight = np.broadcast_to(weight, mosaic.shape)[..., None]
    fields = (mosaic[None], balance[:, None, None], [[[gain]]], [[[read_variance]]], truth, matrix, weight)
    return Pair(*(torch.from_numpy(np.array(field, np.float32)) for field in fields))
