"""What passes between the window and the thread that renders for it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from photosite.colorimetry import SRGB, RgbSpace
from photosite.edit.edit import Edit
from photosite.photo.warp import View
from photosite.store.cache import Cache

if TYPE_CHECKING:
    from photosite.photo.photo import Photo

# From the first frame alone to all of them. They also differ in lightness, for those who cannot tell the hues apart.
FRAMES_USED_COLOURS = ((200, 20, 40), (255, 220, 90), (40, 130, 220))


@dataclass(frozen=True)
class NetworkSettings:
    """The part of the preferences that the network's work depends on."""

    cache: Cache
    device: str


@dataclass(frozen=True)
class Request:
    photo: Photo
    edit: Edit
    view: View
    network: NetworkSettings
    before: bool = False
    after: bool = True
    warn_of_clipping: bool = False
    space: RgbSpace = SRGB
    overlay: str = ""
    """The id of a mask to show in red."""
    reveal_dust: bool = False
    show_frames_used: bool = False
    """Whether to colour each place of a merge by the number of frames that it has used."""
    cached_only: bool = False
    """Asks for one frame and no miniature, from the cache if that has the view. The network is never run."""


@dataclass(frozen=True)
class Frame:
    """RGBX pixels for `view`."""

    request: Request
    view: View
    before: np.ndarray | None
    after: np.ndarray | None
    learned: bool = False
    """Whether the network's result fills the view."""
    look: str = ""
    """The Camera profile as it was fitted to this photo, if it has been."""


@dataclass(frozen=True)
class Progress:
    """How far the network is with a photo."""

    photo: Photo
    done: int = 0
    total: int = 0
    computed: int = 0
    device: str = ""
    problem: str = ""
    refused: bool = False
    """Whether the problem is that a frame does not belong in the merge."""
    activity: str = ""
    """What a merge is doing."""

    @property
    def running(self) -> bool:
        return self.done < self.total


class Listener(Protocol):
    def frame_ready(self, frame: Frame) -> None: ...
    def miniature_ready(self, frame: Frame) -> None: ...
    def progressed(self, progress: Progress) -> None: ...
    def failed(self, message: str) -> None: ...
