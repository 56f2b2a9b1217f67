"""Rectangles of pixels."""

import math
from collections.abc import Iterable
from typing import NamedTuple


class Rect(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @staticmethod
    def between(left: int, top: int, right: int, bottom: int) -> Rect:
        return Rect(left, top, max(0, right - left), max(0, bottom - top))

    @staticmethod
    def enclosing(low: Iterable[float], high: Iterable[float]) -> Rect:
        """The whole pixels that cover all from one corner to the other."""
        return Rect.between(*map(math.floor, low), *map(math.ceil, high))

    @staticmethod
    def around(rects: Iterable[Rect]) -> Rect:
        lefts, tops, rights, bottoms = zip(
            *((each.left, each.top, each.right, each.bottom) for each in rects), strict=True
        )
        return Rect.between(min(lefts), min(tops), max(rights), max(bottoms))

    def grown(self, margin: int) -> Rect:
        return Rect(self.left - margin, self.top - margin, self.width + 2 * margin, self.height + 2 * margin)

    def moved(self, right: int, down: int) -> Rect:
        return Rect(self.left + right, self.top + down, self.width, self.height)

    def halved(self, times: int) -> Rect:
        """Rounded outwards."""
        return Rect.between(self.left >> times, self.top >> times, -(-self.right >> times), -(-self.bottom >> times))

    def __and__(self, other: Rect) -> Rect:
        return Rect.between(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def __bool__(self) -> bool:
        return self.width > 0 and self.height > 0

    def without(self, other: Rect) -> list[Rect]:
        if not (hole := self & other):
            return [self]
        around = [
            Rect.between(self.left, self.top, self.right, hole.top),
            Rect.between(self.left, hole.top, hole.left, hole.bottom),
            Rect.between(hole.right, hole.top, self.right, hole.bottom),
            Rect.between(self.left, hole.bottom, self.right, self.bottom),
        ]
        return list(filter(None, around))

    def tiles(self, width: int, height: int) -> list[Rect]:
        return [
            Rect(left, top, width, height) & self
            for top in range(self.top, self.bottom, height)
            for left in range(self.left, self.right, width)
        ]

    def distance_to(self, other: Rect) -> float:
        """From middle to middle."""
        across, down = (
            self.left + self.right - other.left - other.right,
            self.top + self.bottom - other.top - other.bottom,
        )
        return math.hypot(across, down) / 2
