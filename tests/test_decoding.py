import struct
from dataclasses import replace

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from photosite.raw import libraw
from photosite.raw.decode import decode
from photosite.raw.dng_writer import rationals
from photosite.raw.levels import normalise
from photosite.raw.mosaic import Mosaic
from photosite.raw.pattern import BAYER, XTRANS, repeated, shifted
from photosite.raw.thumbnail import thumbnail
from photosite.rect import Rect
from photosite.simulate.sensor import COLOUR, Sensor
from support import CLASSICAL, camera_rgb, decibels, flat, landscape, opcode_list, open_photo, render, shoot

patterns = st.builds(shifted, st.sampled_from([BAYER, XTRANS]), st.integers(0, 5), st.integers(0, 5))
RANGE = 16383 - 2048


def with_margins(path, sensor, counts, top, left, border=2048, extra_tags=()):
    buffer = np.broadcast_to(border, (top + len(counts) + 3, left + counts.shape[1] + 1)).astype(np.uint16)
    active = Rect(left, top, *counts.shape[::-1])
    buffer[active.slices] = counts
    area = ("ActiveArea", "I", 4, (top, left, active.bottom, active.right))
    path.write_bytes(sensor.dng(buffer, {"crop": active.moved(-left, -top)}, extra_tags=[area, *extra_tags]))
    return path


@given(patterns, st.integers(0, 9), st.integers(0, 9), st.integers(24, 41), st.integers(24, 41))
def test_pattern_and_black_levels_keep_their_phase_behind_odd_margins(tmp_path, gpu, pattern, top, left, height, width):
    sensor, scene, blacks = Sensor(1, pattern), flat((0.4, 0.2, 0.05), height, width), np.array([[0, 150], [300, 450]])
    counts = sensor.expose(scene) + repeated(blacks, height, width)
    tags = [("BlackLevelRepeatDim", "H", 2, (2, 2)), ("BlackLevel", "I", 4, (2048 + blacks).ravel().tolist())]
    photo = open_photo(with_margins(tmp_path / "a.dng", sensor, counts, top, left, 16000, tags))
    # The specification scales by the range above the highest black level.
    expected = camera_rgb(scene) * RANGE / (RANGE - 450)
    assert render(gpu, photo, space=None) == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize(("pattern", "top", "left"), [(BAYER, 2, 4), (shifted(BAYER, 1, 0), 8, 14), (XTRANS, 18, 12)])
def test_libraw_path_gives_the_colours_of_the_scene(tmp_path, pattern, top, left):
    sensor, scene = Sensor(1, pattern), flat((0.4, 0.2, 0.05))
    capture = libraw.read(with_margins(tmp_path / "a.dng", sensor, sensor.expose(scene), top, left).read_bytes())
    mosaic = normalise(capture)[0]
    assert mosaic.binned(mosaic.frame, 1).mean((0, 1)) == pytest.approx(camera_rgb(scene)[0, 0], abs=0.001)
    assert capture.description.colour.neutral == pytest.approx(COLOUR.neutral, abs=0.001)


def test_what_libraw_must_develop_itself_is_balanced_once(tmp_path):
    counts = np.rint(camera_rgb(flat(0.25)) * 16383).astype(np.uint16)
    capture = libraw.read(Sensor(black=0).dng(counts))
    assert capture.pattern is None
    assert capture.counts[40, 40] / 65535 / capture.description.colour.neutral == pytest.approx([0.25] * 3, abs=0.01)


@given(patterns, st.integers(8, 30), st.integers(8, 30), st.integers(1, 70))
def test_mirroring_keeps_the_pattern_in_phase(pattern, height, width, margin):
    mosaic = Mosaic(repeated(pattern, height, width).astype(np.float32), pattern)
    expected = repeated(shifted(pattern, -margin, -margin), height + 2 * margin, width + 2 * margin)
    assert np.array_equal(mosaic.window(mosaic.frame.grown(margin)), expected)


