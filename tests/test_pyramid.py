from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photosite.edit.edit import Edit
from photosite.export import parts
from photosite.export.exporter import Exporter
from photosite.export.settings import ExportSettings
from photosite.rect import Rect
from photosite.render.pyramid import Pyramid
from support import landscape, open_photo, render, shoot

FRAME = Rect(0, 0, 53, 38)
PIXELS = np.random.default_rng(0).uniform(0, 0.5, (38, 53, 4)).astype(np.float16)


def read(pyramid, level, area):
    image = pyramid.source(level, area)
    pixels = np.empty((*image.texture.size[1::-1], 4), np.float16)
    pyramid.gpu.download(image.texture, pixels)
    return pixels[area.halved(level).moved(-image.rect.left, -image.rect.top).slices]


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(13, 40), st.integers(13, 40), st.integers(0, 3), st.randoms())
def test_tiles_join_whatever_their_size_and_order(gpu, width, height, level, random):
    whole, tiled = (Pyramid(gpu, FRAME, None) for _ in range(2))
    whole.put(FRAME, PIXELS)
    area, tiles = Rect(7, 5, 41, 30), FRAME.tiles(width, height)
    for tile in random.sample(tiles, len(tiles)):
        tiled.put(tile, PIXELS[tile.slices])
        found = read(tiled, level, area)
    assert np.array_equal(found, read(whole, level, area))
    assert np.array_equal(read(tiled, 0, area), PIXELS[area.slices])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.builds(Rect, *[st.integers(0, 12)] * 2, *[st.integers(8, 26)] * 2), max_size=6))
def test_overlapping_tiles_count_once_and_the_later_shows(gpu, tiles):
    pyramid, expected, area = Pyramid(gpu, FRAME, None), np.zeros_like(PIXELS), Rect(9, 9, 14, 12)
    for number, tile in enumerate(tiles, 1):
        expected[tile.slices] = number
        pyramid.put(tile, expected[tile.slices])
    assert pyramid.covers(area) == expected[area.slices].all()
    assert np.array_equal(read(pyramid, 0, area), expected[area.slices])


@pytest.mark.parametrize(("long_edge", "angle"), [(None, 0), (None, 7), (900, 0), (500, 7)])
def test_an_export_that_frees_its_tiles_equals_the_whole_frame(tmp_path, gpu, monkeypatch, long_edge, angle):
    monkeypatch.setattr(parts, "PART_SIDE", 250)
    photo = open_photo(shoot(tmp_path / "a.dng", landscape(620, 1250), 3200, pattern=np.array([[1, 2], [0, 1]])))
    edit = Edit(model="fast", strength=60, angle=angle)
    exporter = Exporter(parts.PartRenderer(gpu), ExportSettings(Path(), bits=8, long_edge=long_edge))
    picture = exporter.picture(photo, edit, lambda _: None)
    assert abs(picture - render(gpu, photo, edit, long_edge=long_edge)).max() <= 1


@pytest.mark.parametrize("orientation", [1, 6, 7])
def test_reading_the_pyramid_in_place_equals_resampling_it(tmp_path, gpu, orientation):
    scene = landscape(121, 167)
    scene[10:40, 100:140] = 3
    photo = open_photo(shoot(tmp_path / "a.dng", scene, 800, described={"orientation": orientation}))
    edit = Edit(exposure_ev=-2, crop=((0.1, 0), (1, 0.95)))
    errors = abs(
        render(gpu, photo, edit)
        - render(gpu, photo, edit.changed(strength=99.99, quarter_turns=2, crop=((0, 0.05), (0.9, 1))))[::-1, ::-1]
    )
    assert errors.max() <= 1
