import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photosite.edit.edit import Edit
from photosite.export import exporter
from photosite.export.settings import ExportSettings
from photosite.rect import Rect
from photosite.render.pyramid import Pyramid
from support import landscape, open_photo, render, shoot

FRAME = Rect(0, 0, 53, 38)
PIXELS = np.random.default_rng(0).uniform(0, 0.5, (38, 53, 4)).astype(np.float16)


def read(layer, level, area):
    texture, place = layer.source(level, area)
    pixels = np.empty((*texture.size[1::-1], 4), np.float16)
    layer.gpu.download(texture, pixels)
    return pixels[area.halved(level).moved(*(-side for side in place["source_origin"])).slices]


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(13, 40), st.integers(13, 40), st.integers(0, 3), st.randoms())
def test_tiles_join_whatever_their_size_and_order(gpu, width, height, level, random):
    whole, tiled = (Pyramid(gpu, FRAME, {"balance": np.ones(3), "rebuild_highlights": False}) for _ in range(2))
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
    layer, expected, area = Pyramid(gpu, FRAME, {}), np.zeros_like(PIXELS), Rect(9, 9, 14, 12)
    for number, tile in enumerate(tiles, 1):
        expected[tile.slices] = number
        layer.put(tile, expected[tile.slices])
    assert layer.covers(area) == expected[area.slices].all()
    assert np.array_equal(read(layer, 0, area), expected[area.slices])


@pytest.mark.parametrize(("long_edge", "angle"), [(None, 0), (None, 7), (900, 0), (500, 7)])
def test_an_export_that_frees_its_tiles_equals_the_whole_frame(tmp_path, gpu, monkeypatch, long_edge, angle):
    monkeypatch.setattr(exporter, "PART_SIDE", 250)
    photo = open_photo(shoot(tmp_path / "a.dng", landscape(620, 1250), 3200, pattern=np.array([[1, 2], [0, 1]])))
    edit = Edit(model="fast", strength=60, angle=angle)
    parts = exporter.Exporter(gpu, ExportSettings(Path(), long_edge=long_edge, cache=False), threading.Event())
    picture = parts.picture(photo, edit, lambda _: None, bits=8)
    assert abs(picture - render(gpu, photo, edit, long_edge=long_edge)).max() <= 1


@pytest.mark.parametrize("orientation", [1, 6, 7])
def test_reading_the_layer_in_place_equals_resampling_it(tmp_path, gpu, orientation):
    scene = landscape(121, 167)
    scene[10:40, 100:140] = 3
    photo = open_photo(shoot(tmp_path / "a.dng", scene, 800, described={"orientation": orientation}))
    edit = Edit(exposure_ev=-2, crop=((0.1, 0), (1, 0.95)))
    errors = abs(render(gpu, photo, edit) - render(gpu, photo, edit.changed(strength=99.99)))
    # Only the sharpening of the blown lamp's rim may differ.
    assert (errors > 1).mean() < 0.01
    assert errors.max() < 12
