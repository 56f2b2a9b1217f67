"""The progress bar of the commands."""

import threading

from tqdm import tqdm

__all__ = ["tqdm"]

# Its own lock is shared between processes, and Python reports that as leaked when a signal ends the command.
tqdm.set_lock(threading.RLock())
