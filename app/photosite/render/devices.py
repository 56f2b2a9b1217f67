"""Finds a graphics device that is seen to draw right."""

import logging
import os
from collections.abc import Iterator

import numpy as np
import wgpu

from photosite.errors import PhotositeError
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, repeated
from photosite.rect import Rect
from photosite.render.cffi_lookups import shorten_type_lookups
from photosite.render.classical import ClassicalPyramid
from photosite.render.gpu import Gpu, Shader

TEST_COLOUR = np.array([0.25, 0.5, 0.125], np.float32)
TEST_SIDE = 8
WAY_OUT = "On Linux, install Mesa's Vulkan drivers (mesa-vulkan-drivers), which need no graphics card"

log = logging.getLogger(__name__)


def open_gpu() -> Gpu:
    if "XDG_RUNTIME_DIR" not in os.environ:
        # With no desktop, Mesa's device chooser has nothing to choose by, and complains.
        os.environ.setdefault("NODEVICE_SELECT", "1")
    shorten_type_lookups()
    refused: list[str] = []
    for adapter in _adapters():
        if adapter.summary not in refused:
            try:
                _draw_test_picture(gpu := Gpu(adapter))
            except (RuntimeError, wgpu.GPUError, PhotositeError):
                log.exception("%s is not used", adapter.summary)
                refused.append(adapter.summary)
            else:
                return gpu
    fault = (
        f"the graphics driver of {' and '.join(refused)} draws wrongly" if refused else "no graphics driver was found"
    )
    raise PhotositeError(f"{fault}. {WAY_OUT}")


def _adapters() -> Iterator[wgpu.GPUAdapter]:
    """The system's choice, and then all others."""
    try:
        yield wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    except (RuntimeError, wgpu.GPUError):
        log.exception("The system offers no graphics adapter")
    yield from wgpu.gpu.enumerate_adapters_sync()


def _draw_test_picture(gpu: Gpu) -> None:
    """A demosaic and a copy, which between them use each kind of texture that a photo needs."""
    frame = Rect(0, 0, TEST_SIDE, TEST_SIDE)
    pyramid = ClassicalPyramid(gpu, Mosaic(TEST_COLOUR[repeated(BAYER, *frame[2:])], BAYER), np.ones(3), None, 0)
    pyramid.fill(frame)
    target, pixels = gpu.texture(*frame[2:], "rgba8unorm"), np.empty((*frame[2:], 3), np.uint8)
    gpu.run(Shader("copy"), target, {"camera": pyramid.source(0, frame).texture}, {"camera_place": tuple(frame)})
    gpu.download(target, pixels)
    if abs(pixels / 255 - TEST_COLOUR).max() > 0.01:
        raise PhotositeError("its test picture is wrong")
