"""Background work on files, of which only what is wanted now counts."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable

from photosite import cores
from photosite.raw.isolation import Decoder

IDLE_S = 20
CLOSING_PATIENCE_S = 2


class WorkQueue[T]:
    """A thread with a helper process, which inherits its niceness. Both end when they have been idle for a while."""

    def __init__(self, name: str, niceness: int, work: Callable[[Decoder, T], None]) -> None:
        self._name, self._niceness, self._work = name, niceness, work
        self._waiting: deque[T] = deque()
        self._begun: T | None = None
        self._news = threading.Condition()
        self._thread: threading.Thread | None = None
        self._closed = False

    def want(self, items: Iterable[T]) -> None:
        """Replaces whatever was wanted before."""
        with self._news:
            self._waiting.clear()
            self.add(item for item in items if item != self._begun)

    def add(self, items: Iterable[T]) -> None:
        with self._news:
            self._waiting.extend(items)
            self._news.notify()
            if self._waiting:
                self.get_ready()

    def get_ready(self) -> None:
        """Starts the helper, which takes a moment."""
        with self._news:
            if not (self._thread or self._closed):
                # A drive that hangs must not keep the program from ending.
                self._thread = threading.Thread(target=self._run, name=self._name, daemon=True)
                self._thread.start()

    def close(self) -> None:
        with self._news:
            self._closed, thread = True, self._thread
            self._news.notify()
        if thread:
            thread.join(CLOSING_PATIENCE_S)

    def _run(self) -> None:
        cores.give_way(self._niceness)
        decoder = Decoder()
        while (item := self._next()) is not None:
            try:
                self._work(decoder, item)
            except Exception:
                if not self._closed:
                    logging.getLogger(__name__).exception("%s failed", self._name)
        decoder.close()

    def _next(self) -> T | None:
        with self._news:
            self._begun = None
            self._news.wait_for(lambda: self._waiting or self._closed, IDLE_S)
            if self._waiting and not self._closed:
                self._begun = self._waiting.popleft()
            else:
                self._thread = None
            return self._begun
