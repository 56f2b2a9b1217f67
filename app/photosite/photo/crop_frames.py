"""Moves and resizes a crop frame, as far as the straightened picture allows."""

from collections.abc import Callable

import numpy as np

from photosite.photo.straightening import Frame, Straightening

# Of the picture's shorter side.
LEAST_SIDE = 0.02
HALVINGS = 16


def pulled(picture: Straightening, old: Frame, grip: tuple[int, int], by: np.ndarray, shape: float | None) -> Frame:
    """`grip` is -1 or 1 for each axis on which a side is held, and (0, 0) moves it. `shape` is width over height."""
    if grip == (0, 0):
        return _moved(picture, old, old[:2] + by)
    size = np.maximum(old[2:] + np.multiply(grip, by), max(1, LEAST_SIDE * min(picture.width, picture.height)))
    if shape is None:
        # One side goes on where the other has met the picture's edge.
        frame = _resized(picture, old, grip, size)
        frame = _resized(picture, frame, grip, np.array([size[0], frame.height]))
        return _resized(picture, frame, grip, np.array([frame.width, size[1]]))
    width = max(size[0] * abs(grip[0]), size[1] * shape * abs(grip[1]))
    return _resized(picture, old, grip, np.array([width, width / shape]), slide=(1 - abs(grip[0]), 1 - abs(grip[1])))


def reshaped(picture: Straightening, old: Frame, shape: float) -> Frame:
    """It stays near its place, and takes as much of the room that its new shape has as it took of the old one's."""
    share = min(1.0, 1 / picture.room(Frame(0, 0, *old[2:])))
    unit = Frame(0, 0, shape, 1)
    return _moved(picture, unit.scaled(share * picture.room(unit)), np.array(old[:2]))


def _moved(picture: Straightening, old: Frame, middle: np.ndarray) -> Frame:
    way = np.subtract(picture.moved_inside(Frame.about(middle, old[2:]))[:2], old[:2])
    return _furthest(picture, lambda share: Frame.about(old[:2] + share * way, old[2:]))


def _resized(
    picture: Straightening, old: Frame, grip: tuple[int, int], size: np.ndarray, slide: tuple[int, int] = (0, 0)
) -> Frame:
    """The side opposite the grip stays where it is."""

    def frame_at(share: float) -> Frame:
        growth = np.round(share * (size - old[2:]))
        return picture.moved_inside(Frame.about(old[:2] + growth * grip / 2, old[2:] + growth), slide)

    return _furthest(picture, frame_at)


def _furthest(picture: Straightening, frame_at: Callable[[float], Frame]) -> Frame:
    """The last frame on the way from 0 to 1 that the picture holds."""
    if picture.holds(frame := frame_at(1)):
        return frame
    held, refused = 0.0, 1.0
    for _ in range(HALVINGS):
        middle = (held + refused) / 2
        held, refused = (middle, refused) if picture.holds(frame_at(middle)) else (held, middle)
    return frame_at(held)
