"""Merging frames: what it gains, how it aligns, and what it leaves to the first frame."""

import gc
import threading
import weakref

import cv2
import numpy as np
import pytest

from bursts import HEIGHT, WIDTH, XS, YS, aligned, burst, handheld, merged, misalignment, moved, shapes, turn
from photosite.edit.edit import Edit
from photosite.errors import PhotositeError
from photosite.merge import reading
from photosite.merge.task import task_for
from photosite.photo.photo import Photo
from photosite.raw.pattern import BAYER, XTRANS, shifted
from photosite.rect import Rect
from photosite.store.merged_frames import frames_to_merge
from support import camera_rgb, decibels, flat, open_photo

SCENE = shapes()
INSIDE = np.s_[20:-20, 20:-20]


def gain(many, one, scene, part=INSIDE):
    many, one, truth = (np.sqrt(each[part].clip(0)) for each in (many, one, camera_rgb(scene)))
    return decibels(many, truth) - decibels(one, truth)


@pytest.mark.parametrize(
    ("count", "pattern", "least"), [(8, BAYER, 3.5), (4, shifted(BAYER, 1, 0), 2.3), (2, BAYER, 1), (8, XTRANS, 3.5)]
)
def test_a_handheld_burst_is_cleaner_than_its_first_frame(tmp_path, count, pattern, least):
    raws = burst(tmp_path, handheld([SCENE] * count), pattern=pattern)
    many, used = merged(raws)
    assert gain(many, merged(raws[:1])[0], SCENE) > least
    assert used[INSIDE].mean() > 0.97 * count


def test_a_burst_from_a_tripod_gains_as_much(tmp_path):
    raws = burst(tmp_path, [SCENE] * 8)
    assert gain(merged(raws)[0], merged(raws[:1])[0], SCENE) > 3.5


@pytest.mark.parametrize("iso", [200, 6400])
def test_where_something_moves_the_first_frame_stands(tmp_path, iso):
    scenes = [SCENE.copy() for _ in range(4)]
    for number, scene in enumerate(scenes):
        scene[80:160, 100 + 16 * number :][:, :80] = SCENE[:80, :80, ::-1] * 1.5
    raws = burst(tmp_path, handheld(scenes), iso)
    (many, used), (one, _) = merged(raws), merged(raws[:1])
    thing = np.s_[84:156, 104:176]
    assert used[thing].mean() < 1.05
    assert np.mean(many[thing] == one[thing]) > 0.95
    assert gain(many, one, scenes[0], np.s_[72:168, 92:244]) >= 0
    assert used[20:60, 20:-20].mean() > 3.9


def test_a_faint_thing_that_passes_leaves_no_ghost(tmp_path):
    scene = SCENE.copy()
    scene[60:180, 100:260] = 0.1
    passing = scene.copy()
    passing[100:140, 160:200] *= 1.12
    many, used = merged(burst(tmp_path, handheld([scene, passing])))
    middle = np.s_[108:132, 168:192]
    assert used[middle].mean() < 1.1
    assert many[middle].mean() == pytest.approx(camera_rgb(scene)[middle].mean(), rel=0.015)


@pytest.mark.parametrize(
    "shifts",
    [
        turn(0.3, 4.4, -2.7),
        turn(-0.5, 47.2, -31.5),
        turn(9, 3, 5),
        (3 + 0.01 * YS + 0.8 * np.sin(YS / 30), -2 + 0.006 * YS),
        (2 + 2e-5 * (XS - 180) * (YS - 120), 1 + 3e-5 * (YS - 120) ** 2),
    ],
    ids=["shake", "far", "rotation", "rolling shutter", "perspective"],
)
def test_frames_are_aligned_to_a_tenth_of_a_pixel(tmp_path, shifts):
    errors = misalignment(aligned(*burst(tmp_path, [SCENE, moved(SCENE, *shifts)])), *shifts)[60:-40, 70:-40]
    assert np.median(errors) < 0.1
    assert np.percentile(errors, 95) < 0.25


