"""The command line. It imports next to nothing until it knows which command is wanted."""

import argparse
import atexit
import contextlib
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from photosite import __version__
from photosite.errors import PhotositeError, explain
from photosite.log import log_uncaught_errors, start_log
from photosite.process_settings import set_up_process, supply_streams

COMMANDS = {
    "export": "develop raws to JPEG, TIFF or DNG, with no display",
    "info": "show what a raw holds, and its noise",
    "calibrate": "measure a camera's noise at each ISO",
    "lenses": "show or update the database of lens profiles",
    "save": "write the changes that still wait into their sidecars",
    "cache": "show or clear the cache",
    "devices": "show what runs the network and the shaders",
}
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words and words[0] in COMMANDS:
        summary = COMMANDS[name := words.pop(0)]
        parser = argparse.ArgumentParser(f"photosite {name}", description=f"{summary[0].upper()}{summary[1:]}.")
    else:
        name, parser = "editor", _main_parser()
    command = import_module(f"photosite.commands.{name}")
    command.add_arguments(parser)
    options = parser.parse_intermixed_args(words)
    start_log()
    try:
        return command.run(options)
    except PhotositeError as error:
        logging.getLogger(__name__).exception("photosite %s", name)
        print(f"photosite: {error}", file=sys.stderr)
    except OSError as error:
        print(f"photosite: {explain(Path(error.filename or '.'), error)}", file=sys.stderr)
    except KeyboardInterrupt:
        return INTERRUPTED
    return 1


def start() -> int:
    """The installed command."""
    set_up_process()
    supply_streams()
    log_uncaught_errors()
    # A file's name need not be in the terminal's encoding, and a log should show each line as it happens.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    # Registered first, so that it runs after the libraries' own handlers.
    atexit.register((last_steps := contextlib.ExitStack()).close)
    status = main()
    if sys.argv[1:2] == ["export"]:  # Taking the runtimes apart would add 2% to a frame's time.
        last_steps.callback(os._exit, status)
    gc.freeze()  # Collecting is wasted on a process that is ending.
    return status


def _main_parser() -> argparse.ArgumentParser:
    commands = "".join(f"\n  photosite {name:<11}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "photosite",
        description="Opens the editor.",
        epilog=f"other commands, each with its own --help:{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"photosite {__version__}")
    return parser
