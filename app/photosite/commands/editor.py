import argparse
import os
import sys
from pathlib import Path

from photosite.commands.wildcards import with_wildcards
from photosite.errors import PhotositeError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="*", help="raw files or a folder")


def run(options: argparse.Namespace) -> int:
    # Qt would abort with a core dump.
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(os.environ):
        raise PhotositeError("the editor needs a display; `photosite export` does not")
    from photosite.ui.shell.application import run_editor

    return run_editor(with_wildcards(options.paths))
