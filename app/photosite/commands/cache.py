import argparse

from photosite.store.cache import Cache


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "clear"), default="show")
    parser.add_argument("--clear", action="store_true", help="the same as `clear`")


def run(options: argparse.Namespace) -> int:
    cache = Cache.configured()
    if options.clear or options.action == "clear":
        cache.trim(0)
    usage = cache.usage()
    print(cache.folder)
    print(f"{len(usage)} results, {sum(entry.size for entry in usage) / 1e9:.2f} GB of {cache.budget_bytes / 1e9:g} GB")
    return 0
