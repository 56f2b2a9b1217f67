"""The one owner of the network's result for a frame: its job, its entry in the cache, and whether it is complete."""

import math
import queue
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, runtime_checkable

import numpy as np

from photosite import cores
from photosite.learned.job import Job, Task
from photosite.rect import Rect
from photosite.store.cache import Cache

USED_STEP = 4
# The cache yields tiles faster than a busy owner takes them, and a whole frame of them would wait in memory.
MOST_UNDELIVERED, WAITING_S = 4 * cores.COUNT, 0.005

News = tuple[Rect, np.ndarray] | Exception | None


@runtime_checkable
class Closing(Protocol):
    def close(self) -> None: ...


class LearnedResult:
    """Tiles are computed or read in the background, and delivered on the owner's thread."""

    def __init__(self, inference: Task, cache: Cache | None, *, batch: bool = False) -> None:
        self.inference = inference
        self.entry = cache.entry(inference.identity) if cache else None
        self.running = self.complete = False
        """It is complete once every tile that was asked for has been delivered, and none has failed on its way."""
        self.job: Job | None = None
        self.frames_used: np.ndarray | None = None
        """For a merge, at every USED_STEP-th pixel; 0 where no tile has been delivered."""
        self._cache, self._batch = cache, batch
        self._news: queue.SimpleQueue[News] = queue.SimpleQueue()
        self._stopped = threading.Event()
        self._used_at = self.entry.used_at() if self.entry else 0

    def is_cached(self, area: Rect) -> bool:
        frame = self.inference.mosaic.frame
        return bool(self.entry and all(self.entry.has(tile & frame) for tile in self.inference.tiles_in(area)))

    def read_cached(self, area: Rect) -> list[tuple[Rect, np.ndarray]]:
        """The tiles that cover `area`; or none, unless the cache has them all."""
        if not (self.entry and self.is_cached(area)):
            return []
        rects = [tile & self.inference.mosaic.frame for tile in self.inference.tiles_in(area)]
        with ThreadPoolExecutor(cores.COUNT) as pool:
            read = zip(rects, pool.map(self.entry.read, rects), strict=True)
            tiles = [(rect, self._picture(rect, pixels)) for rect, pixels in read if pixels is not None]
        return tiles if len(tiles) == len(rects) else []

    def start(
        self,
        *,
        view: Rect | None = None,
        needed: Rect | None = None,
        niceness: int = 0,
        on_news: Callable[[], object] = lambda: None,
    ) -> None:
        """`on_news` comes on a worker's thread, whenever there is something to deliver."""

        # Through `self`, the job and its mosaic would be in a cycle, and be freed late.
        arrived, stopped = self._news, self._stopped

        def post(news: News) -> None:
            arrived.put(news)
            on_news()
            while arrived.qsize() > MOST_UNDELIVERED and not stopped.is_set():
                stopped.wait(WAITING_S)

        self.running = True
        self.job = Job(
            self.inference, self.entry, lambda *tile: post(tile), post, view=view, needed=needed, niceness=niceness
        )

    def deliver(
        self, take: Callable[[Rect, np.ndarray], object], patience_s: float | None = 0, most: float = math.inf
    ) -> list[Rect]:
        """Hands over the tiles that have arrived. If the job or `take` fails, it stops for good and raises."""
        delivered: list[Rect] = []
        try:
            while self.running and len(delivered) < most:
                news = self._news.get(timeout=0 if delivered else patience_s)
                if isinstance(news, Exception):
                    raise news
                if news is None:
                    self.complete = True
                    self.stop()
                else:
                    take(news[0], self._picture(*news))
                    delivered.append(news[0])
        except queue.Empty:
            pass
        except BaseException:
            self.stop()
            raise
        return delivered

    def stop(self) -> None:
        if self.running and self.job:
            self.running = False
            self.job.cancel()
            self._stopped.set()
            self.job.join()
            if isinstance(self.inference, Closing):
                self.inference.close()
            self.mark_used()

    def mark_used(self) -> None:
        if self._cache and self.entry:
            self._cache.mark_used(self.entry, self._used_at, batch=self._batch)

    def _picture(self, rect: Rect, pixels: np.ndarray) -> np.ndarray:
        """RGBA. A merge's tile has a fifth channel, the number of frames used, which is set aside."""
        if pixels.shape[2] == 4:
            return pixels
        if self.frames_used is None:
            frame = self.inference.mosaic.frame
            self.frames_used = np.zeros((-(-frame.height // USED_STEP), -(-frame.width // USED_STEP)), np.float32)
        used = pixels[-rect.top % USED_STEP :: USED_STEP, -rect.left % USED_STEP :: USED_STEP, 4]
        self.frames_used[Rect(-(-rect.left // USED_STEP), -(-rect.top // USED_STEP), *used.shape[::-1]).slices] = used
        return np.ascontiguousarray(pixels[..., :4])
