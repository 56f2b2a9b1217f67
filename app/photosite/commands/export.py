import argparse
import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from photosite.edit.adjustments import CONTROLS
from photosite.edit.controls import Control, Number, OneOf, Packed, Switch, Text, Whole
from photosite.edit.drawn_masks import DrawnMask
from photosite.export.settings import FILE, NAMES, SETTINGS, SHARPENING, WATERMARK, ExportSettings, FilePath
from photosite.raw.isolation import Decoder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    option = partial(parser.add_argument, default=argparse.SUPPRESS)
    parser.usage = "%(prog)s PATH... -o DIR [OPTION...]"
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
    copies = _argument_type(Whole(FILE, "Copy", "Its number", 0, 10**6).parse)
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
        type=_argument_type(DrawnMask.parse),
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
        settings["type"] = _argument_type(control.parse)
    if isinstance(control, Number):
        settings["metavar"] = f"{control.low:g}..{control.high:g}"
    elif isinstance(control, OneOf):
        settings["metavar"] = "|".join(control.options)
    elif isinstance(control, FilePath | Text):
        settings["metavar"] = "TEXT" if isinstance(control, Text) else "FILE"
    tip = (control.tip + ending).replace("%", "%%")
    group.add_argument("--" + name.replace("_", "-"), default=argparse.SUPPRESS, help=tip, **settings)


def _argument_type(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    def parse_argument(text: str) -> Any:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(f"expected {error}") from error

    return parse_argument


def run(options: argparse.Namespace) -> int:
    with contextlib.closing(Decoder()) as decoder:
        from photosite.commands.export_batch import export  # while the decoder starts

        return export(options, decoder)
