import sys


def print_notice(text: str) -> None:
    print(f"photosite: {text}", file=sys.stderr)
