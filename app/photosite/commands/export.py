import argparse
import contextlib
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from photosite.commands.notices import print_notice
from photosite.edit.adjustments import CONTROLS
from photosite.edit.controls import Number, OneOf, Packed, Switch
from photosite.edit.drawn_masks import DrawnMask
from photosite.errors import PhotositeError
from photosite.export.batch import Batch, Outcome
from photosite.export.order import Order, completed
from photosite.export.settings import NAME_FIELDS, SPACES, SUFFIXES, ExportSettings, check_template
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

    def whole_number(low: int, high: int) -> Callable[[str], int]:
        return _argument_type(lambda text: round(Number("", "", "", low, high).parse(text)), "expected ")

    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="raw files or folders")
    parser.add_argument("-o", "--output", dest="folder", metavar="DIR", type=Path, required=True)
    option("--format", choices=SUFFIXES, help="default: jpeg")
    option("--bits", type=int, choices=(8, 16), help="of a TIFF (default: 16)")
    option("--space", choices=SPACES, help="default: srgb")
    option("--quality", type=whole_number(1, 100), metavar="1..100", help="of a JPEG (default: 92)")
    option("--long-edge", type=whole_number(1, 65535), metavar="PIXELS", help="reduce a JPEG or TIFF to this")
    fields_text = " ".join(f"{{{field}}}" for field in NAME_FIELDS)
    option("--name", type=_argument_type(check_template), help=f"text and any of {fields_text} (default: {{stem}})")
    option("--no-gps", dest="location", action="store_false", help="leave out where the photo was taken")
    parser.add_argument("--no-cache", dest="cache", action="store_false", help="neither read nor write the cache")
    option("--overwrite", action="store_true", help="replace each photo's earlier export")
    merged = "the paths are frames of one picture, with the name, view and exposure of the first"
    parser.add_argument("--merge", action="store_true", help=merged)
    option("--align-on-sky", action=argparse.BooleanOptionalAction, help="in a merge, follow the stars as they drift")

    group = parser.add_argument_group("adjustments", "Each replaces the sidecar's value, for this export only.")
    group.add_argument(
        "--mask",
        action="append",
        default=[],
        type=_argument_type(DrawnMask.parse, "expected "),
        metavar="'radial X,Y RX,RY NAME=VALUE...' | 'linear X,Y X,Y NAME=VALUE...'",
        help="add to some adjustments in a part of the picture; it may be repeated",
    )
    for name, control in CONTROLS.items():
        if isinstance(control, Packed):
            continue
        settings: dict[str, Any] = {"type": _argument_type(control.parse, "expected ")}
        if isinstance(control, Switch):
            settings = {"action": argparse.BooleanOptionalAction}
        elif isinstance(control, Number):
            settings["metavar"] = f"{control.low:g}..{control.high:g}"
        elif isinstance(control, OneOf):
            settings["metavar"] = "|".join(control.options)
        flag = "--" + name.replace("_", "-")
        group.add_argument(flag, default=argparse.SUPPRESS, help=control.tip.replace("%", "%%"), **settings)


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
    settings = ExportSettings(
        **{field.name: given[field.name] for field in fields(ExportSettings) if field.name in given}
    )
    overrides = completed({name: given[name] for name in (*CONTROLS, "align_on_sky") if name in given})
    if options.merge:
        raws, overrides["frames"] = raws[:1], frames_to_merge(raws[0], raws[1:])
    with contextlib.closing(Decoder()) as decoder:
        journal, preferences = Journal.if_present(print_notice), Preferences.load(print_notice)
        cache = Cache.of(preferences) if options.cache else None
        batch = Batch(
            raws,
            settings,
            lambda raw: Order.of(Document(raw, journal), overrides, options.mask),
            cache,
            preferences.device,
        )
        states = _run_with_progress(batch, decoder)
    failed, outdated = states.count("failed"), states.count("outdated")
    if failed and len(raws) > 1:
        print(f"{failed} of {len(raws)} photos failed", file=sys.stderr)
    if outdated:
        print(f"{outdated} of {len(raws)} exports are out of date; --overwrite replaces them", file=sys.stderr)
    return 1 if failed or outdated else 0


def _run_with_progress(batch: Batch, decoder: Decoder) -> list[str]:
    """Returns the outcomes' states."""
    from tqdm import tqdm  # while the decoder starts

    states: list[str] = []
    bar_format = "{percentage:3.0f}%|{bar}| {n:.1f} of {total} photos, {remaining} left"
    with tqdm(total=len(batch.raws), bar_format=bar_format, leave=False, disable=None, smoothing=0) as bar:

        def report(outcome: Outcome) -> None:
            states.append(outcome.state)
            for message in outcome.messages:
                bar.write(message, sys.stderr)
            if outcome.state in ("written", "skipped"):
                note = " is there already" if outcome.state == "skipped" else ""
                bar.write(f"[{len(states)}/{len(batch.raws)}] {outcome.target}{note}")

        batch.run(decoder, report, lambda done: bar.update(done - bar.n))
    return states
