"""Runs `photosite export`, once its options have been read."""

import argparse
import sys
from collections import deque

from photosite.commands.notices import print_notice
from photosite.commands.progress import tqdm
from photosite.commands.wildcards import with_wildcards
from photosite.edit.adjustments import CONTROLS
from photosite.errors import PhotositeError
from photosite.export.batch import Batch, Outcome
from photosite.export.order import Order, completed
from photosite.export.settings import SETTINGS, ExportSettings
from photosite.raw.files import expand, has_raw_suffix
from photosite.raw.isolation import Decoder
from photosite.store.cache import Cache
from photosite.store.document import Document
from photosite.store.journal import Journal
from photosite.store.preferences import Preferences


def export(options: argparse.Namespace, decoder: Decoder) -> int:
    given = vars(options)
    raws = expand(with_wildcards(options.paths))
    if not raws:
        raise PhotositeError(f"there are no raw files in {', '.join(map(str, options.paths))}")
    deliveries = _deliveries(options)
    overrides = completed({name: given[name] for name in (*CONTROLS, "align_on_sky") if name in given})
    if options.preset:
        from photosite.store.presets import preset_values

        overrides = preset_values(options.preset, print_notice) | overrides
    if options.merge:
        from photosite.store.merged_frames import frames_to_merge

        raws, overrides["frames"] = raws[:1], frames_to_merge(raws[0], raws[1:])
    # `shoot/*` also names JPEGs and sidecars. They fail, and must not take a raw's name or number first.
    raws.sort(key=lambda path: not has_raw_suffix(path.name))
    journal, preferences = Journal.if_present(print_notice), Preferences.load(print_notice)
    cache = Cache.of(preferences) if options.cache else None
    photos = _photos([Document(raw, journal) for raw in raws], (options.copy or 0) if options.merge else options.copy)
    batch = Batch(photos, deliveries, lambda each: Order.of(each, overrides, options.mask), cache, preferences.device)
    states = _run_with_progress(batch, decoder)
    failed, outdated = states.count("failed"), states.count("outdated")
    if failed and len(photos) > 1:
        print(f"{failed} of {len(states)} {'photos' if len(deliveries) == 1 else 'files'} failed", file=sys.stderr)
    if outdated:
        print(f"{outdated} of {len(states)} exports are out of date; --overwrite replaces them", file=sys.stderr)
    return 1 if failed or outdated else 0


def _deliveries(options: argparse.Namespace) -> list[ExportSettings]:
    given = {name: value for name, value in vars(options).items() if name in SETTINGS or name == "overwrite"}
    if "watermark" in given:
        given.setdefault("watermark_image", "")
    settings = ExportSettings(options.folder, **given)
    if not options.export_preset:
        return [settings]
    from photosite.export.presets import ExportPresets

    presets = map(ExportPresets(print_notice).find, options.export_preset)
    return settings.for_each({name: values | given for name, values in presets})


def _photos(originals: list[Document], copy: int | None) -> list[Document]:
    """With their copies. One that cannot be read is kept, so that its export fails and says why."""
    photos = []
    for original in originals:
        original.reload()
        photos += [each for each in original.versions() if copy in (None, each.number) or each.problem]
    if not photos:
        raise PhotositeError(f"none of these photos has a copy {copy}")
    return photos


def _run_with_progress(batch: Batch, decoder: Decoder) -> list[str]:
    """Returns the outcomes' states."""
    states: list[str] = []
    said: deque[str] = deque(maxlen=1)
    files = len(batch.photos) * len(batch.deliveries)
    bar_format = "{percentage:3.0f}%|{bar}| {n:.1f} of {total} photos, {remaining} left"
    with tqdm(total=len(batch.photos), bar_format=bar_format, leave=False, disable=None, smoothing=0) as bar:

        def report(outcome: Outcome) -> None:
            states.append(outcome.state)
            for message in outcome.messages:
                if message not in said:  # A photo fails in the same way for every preset.
                    bar.write(message, sys.stderr)
                said.append(message)
            if outcome.state in ("written", "skipped"):
                note = " is there already" if outcome.state == "skipped" else ""
                bar.write(f"[{len(states)}/{files}] {outcome.target}{note}")

        batch.run(decoder, report, lambda done: bar.update(done - bar.n))
    return states
