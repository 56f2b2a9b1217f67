"""What PSNR does not show, measured on charts at ISO 6400."""

from pathlib import Path

import numpy as np

from benchmarks.measure import report
from photosite.colorimetry import SRGB
from photosite.learned.engine import engine_for
from photosite.learned.inference import Inference
from photosite.learned.manifest import Model, installed_models
from photosite.noise.model import NoiseModel
from photosite.raw.mosaic import Mosaic
from photosite.raw.repair.steps import repair
from photosite.simulate.sample import harbour
from photosite.simulate.sensor import BALANCE, CAMERA_FROM_SRGB, Sensor

SIDE = 480
PATCHES = ((0.18, 0.18, 0.18), (0.4, 0.22, 0.15), (0.08, 0.14, 0.3), (0.07, 0.13, 0.04), (0.3, 0.03, 0.04), (0.03,) * 3)
WHITE = 0.7


def develop(model: Model, scene: np.ndarray, *, added: np.ndarray | float = 0, told: float = 1) -> np.ndarray:
    """Linear sRGB in and out. `added` goes on the mosaic, and `told` scales the σ that the network is given."""
    sensor = Sensor(6400, model.pattern)
    samples = (sensor.expose(WHITE * scene) - float(sensor.black)) / (sensor.white - sensor.black) + added
    mosaic = Mosaic(samples.astype(np.float32), sensor.pattern)
    noise = NoiseModel("profile", sensor.gain, sensor.read_variance).scaled(told)
    result = np.empty((*samples.shape, 4))
    repair(mosaic, noise.gain, noise.read_variance, BALANCE)
    inference = Inference(engine_for(model, "CPU"), mosaic, "", BALANCE, noise)
    for tile in inference.tiles_in(mosaic.frame):
        result[(tile & mosaic.frame).slices] = inference.compute(tile)
    return result[..., :3] @ np.linalg.inv(CAMERA_FROM_SRGB).T / WHITE


def flat(colour: tuple[float, ...] | float) -> np.ndarray:
    return np.full((SIDE, SIDE, 3), colour, np.float32)


def chroma_error(model: Model) -> float:
    def a_and_b(rgb: np.ndarray) -> np.ndarray:
        roots = np.cbrt(rgb @ SRGB.xyz_from_rgb.T / SRGB.xyz_from_rgb.sum(1))
        return -np.diff(roots) * (500, 200)

    errors = [a_and_b(develop(model, flat(patch))) - a_and_b(flat(patch)) for patch in PATCHES]
    return float(np.linalg.norm(errors, axis=-1).mean())


def sharpness(model: Model) -> float:
    """MTF50 of a slanted edge, as a share of the scene's."""
    y, x = np.indices((SIDE, SIDE))
    distance = (x - SIDE / 2 + 0.09 * (y - SIDE / 2)) / np.hypot(1, 0.09)
    scene = flat(1) * (0.25 + 0.15 * np.tanh(distance / 0.8))[..., None]
    near = abs(distance) < 12
    bins = (4 * (distance[near] + 12)).astype(int)

    def mtf50(picture: np.ndarray) -> float:
        edge = np.bincount(bins, picture[near][:, 1]) / np.bincount(bins)
        response = abs(np.fft.rfft(np.diff(edge) * np.hanning(len(edge) - 1), 2048))
        return float(np.argmax(response < response[0] / 2))

    return mtf50(develop(model, scene)) / mtf50(scene)


def starlight(model: Model, peak_sigmas: float) -> float:
    """The share of their light that stars keep, whose peak is so many times the sky's noise."""
    sky, sensor = 0.01, Sensor()
    peak = peak_sigmas * (sensor.gain * sky * WHITE + sensor.read_variance) ** 0.5 / WHITE
    line = np.exp(-((np.arange(SIDE) % 25 - 12) ** 2) / 2)
    stars = peak * line[:, None] * line
    result, near = develop(model, flat(sky) + stars[..., None])[..., 1], stars > peak / 1000
    return float((result[near] - result[~near].mean()).sum() / stars[near].sum())


def banding_left(model: Model) -> float:
    bands = np.random.default_rng(0).normal(0, 0.3 * Sensor().read_variance ** 0.5, (SIDE, 1))
    left = (develop(model, flat(0.006), added=bands) - develop(model, flat(0.006))) @ CAMERA_FROM_SRGB[1] * WHITE
    return float(left.mean(1).std() / bands.std())


def misjudging_cost(model: Model) -> float:
    scene = harbour()[600:1320, 600:1560]
    errors = [np.mean((develop(model, scene, told=told).clip(0) ** 0.45 - scene**0.45) ** 2) for told in (1, 0.8, 1.2)]
    return float(10 * np.log10(max(errors) / errors[0]))


def pictures(_: Path) -> None:
    for name, model in installed_models().items():
        report(f"{name}: chroma error on flat patches", f"ΔE {chroma_error(model):.2f}")
        report("  level of a shadow at 1% of white", f"{develop(model, flat(0.01))[..., 1].mean() / 0.01 - 1:+.1%}")
        report("  MTF50", f"{sharpness(model):.0%}")
        for sigmas in (5, 10, 20):
            report(f"  light kept by stars that peak at {sigmas}σ", f"{starlight(model, sigmas):.0%}")
        report("  row banding left", f"{banding_left(model):.0%}")
        report("  lost when σ is 20% off", f"{misjudging_cost(model):.2f} dB")
