"""Runs a model on one tile, on the best back end that is seen to work."""

import contextlib
import logging
import threading
from functools import cache, partial

import numpy as np

from photosite import cores
from photosite.errors import PhotositeError
from photosite.learned import runtime, timings
from photosite.learned.manifest import Model
from photosite.learned.runtime import CPU, PROVIDERS
from photosite.learned.tiling import TILE_SIDE
from photosite.noise.model import NoiseModel

# The models know white balances in this range, and it serves them only as a hint of what is grey.
BALANCE_RANGE = (1, 4)
INFINITY_BITS, MINUS_INFINITY_BITS = 0x7C00, 0xFC00
LEAST_MATCH_DB = 65
SLOW_TO_START = "TensorRT"
# The CPU takes tiles beside a GPU if all its cores together have this share of the GPU's speed.
LEAST_HELP = 0.25

log = logging.getLogger(__name__)


class Engine:
    def __init__(self, model: Model, preferred: str) -> None:
        self.model, self._preferred = model, preferred
        self.refusals = {name: reason for name in PROVIDERS if (reason := _why_not(name, preferred))}
        """Why each back end is out of use."""
        self._incidents: list[str] = []
        self._ready: dict[str, runtime.InferenceSession] = {}
        self._cpu_helps: dict[str, bool] = {}
        self._choosing, self._on_gpu = threading.Lock(), threading.Lock()
        self.builder = threading.Thread(target=self._try, args=[SLOW_TO_START], daemon=True)
        if SLOW_TO_START not in self.refusals:
            self.refusals[SLOW_TO_START] = "its engine is being built"
            self.builder.start()

    @property
    def device(self) -> str:
        name = next(name for name in PROVIDERS if name not in self.refusals)
        return f"CPU, {cores.COUNT} core{'s' * (cores.COUNT > 1)}" if name == CPU else f"GPU, {name}"

    @property
    def half_size(self) -> Engine:
        assert self.model.half_size
        return engine_for(self.model.half_size, self._preferred)

    def take_incidents(self) -> list[str]:
        """The failures that another back end has covered for since the last call."""
        incidents, self._incidents = self._incidents, []
        return list(dict.fromkeys(incidents + (self.half_size.take_incidents() if self.model.half_size else [])))

    def choose(self) -> str:
        with self._choosing:
            for name in PROVIDERS:
                if name not in self.refusals and name not in self._ready:
                    self._try(name)
                if name not in self.refusals:
                    return name
        raise AssertionError("the CPU is never refused")

    def infer(
        self, window: np.ndarray, balance: np.ndarray, noise: NoiseModel, stop: runtime.RunOptions | None = None
    ) -> np.ndarray:
        """Linear camera RGB with an alpha of 1, as float16, for the middle of a window of the mosaic."""
        inputs = _inputs(window, balance, noise)
        while True:
            name = CPU
            try:
                name = self.choose()
                if self._cpu_helps.get(name) and self._on_gpu.locked():
                    name = CPU
                with contextlib.nullcontext() if name == CPU else self._on_gpu:
                    result = self._ready[name].run(None, inputs, stop)[0][0]
                return _finite(result)
            except Exception as error:  # ONNX Runtime's exceptions share no base class.
                if name == CPU or (stop and stop.terminate):
                    raise PhotositeError(f"the model “{self.model.id}” could not run ({error})") from error
                log.exception("%s failed", name)
                reason = f"it failed ({_first_line(error)})"
                if self.refusals.setdefault(name, reason) is reason:
                    self._incidents.append(f"{name} failed ({_first_line(error)}), so the next device took over.")

    def _try(self, name: str) -> None:
        if name == CPU:
            self._ready[name] = runtime.open_session(self.model.graph)
            return
        try:
            self._check_speed(name, None)
            sides = (self.model.stride + 2 * self.model.halo, TILE_SIDE + 2 * self.model.halo)
            session = runtime.open_session(self.model.gpu_graph, name, sides)
            if not (match := self._match_db(session)) >= LEAST_MATCH_DB:
                raise PhotositeError(f"its result matches the CPU's to only {match:.0f} dB")
            self._check_speed(name, session)
        except Exception as error:
            log.exception("%s is not used", name)
            self.refusals[name] = _first_line(error)
        else:
            self._ready[name] = session
            self.refusals.pop(name, None)

    def _check_speed(self, name: str, session: runtime.InferenceSession | None) -> None:
        """Without a session it goes by what is remembered, which spares starting a device that is too slow."""
        if name == self._preferred or not (session or timings.remembered(self.model, name)):
            return
        if CPU not in self._ready:
            self._try(CPU)
        gpu, cpu = self._seconds_per_tile(name, session), self._seconds_per_tile(CPU, self._ready[CPU]) / cores.COUNT
        if gpu > cpu:
            raise PhotositeError(f"it is slower than the CPU ({1000 * gpu:.0f} ms a tile, against {1000 * cpu:.0f})")
        self._cpu_helps[name] = gpu > LEAST_HELP * cpu

    def _seconds_per_tile(self, name: str, session: runtime.InferenceSession | None) -> float:
        if seconds := timings.remembered(self.model, name):
            return seconds
        assert session
        return timings.measure(
            self.model, name, partial(session.run, None, _test_tile(TILE_SIDE + 2 * self.model.halo))
        )

    def _match_db(self, session: runtime.InferenceSession) -> float:
        inputs = _test_tile(2 * self.model.halo + 8 * self.model.stride)
        found, wanted = (
            each.run(None, inputs)[0][..., :3] for each in (session, runtime.open_session(self.model.gpu_graph))
        )
        return float(-10 * np.log10(np.mean((found.astype(float) - wanted) ** 2) + 1e-20))


@cache
def engine_for(model: Model, preferred: str = "") -> Engine:
    """`preferred` names the one back end to use besides the CPU; empty tries them all."""
    return Engine(model, preferred)


def _why_not(name: str, preferred: str) -> str:
    if preferred and name not in (preferred, CPU):
        return f"the preferences ask for {preferred}"
    return runtime.why_absent(name)


def _inputs(window: np.ndarray, balance: np.ndarray, noise: NoiseModel) -> dict[str, np.ndarray]:
    return {
        "mosaic": window.astype(np.float32, copy=False)[None, None],
        "balance": balance.clip(*BALANCE_RANGE).astype(np.float32).reshape(1, 3, 1, 1),
        "gain": np.full((1, 1, 1, 1), noise.gain, np.float32),
        "read_variance": np.full((1, 1, 1, 1), noise.read_variance, np.float32),
    }


def _test_tile(side: int) -> dict[str, np.ndarray]:
    waves = 0.15 + 0.1 * np.sin(np.arange(side) / 3) * np.cos(np.arange(side)[:, None] / 5)
    window = np.random.default_rng(0).normal(waves, np.sqrt(waves * 1e-3))
    return _inputs(window, np.array([2, 1, 1.5]), NoiseModel("profile", 1e-3, 4e-6))


def _finite(pixels: np.ndarray) -> np.ndarray:
    # By the bits, since NumPy's float16 arithmetic is slow.
    if pixels.view(np.int16).max() >= INFINITY_BITS or pixels.view(np.uint16).max() >= MINUS_INFINITY_BITS:
        raise PhotositeError("its values are not finite")
    return pixels


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200]
