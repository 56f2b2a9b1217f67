"""Settings of the interpreter and the allocator, for processes that are Photosite's own."""

import ctypes
import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path

M_TOP_PAD, M_MMAP_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -2, -3, -4, -8


def set_up_process() -> None:
    """Must come before NumPy is imported."""
    gc.set_threshold(50_000)  # Imports make many objects and no garbage.
    # Photosite shares its work among threads itself, and idle BLAS threads would spin on the same cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Each frame-sized array is written once, and a virtual machine takes longer to supply huge pages than they save.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    # Every tile needs buffers of a few megabytes, which glibc would fetch from the kernel, zeroed, each time.
    _tell_glibc({M_MMAP_THRESHOLD: 32 * 2**20, M_TOP_PAD: 64 * 2**20})


def supply_streams() -> None:
    """A program without a console has none. Libraries expect them, and a file must not get one of their numbers."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8", errors="replace"))  # noqa: SIM115


def set_up_decoder() -> None:
    """It frees everything after each file, so even the largest buffers can stay for the next without fragmenting."""
    set_up_process()
    _tell_glibc({M_MMAP_MAX: 0, M_TOP_PAD: 128 * 2**20})


def set_up_editor() -> None:
    """Must come before its threads. They work by turns, and each would keep the free memory of an arena of its own."""
    _tell_glibc({M_ARENA_MAX: 1})


def release_free_memory() -> None:
    """After a rare task that needed much. glibc by itself returns only what lies at the end of its heap."""
    if trim := _of_glibc("malloc_trim"):
        trim(0)


def _of_glibc(name: str) -> Callable[..., int] | None:
    return getattr(ctypes.CDLL(None), name, None) if sys.platform == "linux" else None


def _tell_glibc(settings: dict[int, int]) -> None:
    if mallopt := _of_glibc("mallopt"):
        for setting in settings.items():
            mallopt(*setting)
