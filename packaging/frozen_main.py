"""Where the desktop build starts."""

import multiprocessing
import sys

from photosite.cli import start

if __name__ == "__main__":
    multiprocessing.freeze_support()  # The decoder's process is this same program.
    sys.exit(start())
