"""Reads the frames of a merge in the background, a few at a time."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, wait
from contextlib import ExitStack, closing
from pathlib import Path

from photosite import cores
from photosite.edit.frames import MergedFrame
from photosite.learned import runtime
from photosite.merge.frames import Frame, FrameReader
from photosite.raw.capture import Decoded
from photosite.raw.isolation import Decoder

# A frame that is being read takes about 16 bytes a pixel.
MOST_PIXELS_AT_ONCE, MOST_AT_ONCE = 64e6, 3
POLL_S = 0.05


class Reading:
    """Starts at once. With `isolated`, the frames are decoded in helper processes."""

    def __init__(self, reader: FrameReader, frames: Sequence[MergedFrame], pixels: int, *, isolated: bool) -> None:
        self._reader, self._isolated = reader, isolated
        self._reads: list[Future[Frame]] = [Future() for _ in frames]
        self._waiting = iter(list(zip(frames, self._reads, strict=True)))
        for _ in range(min(len(frames), cores.COUNT, MOST_AT_ONCE, max(1, int(MOST_PIXELS_AT_ONCE / pixels)))):
            threading.Thread(target=self._work, name="frames").start()

    @property
    def done(self) -> int:
        return sum(read.done() for read in self._reads)

    def frames(self, stop: runtime.RunOptions | None) -> list[Frame]:
        """Waits for all of them."""
        while self.check(stop, POLL_S):
            pass
        return [read.result() for read in self._reads]

    def check(self, stop: runtime.RunOptions | None, patience_s: float = 0) -> bool:
        """Raises if a frame has failed or the work is to stop, and returns whether any is still to be read."""
        done, waiting = wait(self._reads, patience_s, FIRST_EXCEPTION)
        if stop and stop.terminate:
            raise CancelledError
        for read in filter(done.__contains__, self._reads):
            read.result()
        return bool(waiting)

    def cancel(self) -> None:
        """A frame that has been begun comes to its end in the background."""
        for read in self._reads:
            read.cancel()

    def _work(self) -> None:
        with ExitStack() as stack:
            decode = None
            for named, read in self._waiting:
                if read.set_running_or_notify_cancel():
                    try:
                        decode = decode or self._decoder(stack)
                        read.set_result(self._reader.read(named, decode))
                    except Exception as error:
                        read.set_exception(error)

    def _decoder(self, stack: ExitStack) -> Callable[[Path], Decoded]:
        if self._isolated:
            return stack.enter_context(closing(Decoder())).decode
        from photosite.raw.decode import decode

        return decode
