"""Measures Photosite on simulated frames. Run it on an idle Linux machine, with a display of 2300 × 1300.

If PHOTOSITE_RAW names a raw, the suites features, window, tools and stepping use that, with the edit in its sidecar.
"""

import argparse
import os
import tempfile
from pathlib import Path
from pkgutil import resolve_name

from photosite.process_settings import set_up_process

SUITES = {
    "single": "command_line",
    "sizes": "command_line",
    "features": "features",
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
    suites = parser.parse_args().suites or list(SUITES)
    if unknown := set(suites) - SUITES.keys():
        parser.error(f"there is no suite {unknown.pop()}")
    set_up_process()
    for suite in suites:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ |= {f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CACHE", "CONFIG", "DATA")}
            os.environ.setdefault("MESA_SHADER_CACHE_DIR", str(Path.home() / ".cache"))
            resolve_name(f"benchmarks.{SUITES[suite]}:{suite}")(Path(scratch))
