"""The photos and edits whose pictures, in data/pictures, pin the look."""

import struct

import numpy as np

from support import camera_rgb, landscape, opcode_list

WARP = struct.pack(">I20d", 3, *(x for scale in (1.004, 1, 0.996) for x in (scale, -0.07, 0, 0, 0, 0)), 0.5, 0.5)
LENS = [opcode_list(3, (1, WARP), (3, struct.pack(">7d", 0.8, 0, 0, 0, 0, 0.5, 0.5)))]
EDITS = {
    "default": {},
    "classical": {"learned": False},
    "grain": {"strength": 40, "sharpening": 100},
    "light": {"exposure_ev": 0.7, "contrast": 40, "whites": 30, "blacks": -40, "vignetting": -40},
    "local-tone": {"shadows": 80, "highlights": -80},
    "colour": {"temperature": 4200, "tint": 20, "vibrance": 50, "saturation": -20},
    "curve": {"curve": ((0, 0.05), (0.4, 0.55), (1, 0.95)), "monochrome": True},
    "presence": {"texture": 60, "clarity": 60, "dehaze": 40},
    "mixed": {
        "blue_hue": -50,
        "green_luminance": -60,
        "orange_saturation": 50,
        "shadow_hue": 220,
        "shadow_saturation": 40,
    },
    "detail": {"capture_sharpening": 60, "sharpening_radius": 2, "edge_mask": 30, "film_grain": 40},
    "smooth": {"learned": False, "luminance_smoothing": 50, "colour_smoothing": 70},
    "turned": {"crop": ((0.1, 0.05), (0.9, 0.8)), "angle": 4, "quarter_turns": 1, "flipped": True, "exposure_ev": -1},
    "reduced": {"strength": 70, "angle": -2, "long_edge": 60},
}


def chart():
    """A landscape with a blown lamp, pure colours, a wedge and fine lines."""
    scene = landscape(96, 144)
    scene[8:26, 100:124] = 3
    for index, colour in enumerate(([0.5, 0.02, 0.02], [0.02, 0.4, 0.02], [0.01, 0.02, 0.9], [0.4, 0.22, 0.15])):
        scene[68:80, 6 + 16 * index : 20 + 16 * index] = colour
    scene[84:92, 6:138] = np.geomspace(0.002, 0.9, 132)[:, None]
    scene[36:50, 96:130:4] *= 0.4
    return scene


def ideal_result():
    """Stands in for the network's, so that the pictures outlast a model."""
    return np.dstack([camera_rgb(chart()).clip(0, 1), np.ones((96, 144))]).astype(np.float16)
