"""What a maker's own file says beyond what LibRaw hands on: its brightness, its white, its framing and its lens."""

import math
import struct
from dataclasses import replace

from photosite.errors import PhotositeError
from photosite.raw import libraw, opcodes
from photosite.raw.cameras import camera_row, is_known_to_libraw
from photosite.raw.capture import Capture, Description
from photosite.raw.exif_tags import ExifTags
from photosite.raw.maker_lenses import embedded_lens
from photosite.raw.metadata import Metadata
from photosite.rect import Rect

JPEG_XS = b"\xff\x10\xff\x50"
RAF_SIGNATURE, RAF_DIRECTORY_AT, RAF_ASPECT_RATIO = b"FUJIFILM", 92, 0x115
# A crop that leaves out more than this share of one side only is the photographer's choice of an aspect ratio.
LEAST_CHOSEN_CUT = 0.06


def read(data: bytes, tags: ExifTags, metadata: Metadata) -> Capture:
    ranges = tags.data_ranges()
    if any(data.startswith(JPEG_XS, start) for start, _ in ranges):
        raise PhotositeError(
            "it has Nikon's High Efficiency compression, which LibRaw cannot read. Convert it to DNG first"
        )
    capture = libraw.read(data, max((end for _, end in ranges), default=0))
    camera, description = camera_row(metadata.make, metadata.model), capture.description
    colour = replace(description.colour, baseline_exposure_ev=camera.baseline_ev + highlight_headroom_ev(tags))
    description = replace(description, colour=colour)
    if capture.pattern is None:
        return replace(capture, description=description)

    frame = Rect(0, 0, *capture.counts.shape[::-1])
    description = _with_framings(description, frame, raf_aspect_ratio(data))
    lens = embedded_lens(tags, description.whole or description.crop, frame)
    description = replace(description, lens_opcodes=lens, optics=opcodes.optics([], list(lens), frame, None))
    if colour.calibrations and metadata.model and not is_known_to_libraw(metadata.model):
        notice = f"LibRaw does not list the {metadata.camera}, so its colours may be those of an older body."
        description = replace(description, notices=(notice,))
    use_stated = camera.stated_white and capture.white / 2 < capture.stated_white < capture.white
    return replace(capture, description=description, white=capture.stated_white if use_stated else capture.white)


def highlight_headroom_ev(tags: ExifTags) -> float:
    """Some modes expose less than the stated ISO says, and brighten the picture afterwards."""
    percent = tags.number("Exif.Fujifilm.DevelopmentDynamicRange") or tags.number("Exif.Fujifilm.AutoDynamicRange")
    if 100 < percent <= 800:
        return math.log2(percent / 100)
    return 1 if tags.number("Exif.CanonLiOp.HighlightTonePriority") > 0 else 0


def raf_aspect_ratio(data: bytes) -> float | None:
    """Width over height, as chosen in the camera. It is in a directory of the RAF's own, which exiv2 does not read."""
    if not data.startswith(RAF_SIGNATURE):
        return None
    try:
        (position,) = struct.unpack_from(">I", data, RAF_DIRECTORY_AT)
        (count,), position = struct.unpack_from(">I", data, position), position + 4
        for _ in range(min(count, 255)):
            tag, size, height, width = struct.unpack_from(">4H", data, position)
            if tag == RAF_ASPECT_RATIO and height and width:
                return width / height
            position += 4 + size
    except struct.error:
        pass
    return None


def _with_framings(description: Description, frame: Rect, aspect_ratio: float | None) -> Description:
    """LibRaw's crop follows the chosen aspect ratio for most makers, and not for Fujifilm."""
    crop = description.crop
    if aspect_ratio and abs(math.log(aspect_ratio * crop.height / crop.width)) > LEAST_CHOSEN_CUT:
        width, height = (
            min(crop.width, round(crop.height * aspect_ratio)),
            min(crop.height, round(crop.width / aspect_ratio)),
        )
        chosen = Rect(crop.left + (crop.width - width) // 2, crop.top + (crop.height - height) // 2, width, height)
        return replace(description, chosen=chosen)
    cut_across, cut_down = 1 - crop.width / frame.width, 1 - crop.height / frame.height
    if cut_across > LEAST_CHOSEN_CUT > cut_down:
        rim = max(crop.top, frame.bottom - crop.bottom)
        return replace(description, whole=Rect.between(rim, crop.top, frame.right - rim, crop.bottom))
    if cut_down > LEAST_CHOSEN_CUT > cut_across:
        rim = max(crop.left, frame.right - crop.right)
        return replace(description, whole=Rect.between(crop.left, rim, crop.right, frame.bottom - rim))
    return description
