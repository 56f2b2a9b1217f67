"""Windows's shells leave `*.CR3` for the program to expand."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path


def with_wildcards(paths: Iterable[Path]) -> list[Path]:
    """A path that exists, or that matches nothing, stays as it is."""
    found = []
    for path in paths:
        matches = [] if os.path.lexists(path) else glob.glob(str(path).replace("[", "[[]"))  # noqa: PTH207
        found += sorted(map(Path, matches)) or [path]
    return found
