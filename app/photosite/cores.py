"""Sharing work among the processor's cores."""

import contextlib
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


COUNT = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# A multiple of every pattern's period, and few enough that NumPy's temporaries stay in the cache.
BAND_ROWS = 24


def give_way(niceness: int) -> None:
    """Lowers the priority of this thread and those that it starts. Only on Linux has a thread one of its own."""
    if sys.platform == "linux":
        with contextlib.suppress(PermissionError):
            os.nice(niceness)


def over_parts[T](items: np.ndarray, work: Callable[[np.ndarray], T], size: int) -> list[T]:
    """Calls `work` on `size` of the items at a time."""
    return over_bands(len(items), lambda part: work(items[part]), size)


def over_bands[T](height: int, work: Callable[[slice], T], rows: int = BAND_ROWS) -> list[T]:
    """Calls `work` on each band of rows."""
    bands = [slice(top, min(top + rows, height)) for top in range(0, height, rows)]
    if len(bands) == 1:
        return [work(bands[0])]
    with ThreadPoolExecutor(COUNT) as pool:
        return list(pool.map(work, bands))
