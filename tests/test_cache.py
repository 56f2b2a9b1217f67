import numpy as np

from photosite.rect import Rect
from photosite.store.cache import Cache, Entry
from support import photosite, user_cache

RECT = Rect(8, 16, 50, 40)
PIXELS = np.dstack([np.random.default_rng(0).normal(0, 0.1, (40, 50, 3)), np.ones((40, 50))]).astype(np.float16)


def store(cache, name, *, batch=False):
    entry = cache.entry(name)
    used_before = entry.used_at()
    entry.write(RECT, PIXELS)
    cache.mark_used(entry, used_before, batch=batch)
    return entry


def test_a_tile_comes_back_exactly_and_damage_is_noticed(tmp_path):
    entry = store(Cache(tmp_path / "кэш", 1e9), "a")
    assert np.array_equal(entry.read(RECT), PIXELS)
    (file,) = entry.own_files()
    whole = file.read_bytes()
    for damaged in (whole[:-9], b"", whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]):
        file.write_bytes(damaged)
        assert entry.read(RECT) is None


def test_the_budget_holds_and_a_batch_does_not_push_out_edited_photos(tmp_path):
    cache = Cache(tmp_path, 40_000)
    edited = [store(cache, name) for name in "ab"]
    store(cache, "a", batch=True)
    batch = [store(cache, str(number), batch=True) for number in range(6)]
    assert sum(usage.size for usage in cache.usage()) <= 40_000
    assert [entry.read(RECT) is not None for entry in (*edited, batch[0], batch[-1])] == [True, True, False, True]
    for name in "cd":
        store(cache, name)
    assert [entry.read(RECT) is not None for entry in edited] == [False, True]


def test_clearing_deletes_nothing_foreign(capsys):
    cache = user_cache()
    foreign = [store(cache, "a").folder / "notes.txt", cache.folder / "holiday.tiles" / "0-0-8-8.zst"]
    store(cache, "b")
    for path in foreign:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    assert photosite("cache", "clear") == 0
    assert {path for path in cache.folder.rglob("*") if path.is_file()} == set(foreign)
    assert "0.00 GB of 5 GB" in capsys.readouterr().out


def test_a_job_measures_only_its_own_entry(tmp_path, monkeypatch):
    cache, measured, own_files = Cache(tmp_path, 1e9), [], Entry.own_files
    for number in range(10):
        store(cache, str(number))
    monkeypatch.setattr(Entry, "own_files", lambda entry: measured.append(entry) or own_files(entry))
    monkeypatch.setattr(Cache, "usage", None)
    assert [store(cache, "new")] == measured


def test_an_entry_that_another_program_has_just_used_is_not_pushed_out(tmp_path):
    ours, theirs = Cache(tmp_path, 30_000), Cache(tmp_path, 30_000)
    first = store(ours, "a", batch=True)
    store(ours, "b", batch=True)
    store(theirs, "a")
    for name in "cd":
        store(ours, name, batch=True)
    assert first.read(RECT) is not None
    assert sum(usage.size for usage in ours.usage()) <= 30_000


def test_a_tile_of_a_merge_keeps_all_its_channels(tmp_path):
    entry, pixels = Cache(tmp_path, 1e9).entry("a"), np.dstack([PIXELS[..., :3], PIXELS[..., :2] + 2])
    entry.write(RECT, pixels)
    assert np.array_equal(entry.read(RECT), pixels)