def test_night_sky_in_the_margin_is_not_taken_for_black(tmp_path):
    sensor = Sensor(200)
    sky = sensor.expose(flat(0.002, 203, 281))
    mosaic = open_photo(with_margins(tmp_path / "a.dng", sensor, sky[:200, 80:280], 0, 80, sky)).mosaic
    assert mosaic.samples[::2, 1::2].mean() == pytest.approx(0.002, rel=0.03)


@pytest.mark.parametrize("stated", [2036, 2060])
def test_a_wrong_black_level_is_corrected_by_the_masked_border(tmp_path, gpu, stated):
    sensor = Sensor(200)
    border = sensor.expose(flat(0, 203, 281), seed=1)
    wrong = [("BlackLevel", "I", 1, stated)]
    photo = open_photo(
        with_margins(tmp_path / "a.dng", sensor, sensor.expose(flat(0.002, 200, 200)), 0, 80, border, wrong)
    )
    red, green, blue = render(gpu, photo, space=None).mean((0, 1)) * photo.profile.balance
    assert [red, green, blue] == pytest.approx([0.002] * 3, rel=0.03)
    assert np.ptp(render(gpu, photo, CLASSICAL.changed(exposure_ev=5), long_edge=20).mean((0, 1))) < 4


def test_black_deltas_and_a_linearisation_table_are_applied(tmp_path):
    stored = np.full((32, 40), 100, np.uint16)
    tags = [
        ("LinearizationTable", "H", 256, (np.arange(256) ** 2 // 2).tolist()),
        rationals("BlackLevelDeltaV", np.arange(32)),
        rationals("BlackLevelDeltaH", 2 * np.arange(40)),
    ]
    (tmp_path / "a.dng").write_bytes(Sensor().dng(stored, extra_tags=tags))
    black = 2048 + np.arange(32)[:, None] + 2 * np.arange(40)
    expected = (5000 - black) / (16383 - black.max())
    assert normalise(decode(tmp_path / "a.dng").capture)[0].samples == pytest.approx(expected, abs=1e-6)


def test_negative_samples_are_kept(tmp_path):
    samples = open_photo(shoot(tmp_path / "a.dng", flat(0), 25600)).mosaic.samples
    assert (samples < 0).mean() > 0.45
    assert abs(samples.mean()) < 2e-4


@pytest.mark.parametrize("saturation", [16383, 13000])
@pytest.mark.parametrize("edit", [CLASSICAL, CLASSICAL.changed(learned=True)])
def test_a_blown_lamp_stays_white_three_stops_down(tmp_path, gpu, saturation, edit):
    scene, sensor = flat(0.05, 144, 144), Sensor(800)
    scene[40:100, 40:100] = 4
    (tmp_path / "a.dng").write_bytes(sensor.dng(np.minimum(sensor.expose(scene), saturation)))
    photo = open_photo(tmp_path / "a.dng")
    for long_edge, middle in ((None, np.s_[50:90, 50:90]), (18, np.s_[5:12, 5:12])):
        lamp = render(gpu, photo, edit.changed(exposure_ev=-3), long_edge=long_edge)[middle]
        assert np.ptp(lamp.mean((0, 1))) < 3
        assert lamp.mean() > 120


def test_a_bright_even_wall_is_not_taken_for_saturation(tmp_path):
    scene = landscape()
    scene[:60] = 0.8
    assert open_photo(shoot(tmp_path / "a.dng", scene, 50)).mosaic.samples[:60:2, 1::2].mean() == pytest.approx(
        0.8, rel=0.01
    )


def test_a_noiseless_ramp_is_not_taken_for_saturation(tmp_path):
    counts = np.tile(np.linspace(2048, 13000, 120), (96, 1)).astype(np.uint16)
    (tmp_path / "a.dng").write_bytes(Sensor().dng(counts))
    assert open_photo(tmp_path / "a.dng").mosaic.samples.max() == pytest.approx((13000 - 2048) / RANGE)


def test_the_default_crop_hides_junk_borders(tmp_path, gpu):
    scene = flat(0.9)
    scene[4:-4, 4:-4] = 0.1
    picture = render(gpu, open_photo(shoot(tmp_path / "a.dng", scene, 1, described={"crop": Rect(9, 8, 101, 79)})))
    assert picture.shape == (79, 101, 3)
    assert np.ptp(picture) < 5


UPRIGHT = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: np.rot90(a, -1),
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: np.rot90,
}


@pytest.mark.parametrize("orientation", UPRIGHT)
def test_every_orientation(tmp_path, gpu, orientation):
    plain = shoot(tmp_path / "plain.dng")
    turned = shoot(tmp_path / "turned.dng", described={"orientation": orientation})
    assert np.array_equal(render(gpu, open_photo(turned)), UPRIGHT[orientation](render(gpu, open_photo(plain))))
    assert np.array_equal(thumbnail(turned), UPRIGHT[orientation](thumbnail(plain)))
    assert libraw.read(turned.read_bytes()).description.orientation == orientation


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "jpegxl", "compressionargs": {"lossless": True}, "tile": (64, 64)},
        {"compression": "jpeg", "compressionargs": {"lossless": True, "bitspersample": 16}, "bitspersample": 16},
        {"compression": "zlib", "predictor": True},
    ],
)
def test_compressed_files_decode_exactly(tmp_path, options):
    plain, packed = shoot(tmp_path / "plain.dng"), shoot(tmp_path / "packed.dng", **options)
    assert np.array_equal(decode(packed).capture.counts, decode(plain).capture.counts)


