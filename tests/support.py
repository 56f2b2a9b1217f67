"""Scenes, DNGs and short cuts that the tests share."""

import struct
from pathlib import Path

import exiv2
import numpy as np
import pytest

from photosite import cli
from photosite.colorimetry import SRGB
from photosite.edit.edit import Edit
from photosite.edit.paths import with_values
from photosite.learned.job import Job
from photosite.photo.network_input import inference_for
from photosite.photo.photo import Photo
from photosite.photo.warp import View
from photosite.raw.decode import decode
from photosite.raw.mosaic import Mosaic
from photosite.render.renderer import Renderer
from photosite.render.sources import Sources
from photosite.render.stages.stage import Output
from photosite.simulate.sensor import CAMERA_FROM_SRGB, Sensor
from photosite.store.cache import Cache
from photosite.store.preferences import Preferences
from photosite.store.sidecar import Sidecar

REAL_RAWS = Path(__file__).parents[2] / "shared" / "raws"
RELEASED = Path(__file__).parent / "data" / "release-0.3.0"
needs_real_raws = pytest.mark.skipif(
    not REAL_RAWS.is_dir(), reason="the real camera files in ../shared/raws are absent"
)
CLASSICAL = Edit(learned=False, sharpening=0)


def flat(colour, height=96, width=120):
    return np.full((height, width, 3), colour, np.float32)


def landscape(height=120, width=168):
    """Smooth colour with a few edges, and no symmetry."""
    y, x = np.indices((height, width))
    across, down = x / width, y / height
    scene = np.stack([0.05 + 0.3 * across, 0.05 + 0.3 * down, 0.12 + 0.08 * np.sin(7 * across + 3 * down)], -1)
    scene[(across - 0.3) ** 2 + (down - 0.35) ** 2 < 0.02] *= 0.3
    scene[(across > 0.6) & (across < 0.8) & (down > 0.55)] *= 1.7
    return scene.astype(np.float32)


def mosaic_of(sensor, scene):
    return Mosaic(((sensor.expose(scene) - 2048.0) / (16383 - 2048)).astype(np.float32), sensor.pattern)


def foliage(side=480):
    """Texture everywhere, down to the lens's limit."""
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(side), np.fft.fftfreq(side))) + 0.004
    spectrum = np.fft.fft2(np.random.default_rng(0).normal(size=(side, side))) * np.exp(-((frequency / 0.3) ** 2))
    field = np.fft.ifft2(spectrum / frequency).real
    return (0.08 * np.exp(0.8 * field / field.std())[..., None] * (0.7, 1, 0.4)).astype(np.float32)


def stars(height, width, spread):
    """One with a peak of 1 in each square of 30 pixels, and each pixel's distance from it."""
    centres = np.random.default_rng(0).uniform(13, 17, (2, height // 30, width // 30)).repeat(30, 1).repeat(30, 2)
    radius = np.hypot(*(np.indices((height, width)) % 30 - centres))
    return np.exp(-(radius[..., None] ** 2) / (2 * spread**2)), radius


def camera_rgb(scene):
    return scene @ CAMERA_FROM_SRGB.T


def shoot(path, scene=None, iso=100, *, pattern=None, seed=0, described=None, **options):
    sensor = Sensor(iso) if pattern is None else Sensor(iso, pattern)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(sensor.dng(sensor.expose(landscape() if scene is None else scene, seed), described, **options))
    return path


def tagged(raw, tags):
    """Gives a DNG some EXIF and XMP, by exiv2's keys."""
    image = exiv2.ImageFactory.open(raw.read_bytes())
    image.readMetadata()
    for key, value in tags.items():
        (image.xmpData() if key.startswith("Xmp") else image.exifData())[key] = value
    image.writeMetadata()
    raw.write_bytes(bytes(image.data()))
    return raw


def open_photo(path, **options):
    return Photo.of(path, decode(path), **options)


def render(gpu, photo, edit=CLASSICAL, *, space=SRGB, long_edge=None, sample="uint8", learned=None):
    """The whole picture. With no space, GrainBlend's camera RGB as floats. `learned` replaces the network."""
    scene = Sources(gpu, photo, untouched=space is None)
    if learned is not None:
        scene.start_learned().put(photo.mosaic.frame, learned)
    elif inference := inference_for(photo, edit):
        ends = []
        Job(inference, None, scene.start_learned().put, ends.append).join()
        assert ends == [None]
    view = View.whole(photo.warp(edit), long_edge)
    pixels = np.empty((view.region.height, view.region.width, 3), sample if space else np.float32)
    Renderer(scene).render(edit, view, Output(space), pixels)
    return pixels.astype(float)


def read_sidecar(raw):
    return Sidecar(raw).state


def update_sidecar(raw, values, **more):
    """As another window would. Returns the edit that results."""
    sidecar = Sidecar(raw)
    sidecar.write(with_values(sidecar.state, values | more))
    return sidecar.state.edit


def user_cache():
    return Cache.of(Preferences())


def photosite(*words):
    return cli.main([str(word) for word in words])


def decibels(result, truth):
    return -10 * np.log10(np.mean((result - truth) ** 2) + 1e-20)


def opcode_list(number, *opcodes):
    blob = struct.pack(">I", len(opcodes))
    for kind, parameters in opcodes:
        blob += struct.pack(">4I", kind, 0x01030000, 0, len(parameters)) + parameters
    return f"OpcodeList{number}", "B", len(blob), blob


BARREL = opcode_list(3, (1, struct.pack(">I8d", 1, 1, -0.12, 0, 0, 0, 0, 0.5, 0.5)))
