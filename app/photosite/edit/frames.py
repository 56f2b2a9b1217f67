"""The other frames of a burst or a bracket, which are merged into a photo."""

from dataclasses import dataclass

from photosite.edit.controls import Items, Switch, Text, Whole, declare

MERGE = "Merge"
MOST_FRAMES = 32
"""With the photo itself."""


@dataclass(frozen=True, kw_only=True)
class MergedFrame:
    id: str
    file: str = declare("", Text(MERGE, "File", "Its path from the photo's folder, with forward slashes"))
    fingerprint: str = declare("", Text(MERGE, "Fingerprint", "Of its content"))
    size: int = declare(0, Whole(MERGE, "Size", "In bytes, by which it is found again if it is renamed", 0, 2**40))


@dataclass(frozen=True, kw_only=True)
class Merging:
    """It belongs to one photo, so it is neither pasted, nor put into presets, nor reset."""

    frames: tuple[MergedFrame, ...] = declare(
        (), Items(MERGE, "Frames", "The frames that are merged into this one", {"frame": MergedFrame}, in_panel=False)
    )
    align_on_sky: bool = declare(
        False, Switch(MERGE, "Align on the sky", "Follow the stars as they drift over the landscape", in_panel=False)
    )
