import argparse

from photosite.commands.notices import print_notice
from photosite.store.cache import Cache
from photosite.store.preferences import Preferences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "clear"), default="show")


def run(options: argparse.Namespace) -> int:
    cache = Cache.of(Preferences.load(print_notice))
    if options.action == "clear":
        cache.trim(0)
    usage = cache.usage()
    print(cache.folder)
    print(f"{len(usage)} results, {sum(entry.size for entry in usage) / 1e9:.2f} GB of {cache.budget_bytes / 1e9:g} GB")
    return 0
