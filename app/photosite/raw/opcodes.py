"""A DNG's opcode lists (specification 1.7, chapter 7)."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np

from photosite.raw.capture import Opcode, Optics
from photosite.raw.pattern import shifted
from photosite.rect import Rect

ByteOrder = Literal["little", "big"]
GRID_POINTS = 129


class Kind(IntEnum):
    WARP_RECTILINEAR = 1
    FIX_VIGNETTE_RADIAL = 3
    FIX_BAD_PIXELS_CONSTANT = 4
    FIX_BAD_PIXELS_LIST = 5
    MAP_TABLE = 7
    MAP_POLYNOMIAL = 8
    GAIN_MAP = 9


LENS_KINDS = (Kind.WARP_RECTILINEAR, Kind.FIX_VIGNETTE_RADIAL)
VERSION_1_3, OPTIONAL = 0x01030000, 1


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int
    plane: int
    planes: int
    row_pitch: int
    column_pitch: int

    @staticmethod
    def split_off(parameters: bytes) -> tuple[Area, bytes]:
        return Area(*struct.unpack_from(">8I", parameters)), parameters[32:]


def parse(blob: bytes) -> list[Opcode]:
    found, position = [], 4
    for _ in range(int.from_bytes(blob[:4], "big")):
        kind, _version, _flags, size = struct.unpack_from(">4I", blob, position)
        position += 16 + size
        found.append(Opcode(kind, blob[position - size : position]))
    return found


def serialise(opcodes: Sequence[Opcode]) -> bytes:
    parts = (struct.pack(">4I", kind, VERSION_1_3, OPTIONAL, len(data)) + data for kind, data in opcodes)
    return len(opcodes).to_bytes(4, "big") + b"".join(parts)


def radial_warp(frame: Rect, centre: tuple[float, float], radii: np.ndarray, stretch: np.ndarray) -> Opcode:
    """The nearest that the opcode comes to a stretch for each radius and colour. Lengths are in pixels."""
    shares, radii = _normalised(frame, centre, radii)
    terms = np.polynomial.polynomial.polyfit(radii**2, stretch, 3, w=radii)
    return Opcode(Kind.WARP_RECTILINEAR, struct.pack(">I20d", 3, *np.pad(terms.T, ((0, 0), (0, 2))).flat, *shares))


def radial_vignetting(frame: Rect, centre: tuple[float, float], radii: np.ndarray, gain: np.ndarray) -> Opcode:
    shares, radii = _normalised(frame, centre, radii)
    terms = np.polynomial.polynomial.polyfit(radii**2, gain - 1, [1, 2, 3])
    return Opcode(Kind.FIX_VIGNETTE_RADIAL, struct.pack(">7d", *terms[1:], 0, 0, *shares))


def _normalised(frame: Rect, centre: tuple[float, float], radii: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shares = np.divide(centre, frame[2:])
    return shares, radii / _from_centre(shares, frame)[2]


def declared_defects(opcodes: list[Opcode], stored: np.ndarray) -> np.ndarray | None:
    """Which of the stored samples are bad, if the opcodes say."""
    bad = None
    for kind, parameters in opcodes:
        if kind == Kind.FIX_BAD_PIXELS_CONSTANT:
            marked = stored == int.from_bytes(parameters[:4], "big")
        elif kind == Kind.FIX_BAD_PIXELS_LIST:
            marked, (_phase, points, _rectangles) = np.zeros(stored.shape, bool), struct.unpack_from(">3I", parameters)
            numbers = np.frombuffer(parameters, ">u4", offset=12)
            sites = numbers[: 2 * points].reshape(-1, 2)
            marked[tuple(sites[(sites < stored.shape).all(1)].T)] = True
            for top, left, bottom, right in numbers[2 * points :].reshape(-1, 4):
                marked[top:bottom, left:right] = True
        else:
            continue
        bad = marked if bad is None else bad | marked
    return bad


def remaps_values(opcodes: list[Opcode]) -> bool:
    return any(opcode.kind in (Kind.MAP_TABLE, Kind.MAP_POLYNOMIAL) for opcode in opcodes)


def remap_values(opcodes: list[Opcode], samples: np.ndarray, table_unit: float) -> None:
    """Undoes, in place, the curve that a lossy DNG is stored through."""
    for kind, parameters in opcodes:
        if kind in (Kind.MAP_TABLE, Kind.MAP_POLYNOMIAL):
            area, rest = Area.split_off(parameters)
            part = samples[
                area.top : area.bottom or None : area.row_pitch,
                area.left : area.right or None : area.column_pitch,
                area.plane : area.plane + area.planes,
            ]
            if kind == Kind.MAP_TABLE:
                table = np.frombuffer(rest, ">u2", offset=4) * table_unit
                part[...] = table.take(np.rint(part / table_unit).astype(np.int32), mode="clip")
            else:
                coefficients = np.frombuffer(rest, ">f8", offset=4).astype(np.float32)
                part[...] = np.polyval(coefficients[::-1], part).clip(0, 65535 * table_unit)


def optics(on_mosaic: list[Opcode], on_rgb: list[Opcode], frame: Rect, pattern: np.ndarray | None) -> Optics:
    gain_maps = [
        _gain_map(parameters, filter_pattern)
        for opcodes, filter_pattern in ((on_mosaic, pattern), (on_rgb, None))
        for kind, parameters in opcodes
        if kind == Kind.GAIN_MAP
    ]
    radial = dict(on_mosaic + on_rgb)
    return Optics(
        np.prod(gain_maps, axis=0) if gain_maps else None,
        _vignetting(radial[Kind.FIX_VIGNETTE_RADIAL], frame) if Kind.FIX_VIGNETTE_RADIAL in radial else None,
        _displacement(radial[Kind.WARP_RECTILINEAR], frame) if Kind.WARP_RECTILINEAR in radial else None,
    )


def _gain_map(parameters: bytes, pattern: np.ndarray | None) -> np.ndarray:
    area, rest = Area.split_off(parameters)
    rows, columns, row_spacing, column_spacing, top, left, planes = struct.unpack_from(">2I4dI", rest)
    gains = np.frombuffer(rest, ">f4", rows * columns * planes, 44).reshape(rows, columns, planes)
    grid = np.linspace(0, 1, GRID_POINTS)

    def interpolator(origin: float, spacing: float, count: int) -> np.ndarray:
        return np.array([np.interp(grid, origin + spacing * np.arange(count), unit) for unit in np.eye(count)])

    down, across = interpolator(top, row_spacing, rows), interpolator(left, column_spacing, columns)
    gains = np.stack([down.T @ gains[..., plane] @ across for plane in range(planes)], -1)
    if pattern is None:
        plane = np.arange(3) - area.plane
        return np.where((plane >= 0) & (plane < area.planes), gains.take(plane, -1, mode="clip"), 1)
    # Each of a colour's sites may have its own map; the colour gets their geometric mean.
    side = len(pattern)
    covered = shifted(pattern, area.top, area.left)[: side : area.row_pitch, : side : area.column_pitch]
    return gains[..., :1] ** (np.bincount(covered.ravel(), minlength=3) / np.bincount(pattern.ravel()))


def _from_centre(centre: np.ndarray, frame: Rect) -> tuple[np.ndarray, np.ndarray, float]:
    """The grid's x and y in units of the distance to the farthest corner, and that distance."""
    grid = np.linspace(0, 1, GRID_POINTS)
    x, y = np.meshgrid((grid - centre[0]) * frame.width, (grid - centre[1]) * frame.height)
    radius = float(np.hypot(x, y).max())
    return x / radius, y / radius, radius


def _vignetting(parameters: bytes, frame: Rect) -> np.ndarray:
    values = np.frombuffer(parameters, ">f8", 7)
    x, y, _ = _from_centre(values[5:], frame)
    return np.polyval([*values[4::-1], 1], x * x + y * y)[..., None].repeat(3, -1)


def _displacement(parameters: bytes, frame: Rect) -> np.ndarray:
    values = np.frombuffer(parameters, ">f8", offset=4)
    x, y, radius = _from_centre(values[-2:], frame)
    squared = x * x + y * y
    planes = []
    for *radial, tangential_0, tangential_1 in np.resize(values[:-2], (3, 6)):
        stretch = np.polyval(radial[::-1], squared) - 1
        across = stretch * x + tangential_0 * 2 * x * y + tangential_1 * (squared + 2 * x * x)
        down = stretch * y + tangential_1 * 2 * x * y + tangential_0 * (squared + 2 * y * y)
        planes.append(np.stack([across, down], -1) * radius)
    return np.stack(planes, 2)
