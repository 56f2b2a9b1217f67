"""Runs the network ahead of time, into the cache."""

import threading

from photosite.edit.edit import Edit
from photosite.learned.result import LearnedResult
from photosite.merge.task import task_for
from photosite.photo.photo import Photo
from photosite.preview.device import Device
from photosite.preview.messages import NetworkSettings
from photosite.render.half_size import Keeper, is_kept
from photosite.render.sources import Sources

IDLE_NICENESS = 19
POLL_S = 0.02


def prepare(photo: Photo, edit: Edit, network: NetworkSettings, device: Device, superseded: threading.Event) -> None:
    """Until it is done or superseded. The photo will then open as fast as one that has been on screen."""
    if not (task := task_for(photo, edit, network.cache, network.device)):
        return
    result, frame = LearnedResult(task, network.cache), photo.mosaic.frame
    assert result.entry
    if result.is_cached(frame) and is_kept(result.entry, frame):
        return
    pyramid = Sources(device.open(), photo).start_learned()
    keeper = Keeper(pyramid, result.entry, task.tiles_in(frame))
    result.start(niceness=IDLE_NICENESS)
    try:
        while result.running and not superseded.is_set():
            keeper.take(result.deliver(pyramid.put, POLL_S, most=1))
            pyramid.keep_only(keeper.needed)
    finally:
        result.stop()
