import argparse
import contextlib
import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from photosite.commands.notices import print_notice
from photosite.edit.adjustments import CONTROLS
from photosite.edit.controls import Control, Number, OneOf, Packed, Switch, Text, Whole
from photosite.edit.drawn_masks import DrawnMask
from photosite.errors import PhotositeError
from photosite.export.batch import Batch, Outcome
from photosite.export.order import Order, completed
from photosite.export.settings import FILE, NAMES, SETTINGS, SHARPENING, WATERMARK, ExportSettings, FilePath
from photosite.raw.files import expand
from photosite.raw.isolation import Decoder
from photosite.store.cache import Cache
from photosite.store.document import Document
from photosite.store.journal import Journal
from photosite.store.merged_frames import frames_to_merge
from photosite.store.preferences import Preferences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def option(*flags: str, **settings: Any) -> None:
        parser.add_argument(*flags, default=argparse.SUPPRESS, **settings)

    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="raw files or folders")
    parser.add_argument("-o", "--output", dest="folder", metavar="DIR", type=Path, required=True)
    several = "web, print, or one of your own; other options win over it. If it is repeated, each gets a folder in DIR"
    parser.add_argument("--export-preset", metavar="NAME", action="append", default=[], help=several)
    groups = {name: parser.add_argument_group(name.lower()) for name in (FILE, NAMES, SHARPENING, WATERMARK)}
    for name, control in SETTINGS.items():
        default = getattr(ExportSettings, name)
        if name == "location":
            _add_option(groups[FILE], "gps", control, dest=name)
        else:
            _add_option(groups[control.group], name, control, f" (default: {default})" if default else "")
    parser.add_argument("--no-cache", dest="cache", action="store_false", help="neither read nor write the cache")
    option("--overwrite", action="store_true", help="replace each photo's earlier export")
    copies = _argument_type(Whole("", "", "", 0, 10**6).parse, "expected ")
    parser.add_argument("--copy", type=copies, metavar="N", help="only this virtual copy, or with 0 only the original")
    merged = "the paths are frames of one picture, with the name, view and exposure of the first"
    parser.add_argument("--merge", action="store_true", help=merged)
    option("--align-on-sky", action=argparse.BooleanOptionalAction, help="in a merge, follow the stars as they drift")

    group = parser.add_argument_group("adjustments", "Each replaces the sidecar's value, for this export only.")
    own = "one of Photosite's presets, or Lightroom's; other options win over it"
    group.add_argument("--preset", metavar="NAME|FILE.xmp", help=own)
    group.add_argument(
        "--mask",
        action="append",
        default=[],
        type=_argument_type(DrawnMask.parse, "expected "),
        metavar="'radial X,Y RX,RY NAME=VALUE...' | 'linear X,Y X,Y NAME=VALUE...'",
        help="add to some adjustments in a part of the picture; it may be repeated",
    )
    for name, control in CONTROLS.items():
        if not isinstance(control, Packed):
            _add_option(group, name, control)


def _add_option(group: Any, name: str, control: Control, ending: str = "", **settings: Any) -> None:
    if isinstance(control, Switch):
        settings["action"] = argparse.BooleanOptionalAction
    else:
        settings["type"] = _argument_type(control.parse, "expected ")
    if isinstance(control, Number):
        settings["metavar"] = f"{control.low:g}..{control.high:g}"
    elif isinstance(control, OneOf):
        settings["metavar"] = "|".join(control.options)
    elif isinstance(control, FilePath | Text):
        settings["metavar"] = "TEXT" if isinstance(control, Text) else "FILE"
    tip = (control.tip + ending).replace("%", "%%")
    group.add_argument("--" + name.replace("_", "-"), default=argparse.SUPPRESS, help=tip, **settings)


def _argument_type(parse: Callable[[str], Any], prefix: str = "") -> Callable[[str], Any]:
    def parse_argument(text: str) -> Any:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(f"{prefix}{error}") from error

    return parse_argument


def run(options: argparse.Namespace) -> int:
    given = vars(options)
    raws = expand(options.paths)
    if not raws:
        raise PhotositeError(f"there are no raw files in {', '.join(map(str, options.paths))}")
    deliveries = _deliveries(options)
    overrides = completed({name: given[name] for name in (*CONTROLS, "align_on_sky") if name in given})
    if options.preset:
        from photosite.store.presets import preset_values

        overrides = preset_values(options.preset, print_notice) | overrides
    if options.merge:
        raws, overrides["frames"] = raws[:1], frames_to_merge(raws[0], raws[1:])
    with contextlib.closing(Decoder()) as decoder:
        journal, preferences = Journal.if_present(print_notice), Preferences.load(print_notice)
        cache = Cache.of(preferences) if options.cache else None
        photos = _photos(
            [Document(raw, journal) for raw in raws], (options.copy or 0) if options.merge else options.copy
        )
        batch = Batch(
            photos, deliveries, lambda each: Order.of(each, overrides, options.mask), cache, preferences.device
        )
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
    from tqdm import tqdm  # while the decoder starts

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
