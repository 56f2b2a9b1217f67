"""The Camera Raw settings in an XMP file, with faults that name their line."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from photosite.edit.controls import number_or_nan
from photosite.edit.paths import Plain
from photosite.errors import PhotositeError

CAMERA_RAW = "http://ns.adobe.com/camera-raw-settings/1.0/"


class Settings:
    """Those of a file, or of one structure in it. It remembers which have been asked for."""

    def __init__(self, path: Path, properties: Mapping[str, Plain]) -> None:
        self.path, self._properties = path, properties
        self._taken: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._properties

    @property
    def untaken(self) -> dict[str, Plain]:
        return {name: value for name, value in self._properties.items() if name not in self._taken}

    def text(self, name: str) -> str:
        """Of a text in several languages, the first. Empty if it is missing."""
        self._taken.add(name)
        value = self._properties.get(name, "")
        value = value[0] if isinstance(value, list) and value else value
        return value.strip() if isinstance(value, str) else ""

    def switch(self, name: str, default: bool = False) -> bool:
        if (word := self.text(name).lower()) not in ("true", "false", "1", "0") and name in self:
            raise self.fault(name, "True or False")
        return word in ("true", "1") if word else default

    def number(self, name: str, low: float = -100, high: float = 100, default: float | None = 0) -> float:
        """With no default, it must be there."""
        text = self.text(name)
        if name not in self and default is not None:
            return default
        if not low <= (value := number_or_nan(text)) <= high:
            raise self.fault(name, f"a number from {low:g} to {high:g}")
        return value + 0

    def points(self, name: str) -> list[tuple[float, float]]:
        """Of a curve, from 0 to 255."""
        self._taken.add(name)
        entries, points = self._properties.get(name) or [], list[tuple[float, float]]()
        for entry in entries if isinstance(entries, list) else [entries]:
            x, y, *more = [*map(number_or_nan, str(entry).split(",")), math.nan]
            if len(more) != 1 or not (0 <= x <= 255 and 0 <= y <= 255 and x > (points[-1][0] if points else -1)):
                raise self.fault(name, "points x, y from 0 to 255, from left to right", str(entry).strip())
            points.append((x, y))
        if len(points) == 1:
            raise self.fault(name, "at least two points")
        return points

    def structures(self, name: str) -> list[Settings]:
        """The one structure of that name, or those in a list."""
        self._taken.add(name)
        value = self._properties.get(name)
        return [
            Settings(self.path, each)
            for each in (value if isinstance(value, list) else [value])
            if isinstance(each, dict)
        ]

    def fault(self, name: str, expected: str, found: str | None = None) -> PhotositeError:
        found = self.text(name) if found is None else found
        return PhotositeError(
            f"{self.path.name}, line {self._line_of(name, found)}: {name} takes {expected}, not “{found[:60]}”"
        )

    def _line_of(self, name: str, found: str) -> int:
        """An XML parser knows only the line of an element, and Lightroom gives one element all the attributes."""
        text, key, value = self.path.read_text("utf-8", "replace"), re.escape(name), re.escape(found)
        patterns = (rf":{key}\s*=\s*[\"']\s*{value}", rf":{key}>.*?>\s*{value}(?=\s*<)", rf":{key}\b")
        match = next(filter(None, (re.search(pattern, text, re.DOTALL) for pattern in patterns)), None)
        return text.count("\n", 0, match.end() if match else 0) + 1
