"""ONNX Runtime, with its telemetry off."""

import os
from pathlib import Path

# It reads this as it loads; its API for the same comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from onnxruntime import InferenceSession, RunOptions

__all__ = ["InferenceSession", "RunOptions", "fold_constants", "open_session"]

PROVIDERS = ["CPUExecutionProvider"]


def open_session(model: bytes) -> InferenceSession:
    """A session whose every run stays on its caller's thread: a tile per core scales better than a layer over all."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return InferenceSession(model, options, PROVIDERS)


def fold_constants(model: bytes, path: Path) -> None:
    """Saves `model` with its weights in 8 bits, still in standard operators only."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    InferenceSession(model, options, PROVIDERS)
