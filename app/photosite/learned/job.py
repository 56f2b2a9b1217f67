"""The network's pass over one frame, a tile per core, in the background."""

import threading
import time
from collections.abc import Callable
from typing import Protocol

import numpy as np

from photosite import cores
from photosite.learned import runtime
from photosite.learned.engine import Engine
from photosite.learned.tiling import part_in_view
from photosite.raw.mosaic import Mosaic
from photosite.rect import Rect

# If less of a tile than this is in view, that part is worth computing ahead of it.
GLIMPSE_SHARE = 0.75


class Task(Protocol):
    """An Inference, or a merge of several frames."""

    @property
    def engine(self) -> Engine: ...
    @property
    def mosaic(self) -> Mosaic: ...
    @property
    def identity(self) -> str: ...
    def tiles_in(self, area: Rect) -> list[Rect]: ...
    def compute(self, tile: Rect, stop: runtime.RunOptions | None = None) -> np.ndarray: ...


class TileStore(Protocol):
    def has(self, rect: Rect) -> bool: ...
    def read(self, rect: Rect) -> np.ndarray | None: ...
    def write(self, rect: Rect, pixels: np.ndarray) -> None: ...


class Job:
    """Starts at once. The callbacks come on worker threads; `on_end` comes once, unless the job is cancelled."""

    def __init__(
        self,
        inference: Task,
        store: TileStore | None,
        on_tile: Callable[[Rect, np.ndarray], object],
        on_end: Callable[[Exception | None], None],
        *,
        view: Rect | None = None,
        needed: Rect | None = None,
        niceness: int = 0,
    ) -> None:
        self.view = view
        """Tiles here go first; without it they go row by row. It may be changed while the job runs."""
        self.resting_until = 0.0
        """Until this time on the monotonic clock, no tile out of view is begun."""
        self.done = 0
        self.computed = 0
        self._inference, self._store, self._on_tile, self._on_end = inference, store, on_tile, on_end
        self._waiting = inference.tiles_in(needed or inference.mosaic.frame)
        self.total = len(self._waiting)
        self._glimpses = self._plan_glimpses(view) if view else {}
        self._waiting += self._glimpses.values()
        self._lock = threading.Lock()
        self._stop = runtime.RunOptions()
        self._workers = [
            threading.Thread(target=self._work, args=[niceness], name="inference")
            for _ in range(min(cores.COUNT, self.total))
        ]
        for worker in self._workers:
            worker.start()

    def cancel(self) -> None:
        self._stop.terminate = True

    def join(self) -> None:
        for worker in self._workers:
            worker.join()

    def _plan_glimpses(self, view: Rect) -> dict[Rect, Rect]:
        """The parts in view, by the tiles on the view's edge that they belong to."""
        task, store = self._inference, self._store
        parts = {tile: part_in_view(tile, view, task.engine.model.stride) for tile in self._waiting if tile & view}
        return {
            tile: part
            for tile, part in parts.items()
            if part.area < GLIMPSE_SHARE * tile.area and not (store and store.has(tile & task.mosaic.frame))
        }

    def _in_view(self, tile: Rect) -> bool:
        return bool(self.view and tile & self.view)

    def _turn(self, tile: Rect) -> tuple[bool, bool, float]:
        return not self._in_view(tile), tile in self._glimpses, tile.distance_to(self.view) if self.view else 0

    def _next_tile(self) -> Rect | None:
        with self._lock:
            if self._stop.terminate or not self._waiting:
                return None
            tile = min(self._waiting, key=self._turn)
            self._waiting.remove(tile)
            return tile

    def _work(self, niceness: int) -> None:
        cores.give_way(niceness)
        try:
            while tile := self._next_tile():
                while time.monotonic() < self.resting_until and not (self._in_view(tile) or self._stop.terminate):
                    time.sleep(0.02)
                self._finish(tile)
        except Exception as error:
            with self._lock:
                first, self._stop.terminate = not self._stop.terminate, True
            if first:
                self._on_end(error)

    def _finish(self, tile: Rect) -> None:
        task = self._inference
        rect = tile & task.mosaic.frame
        if tile in self._glimpses.values():
            self._on_tile(rect, task.compute(tile, self._stop))
            return
        cached = self._store.read(rect) if self._store else None
        if cached is not None:
            self._on_tile(rect, cached)
        else:
            pixels = task.compute(tile, self._stop)
            self._on_tile(rect, pixels)
            if self._store:
                self._store.write(rect, pixels)
        with self._lock:
            self.done += 1
            self.computed += cached is None
            last = self.done == self.total and not self._stop.terminate
        if last:
            self._on_end(None)
