import exiv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photosite.edit.masks import Brush, ColourRange, LuminanceRange, Mask, Stroke
from photosite.edit.packed import pack
from photosite.errors import PhotositeError
from photosite.photo.objects import outline_of
from photosite.photo.painting import Painting
from photosite.photo.ranges import colour_range, luminance_range
from photosite.photo.strokes import packed_points, points_of
from photosite.rect import Rect
from support import CLASSICAL, flat, open_photo, read_sidecar, render, shoot, update_sidecar


def stroke(number, *points, **settings):
    return Stroke(id=f"{number:020}", points=packed_points(np.array([(*point, 1)[:3] for point in points])), **settings)


def scribble(count, seed=0, **settings):
    rng = np.random.default_rng(seed)
    lines = (rng.uniform(0, 1, 2) + rng.normal(0.004, 0.004, (20, 2)).cumsum(0) for _ in range(count))
    return tuple(stroke(n, *line, erase=n % 3 == 2, flow=60, **settings) for n, line in enumerate(lines))


@pytest.fixture
def weights(tmp_path, gpu):
    """Where a part has all of its effect, and where it has none."""

    def weights(scene, make_part):
        photo = open_photo(shoot(tmp_path / "a.dng", scene, 1))
        mask = Mask(id="m", parts=(make_part(photo),), exposure_ev=1)
        masked, plain, everywhere = (
            render(gpu, photo, CLASSICAL.changed(**each)) for each in ({"masks": (mask,)}, {}, {"exposure_ev": 1})
        )
        return abs(masked - everywhere).max(2) <= 1, abs(masked - plain).max(2) <= 1

    return weights


def test_a_stroke_has_its_size_and_follows_the_pressure(weights):
    line = stroke(1, (0.2, 0.5, 1), (0.5, 0.5, 1), (0.8, 0.5, 0.25), size=20, feather=0)
    full, none = weights(flat(0.1, 200, 300), lambda _: Brush(id="1", strokes=(line,)))
    assert full[:, 100].sum() == pytest.approx(60, abs=3)
    assert full[:, 240].sum() == pytest.approx(16, abs=3)
    assert none[:68].all()
    assert none[:, :28].all()


def test_flow_builds_up_and_the_eraser_takes_away():
    painting, dabs = Painting(Rect(0, 0, 100, 100), None), [stroke(n, (0.5, 0.5), size=30, flow=50) for n in range(2)]
    strokes = (*dabs, stroke(2, (0.5, 0.5), size=30, erase=True))
    assert [painting.of(strokes[:count])[50, 50] for count in range(4)] == [0, 128, 192, 0]


def test_a_stroke_can_stop_at_edges(weights):
    scene = flat(0.1, 200, 300)
    scene[:, 150:] = (0.25, 0.1, 0.03)
    line = stroke(1, (0.4, 0.5), (0.6, 0.5), size=30, stop_at_edges=True)
    full, none = weights(scene, lambda _: Brush(id="1", strokes=(line,)))
    assert full[90:110, 120:145].all()
    assert none[:, 154:].all()


@given(st.lists(st.integers(0, 60), min_size=1, max_size=5))
def test_a_painting_does_not_depend_on_what_was_painted_before(counts):
    strokes, sensor = scribble(60), Rect(0, 0, 90, 60)
    painting = Painting(sensor, None)
    last = [painting.of(strokes[:count]) for count in counts][-1]
    assert np.array_equal(last, Painting(sensor, None).of(strokes[: counts[-1]]))


@pytest.mark.parametrize(("kind", "pick", "other"), [
    (LuminanceRange, luminance_range, (0.4, 0.2, 0.08)), (ColourRange, colour_range, (0.03, 0.06, 0.1)),
])  # fmt: skip
def test_a_range_selects_what_was_picked(weights, kind, pick, other):
    scene = flat((0.1, 0.05, 0.02))
    scene[:, 40:80] = other

    def picked(photo):
        seen = photo.colours_in(CLASSICAL, Rect(10, 10, 8, 8)) * photo.profile.balance
        return kind(id="1", **pick(seen * 2**photo.profile.baseline_ev))

    full, none = weights(scene, picked)
    assert full[:, 85:].all()
    assert none[:, 45:75].all()


def test_there_may_be_more_brushes_than_a_pass_has_textures(tmp_path, gpu):
    photo, everywhere = open_photo(shoot(tmp_path / "a.dng", flat(0.1), 1)), stroke(1, (0.5, 0.5), size=40, feather=0)
    masks = tuple(
        Mask(id=f"{n:02}", parts=(Brush(id="1", strokes=(everywhere,)),), exposure_ev=0.05) for n in range(20)
    )
    masked, wanted = (render(gpu, photo, CLASSICAL.changed(**each)) for each in ({"masks": masks}, {"exposure_ev": 1}))
    assert masked[48, 60] == pytest.approx(wanted[48, 60], abs=1)


def test_2000_strokes_fit_in_a_megabyte_and_survive_exiv2(raw):
    parts = Brush(id="1", strokes=scribble(2000, size=3)), ColourRange(id="2", red=41.5), LuminanceRange(id="3")
    edit = update_sidecar(raw, {"masks": (Mask(id="m", name="<Face> & hair", parts=parts, strength=-40),)})
    sidecar = raw.with_name(raw.name + ".xmp")
    assert sidecar.stat().st_size < 10**6
    update_sidecar(raw, {"masks/m/parts/1/strokes": (few := parts[0].strokes[:50])})
    image = exiv2.ImageFactory.open(str(sidecar))
    image.readMetadata()
    image.xmpData()["Xmp.dc.source"] = "another program"
    image.writeMetadata()
    (mask,) = read_sidecar(raw).masks
    assert (mask.name, mask.parts) == (edit.masks[0].name, (Brush(id="1", strokes=few), *parts[1:]))


def test_a_stroke_or_an_outline_that_is_cut_short_or_empty_is_damaged():
    points = scribble(1)[0].points
    for read, packed in [
        *((points_of, points[:end]) for end in range(4, len(points), 4)),
        (outline_of, pack(bytes(4))),
    ]:
        with pytest.raises(PhotositeError, match="damaged"):
            read(packed)


def test_a_colour_that_is_picked_in_a_blown_sky_selects_it(tmp_path, gpu):
    photo = open_photo(shoot(tmp_path / "a.dng", np.vstack([flat(5, 48), flat((0.3, 0.05, 0.02), 48)])))
    picked = colour_range(photo.colours_in(CLASSICAL, Rect(20, 10, 10, 10)) * photo.profile.balance)
    mask = Mask(id="a", parts=(ColourRange(id="1", reach=10, **picked),), exposure_ev=-4)
    change = render(gpu, photo) - render(gpu, photo, CLASSICAL.changed(masks=(mask,)))
    assert change[:40].min() > 50 > 1 > abs(change[56:]).max()
