import argparse
import sys

from photosite.commands.notices import print_notice
from photosite.store.journal import Journal
from photosite.store.preferences import Preferences
from photosite.store.saver import Saver


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(options: argparse.Namespace) -> int:
    if not (journal := Journal.if_present(print_notice)):
        return 0
    shares_notes = Preferences.load(print_notice).lightroom_sidecars
    Saver(journal, lambda _: None, on_notice=print_notice, shares_notes=shares_notes).finish()
    held = journal.photos()
    for photo, problem in held.items():
        if problem:
            print(f"{photo.raw}: {problem}", file=sys.stderr)
    return int(any(held.values()))
