"""A night's shoot: 200 frames of 20 MP, a few of them bad, exported with a kill part-way. It takes some ten minutes."""

import subprocess
import time
from pathlib import Path

from benchmarks.frames import frame
from benchmarks.measure import gigabytes, photosite, report
from photosite.export.writers import END_OF_IMAGE
from photosite.store.cache import Cache
from photosite.store.preferences import Preferences

FRAMES, KILL_AFTER = 200, 30
BAD = {7: 0, 90: 500, 150: 20_000_000}
"""Which frames are cut short, and to how many bytes."""


def shoot(folder: Path) -> None:
    for number in range(FRAMES):
        raw = frame(folder / "shoot" / f"{number}.dng", 20, variant=number)
        if number in BAD:
            raw.write_bytes(raw.read_bytes()[: BAD[number]])
    command = photosite("export", folder / "shoot", "-o", folder / "out")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as first:
        for count, _ in enumerate(first.stdout or (), 1):
            if count == KILL_AFTER:
                time.sleep(1)
                first.kill()

    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as resumed:
        memory = [gigabytes(resumed.pid) for line in resumed.stdout or () if "already" not in line]
        failures = resumed.communicate()[1].splitlines()
    report(f"Resumed: {len(memory)} frames", f"{len(memory) / (time.perf_counter() - start) * 60:.1f} a minute")
    report(
        "  memory at the 5th, at most, and at the last but two",
        f"{memory[4]:.2f}, {max(memory):.2f}, {memory[-3]:.2f} GB",
    )
    whole = [file for file in (folder / "out").iterdir() if file.read_bytes().endswith(END_OF_IMAGE)]
    report("  whole JPEGs; the last word", f"{len(whole)}; {failures[-1]}")
    report("  cache", f"{sum(usage.size for usage in Cache.of(Preferences()).usage()) / 1e9:.2f} GB")
