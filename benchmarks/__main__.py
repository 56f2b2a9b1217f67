"""Measures Photosite on simulated frames. Run it on an idle Linux machine."""

import argparse
import os
import tempfile
from pathlib import Path
from pkgutil import resolve_name

from photosite.process_settings import set_up_process

SUITES = {
    "single": "command_line",
    "sizes": "command_line",
    "reference": "reference",
    "shoot": "shoot",
    "window": "window",
    "library": "library",
    "stepping": "library",
    "local": "local",
    "merge": "merge",
    "sidecars": "sidecars",
    "tools": "tools",
    "devices": "devices",
    "pictures": "pictures",
    "resolution": "resolution",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)} (default: all)")
    set_up_process()
    for suite in parser.parse_args().suites or SUITES:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ |= {f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CACHE", "CONFIG", "DATA")}
            os.environ.setdefault("MESA_SHADER_CACHE_DIR", str(Path.home() / ".cache"))
            resolve_name(f"benchmarks.{SUITES[suite]}:{suite}")(Path(scratch))
