"""Develops a photo small. It runs in a helper process, where it holds up neither the window nor its renderer."""

from functools import cache
from pathlib import Path

import numpy as np

from photosite.edit.edit import Edit
from photosite.photo.photo import Photo
from photosite.photo.warp import View
from photosite.raw.decode import decode
from photosite.render.devices import open_gpu
from photosite.render.renderer import Renderer
from photosite.render.sources import Sources
from photosite.render.stages.stage import Output

_gpu = cache(open_gpu)


def edited_thumbnail(path: Path, edit: Edit, side: int) -> np.ndarray:
    """At this size neither noise nor a hot pixel shows, so there is no network, merge or repair."""
    photo, edit = Photo.of(path, decode(path), repair=False), edit.changed(learned=False, frames=())
    view = View.whole(photo.warp(edit), side)
    pixels = np.empty((view.region.height, view.region.width, 3), np.uint8)
    Renderer(Sources(_gpu(), photo)).render(edit, view, Output(), pixels)
    return pixels
