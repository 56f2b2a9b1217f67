"""Bursts of a known scene, and their merges."""

import cv2
import numpy as np

from photosite.edit.edit import Edit
from photosite.learned.result import USED_STEP, LearnedResult
from photosite.merge.frames import FrameReader
from photosite.merge.scratch import Scratch
from photosite.merge.task import task_for
from photosite.raw.decode import decode
from photosite.store.merged_frames import frames_to_merge
from support import open_photo, shoot

HEIGHT, WIDTH = 240, 360
YS, XS = np.indices((HEIGHT, WIDTH), np.float32)


def shapes(seed=0, height=HEIGHT, width=WIDTH):
    """Overlapping discs of all sizes, which have the statistics of a photograph, behind a lens."""
    rng, scene = np.random.default_rng(seed), np.full((2 * height, 2 * width, 3), 0.1, np.float32)
    for radius in np.sort(4 / rng.uniform(0.003, 1, height * width // 20) ** 0.5)[::-1]:
        colour = np.exp(rng.normal(-2.5, 0.5) + rng.normal(0, 0.15, 3)).clip(0, 0.6)
        cv2.circle(scene, (rng.integers(2 * width), rng.integers(2 * height)), round(radius), colour.tolist(), -1)
    return cv2.GaussianBlur(scene, (0, 0), 1.4)[::2, ::2].copy()


def moved(scene, right, down):
    """What was at each place plus its shift is now at that place."""
    ys, xs = np.indices(scene.shape[:2])
    return cv2.remap(scene, np.float32(xs + right), np.float32(ys + down), cv2.INTER_LANCZOS4, None, cv2.BORDER_REFLECT)


def turn(degrees, right=0, down=0, size=(HEIGHT, WIDTH)):
    ys, xs = np.indices(size)
    shifts = (xs - xs.mean() + 1j * (ys - ys.mean())) * (np.exp(1j * np.radians(degrees)) - 1)
    return shifts.real + right, shifts.imag + down


def handheld(scenes):
    """The first stays where it is."""
    shakes = np.random.default_rng(1).uniform(-1, 1, (len(scenes), 3)) * (0.4, 6, 6)
    size = scenes[0].shape[:2]
    return [scenes[0], *(moved(scene, *turn(*shake, size)) for scene, shake in zip(scenes[1:], shakes, strict=False))]


def burst(folder, scenes, iso=6400, **options):
    return [shoot(folder / f"{n}.dng", scene, iso, seed=n, **options) for n, scene in enumerate(scenes)]


def merged(raws, **settings):
    """Camera RGB, and the frames used; of one raw, its own result."""
    photo, frames = open_photo(raws[0]), frames_to_merge(raws[0], raws[1:]) if raws[1:] else ()
    result = LearnedResult(task_for(photo, Edit(frames=frames, **settings), None, isolated=False), None)
    rgb = np.empty((*photo.mosaic.samples.shape, 3), np.float32)
    result.start()
    while result.running:
        result.deliver(lambda rect, pixels: np.copyto(rgb[rect.slices], pixels[..., :3]), None)
    return rgb, result.frames_used.repeat(USED_STEP, 0).repeat(USED_STEP, 1) if frames else None


def aligned(first, other, *, on_sky=False):
    scratch = Scratch()
    try:
        reader = FrameReader(open_photo(first), scratch, on_sky=on_sky)
        return reader.read(frames_to_merge(first, [other])[0], decode)
    finally:
        scratch.close()


def misalignment(frame, right, down):
    """In pixels, for a frame that was `moved` by these shifts."""
    xs, ys = frame.layers[0].flow.places(frame.samples.rect)
    shifts = (cv2.remap(np.float32(each + 0 * XS), xs, ys, cv2.INTER_LINEAR) for each in (right, down))
    return np.hypot(*(place + shift - own for place, shift, own in zip((xs, ys), shifts, (XS, YS), strict=True)))
