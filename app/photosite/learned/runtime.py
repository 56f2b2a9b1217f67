"""ONNX Runtime, with its telemetry off, and the back ends that it offers."""

import ctypes
import hashlib
import importlib.util
import os
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

# It reads this as it loads; its API for the same comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from onnxruntime import InferenceSession, RunOptions

from photosite import folders
from photosite.errors import PhotositeError

__all__ = ["CPU", "PROVIDERS", "InferenceSession", "RunOptions", "fold_constants", "open_session", "why_absent"]

CPU = "CPU"
# In order of preference.
PROVIDERS = {
    "TensorRT": "TensorrtExecutionProvider",
    "CUDA": "CUDAExecutionProvider",
    "MIGraphX": "MIGraphXExecutionProvider",
    "DirectML": "DmlExecutionProvider",
    "CoreML": "CoreMLExecutionProvider",
    "WebGPU": "WebGpuExecutionProvider",
    CPU: "CPUExecutionProvider",
}
NVIDIA = ("TensorRT", "CUDA")
FATAL_ONLY = 4

onnxruntime.set_default_logger_severity(FATAL_ONLY)


def why_absent(back_end: str) -> str:
    """What can be told without loading a model; empty if the back end may work."""
    if back_end == "WebGPU":
        return "" if _webgpu_devices() else "no graphics card was found"
    if PROVIDERS[back_end] not in onnxruntime.get_available_providers():
        return "this build of ONNX Runtime lacks it"
    return "no NVIDIA driver was found" if back_end in NVIDIA and not has_nvidia_driver() else ""


def has_nvidia_driver() -> bool:
    try:
        return bool(ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"))
    except OSError:
        return False


@cache
def _webgpu_devices() -> list[Any]:
    """The plug-in lists no software adapter, which would be far slower than the CPU provider."""
    try:
        plugin = importlib.import_module("onnxruntime_ep_webgpu")
        onnxruntime.register_execution_provider_library("webgpu", plugin.get_library_path())
    except Exception:  # It has no wheel for some platforms. ONNX Runtime's exceptions share no base class.
        return []
    return [device for device in onnxruntime.get_ep_devices() if device.ep_name == PROVIDERS["WebGPU"]]


def open_session(model: bytes, back_end: str = CPU, sides: tuple[int, int] = (0, 0)) -> InferenceSession:
    """Every run stays on its caller's thread: a tile per core scales better than a layer over all cores.

    `sides` are the shortest and the longest that the input will have.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = FATAL_ONLY
    options.enable_mem_pattern = back_end != "DirectML"
    provider = PROVIDERS[back_end]
    if back_end == "WebGPU":
        options.add_provider_for_devices(_webgpu_devices()[:1], {})
        session = InferenceSession(model, options, enable_fallback=False)
    else:
        session = InferenceSession(
            model, options, [(provider, _prepare(back_end, model, sides))], enable_fallback=False
        )
    # With a library missing, ONNX Runtime quietly takes the CPU.
    if provider not in session.get_providers():
        raise PhotositeError("its libraries did not load" + "; install the `nvidia` extra" * (back_end in NVIDIA))
    return session


def open_with_weights(graph: Path, weights: Path) -> InferenceSession:
    """On all the CPU's cores, for a graph whose weights are in another folder."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.enable_cpu_mem_arena = FATAL_ONLY, False
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(weights.parent))
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return InferenceSession(graph.read_bytes(), options, [PROVIDERS[CPU]])


def _prepare(back_end: str, model: bytes, sides: tuple[int, int]) -> Mapping[str, object]:
    if back_end in NVIDIA and importlib.util.find_spec("nvidia"):
        onnxruntime.preload_dlls()
    if back_end == "TensorRT":
        if importlib.util.find_spec("tensorrt_libs"):
            importlib.import_module("tensorrt_libs")  # which loads them
        # TensorRT knows an engine by the names in its graph, which a retrained model shares with the old one.
        engines = folders.user_cache() / "tensorrt" / hashlib.sha256(model).hexdigest()[:16]
        engines.mkdir(parents=True, exist_ok=True)
        shortest, longest = (f"mosaic:1x1x{side}x{side}" for side in sides)
        shapes = {
            "trt_profile_min_shapes": shortest,
            "trt_profile_opt_shapes": longest,
            "trt_profile_max_shapes": longest,
        }
        return {
            "trt_fp16_enable": True,
            "trt_engine_cache_enable": True,
            "trt_engine_cache_path": str(engines),
            **shapes,
        }
    return {"CUDA": {"cudnn_conv_algo_search": "HEURISTIC"}, "CoreML": {"ModelFormat": "MLProgram"}}.get(back_end, {})


def fold_constants(model: bytes, path: Path) -> None:
    """Saves `model` with its weights in their final type, still in standard operators only."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    InferenceSession(model, options, [PROVIDERS[CPU]])
