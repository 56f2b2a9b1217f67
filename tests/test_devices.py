"""No graphics card is needed: where one would run the float16 graph, the CPU provider does."""

import threading

import numpy as np
import pytest

from photosite import cores
from photosite.learned import runtime, timings
from photosite.learned.engine import Engine
from photosite.learned.manifest import installed_models
from photosite.learned.tiling import plan_tiles
from support import decibels, open_photo, photosite, shoot

MODEL = installed_models()["fast"]


@pytest.fixture
def infer(tmp_path):
    photo = open_photo(shoot(tmp_path / "a.dng", iso=3200))
    (tile,) = plan_tiles(photo.mosaic, MODEL)
    window = photo.mosaic.window(tile.grown(MODEL.halo))
    return lambda engine: engine.infer(window, photo.profile.balance, photo.noise)[..., :3].astype(float)


@pytest.fixture
def pretend(monkeypatch):
    """Installs back ends by name, each with a function that it puts its results through."""
    open_session = runtime.open_session

    def pretend(seconds=0.001, **back_ends):
        monkeypatch.setattr(timings, "remembered", lambda _, name: cores.COUNT if name == "CPU" else seconds)

        class Session:
            def __init__(self, graph, name):
                self.inner, self.spoil = open_session(graph), back_ends[name]

            def run(self, *arguments):
                return [self.spoil(self.inner.run(*arguments)[0])]

        monkeypatch.setattr(runtime, "why_absent", lambda name: "" if name in (*back_ends, "CPU") else "absent")
        monkeypatch.setattr(
            runtime,
            "open_session",
            lambda graph, name="CPU", *_: open_session(graph) if name == "CPU" else Session(graph, name),
        )

    return pretend


def test_a_missing_cuda_library_falls_back_to_the_cpu(monkeypatch, infer):
    if runtime.why_absent("CUDA") != "no NVIDIA driver was found":
        pytest.skip("this needs the GPU build of ONNX Runtime and no NVIDIA driver")
    monkeypatch.setattr(runtime, "has_nvidia_driver", lambda: True)
    engine = Engine(MODEL, "CUDA")
    assert np.array_equal(infer(engine), infer(Engine(MODEL, "CPU")))
    assert "libraries did not load" in engine.refusals["CUDA"]


def test_a_back_end_is_used_only_if_it_matches_the_cpu(pretend, infer):
    pretend(CUDA=lambda result: result * np.float16(1.02), WebGPU=lambda result: result)
    engine = Engine(MODEL, "")
    assert decibels(infer(engine), infer(Engine(MODEL, "CPU"))) > 60
    assert engine.device == "GPU, WebGPU"
    assert "matches the CPU's to only" in engine.refusals["CUDA"]


def test_a_failure_in_mid_frame_is_redone_on_the_next_device_and_reported(pretend, infer):
    factors = iter([1, 1, np.nan])
    pretend(CUDA=lambda result: result * np.float16(next(factors)))
    engine = Engine(MODEL, "")
    infer(engine)
    assert engine.device == "GPU, CUDA"
    assert np.array_equal(infer(engine), infer(Engine(MODEL, "CPU")))
    assert engine.device.startswith("CPU")
    assert "CUDA failed" in engine.take_incidents()[0]


def test_the_next_back_end_works_while_tensorrt_builds(pretend, infer):
    built = threading.Event()
    pretend(TensorRT=lambda result: built.wait() and result, CUDA=lambda result: result)
    engine = Engine(MODEL, "")
    infer(engine)
    assert engine.device == "GPU, CUDA"
    built.set()
    engine.builder.join()
    assert engine.device == "GPU, TensorRT"


def test_a_gpu_that_is_slower_than_the_cpu_is_used_only_on_request(pretend, infer):
    pretend(seconds=1.1, WebGPU=lambda result: result)
    by_itself, asked = Engine(MODEL, ""), Engine(MODEL, "WebGPU")
    assert (by_itself.choose(), asked.choose()) == ("CPU", "WebGPU")
    assert "slower than the CPU" in by_itself.refusals["WebGPU"]


def test_the_cpu_takes_a_tile_while_a_gpu_of_its_own_speed_is_busy(pretend, infer):
    meanwhile, waiting = [], []
    pretend(seconds=0.9, CUDA=lambda result: meanwhile.extend(infer(each) for each in waiting) or result)
    engine = Engine(MODEL, "")
    assert engine.choose() == "CUDA"
    waiting.append(engine)
    infer(engine)
    assert np.array_equal(meanwhile[0], infer(Engine(MODEL, "CPU")))


def test_a_timing_is_remembered_until_it_is_forgotten():
    assert timings.remembered(MODEL, "CUDA") is None
    assert timings.measure(MODEL, "CUDA", lambda: None) == timings.remembered(MODEL, "CUDA")
    timings.forget(MODEL)
    assert timings.remembered(MODEL, "CUDA") is None


def test_devices_says_what_is_in_use_and_why_the_rest_is_not(capsys):
    assert photosite("devices") == 0
    lines = capsys.readouterr().out.splitlines()
    assert sum(line.endswith("in use") for line in lines) == 1
    assert all(len(line.split()) > 2 for line in lines[1:-1])