def test_interleaved_rows_and_columns_are_put_in_order(tmp_path):
    counts = Sensor().expose(landscape(31, 45))
    stored = np.vstack([counts[::2], counts[1::2]])
    stored = np.hstack([stored[:, ::2], stored[:, 1::2]])
    (tmp_path / "a.dng").write_bytes(
        Sensor().dng(stored, extra_tags=[("RowInterleaveFactor", "H", 1, 2), (52547, "H", 1, 2)])
    )
    assert np.array_equal(decode(tmp_path / "a.dng").capture.counts, counts)


@pytest.mark.parametrize("sample", [np.float16, np.float32])
def test_a_float_file_keeps_its_fractions_and_its_highlights(tmp_path, gpu, sample):
    truth = camera_rgb(landscape() * np.geomspace(0.001, 30, 168)[:, None])
    (tmp_path / "a.dng").write_bytes(
        Sensor(black=0, white=1).dng(truth.astype(sample), compression="zlib", predictor=True)
    )
    assert render(gpu, open_photo(tmp_path / "a.dng"), space=None) == pytest.approx(truth, rel=0.003, abs=1e-6)


def test_big_endian_and_packed_twelve_bits(tmp_path):
    counts = Sensor(black=128, white=4095).expose(landscape())
    tifffile.imwrite(
        tmp_path / "a.dng",
        np.packbits(np.unpackbits(counts.astype(">u2").view(np.uint8)).reshape(-1, 16)[:, 4:]).reshape(120, -1),
        byteorder=">",
        photometric="cfa",
        extratags=[("DNGVersion", "B", 4, (1, 4, 0, 0)), (33422, "B", 4, (0, 1, 1, 2))],
    )
    with tifffile.TiffFile(tmp_path / "a.dng", mode="r+") as file:
        file.pages[0].tags["BitsPerSample"].overwrite(12)
        file.pages[0].tags["ImageWidth"].overwrite(168)
    capture = decode(tmp_path / "a.dng").capture
    assert np.array_equal(capture.counts, counts)
    assert capture.white == 4095