@pytest.mark.parametrize("parallax", [0.6, 5])
def test_something_near_is_aligned_by_itself(tmp_path, parallax):
    near, other = shapes(1), moved(SCENE, 3.3, -2)
    first = np.where((XS < 150)[..., None], near, SCENE)
    other = np.where((XS + parallax < 147)[..., None], moved(near, 3.3 + parallax, -2), other)
    frame = aligned(*burst(tmp_path, [first, other]))
    assert np.median(misalignment(frame, 3.3 + parallax, -2)[20:-20, 20:120]) < 0.12
    assert np.median(misalignment(frame, 3.3, -2)[20:-20, 180:-20]) < 0.12


def test_a_large_bold_thing_that_moves_does_not_mislead_the_alignment(tmp_path):
    scenes, bold = [SCENE.copy(), SCENE.copy()], (shapes(2)[:150, :150] ** 2 * 12).clip(0, 0.8)
    scenes[0][45:195, 30:180], scenes[1][45:195, 50:200] = bold, bold
    shifts = turn(0.2, -3.6, 2.2)
    errors = misalignment(aligned(*burst(tmp_path, [scenes[0], moved(scenes[1], *shifts)])), *shifts)
    assert np.median(errors[20:-20, 220:-20]) < 0.1


def test_a_blurred_frame_counts_for_less(tmp_path):
    smeared = cv2.blur(SCENE, (5, 1))
    raws = burst(tmp_path, handheld([SCENE, SCENE, smeared, cv2.GaussianBlur(SCENE, (0, 0), 2)]))
    trusts = [aligned(raws[0], raw).trust for raw in raws[1:]]
    assert trusts[0] > 0.95
    assert trusts[2] < trusts[1] < 0.5
    one = merged(raws[:1])[0]
    assert gain(merged(raws)[0], one, SCENE) > gain(merged(raws[:2])[0], one, SCENE) - 0.2


@pytest.mark.parametrize("exposures", [(1, 0.25, 4), (4, 1, 0.25), (0.25, 1, 4)])
def test_a_bracket_has_the_highlights_of_its_darkest_frame_and_cleaner_shadows(tmp_path, exposures):
    scene = SCENE * np.exp(np.interp(XS, (120, 300), (-2.5, 2))[..., None]).astype(np.float32)
    scene = np.minimum(scene, 3)
    raws = burst(tmp_path, handheld([scene * exposure for exposure in exposures]), 1600)
    many, one, scene = merged(raws)[0], merged(raws[:1])[0], scene * exposures[0]
    truth = camera_rgb(scene)
    bright = truth[INSIDE] > 0.3 * exposures[0]
    errors = abs(many[INSIDE][bright] / truth[INSIDE][bright] - 1)
    assert np.median(errors) < 0.03
    assert np.percentile(errors, 99) < 0.2
    assert gain(many, one, scene, np.s_[20:-20, 20:120]) > {4: 0, 1: 3, 0.25: 5}[exposures[0]]


def night(degrees):
    """Stars that have turned about a pole beyond the corner, over still land."""
    rng, sky = np.random.default_rng(3), np.full((HEIGHT, WIDTH), 0.01)
    places = rng.uniform(-40, WIDTH + 40, 500) + 1j * rng.uniform(-40, HEIGHT, 500)
    places = (places + 200j) * np.exp(1j * np.radians(degrees)) - 200j
    for place, peak in zip(places, 0.01 / rng.uniform(0.03, 1, 500), strict=True):
        near = Rect(int(place.real) - 4, int(place.imag) - 4, 9, 9) & Rect(0, 0, WIDTH, HEIGHT)
        sky[near.slices] += peak * np.exp(-(abs(XS[near.slices] + 1j * YS[near.slices] - place) ** 2) / 2)
    return np.where((YS > 140)[..., None], SCENE / 4, sky[..., None]).astype(np.float32)


