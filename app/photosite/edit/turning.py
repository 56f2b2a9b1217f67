"""Turning and mirroring a picture as it is seen, which also moves its crop and its perspective."""

from photosite.edit.edit import Edit


def turned(edit: Edit, clockwise: bool) -> Edit:
    (left, top), (right, bottom) = edit.crop
    sign = 1 if clockwise else -1
    return edit.changed(
        quarter_turns=(edit.quarter_turns + (-sign if edit.flipped else sign)) % 4,
        crop=((1 - bottom, left), (1 - top, right)) if clockwise else ((top, 1 - right), (bottom, 1 - left)),
        vertical=0 + sign * edit.horizontal,
        horizontal=0 - sign * edit.vertical,
        skew=0 - edit.skew,
        stretch=0 - edit.stretch,
    )


def mirrored(edit: Edit) -> Edit:
    (left, top), (right, bottom) = edit.crop
    crop = ((1 - right, top), (1 - left, bottom))
    return edit.changed(
        flipped=not edit.flipped, angle=0 - edit.angle, horizontal=0 - edit.horizontal, skew=0 - edit.skew, crop=crop
    )
