"""Timing a call or a command."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

ROUNDS = 3


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def median_seconds(call: Callable[[], object]) -> float:
    return statistics.median(seconds(call) for _ in range(ROUNDS))


def photosite(*words: object) -> list[str]:
    return [sys.executable, "-m", "photosite", *map(str, words)]


def run(command: list[str], cores: int | None = None) -> float:
    """Returns the peak memory in GB."""
    pinned = ["taskset", "-c", f"0-{cores - 1}"] if cores else []
    process = subprocess.Popen([*pinned, *command], stdout=subprocess.DEVNULL)
    peak = 0.0
    while process.poll() is None:
        peak = max(peak, gigabytes(process.pid, "VmHWM"))
        time.sleep(0.01)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return peak


def gigabytes(pid: int, field: str = "VmRSS", file: str = "status") -> float:
    try:
        found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text())
    except FileNotFoundError, ProcessLookupError:  # It has ended meanwhile.
        return 0
    return int(found[1]) * 1024 / 1e9 if found else 0


def with_helpers(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [pid, *(int(child) for each in lists for child in each.read_text().split())]


def report(what: str, figure: str) -> None:
    print(f"{what:<64}{figure}", flush=True)
