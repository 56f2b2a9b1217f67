"""Finds a graphics device that is seen to draw right."""

import logging
import os
from collections.abc import Iterator

import numpy as np
import wgpu

from photosite.errors import PhotositeError
from photosite.render.gpu import Gpu, Shader
from photosite.render.quick_bindings import load_wgpu

WAY_OUT = "On Linux, install Mesa's Vulkan drivers (mesa-vulkan-drivers), which need no graphics card"

log = logging.getLogger(__name__)


def open_gpu() -> Gpu:
    if "XDG_RUNTIME_DIR" not in os.environ:
        # With no desktop, Mesa's device chooser has nothing to choose by, and complains.
        os.environ.setdefault("NODEVICE_SELECT", "1")
    load_wgpu()
    refused: list[str] = []
    for adapter in _adapters():
        if adapter.summary not in refused:
            try:
                _draw_test_picture(gpu := Gpu(adapter))
            except RuntimeError, wgpu.GPUError, PhotositeError:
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
    except RuntimeError, wgpu.GPUError:
        log.exception("The system offers no graphics adapter")
    yield from wgpu.gpu.enumerate_adapters_sync()


def _draw_test_picture(gpu: Gpu) -> None:
    colours, samples, matrix = np.array([[[0.2, 0.6, 0], [0.4, 0.2, 0.2]]]), np.array([[0.25, 0.75]]), np.tri(3) / 2
    values = {"gain": 0.5, "share": 0.25, "pair": (0.5, 0.75), "offset": (0.1, 0.2, 0.3), "matrix": matrix}
    own = np.array([(0.5, 0.75, sample) for sample in samples[0]])
    expected = matrix @ colours.mean((0, 1)) * 0.5 + (0.1, 0.2, 0.3) + own * 0.25
    textures = {"colours": gpu.texture_of(colours), "samples": gpu.texture_of(samples)}
    for texel, sample_type, white in (("rgba8unorm", np.uint8, 255), ("rgba32uint", np.float32, 1)):
        target, pixels = gpu.texture(2, 1, texel), np.empty((1, 2, 3), sample_type)
        gpu.run(Shader("test_picture"), target, textures, values)
        gpu.download(target, pixels)
        if not np.allclose(pixels / white, expected, atol=0.01):
            raise PhotositeError("its test picture is wrong")