def test_a_lossy_file_is_linearised_by_its_polynomial(tmp_path, gpu):
    truth = camera_rgb(landscape())
    square = struct.pack(">9I3d", 0, 0, 120, 168, 0, 3, 1, 1, 2, 0, 0, 1)
    stored = np.rint(np.sqrt(truth) * 255).astype(np.uint8)
    # As Adobe stores it: an ordinary YCbCr JPEG.
    tile = imagecodecs.jpeg8_encode(np.pad(stored, ((0, 8), (0, 8), (0, 0)), "edge"), level=98, subsampling="444")
    (tmp_path / "a.dng").write_bytes(
        Sensor(black=0, white=255).dng(stored, extra_tags=[opcode_list(2, (8, square))], tile=(128, 176))
    )
    with tifffile.TiffFile(tmp_path / "a.dng", mode="r+") as file:
        file.pages[0].tags["Compression"].overwrite(tifffile.COMPRESSION.JPEG_LOSSY)
        file.pages[0].tags["TileByteCounts"].overwrite(len(tile))
        file.filehandle.seek(file.pages[0].dataoffsets[0])
        file.filehandle.write(tile)
    assert decibels(render(gpu, open_photo(tmp_path / "a.dng"), space=None), truth) > 48


@pytest.mark.parametrize(("channels", "reason"), [(3, "already demosaiced"), (1, "monochrome")])
def test_a_file_that_is_no_mosaic_opens_and_says_why_the_network_is_off(tmp_path, gpu, channels, reason):
    counts = np.rint(camera_rgb(flat(0.1)) * RANGE + 2048).astype(np.uint16)
    described = {} if channels == 3 else {"colour": replace(COLOUR, calibrations=(), neutral=None)}
    (tmp_path / "a.dng").write_bytes(Sensor().dng(counts if channels == 3 else counts[..., 1], described))
    with tifffile.TiffFile(tmp_path / "a.dng", mode="r+") as file:
        file.pages[0].tags["PhotometricInterpretation"].overwrite(tifffile.PHOTOMETRIC.LINEAR_RAW)
    photo = open_photo(tmp_path / "a.dng")
    assert reason in photo.why_not_learned
    assert not photo.notices
    assert render(gpu, photo, CLASSICAL.changed(learned=True))[9, 9] == pytest.approx([118] * 3, abs=3)


def test_a_quad_pattern_develops_classically(tmp_path, gpu):
    scene = flat((0.4, 0.2, 0.05))
    photo = open_photo(shoot(tmp_path / "a.dng", scene, 1, pattern=BAYER.repeat(2, 0).repeat(2, 1)))
    assert "no model" in photo.why_not_learned
    assert render(gpu, photo, CLASSICAL.changed(learned=True), space=None) == pytest.approx(
        camera_rgb(scene), abs=0.003
    )


def test_gain_maps_apply_after_the_network(tmp_path, gpu):
    corner_gains = {(0, 0): 2.0, (0, 1): 1.5, (1, 0): 1.5, (1, 1): 1.2}
    maps = [
        (9, struct.pack(">10I4dI4f", top, left, 96, 120, 0, 1, 2, 2, 2, 2, 1, 1, 0, 0, 1, 1, gain, 1, gain))
        for (top, left), gain in corner_gains.items()
    ]
    ramp = (np.arange(120)[:, None] + 0.5) / 120
    shaded = camera_rgb(flat(0.1)) / (1 + ramp * np.array([1, 0.5, 0.2]))
    scene = shaded @ np.linalg.inv(camera_rgb(np.eye(3)))
    photo = open_photo(shoot(tmp_path / "a.dng", scene, 25, extra_tags=[opcode_list(2, *maps)]))
    edit = CLASSICAL.changed(learned=True, lens_correction=False)
    assert render(gpu, photo, edit, space=None) == pytest.approx(shaded, abs=0.004)
    assert np.ptp(render(gpu, photo, edit).mean(0)) < 3