def test_aligned_on_the_sky_both_stars_and_land_gain(tmp_path):
    scenes = [night(0.9 * number) for number in range(5)]
    raws = burst(tmp_path, scenes)
    (many, used), (one, _) = merged(raws, align_on_sky=True), merged(raws[:1])
    sky, land = np.s_[10:110, 30:-10], np.s_[160:-10, 10:-10]
    assert gain(many, one, scenes[0], sky) > 2
    assert gain(many, one, scenes[0], land) > 2
    assert gain(many, one, scenes[0], np.s_[110:160, 10:-10]) > 0
    assert min(used[sky].mean(), used[land].mean()) > 4.7


def test_frames_without_stars_cannot_be_aligned_on_the_sky(tmp_path):
    with pytest.raises(PhotositeError, match=r"1\.dng cannot be aligned on the sky"):
        merged(burst(tmp_path, [flat(0.1)] * 2), align_on_sky=True)


@pytest.mark.parametrize("size", [(8, 8), (13, 50), (97, 131)])
@pytest.mark.parametrize("level", [0, 0.1, 1.02])
def test_frames_that_are_tiny_plain_black_or_nearly_blown_merge_to_what_they_show(tmp_path, size, level):
    raws = burst(tmp_path, [flat(level, *size)] * 2)
    assert merged(raws)[0].mean() == pytest.approx(camera_rgb(flat(level)).clip(0, 1).mean(), rel=0.1, abs=1e-3)


def test_any_part_is_the_same_as_in_the_whole(tmp_path):
    scene = shapes(4, 150, 700)
    raws = burst(tmp_path, [scene, moved(scene, 2.5, -1.5)], pattern=shifted(BAYER, 1, 1))
    whole = merged(raws)[0]
    task = task_for(open_photo(raws[0]), Edit(frames=frames_to_merge(raws[0], raws[1:])), None, isolated=False)
    for part in (Rect(301, 17, 280, 91), Rect(0, 120, 33, 30)):
        assert decibels(task.compute(part)[..., :3], whole[part.slices]) > 65
    task.close()


def test_a_twig_that_sways_before_a_blown_sky_leaves_no_patch_and_no_false_colour(tmp_path):
    def with_twig(left):
        scene = SCENE.copy()
        scene[:120] = 3
        scene[:120, left : left + 6] = 0.2
        return cv2.GaussianBlur(scene, (0, 0), 1.5)

    many = merged(burst(tmp_path, [with_twig(150), with_twig(170) / 4], 200))[0]
    truth = camera_rgb(with_twig(150))
    assert many[20:90, 165:180] == pytest.approx(truth[20:90, 165:180], rel=0.15)
    greenness = (many[..., 1] / many[..., 0]) / (truth[..., 1] / truth[..., 0])
    assert greenness[20:90, 140:190].mean(0).max() < 1.2


def test_a_sea_whose_waves_have_all_moved_is_still_one_scene(tmp_path):
    def seascape(seed):
        waves = 1 + 1.5 * cv2.GaussianBlur(np.random.default_rng(seed).normal(size=XS.shape), (0, 0), 1.5)
        return (np.where(YS > 80, 0.05 * waves, 0.4)[..., None] * np.ones(3)).astype(np.float32)

    used = merged(burst(tmp_path, [seascape(0), seascape(1)], 800))[1]
    assert used[20:60, 20:-20].mean() > 1.9
    assert used[100:].mean() < 1.05


def test_a_merge_holds_one_frame_at_a_time_and_lets_all_go_at_its_end(tmp_path, monkeypatch):
    def counted(*arguments, **options):
        at_once.append(len(alive))
        alive.add(photo := of(*arguments, **options))
        return photo

    alive, at_once, of = weakref.WeakSet(), [], Photo.of
    monkeypatch.setattr(Photo, "of", counted)
    monkeypatch.setattr(reading, "MOST_AT_ONCE", 1)
    raws = burst(tmp_path, [SCENE[:96, :96]] * 5)
    gc.disable()  # as the window does
    try:
        merged(raws)
        for thread in threading.enumerate():
            if thread.name == "frames":
                thread.join()
        assert (max(at_once), len(alive)) == (1, 0)
    finally:
        gc.enable()
