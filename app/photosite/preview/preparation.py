"""Runs the network ahead of time, into the cache."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from photosite.edit.edit import Edit
from photosite.preview.messages import NetworkSettings

if TYPE_CHECKING:
    from photosite.photo.photo import Photo
    from photosite.render.gpu import Gpu

IDLE_NICENESS = 19
POLL_S = 0.02


class Preparer:
    """Used on one thread. It imports what it needs there, so that the window need not wait."""

    def prepare(self, photo: "Photo", edit: Edit, network: NetworkSettings, superseded: threading.Event) -> None:
        """Until it is done or superseded. The photo will then open as fast as one that has been on screen."""
        from photosite.learned.result import LearnedResult
        from photosite.merge.task import task_for
        from photosite.render.half_size import Keeper, is_kept
        from photosite.render.sources import Sources

        if not (task := task_for(photo, edit, network.cache, network.device)):
            return
        result, frame = LearnedResult(task, network.cache), photo.mosaic.frame
        assert result.entry
        if result.is_cached(frame) and is_kept(result.entry, frame):
            return
        pyramid = Sources(self._gpu, photo).start_learned()
        keeper = Keeper(pyramid, result.entry, task.tiles_in(frame))
        result.start(niceness=IDLE_NICENESS)
        try:
            while result.running and not superseded.is_set():
                keeper.take(result.deliver(pyramid.put, POLL_S, most=1))
                pyramid.keep_only(keeper.needed)
        finally:
            result.stop()

    @cached_property
    def _gpu(self) -> "Gpu":
        from photosite.render.devices import open_gpu

        return open_gpu()
