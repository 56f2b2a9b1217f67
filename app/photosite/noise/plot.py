"""The photon transfer curves as an SVG picture."""

import html
import math
from collections.abc import Sequence

import numpy as np

from photosite.noise.estimate import TransferPoint
from photosite.noise.table import Row

LEFT, RIGHT, TOP, BOTTOM = 80, 640, 50, 470
LEVEL_DECADES, VARIANCE_DECADES = range(-4, 1), range(-9, 0)


def plot_transfer_curves(camera: str, curves: Sequence[tuple[Row, Sequence[TransferPoint]]]) -> str:
    def x(level: float) -> float:
        return round(np.interp(math.log10(max(level, 1e-9)), (LEVEL_DECADES[0], LEVEL_DECADES[-1]), (LEFT, RIGHT)), 1)

    def y(variance: float) -> float:
        return round(np.interp(math.log10(variance), (VARIANCE_DECADES[0], VARIANCE_DECADES[-1]), (BOTTOM, TOP)), 1)

    def text(left: float, top: float, words: str, anchor: str = "middle", fill: str = "black") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}" fill="{fill}">{html.escape(words)}</text>'

    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        text((LEFT + RIGHT) / 2, TOP - 20, f"{camera}: variance against level, where white is 1"),
    ]
    for value in (10.0**decade for decade in LEVEL_DECADES):
        parts += [f'<path d="M{x(value)} {TOP}V{BOTTOM}" stroke="#ddd"/>', text(x(value), BOTTOM + 20, f"{value:g}")]
    for value in (10.0**decade for decade in VARIANCE_DECADES):
        parts += [
            f'<path d="M{LEFT} {y(value)}H{RIGHT}" stroke="#ddd"/>',
            text(LEFT - 8, y(value) + 4, f"{value:.0e}", "end"),
        ]
    for index, (row, points) in enumerate(curves):
        colour = ("#1f6fb4", "#d9680b", "#2c8c2c", "#c42728", "#8457ad")[index % 5]
        line = " ".join(f"{x(at)},{y(row.gain * at + row.read_variance)}" for at in np.geomspace(1e-4, 1, 40))
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}"/>')
        parts += [f'<circle cx="{x(p.level)}" cy="{y(p.variance)}" r="2.5" fill="{colour}"/>' for p in points]
        parts.append(text(RIGHT + 8, y(row.gain + row.read_variance) + 4, f"ISO {row.iso:g}", "start", colour))
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="740" height="510" font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, *parts, "</svg>"])
