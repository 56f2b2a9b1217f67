import argparse
from pathlib import Path

from photosite.photo import lens_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "update"), default="show")
    parser.add_argument(
        "folder", nargs="?", type=Path, help=f"of lensfun's XML files (default: download {lens_database.URL})"
    )


def run(options: argparse.Namespace) -> int:
    if options.action == "update" and options.folder:
        lens_database.install_from(options.folder)
    elif options.action == "update":
        lens_database.download()
    database = lens_database.database()
    print(lens_database.version()[0])
    print(f"{len(database.lenses)} lenses and {len(database.cameras)} cameras, by the lensfun project (CC BY-SA 3.0)")
    return 0
